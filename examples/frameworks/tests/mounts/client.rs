//! An HTTP client with a connection for each request, which follows no redirect.

use std::net::Ipv4Addr;
use std::time::Duration;

use axum::body::Body;
use axum::http::request::Builder;
use axum::http::{HeaderMap, Request};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

pub(crate) const TOKEN: &str = "s3cret";
pub(crate) const ADMIN: &str = "Bearer s3cret";

/// Turns a test that would hang into one that fails.
pub(crate) async fn in_time(test: impl Future<Output = ()>) {
    tokio::time::timeout(Duration::from_secs(30), test).await.expect("the test hangs");
}

pub(crate) fn request(method: &str, path: &str) -> Builder {
    Request::builder().method(method).uri(path).header("host", "localhost")
}

pub(crate) fn post(path: &str) -> Builder {
    request("POST", path)
        .header("content-type", "application/json")
        .header("accept", "application/json, text/event-stream")
}

pub(crate) fn rpc(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
}

pub(crate) fn call(tool: &str, arguments: Value) -> String {
    rpc("tools/call", json!({ "name": tool, "arguments": arguments }))
}

/// The text of a tool's result.
pub(crate) fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {reply}"))
}

#[derive(Clone, Copy)]
pub(crate) struct Client {
    pub(crate) port: u16,
}

impl Client {
    /// Waits for the reply's head. Dropping the future or the reply hangs up.
    pub(crate) async fn send(self, head: Builder, body: impl Into<Body>) -> Reply {
        let socket = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).await.unwrap();
        let (mut sender, driver) = hyper::client::conn::http1::handshake(TokioIo::new(socket)).await.unwrap();
        let mut connection = JoinSet::new();
        connection.spawn(driver);
        let (parts, body) = sender.send_request(head.body(body.into()).unwrap()).await.unwrap().into_parts();
        Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            body,
            unread: Vec::new(),
            _connection: connection,
        }
    }

    /// Calls a tool that takes no arguments, and gives its text.
    pub(crate) async fn ask(self, head: Builder, tool: &str) -> String {
        let reply = self.send(head, call(tool, json!({}))).await;
        assert_eq!(reply.status, 200);
        text(&reply.json().await).to_owned()
    }
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    headers: HeaderMap,
    body: Incoming,
    unread: Vec<u8>,
    _connection: JoinSet<hyper::Result<()>>,
}

impl Reply {
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub(crate) async fn bytes(self) -> Vec<u8> {
        self.body.collect().await.unwrap().to_bytes().into()
    }

    pub(crate) async fn json(self) -> Value {
        assert_eq!(self.header("content-type"), "application/json");
        serde_json::from_slice(&self.bytes().await).unwrap()
    }

    /// The stream's next message, or `None` once it has ended cleanly.
    pub(crate) async fn event(&mut self) -> Option<Value> {
        assert_eq!(self.header("content-type"), "text/event-stream");
        loop {
            while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<_> = self.unread.drain(..=end).collect();
                if let Some(data) = line.strip_prefix(b"data: ") {
                    return Some(serde_json::from_slice(data).unwrap());
                }
            }
            self.unread.extend(self.body.frame().await?.unwrap().into_data().unwrap());
        }
    }
}
