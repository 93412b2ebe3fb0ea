//! One caller on one connection. Dropping it is a hang-up.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use axum::body::Body;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::client::conn::http1::{self, SendRequest};
use hyper::http::request::Builder;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

pub const STATELESS: &str = "2026-07-28";
pub const HANDSHAKE: &str = "2025-11-25";

pub struct Client {
    pub user: String,
    pub revision: &'static str,
    pub session: Option<String>,
    /// The id of the next request. It is the caller's to change, since some clients never do.
    pub id: u64,
    sender: SendRequest<Body>,
    _connection: JoinSet<hyper::Result<()>>,
}

impl Client {
    pub async fn connect(address: SocketAddr, user: &str) -> Result<Self> {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let (sender, connection) = http1::handshake(TokioIo::new(socket)).await?;
        let mut _connection = JoinSet::new();
        _connection.spawn(connection);
        Ok(Self { user: user.to_owned(), revision: STATELESS, session: None, id: 1, sender, _connection })
    }

    pub fn post(&self) -> Builder {
        let request = Request::post("/mcp")
            .header("host", "localhost")
            .header("content-type", "application/json")
            .header("mcp-protocol-version", self.revision)
            .header("x-user", &self.user);
        self.session.iter().fold(request, |request, session| request.header("mcp-session-id", session))
    }

    pub async fn send(&mut self, request: Builder, body: impl Into<Body>) -> Result<Reply> {
        self.sender.ready().await?;
        let response = self.sender.send_request(request.body(body.into())?).await?;
        Ok(Reply { response, unread: Vec::new() })
    }

    /// Sends a request, and waits only for the head of its reply.
    pub async fn open(&mut self, method: &str, mut params: Value) -> Result<Reply> {
        let mut request = self.post();
        if self.revision == STATELESS {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = STATELESS.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({ "elicitation": {} });
            let name = params["name"].as_str().or(params["uri"].as_str());
            request =
                name.into_iter().fold(request.header("mcp-method", method), |r, n| r.header("mcp-name", n));
        }
        let message =
            format!(r#"{{"jsonrpc":"2.0","id":{},"method":"{method}","params":{params}}}"#, self.id);
        self.send(request, message).await
    }

    /// Starts a call that reports its progress under the token `progress`.
    pub async fn watch(&mut self, tool: &str, arguments: Value, progress: &str) -> Result<Reply> {
        let params = json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": progress } });
        self.open("tools/call", params).await
    }

    pub async fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let reply = self.open(method, params).await?.only().await?;
        ensure!(reply["id"] == self.id, "{reply} is not the reply to {}", self.id);
        Ok(reply)
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments })).await
    }

    /// Starts a new session.
    pub async fn initialize(&mut self) -> Result<()> {
        (self.revision, self.session) = (HANDSHAKE, None);
        let params = json!({ "protocolVersion": HANDSHAKE, "capabilities": { "elicitation": {} } });
        let reply = self.open("initialize", params).await?;
        let session = reply.response.headers().get("mcp-session-id").context("no session")?;
        self.session = Some(session.to_str()?.to_owned());
        expect(&reply.only().await?, "/result/protocolVersion", HANDSHAKE)
    }
}

pub struct Reply {
    response: Response<Incoming>,
    unread: Vec<u8>,
}

impl Reply {
    pub fn is_stream(&self) -> bool {
        self.response.headers().get("content-type").is_some_and(|kind| kind == "text/event-stream")
    }

    /// The one message that is left, or null if there is none.
    pub async fn only(mut self) -> Result<Value> {
        let message = self.next().await?;
        ensure!(self.next().await?.is_null(), "{message} was not the last message");
        Ok(message)
    }

    /// The next message, or null at the end.
    pub async fn next(&mut self) -> Result<Value> {
        loop {
            while self.is_stream()
                && let Some(end) = self.unread.iter().position(|byte| *byte == b'\n')
            {
                let line: Vec<_> = self.unread.drain(..=end).collect();
                if let Some(json) = line.strip_prefix(b"data: ") {
                    return Ok(serde_json::from_slice(json)?);
                }
            }
            match self.response.body_mut().frame().await {
                Some(frame) => self.unread.extend_from_slice(&frame?.into_data().unwrap_or_default()),
                None if self.unread.is_empty() => return Ok(Value::Null),
                None => return Ok(serde_json::from_slice(&std::mem::take(&mut self.unread))?),
            }
        }
    }
}

/// Where a tool's text is in its reply.
pub const TEXT: &str = "/result/content/0/text";

pub fn expect(message: &Value, pointer: &str, expected: impl Into<Value>) -> Result<()> {
    let expected = expected.into();
    ensure!(message.pointer(pointer) == Some(&expected), "expected {expected} at {pointer} of {message}");
    Ok(())
}

/// What a refusal says, whether it is an error or a tool's failure.
pub fn refusal(message: &Value) -> Result<&str> {
    let failure = message.pointer(TEXT).filter(|_| message["result"]["isError"] == true);
    failure
        .unwrap_or(&message["error"]["message"])
        .as_str()
        .with_context(|| format!("{message} is no refusal"))
}
