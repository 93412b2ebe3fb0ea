//! The client that the fuzz targets share. Each target is in `bin`, and states its oracle at the top.

use std::sync::LazyLock;

use mcp_core::transport::{Incoming, Reply};
use mcp_core::{CallerContext, Provider, Server, ServerBuilder};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_current_thread().enable_time().build().unwrap());
    RUNTIME.block_on(work)
}

pub fn server(provider: impl Provider) -> ServerBuilder {
    Server::builder("fuzz", "1").provider(provider)
}

/// A request of the revisions with a handshake.
pub fn message(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
}

/// A request of 2026-07-28, from a client that can show forms.
pub fn stateless(method: &str, mut params: Value) -> String {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} },
    });
    message(method, params)
}

pub fn anonymous(body: &(impl AsRef<[u8]> + ?Sized)) -> Incoming<'_> {
    Incoming::new(body.as_ref(), CallerContext::anonymous())
}

pub fn send(server: &Server, incoming: Incoming<'_>) -> Reply {
    block_on(mcp_core::transport::Endpoint::new(server.clone()).answer(incoming))
}

pub fn ask(server: &Server, incoming: Incoming<'_>) -> Value {
    serde_json::from_str(send(server, incoming).json().expect("a reply in UTF-8")).expect("a reply in JSON")
}

/// The text of a tool that succeeded.
pub fn text(reply: &Value) -> Option<&str> {
    reply["result"]["content"][0]["text"].as_str().filter(|_| reply["result"]["isError"].is_null())
}

/// How many lists and objects nest in `value`.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
