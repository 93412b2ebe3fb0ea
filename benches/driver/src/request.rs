//! An MCP request, as a client of revision 2026-07-28 puts it on the wire.

use std::net::SocketAddr;

use serde_json::{Value, json};

const REVISION: &str = "2026-07-28";

pub struct Request {
    method: &'static str,
    params: Value,
}

impl Request {
    pub fn new(method: &'static str, mut params: Value) -> Self {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": REVISION,
            "io.modelcontextprotocol/clientInfo": { "name": "bench", "version": "1.0.0" },
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        Self { method, params }
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::new("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// The whole HTTP request.
    pub fn encode(&self, id: usize, host: SocketAddr) -> Vec<u8> {
        let Self { method, params } = self;
        let body = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string();
        let name = params["name"].as_str().map(|name| format!("mcp-name: {name}\r\n")).unwrap_or_default();
        format!(
            "POST /mcp HTTP/1.1\r\n\
             host: {host}\r\n\
             accept: application/json, text/event-stream\r\n\
             content-type: application/json\r\n\
             content-length: {length}\r\n\
             mcp-protocol-version: {REVISION}\r\n\
             mcp-method: {method}\r\n\
             {name}\r\n\
             {body}",
            length = body.len(),
        )
        .into_bytes()
    }
}
