//! Two replicas of a small service, and ways to wait for what crosses between them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use mcp_core::store::Store;
use mcp_core::{LogLevel, McpContext, RateLimit, Server, ServerBuilder, ToolError, mcp_provider};
use mcp_transport_http::{McpHttp, Sessions};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::backend::Backend;
use crate::events::Events;
use crate::wire::{Client, HANDSHAKE, Reply, server};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Site {
    writes: AtomicUsize,
}

#[mcp_provider]
impl Site {
    #[mcp_tool]
    fn greet(&self) -> &str {
        "hello"
    }

    #[mcp_tool(rate_limit = RateLimit::per_hour(2))]
    fn report(&self) -> &str {
        "report"
    }

    #[mcp_tool(read_only = false)]
    fn save(&self) {
        self.writes.fetch_add(1, Ordering::SeqCst);
    }

    #[mcp_tool]
    fn chatter(&self, context: &McpContext) {
        context.log(LogLevel::Debug, "a detail");
    }

    #[mcp_tool(task)]
    async fn wait(&self, context: &McpContext) {
        context.log(LogLevel::Info, "waiting");
        std::future::pending().await
    }

    #[mcp_tool(task, read_only = false)]
    async fn publish(&self, context: &McpContext) -> Result<&str, ToolError> {
        context.confirm("sure", "Publish?").await?;
        self.save();
        Ok("published")
    }

    #[mcp_resource(uri = "site://pages/{name}")]
    fn page(&self, name: &str) -> String {
        name.to_owned()
    }
}

pub struct Replica {
    pub server: Server,
    /// Anonymous, and of the stateless revision.
    pub client: Client,
    site: Arc<Site>,
}

impl Replica {
    pub fn new(store: impl Store, configure: impl Fn(ServerBuilder) -> ServerBuilder) -> Self {
        let site = Arc::<Site>::default();
        let builder = server(Arc::clone(&site)).store(store).signing_key([7; 32]).change_notifications();
        let server = configure(builder).build().unwrap();
        let endpoint = McpHttp::builder(server.clone())
            .sessions(Sessions::Required)
            .caller_from(|request| request.extensions.get().cloned().unwrap_or_default());
        Self { server, client: Client::to(endpoint), site }
    }

    pub fn writes(&self) -> usize {
        self.site.writes.load(Ordering::SeqCst)
    }

    /// The same client, caller and session, after a balancer has sent it here.
    pub fn serve(&self, client: &Client) -> Client {
        let mut client = client.clone();
        client.endpoint = self.client.endpoint.clone();
        client
    }

    /// An anonymous older client in a session, which can answer questions.
    pub async fn session(&self) -> Client {
        let client = self.client.speaking(HANDSHAKE);
        let info = json!({ "name": "test", "version": "1" });
        let params = json!({ "protocolVersion": HANDSHAKE, "capabilities": { "elicitation": {} }, "clientInfo": info });
        let opened = client.request("initialize", params).await;
        let client = client.header("mcp-session-id", opened.header("mcp-session-id"));
        assert_eq!(client.notify("notifications/initialized", json!({})).await.status, 202);
        client
    }
}

pub struct Fleet {
    pub a: Replica,
    pub b: Replica,
    pub backend: Backend,
}

impl Fleet {
    pub async fn start() -> Self {
        Self::with(|server| server).await
    }

    pub async fn with(configure: impl Fn(ServerBuilder) -> ServerBuilder) -> Self {
        let backend = Backend::start();
        let a = Replica::new(backend.store().await, &configure);
        let b = Replica::new(backend.store().await, &configure);
        Self { a, b, backend }
    }
}

/// The `MCP_…` code of a refusal, or the empty string for a result.
pub fn code(reply: &Reply) -> String {
    match reply.message().get("error") {
        Some(error) => error["data"]["code"].as_str().expect(&reply.body).to_owned(),
        None => String::new(),
    }
}

pub fn yes() -> Value {
    json!({ "action": "accept", "content": { "confirm": true } })
}

/// Repeats `attempt` until it gives a value.
pub async fn eventually<T>(mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    let attempts = async {
        loop {
            match attempt().await {
                Some(value) => return value,
                None => sleep(Duration::from_millis(20)).await,
            }
        }
    };
    timeout(PATIENCE, attempts).await.expect("it never happened")
}

/// Sends a request as a client that supports tasks.
pub async fn ask_of_task(client: &Client, method: &str, mut params: Value) -> Reply {
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({ "elicitation": {}, "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let name = params["taskId"].as_str().or(params["name"].as_str());
    client.header("mcp-name", name).request(method, params.clone()).await
}

/// Returns the parameters that name the task.
pub async fn start_task(client: &Client, tool: &str) -> Value {
    let handle = ask_of_task(client, "tools/call", json!({ "name": tool })).await.result();
    json!({ "taskId": handle["taskId"].as_str().unwrap() })
}

pub async fn task_with_status(client: &Client, task: &Value, status: &str) -> Value {
    let get = async || ask_of_task(client, "tasks/get", task.clone()).await.result();
    eventually(async || Some(get().await).filter(|task| task["status"] == status)).await
}

/// A streamed reply that fails its test rather than wait for ever.
pub struct Stream(Events);

impl Stream {
    pub async fn request(client: &Client, method: &str, params: Value) -> Self {
        Self(Events::request(client, method, params).await)
    }

    /// An older client's stream of changes.
    pub async fn of_session(client: &Client) -> Self {
        let events = Events::get(client).await;
        assert!(events.is_stream);
        Self(events)
    }

    /// A newer client's stream of changes, once it is acknowledged.
    pub async fn listen(client: &Client, filter: Value) -> Self {
        let mut stream =
            Self::request(client, "subscriptions/listen", json!({ "notifications": filter })).await;
        assert_eq!(stream.next().await["method"], "notifications/subscriptions/acknowledged");
        stream
    }

    /// The next message, or null at the end.
    pub async fn next(&mut self) -> Value {
        timeout(PATIENCE, self.0.next()).await.expect("the stream is silent").unwrap_or_default()
    }
}
