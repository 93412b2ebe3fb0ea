//! A `redis-server` of a test's own, on loopback.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use mcp_core::store::RedisStore;
use redis::{Connection, FromRedisValue};
use tempfile::TempDir;

pub const PASSWORD: &str = "pa55word-of-the-tests";

pub struct Backend {
    process: Child,
    port: u16,
    folder: TempDir,
}

impl Backend {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(options: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        // Another test may take the port before Redis does.
        let started = (0..5).find_map(|_| {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            Some((launch(port, &folder, options)?, port))
        });
        let (process, port) = started.expect("Redis did not start");
        Self { process, port, folder }
    }

    pub fn url(&self) -> String {
        format!("redis://:{PASSWORD}@127.0.0.1:{}", self.port)
    }

    /// With a timeout that a busy machine does not reach.
    pub async fn store(&self) -> RedisStore {
        RedisStore::builder(self.url()).timeout(Duration::from_secs(10)).connect().await.unwrap()
    }

    pub fn connection(&self) -> Connection {
        redis::Client::open(self.url()).unwrap().get_connection().unwrap()
    }

    pub fn ask<T: FromRedisValue>(&self, command: &[&str]) -> T {
        redis::cmd(command[0]).arg(&command[1..]).query(&mut self.connection()).unwrap()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn stop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// With what it last saved, if anything.
    pub fn restart(&mut self) {
        self.process = launch(self.port, &self.folder, &[]).expect("Redis did not restart");
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        self.stop();
    }
}

/// `REDIS_SERVER` names another program, such as `valkey-server`.
fn launch(port: u16, folder: &TempDir, options: &[&str]) -> Option<Child> {
    let mut process = Command::new(env::var_os("REDIS_SERVER").unwrap_or("redis-server".into()))
        .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--requirepass", PASSWORD, "--save", ""])
        .args(options)
        .current_dir(folder)
        .stdout(Stdio::piped())
        .spawn()
        .expect("these tests need `redis-server` on PATH");
    let mut log = BufReader::new(process.stdout.take().unwrap()).lines();
    if log.any(|line| line.unwrap().contains("Ready to accept connections")) {
        // A full pipe would block Redis.
        thread::spawn(move || log.for_each(drop));
        return Some(process);
    }
    process.wait().unwrap();
    None
}
