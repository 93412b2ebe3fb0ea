//! Starts and stops the program.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::client::Client;

/// A place for one database.
pub(crate) struct Site(TempDir);

impl Site {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.path().join("site.sqlite")
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cms"));
        command.args(["--listen", "127.0.0.1:0", "--database"]).arg(self.database()).args(args);
        command.env_remove("CMS_ADMIN_TOKEN").env_remove("CMS_SIGNING_KEY").env_remove("CMS_REDIS");
        command
    }

    /// Starts a process, and returns it with a client that has the admin token that it printed.
    pub(crate) fn start(&self, args: &[&str]) -> (Process, Client) {
        let mut process = Process(self.command(args).stdout(Stdio::piped()).spawn().unwrap());
        let lines = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let banner: Vec<_> = lines.take_while(|line| !line.starts_with("Both need")).collect();
        let printed = |label| banner.iter().find_map(|line| line.strip_prefix(label));
        let url = printed("MCP:  ").expect("it did not start").trim_end_matches("/mcp");
        (process, Client::new(url).token(printed("Admin token: ").unwrap_or_default()))
    }
}

pub(crate) struct Process(pub(crate) Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
