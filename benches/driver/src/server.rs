//! A server under test: its build, its process and its CPU clock.

use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::{time::ClockId, unistd::Pid};

/// Builds one server beside the driver's own binary, with the same profile.
///
/// Cargo merges the features of packages that it builds together, and some peers turn on serde_json
/// features that slow everyone down. So each server gets a cargo command to itself.
pub fn build(name: &str) -> Result<()> {
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let status = Command::new(env!("CARGO"))
        .args(["build", "--profile", profile, "--package", &package(name)])
        .status()?;
    ensure!(status.success(), "cannot build {name}");
    Ok(())
}

fn package(name: &str) -> String {
    format!("{name}-server")
}

/// Confines the driver, and the servers that it starts, to `count` cores. Tokio starts a worker for each.
pub fn confine(count: usize) -> Result<()> {
    let allowed = sched_getaffinity(Pid::this())?;
    let cores: Vec<_> = (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect();
    ensure!((1..=cores.len()).contains(&count), "--cores must be from 1 to {}", cores.len());
    let mut chosen = CpuSet::new();
    cores[..count].iter().try_for_each(|&core| chosen.set(core))?;
    Ok(sched_setaffinity(Pid::this(), &chosen)?)
}

/// A running server, which ends when this is dropped.
pub struct Server(Child);

impl Server {
    /// Starts a server with `input` on its standard input, and waits until it listens.
    pub fn start(name: &str, input: &[u8]) -> Result<(Self, SocketAddr)> {
        let mut server = Command::new(std::env::current_exe()?.with_file_name(package(name)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map(Self)?;
        server.0.stdin.take().expect("piped").write_all(input)?;
        let mut line = String::new();
        BufReader::new(server.0.stdout.take().expect("piped")).read_line(&mut line)?;
        Ok((server, line.trim().parse().context("the server printed no address")?))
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
