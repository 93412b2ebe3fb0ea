//! A server under test: its build, its process and its CPU clock.

use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::{time::ClockId, unistd::Pid};

use crate::row::Contender;

/// Builds one server beside the driver's own binary, with the same profile.
///
/// Cargo merges the features of packages that it builds together, and some peers turn on serde_json
/// features that slow everyone down. So each server gets a cargo command to itself.
pub fn build(name: &str) -> Result<()> {
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let status = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--profile", profile, "--package", &package(name)])
        .status()?;
    ensure!(status.success(), "cannot build {name}");
    Ok(())
}

fn package(name: &str) -> String {
    format!("{name}-server")
}

/// Confines the driver, and the servers that it starts, to `count` cores. Tokio starts a worker for each.
pub fn confine(count: usize) -> Result<()> {
    static ALLOWED: LazyLock<nix::Result<CpuSet>> = LazyLock::new(|| sched_getaffinity(Pid::this()));
    let allowed = (*ALLOWED)?;
    let cores: Vec<_> = (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect();
    ensure!((1..=cores.len()).contains(&count), "{count} cores are wanted, and there are {}", cores.len());
    let mut chosen = CpuSet::new();
    cores[..count].iter().try_for_each(|&core| chosen.set(core))?;
    Ok(sched_setaffinity(Pid::this(), &chosen)?)
}

/// A running server, which ends when this is dropped.
pub struct Server(Child);

impl Server {
    pub fn start(contender: &Contender) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?.with_file_name(package(contender.server)));
        Ok(Self(command.args(&contender.options).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?))
    }

    pub fn pipes(&mut self) -> (ChildStdin, ChildStdout) {
        self.0.stdin.take().zip(self.0.stdout.take()).expect("piped, and taken once")
    }

    /// Gives the server `input`, and waits until it listens.
    pub fn listen(&mut self, input: &[u8]) -> Result<SocketAddr> {
        let (mut stdin, stdout) = self.pipes();
        stdin.write_all(input)?;
        drop(stdin);
        let mut line = String::new();
        BufReader::new(stdout).read_line(&mut line)?;
        line.trim().parse().context("the server printed no address")
    }

    /// User and system time of all the server's threads so far.
    pub fn cpu_time(&self) -> Result<Duration> {
        // The kernel adds a running thread's time only at a tick or when it stops, so let it go idle.
        std::thread::sleep(Duration::from_millis(2));
        Ok(ClockId::pid_cpu_clock_id(Pid::from_raw(self.0.id().try_into()?))?.now()?.into())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
