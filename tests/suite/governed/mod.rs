//! The governed catalog: one set of rules for MCP and for the host's own API.

mod actions;
mod audit;
mod budgets;
mod built_in;
mod contract;
mod hooks;
mod sessions;
mod sink;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use mcp_core::action::CallError;
use mcp_core::{CallerContext, McpContext, RateLimit, Server, ServerBuilder, ToolError, mcp_provider};
use mcp_transport_http::McpHttp;
use serde_json::{Value, json};

use crate::wire::{Client, Reply};

#[derive(Default)]
struct Cms {
    writes: AtomicUsize,
}

#[mcp_provider(domain = "content", resource = "page")]
impl Cms {
    fn new() -> Arc<Self> {
        Arc::default()
    }

    fn writes(&self) -> usize {
        self.writes.load(Ordering::SeqCst)
    }

    #[mcp_tool]
    fn echo(&self, text: Option<String>) -> String {
        text.unwrap_or_default()
    }

    /// List the pages.
    #[mcp_tool(verb = "list", alias = "pages.list", required_scope = "content.read", snapshot)]
    fn list(&self, #[mcp_param(default = 10)] limit: usize) -> Vec<&str> {
        ["home", "about"].into_iter().take(limit).collect()
    }

    #[mcp_tool(verb = "publish", alias = "publish", read_only = false, required_scope = "content.write")]
    fn publish(&self) {
        self.writes.fetch_add(1, Ordering::SeqCst);
    }

    #[mcp_tool(verb = "delete", read_only = false, required_role = "editor", alias = "delete")]
    async fn delete(&self, context: &McpContext) -> Result<(), ToolError> {
        context.confirm("really", "Delete it?").await?;
        self.publish();
        Ok(())
    }

    #[mcp_tool(verb = "purge", alias = "purge", read_only = false, internal, required_scope = "admin")]
    fn purge(&self) {
        self.publish();
    }

    #[mcp_tool(read_only = false, class = "identity", alias = "trust", required_scope = "admin")]
    fn grant_trust(&self) {
        self.publish();
    }

    #[mcp_tool(rate_limit = RateLimit::per_hour(2), alias = "find")]
    fn search(&self) -> &str {
        "found"
    }

    #[mcp_tool]
    fn fail(&self, masked: bool) -> Result<(), ToolError> {
        Err(if masked {
            "postgres://secret".into()
        } else {
            ToolError::new("No such page").code("not_found")
        })
    }

    #[mcp_tool(timeout = "2s")]
    async fn slow_read(&self, seconds: u64) {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
    }

    #[mcp_tool(read_only = false, timeout = "2s")]
    async fn slow_write(&self, seconds: u64) {
        self.slow_read(seconds).await;
        self.publish();
    }

    #[mcp_resource(uri = "cms://status", authenticated)]
    fn status(&self) -> Value {
        json!({ "writes": self.writes() })
    }

    #[mcp_resource(uri = "cms://guide", mime_type = "text/markdown", required_scope = "design.read")]
    fn guide(&self) -> &str {
        "# Guide"
    }
}

struct Prompts;

#[mcp_provider]
impl Prompts {
    #[mcp_prompt(required_scope = ["content.read", "design.read"])]
    fn review(&self) -> &str {
        "Review the site."
    }
}

fn server(cms: &Arc<Cms>) -> ServerBuilder {
    crate::wire::server(Arc::clone(cms))
        .scope_includes("admin", ["content.write", "design.read"])
        .scope_includes("content.write", ["content.read"])
        .hide_classes(["identity"])
}

fn with_scopes(name: &str, scopes: &[&str]) -> CallerContext {
    CallerContext::authenticated(name).with_scopes(scopes)
}

fn admin() -> CallerContext {
    with_scopes("root", &["admin"]).with_roles(["editor"])
}

/// One server by its two routes, with the admin as the client's caller.
fn routes(server: ServerBuilder) -> (Server, Client) {
    let server = server.build().unwrap();
    let endpoint = McpHttp::builder(server.clone())
        .caller_from(|request| request.extensions.get::<CallerContext>().cloned().unwrap());
    (server, Client::to(endpoint).caller(admin()))
}

async fn dispatch(server: &Server, name: &str, caller: CallerContext) -> Result<Value, CallError> {
    Ok(server.dispatch(name, caller).run().await?.value)
}

async fn read(client: &Client, uri: &str) -> Reply {
    client.request("resources/read", json!({ "uri": uri })).await
}

/// The JSON that a resource holds.
async fn document(client: &Client, uri: &str) -> Value {
    serde_json::from_str(read(client, uri).await.result()["contents"][0]["text"].as_str().unwrap()).unwrap()
}

/// Asserts the HTTP status and `data.code` of one of our own errors.
#[track_caller]
fn assert_refused(reply: &Reply, status: u16, code: &str) {
    assert_eq!((reply.status, &reply.error()["data"]["code"]), (status, &json!(code)), "{reply:?}");
}

/// Lets time pass on a paused clock, and with it all that was waiting.
async fn pass(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}
