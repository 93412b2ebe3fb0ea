//! The server under load: a host with one method for each way of being slow, large or broken.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use axum::serve::ListenerExt;
use mcp_core::{CallerContext, Limits, LogLevel, McpContext, Server, ToolError, mcp_provider};
use mcp_transport_http::McpHttp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

const MEMORY_CAP: u64 = 1 << 30;

#[derive(Default)]
struct Host {
    running: AtomicUsize,
    unfinished_writes: AtomicUsize,
}

/// Counts a method as running until it ends or is dropped.
struct Running<'a>(&'a AtomicUsize);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Line {
    sku: String,
    #[schemars(range(min = 1))]
    quantity: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its checking is measured")]
enum Tree {
    Leaf(u32),
    Branches(Vec<Tree>),
}

struct Endless;

impl Serialize for Endless {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(0_u64..)
    }
}

/// Whose reply this is, and to which request.
fn signed(caller: &CallerContext, token: &str) -> String {
    format!("{} {token}", caller.principal().unwrap_or_default())
}

#[mcp_provider]
impl Host {
    fn enter(&self) -> Running<'_> {
        self.running.fetch_add(1, Relaxed);
        Running(&self.running)
    }

    #[mcp_tool]
    fn unfinished(&self) -> String {
        format!("{} methods, {} writes", self.running.load(Relaxed), self.unfinished_writes.load(Relaxed))
    }

    #[mcp_tool]
    fn echo(&self, token: &str, caller: &CallerContext) -> String {
        signed(caller, token)
    }

    #[mcp_tool(required_role = "admin")]
    fn secret(&self, token: &str, caller: &CallerContext) -> String {
        signed(caller, token)
    }

    #[mcp_tool]
    async fn steps(&self, token: &str, caller: &CallerContext, context: &McpContext) -> String {
        let _running = self.enter();
        for step in 0..2 {
            context.progress(step, 2, token);
            tokio::task::yield_now().await;
        }
        signed(caller, token)
    }

    #[mcp_tool]
    async fn crash(&self, token: &str) -> String {
        let _running = self.enter();
        panic!("{token}")
    }

    #[mcp_tool]
    async fn hold(&self, _ballast: Option<Vec<u8>>, context: &McpContext) {
        let _running = self.enter();
        context.progress(0, None, "");
        std::future::pending().await
    }

    #[mcp_tool(read_only = false)]
    async fn store(&self, context: &McpContext) {
        self.unfinished_writes.fetch_add(1, Relaxed);
        context.progress(0, None, "");
        tokio::time::sleep(Duration::from_millis(50)).await;
        self.unfinished_writes.fetch_sub(1, Relaxed);
    }

    #[mcp_tool]
    async fn ask(
        &self,
        token: &str,
        caller: &CallerContext,
        context: &McpContext,
    ) -> Result<String, ToolError> {
        let _running = self.enter();
        context.confirm("sure", token).await?;
        Ok(signed(caller, token))
    }

    /// Logs more than a socket holds.
    #[mcp_tool]
    async fn chatter(&self, context: &McpContext) {
        let (_running, line) = (self.enter(), "x".repeat(32 << 10));
        for _ in 0..192 {
            context.log(LogLevel::Info, &line);
            tokio::task::yield_now().await;
        }
    }

    #[mcp_tool]
    fn order(&self, lines: Vec<Line>) -> Vec<Line> {
        lines
    }

    #[mcp_tool]
    fn take(
        &self,
        #[mcp_param(pattern = "^(a+)+$")] _word: Option<&str>,
        _set: Option<BTreeSet<u32>>,
        _map: Option<BTreeMap<String, u32>>,
        _tree: Option<Tree>,
        _any: Option<Value>,
    ) -> &'static str {
        "taken"
    }

    #[mcp_tool]
    fn endless(&self) -> Endless {
        Endless
    }

    #[mcp_tool]
    fn nested(&self, depth: usize) -> Value {
        (0..depth).fold(json!(0), |inner, _| json!([inner]))
    }

    #[mcp_resource(uri = "soak://{kind}-{+token}.txt")]
    fn page(&self, _kind: &str, token: &str, caller: &CallerContext) -> String {
        signed(caller, token)
    }

    #[mcp_prompt]
    fn greet(&self, token: &str, caller: &CallerContext) -> String {
        signed(caller, token)
    }
}

/// Prints its address, and serves until its input closes, so that it never outlives the soak.
pub fn serve(small_tables: bool) -> Result<()> {
    rlimit::Resource::DATA.set(MEMORY_CAP, MEMORY_CAP)?;
    std::panic::set_hook(Box::new(|_| {}));
    // Memory can only be seen to level off once the table of sessions is full.
    let limits = if small_tables { Limits::new().sessions(200) } else { Limits::new() };
    let server = Server::builder("soak", "1").provider(Host::default()).limits(limits).change_notifications();
    let server = server.build()?;
    let endpoint = McpHttp::builder(server.clone()).caller_from(|request| {
        let name = request.headers["x-user"].to_str().unwrap_or_default();
        CallerContext::authenticated(name).with_roles(name.starts_with("admin").then_some("admin"))
    });
    let touch = axum::routing::post(async move || server.resource_updated(crate::idle::WATCHED));
    let app = axum::Router::new().route_service("/mcp", endpoint.build()?).route("/touch", touch);

    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    listener.set_nonblocking(true)?;
    println!("{}", listener.local_addr()?);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    runtime.spawn(async {
        let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|io| drop(io.set_nodelay(true)));
        axum::serve(listener, app).await
    });
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink())?;
    runtime.shutdown_background();
    Ok(())
}
