//! A raw client that drives `McpHttp` in process, so that a test reads as request, then reply.
//!
//! Its settings return a changed copy: `client.header("accept", "*/*").request(..)` leaves `client` as it was.

use axum::body::{Body, to_bytes};
use axum::http::{Extensions, HeaderMap, HeaderValue, Request, Response};
use mcp_core::{CallerContext, Provider, Revision, Server, ServerBuilder};
use mcp_transport_http::{McpHttp, McpHttpBuilder};
use serde_json::{Value, json};

/// The last revision with a handshake.
pub const HANDSHAKE: Revision = Revision::V2025_11_25;
/// The first revision in which each request stands alone.
pub const STATELESS: Revision = Revision::V2026_07_28;

pub fn server(provider: impl Provider) -> ServerBuilder {
    Server::builder("test", "1.2.3").provider(provider)
}

/// An endpoint that believes [`Client::caller`].
pub fn endpoint(server: ServerBuilder) -> McpHttpBuilder {
    McpHttp::builder(server.build().unwrap())
        .caller_from(|request| request.extensions.get::<CallerContext>().cloned().unwrap_or_default())
}

pub fn user(name: &str, roles: &[&str]) -> CallerContext {
    CallerContext::authenticated(name).with_roles(roles)
}

#[derive(Clone)]
pub struct Client {
    pub endpoint: McpHttp,
    pub revision: Revision,
    /// These replace the usual headers. `None` leaves one out.
    headers: Vec<(&'static str, Option<String>)>,
    extensions: Extensions,
}

impl Client {
    /// An anonymous client of the stateless revision, for a server with just this provider.
    pub fn of(provider: impl Provider) -> Self {
        Self::new(server(provider))
    }

    pub fn new(server: ServerBuilder) -> Self {
        Self::to(endpoint(server))
    }

    pub fn to(endpoint: McpHttpBuilder) -> Self {
        let endpoint = endpoint.build().unwrap();
        Self { endpoint, revision: STATELESS, headers: Vec::new(), extensions: Extensions::new() }
    }

    pub fn speaking(&self, revision: Revision) -> Self {
        Self { revision, ..self.clone() }
    }

    /// This client with a handshake, and without.
    pub fn eras(&self) -> [Self; 2] {
        [self.speaking(HANDSHAKE), self.speaking(STATELESS)]
    }

    pub fn caller(&self, caller: CallerContext) -> Self {
        self.extension(caller)
    }

    /// Adds a value to each request, as the host's middleware would.
    pub fn extension(&self, value: impl Clone + Send + Sync + 'static) -> Self {
        let mut client = self.clone();
        client.extensions.insert(value);
        client
    }

    pub fn header<'a>(&self, name: &'static str, value: impl Into<Option<&'a str>>) -> Self {
        let mut client = self.clone();
        client.headers.push((name, value.into().map(str::to_owned)));
        client
    }

    pub async fn initialize(&self) -> Reply {
        let info = json!({ "name": "test", "version": "1" });
        let params = json!({ "protocolVersion": self.revision, "capabilities": {}, "clientInfo": info });
        self.header("mcp-protocol-version", None).request("initialize", params).await
    }

