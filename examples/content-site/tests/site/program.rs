//! The program itself: its options, and what it prints.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};

fn program(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_content-site"));
    if !args.contains(&"--stdio") {
        command.args(["--listen", "127.0.0.1:0"]);
    }
    command.args(args).current_dir(std::env::temp_dir());
    command
}

struct Running {
    child: Child,
    banner: Vec<String>,
}

impl Running {
    fn start() -> Self {
        let mut child = program(&[]).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let banner = lines.take_while(|line| !line.starts_with("To be the admin")).collect();
        Self { child, banner }
    }

    /// The rest of the banner's line that starts with `label`.
    fn printed(&self, label: &str) -> &str {
        let rest = self.banner.iter().find_map(|line| line.trim().strip_prefix(label));
        rest.unwrap_or_else(|| panic!("no {label:?} in {:?}", self.banner)).trim()
    }

    fn send(&self, headers: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.printed("Site: http://")).unwrap();
        let head = format!("Content-Type: application/json\r\nContent-Length: {}\r\n{headers}", body.len());
        write!(stream, "POST /mcp HTTP/1.0\r\n{head}\r\n{body}").unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream
    }

    fn post(&self, headers: &str, body: &str) -> Value {
        let response = io::read_to_string(self.send(headers, body)).unwrap();
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn from_any_directory_the_printed_call_searches_the_manual() {
    let site = Running::start();
    let body = site.printed("curl").split('\'').nth(3).unwrap();
    let reply = site.post("", body);
    let found: Value = serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
    assert!(found["result"][0]["path"].as_str().unwrap().ends_with(".md"), "{found}");
}

#[test]
fn the_printed_token_is_random_and_is_the_admins() {
    let (site, other) = (Running::start(), Running::start());
    let call =
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "admin_info" } });
    let token = site.printed("Admin token:");
    assert_ne!(token, other.printed("Admin token:"));

    let as_admin = site.post(&format!("Authorization: Bearer {token}\r\n"), &call.to_string());
    assert!(as_admin["result"].to_string().contains("sqlite_version"), "{as_admin}");
    assert_eq!(site.post("", &call.to_string())["error"]["message"], "Unknown tool: admin_info");
}

#[test]
fn a_bad_option_stops_it_with_the_cause() {
    for (args, cause) in
        [(["--content", "no such folder"], "no such folder"), (["--admin-token", ""], "a token is")]
    {
        let output = program(&args).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(cause), "{stderr}");
    }
}

#[cfg(unix)]
#[test]
fn an_open_stream_does_not_hold_up_a_shutdown() {
    let mut site = Running::start();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({ "_meta": meta, "notifications": { "resourcesListChanged": true } });
    let listen = json!({ "jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen", "params": params });
    let headers = "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: subscriptions/listen\r\n";
    let mut lines = BufReader::new(site.send(headers, &listen.to_string())).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("notifications/subscriptions/acknowledged")));

    let stop = format!("kill -TERM {}", site.child.id());
    assert!(Command::new("sh").args(["-c", &stop]).status().unwrap().success());
    assert!(lines.any(|line| line.contains("\"result\"")), "the stream ends with its result");
    assert!(site.child.wait().unwrap().success());
}

#[test]
fn over_stdio_it_writes_only_replies_and_ends_with_its_input() {
    let mut child = program(&["--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let params = json!({ "name": "get_document", "arguments": { "path": "content-site.md" } });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    writeln!(child.stdin.take().unwrap(), "{call}").unwrap();

    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    let document: Value =
        serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
    let url = document["url"].as_str().unwrap();
    assert!(url.starts_with("file://") && url.ends_with("/docs/content-site.md"), "{url}");
}
