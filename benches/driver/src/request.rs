//! An MCP request, as a client puts it on the wire.

use std::net::SocketAddr;

use serde_json::{Value, json};

const MODERN: &str = "2026-07-28";
const OLDER: &str = "2025-11-25";

#[derive(Clone)]
pub struct Request {
    method: &'static str,
    params: Value,
    /// What the client says that it can do, under 2026-07-28.
    capabilities: Value,
    /// Lines to add to its HTTP head.
    headers: String,
    /// Of the revision with a handshake.
    pub older: bool,
    /// With every other character written as `\uXXXX`, as Python's `json` does by default.
    pub ascii: bool,
}

impl Request {
    pub fn new(method: &'static str, params: Value) -> Self {
        Self { method, params, capabilities: json!({}), headers: String::new(), older: false, ascii: false }
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::new("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn declaring(self, capabilities: Value) -> Self {
        Self { capabilities, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// The request and the notification that an older client sends before this one.
    pub fn handshake(&self) -> [Self; 2] {
        let hello = json!({ "protocolVersion": OLDER, "capabilities": {}, "clientInfo": client() });
        [("initialize", hello), ("notifications/initialized", json!({}))].map(|(method, params)| Self {
            method,
            params,
            ..self.clone()
        })
    }

    /// The JSON-RPC message.
    pub fn message(&self, id: usize) -> String {
        let mut params = self.params.clone();
        if !self.older {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = json!(MODERN);
            meta["io.modelcontextprotocol/clientInfo"] = client();
            meta["io.modelcontextprotocol/clientCapabilities"] = self.capabilities.clone();
        }
        let mut message = json!({ "jsonrpc": "2.0", "method": self.method, "params": params });
        if !self.method.starts_with("notifications/") {
            message["id"] = json!(id);
        }
        if self.ascii { escaped(&message.to_string()) } else { message.to_string() }
    }

    /// The whole HTTP request.
    pub fn post(&self, id: usize, host: SocketAddr, session: Option<&str>) -> Vec<u8> {
        let body = self.message(id);
        let modern = |value| Option::filter(value, |_| !self.older);
        let headers = [
            ("mcp-protocol-version", Some(if self.older { OLDER } else { MODERN })),
            ("mcp-method", modern(Some(self.method))),
            ("mcp-name", modern(self.params["name"].as_str().or(self.params["uri"].as_str()))),
            ("mcp-session-id", session),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}\r\n", value?)));
        format!(
            "POST / HTTP/1.1\r\n\
             host: {host}\r\n\
             accept: application/json, text/event-stream\r\n\
             content-type: application/json\r\n\
             content-length: {}\r\n\
             {}{}\r\n\
             {body}",
            body.len(),
            String::from_iter(headers),
            self.headers,
        )
        .into_bytes()
    }
}

fn client() -> Value {
    json!({ "name": "bench", "version": "1.0.0" })
}

fn escaped(json: &str) -> String {
    let escape = |unit| match u8::try_from(unit) {
        Ok(byte @ ..0x80) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(escape).collect()
}
