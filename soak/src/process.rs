//! A server in a process of its own, so that the memory and time that it uses are its alone.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::client::Client;

pub struct Process {
    child: Child,
    pub address: SocketAddr,
}

impl Process {
    /// A server with the default limits.
    pub fn start() -> Result<Self> {
        Self::with_tables("default")
    }

    pub fn with_tables(size: &str) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut child =
            command.args(["--serve", size]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut lines = BufReader::new(child.stdout.take().context("no output")?).lines();
        Ok(Self { address: lines.next().context("the server did not start")??.parse()?, child })
    }

    pub async fn client(&self, user: &str) -> Result<Client> {
        Client::connect(self.address, user).await
    }

    /// In MiB.
    pub fn memory(&self) -> Result<f64> {
        self.status("VmRSS:")
    }

    /// In MiB.
    pub fn peak_memory(&self) -> Result<f64> {
        self.status("VmHWM:")
    }

    fn status(&self, key: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let value = status.lines().find_map(|line| line.strip_prefix(key)).context("the server has died")?;
        Ok(value.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
    }

    /// The time that its threads have run, which other work on the machine does not add to.
    pub fn cpu(&self) -> Result<Duration> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id()))?.map(|thread| {
            let counters = fs::read_to_string(thread?.path().join("schedstat"))?;
            Ok(Duration::from_nanos(counters.split(' ').next().unwrap_or_default().parse()?))
        });
        threads.sum()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