    /// Shakes hands, and returns a client that sends the session's id.
    pub async fn connect(&self) -> Self {
        let client = self.header("mcp-session-id", self.initialize().await.header("mcp-session-id"));
        assert_eq!(client.notify("notifications/initialized", json!({})).await.status, 202);
        client
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments })).await
    }

    /// The names of the tools that this caller sees.
    pub async fn tool_names(&self) -> Vec<String> {
        let list = self.request("tools/list", json!({})).await.result();
        list["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    /// A tool's entry in the list.
    pub async fn tool(&self, name: &str) -> Value {
        let list = self.request("tools/list", json!({})).await.result();
        list["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).expect(name).clone()
    }

    /// Sends a request with the id 1.
    pub async fn request(&self, method: &str, params: Value) -> Reply {
        self.send(self.message(method, params)).await
    }

    pub async fn notify(&self, method: &str, params: Value) -> Reply {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params })).await
    }

    /// The request that a correct client of this revision writes.
    pub fn message(&self, method: &str, mut params: Value) -> Value {
        if self.revision >= STATELESS {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!(self.revision);
            let capabilities = &mut params["_meta"]["io.modelcontextprotocol/clientCapabilities"];
            if capabilities.is_null() {
                *capabilities = json!({});
            }
        }
        json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
    }

    pub async fn send(&self, message: Value) -> Reply {
        Reply::read(self.open(message).await).await
    }

    /// Sends a message with the headers that mirror it, and leaves the response's body unread.
    pub async fn open(&self, message: Value) -> Response<Body> {
        self.exchange(self.prepare("POST", &message, message.to_string().into())).await
    }

    /// Posts these very bytes.
    pub async fn post(&self, body: impl Into<Body>) -> Reply {
        self.http("POST", body).await
    }

    pub async fn http(&self, method: &str, body: impl Into<Body>) -> Reply {
        Reply::read(self.exchange(self.prepare(method, &Value::Null, body.into())).await).await
    }

    pub async fn exchange(&self, request: Request<Body>) -> Response<Body> {
        self.endpoint.handle(request).await.map(Body::new)
    }

    pub fn prepare(&self, method: &str, mirrored: &Value, body: Body) -> Request<Body> {
        let params = &mirrored["params"];
        let stateless = |_: &&str| self.revision >= STATELESS;
        let usual = [
            ("content-type", Some("application/json")),
            ("accept", Some("application/json, text/event-stream")),
            (
                "mcp-protocol-version",
                (self.revision != Revision::V2025_03_26).then(|| self.revision.as_str()),
            ),
            ("mcp-method", mirrored["method"].as_str().filter(stateless)),
            ("mcp-name", params["name"].as_str().or(params["uri"].as_str()).filter(stateless)),
        ];
        let mut request = Request::builder().method(method).uri("/mcp").body(body).unwrap();
        let chosen = self.headers.iter().map(|(name, value)| (*name, value.as_deref()));
        for (name, value) in usual.into_iter().chain(chosen) {
            match value {
                Some(value) => {
                    request.headers_mut().insert(name, HeaderValue::from_bytes(value.as_bytes()).unwrap())
                }
                None => request.headers_mut().remove(name),
            };
        }
        *request.extensions_mut() = self.extensions.clone();
        request
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    pub async fn read(response: Response<Body>) -> Self {
        let (parts, body) = response.into_parts();
        let body = String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
        Self { status: parts.status.as_u16(), headers: parts.headers, body }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// The JSON body, or the last event of a stream.
    #[track_caller]
    pub fn message(&self) -> Value {
        let json = match self.header("content-type") {
            Some("text/event-stream") => self.body.lines().rev().find_map(|line| line.strip_prefix("data:")),
            _ => Some(&*self.body),
        };
        let Some(Ok(message)) = json.map(serde_json::from_str) else { panic!("no JSON in {self:?}") };
        message
    }

    #[track_caller]
    pub fn result(&self) -> Value {
        let result = self.message()["result"].take();
        assert!(self.status == 200 && result.is_object(), "no result in {self:?}");
        result
    }

    #[track_caller]
    pub fn error(&self) -> Value {
        let error = self.message()["error"].take();
        assert!(error.is_object(), "no error in {self:?}");
        error
    }

    /// The HTTP status and the JSON-RPC code of an error.
    #[track_caller]
    pub fn codes(&self) -> (u16, i64) {
        (self.status, self.error()["code"].as_i64().unwrap())
    }

    /// The text of a tool that succeeded.
    #[track_caller]
    pub fn text(&self) -> String {
        let result = self.result();
        assert!(result.get("isError").is_none(), "the tool failed: {}", self.body);
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    /// The JSON of a tool that succeeded.
    #[track_caller]
    pub fn value(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// What the model reads of a tool that failed.
    #[track_caller]
    pub fn refusal(&self) -> String {
        let result = self.result();
        assert!(result["isError"] == true, "the tool did not fail: {}", self.body);
        assert!(result.get("structuredContent").is_none(), "a failure is structured: {}", self.body);
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

/// Asserts that `text` has each of `parts`.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}
