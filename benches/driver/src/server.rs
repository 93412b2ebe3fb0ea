//! A server under test: its build, its process and its CPU clock.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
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
        .args([
            "build",
            "--quiet",
            "--profile",
            profile,
            "--manifest-path",
            &format!("servers/{name}/Cargo.toml"),
        ])
        .status()?;
    ensure!(status.success(), "cannot build {name}");
    Ok(())
}

/// Confines the driver, and the servers that it starts, to `count` cores, or frees them. Tokio starts a
/// worker for each core.
pub fn confine(count: Option<usize>) -> Result<()> {
    static ALLOWED: LazyLock<nix::Result<CpuSet>> = LazyLock::new(|| sched_getaffinity(Pid::this()));
    let allowed = (*ALLOWED)?;
    let cores: Vec<_> = (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect();
    let count = count.unwrap_or(cores.len());
    ensure!((1..=cores.len()).contains(&count), "{count} cores are wanted, and there are {}", cores.len());
    let mut chosen = CpuSet::new();
    cores[..count].iter().try_for_each(|&core| chosen.set(core))?;
    Ok(sched_setaffinity(Pid::this(), &chosen)?)
}

/// A running server, with its Redis if it has one. Both end when this is dropped.
pub struct Server {
    process: Process,
    redis: Option<Process>,
    counts_redis: bool,
}

impl Server {
    pub fn start(contender: &Contender) -> Result<Self> {
        let program = format!("{}-server", contender.server);
        let mut command = Command::new(std::env::current_exe()?.with_file_name(program));
        let redis = contender.has("redis").then(start_redis).transpose()?;
        command
            .args(&contender.options)
            .args(redis.iter().map(|(_, port)| format!("redis=redis://127.0.0.1:{port}")));
        let process = Process::start(&mut command)?;
        Ok(Self { process, redis: redis.map(|(redis, _)| redis), counts_redis: contender.has("count-redis") })
    }

    pub fn pipes(&mut self) -> (ChildStdin, ChildStdout) {
        let Process(child) = &mut self.process;
        child.stdin.take().zip(child.stdout.take()).expect("piped, and taken once")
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
        let redis = self.redis.iter().filter(|_| self.counts_redis);
        redis.chain([&self.process]).map(Process::cpu_time).sum()
    }
}

/// Starts an empty Redis on a free loopback port.
fn start_redis() -> Result<(Process, u16)> {
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    let mut redis = Process::start(Command::new("redis-server").args([
        "--bind",
        "127.0.0.1",
        "--save",
        "",
        "--port",
        &port.to_string(),
    ]))?;
    let mut log = BufReader::new(redis.0.stdout.as_mut().expect("piped")).lines().map_while(Result::ok);
    ensure!(log.any(|line| line.contains("Ready to accept connections")), "Redis did not start");
    Ok((redis, port))
}

struct Process(Child);

impl Process {
    fn start(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        child.map(Self).with_context(|| format!("cannot start {}", command.get_program().display()))
    }

    fn cpu_time(&self) -> Result<Duration> {
        Ok(ClockId::pid_cpu_clock_id(Pid::from_raw(self.0.id().try_into()?))?.now()?.into())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
