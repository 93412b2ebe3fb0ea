//! The programs, run as a user runs them.

use std::process::Stdio;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::client::{ADMIN, Client, TOKEN, call, in_time, post};

async fn serves_and_stops(path: &str) {
    let mut program = Command::new(path)
        .args(["--listen", "127.0.0.1:0", "--admin-token", TOKEN])
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(program.stdout.take().unwrap()).lines();
    let line = lines.next_line().await.unwrap().unwrap();
    let address = line.strip_prefix("MCP: http://").and_then(|rest| rest.strip_suffix("/mcp")).unwrap();
    let client = Client { port: address.strip_prefix("127.0.0.1:").unwrap().parse().unwrap() };

    assert_eq!(client.ask(post("/mcp"), "greet").await, "Hello, world!");
    assert!(
        client.ask(post("/mcp").header("authorization", ADMIN), "admin_info").await.ends_with("for admin")
    );
    let hidden = client.send(post("/mcp"), call("admin_info", json!({}))).await.json().await;
    assert_eq!(hidden["error"]["message"], "Unknown tool: admin_info");

    let second = Command::new(path).args(["--listen", address]).kill_on_drop(true).output().await.unwrap();
    assert_eq!(second.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&second.stderr).contains(address));

    if cfg!(unix) {
        let terminate = format!("kill -TERM {}", program.id().unwrap());
        assert!(Command::new("sh").args(["-c", &terminate]).status().await.unwrap().success());
        assert!(program.wait().await.unwrap().success());
    }
}

macro_rules! programs {
    ($($name:ident),+) => {$(
        #[tokio::test]
        async fn $name() {
            in_time(serves_and_stops(env!(concat!("CARGO_BIN_EXE_", stringify!($name))))).await;
        }
    )+};
}

programs!(actix, axum, hyper, poem, rocket, salvo, warp);
