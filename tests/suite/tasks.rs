//! The tasks extension.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcp_core::audit::{AuditError, AuditRecord, AuditSink};
use mcp_core::{CallerContext, Limits, McpContext, RateLimit, Server, ToolError, async_trait, mcp_provider};
use mcp_transport_http::McpHttp;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::wire::{Client, HANDSHAKE, Reply, assert_has, server, user};

const EXTENSION: &str = "io.modelcontextprotocol/tasks";
const SECOND: Duration = Duration::from_secs(1);

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Name {
    name: String,
}

#[derive(Default)]
struct Jobs {
    happened: Mutex<Vec<String>>,
}

impl Jobs {
    fn note(&self, what: impl Into<String>) {
        self.happened.lock().unwrap().push(what.into());
    }

    fn history(&self) -> Vec<String> {
        self.happened.lock().unwrap().clone()
    }
}

#[async_trait]
impl AuditSink for Jobs {
    async fn record(&self, record: &AuditRecord) -> Result<(), AuditError> {
        self.note(format!("{} {}", record.name, record.outcome.as_str()));
        Ok(())
    }
}

#[mcp_provider]
impl Jobs {
    #[mcp_tool(task)]
    async fn count(&self, to: u64, context: &McpContext) -> Vec<u64> {
        for step in 1..=to {
            context.progress(step, to, "Counting");
            sleep(10 * SECOND).await;
        }
        self.note("counted");
        (1..=to).collect()
    }

    #[mcp_tool(task_only, required_role = "admin")]
    async fn fail(&self, panic: bool) -> Result<(), ToolError> {
        assert!(!panic, "SECRET");
        Err(ToolError::new("the disk is full"))
    }

    #[mcp_tool(task, read_only = false)]
    async fn rewrite(&self, heed: bool, context: &McpContext) -> Result<&str, ToolError> {
        sleep(10 * SECOND).await;
        if heed && context.is_cancelled() {
            return Err(ToolError::new("stopped early"));
        }
        self.note("rewritten");
        Ok("rewritten")
    }

    #[mcp_tool(task)]
    async fn survey(&self, context: &McpContext) -> Result<String, ToolError> {
        self.note("began");
        let (who, ()) =
            tokio::try_join!(context.form::<Name>("who", "Who?"), context.confirm("sure", "Sure?"))?;
        Ok(who.name)
    }

    #[mcp_tool(task, ask_first)]
    async fn greet(&self, context: &McpContext) -> Result<String, ToolError> {
        let who: Name = context.form("who", "Who?").await?;
        context.start_task().await?;
        sleep(10 * SECOND).await;
        Ok(format!("Hello, {}", who.name))
    }
}

async fn request(client: &Client, method: &str, mut params: Value) -> Reply {
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({ "elicitation": {}, "extensions": { EXTENSION: {} } });
    match params["taskId"].as_str() {
        Some(id) => client.header("mcp-name", id).request(method, params.clone()).await,
        None => client.request(method, params).await,
    }
}

async fn call(client: &Client, tool: &str, arguments: Value) -> Reply {
    request(client, "tools/call", json!({ "name": tool, "arguments": arguments })).await
}

async fn start(client: &Client, tool: &str, arguments: Value) -> Value {
    let handle = call(client, tool, arguments).await.result();
    assert_eq!((&handle["resultType"], &handle["status"]), (&json!("task"), &json!("working")));
    json!({ "taskId": handle["taskId"] })
}

/// The task, so many seconds from now.
async fn after(seconds: u32, client: &Client, task: &Value) -> Value {
    sleep(seconds * SECOND).await;
    request(client, "tasks/get", task.clone()).await.result()
}

#[tokio::test(start_paused = true)]
async fn a_task_reports_its_status_and_then_the_result_that_the_call_would_have_had() {
    let client = Client::of(Jobs::default());
    let task = start(&client, "count", json!({ "to": 2 })).await;
    assert_eq!(after(1, &client, &task).await["statusMessage"], "Counting (1 of 2)");
    let working = after(10, &client, &task).await;
    assert_eq!(
        (&working["status"], &working["statusMessage"]),
        (&json!("working"), &json!("Counting (2 of 2)"))
    );
    assert!(
        working["createdAt"].as_str().unwrap().ends_with('Z')
            && working["ttlMs"].as_u64().unwrap() >= 3_600_000
    );

    let done = after(10, &client, &task).await;
    assert_eq!(done["status"], "completed");
    assert_eq!(done["result"], client.call("count", json!({ "to": 2 })).await.result());
}

#[tokio::test(start_paused = true)]
async fn a_task_is_as_old_as_its_handle_says() {
    let client = Client::of(Jobs::default());
    // The times could differ only where a millisecond ends between them.
    for _ in 0..100 {
        let handle = call(&client, "count", json!({ "to": 1 })).await.result();
        let task = after(0, &client, &json!({ "taskId": handle["taskId"] })).await;
        assert_eq!(task["createdAt"], handle["createdAt"]);
    }
}

#[tokio::test(start_paused = true)]
async fn other_clients_get_a_normal_call_unless_the_tool_is_task_only() {
    let admin = Client::of(Jobs::default()).caller(user("root", &["admin"]));
    for client in admin.eras() {
        assert_eq!(client.call("count", json!({ "to": 1 })).await.value(), json!({ "result": [1] }));
        let error = client.call("fail", json!({ "panic": false })).await.error();
        assert_eq!(
            (&error["code"], &error["data"]["requiredCapabilities"]),
            (&json!(-32021), &json!({ "extensions": { EXTENSION: {} } }))
        );
    }
    assert_eq!(admin.request("tasks/get", json!({ "taskId": "x" })).await.codes(), (400, -32021));
    assert!(
        admin.request("server/discover", json!({})).await.result()["capabilities"]["extensions"][EXTENSION]
            .is_object()
    );
    assert!(!admin.speaking(HANDSHAKE).initialize().await.body.contains(EXTENSION));
}

#[tokio::test(start_paused = true)]
async fn a_declared_failure_completes_and_a_panic_fails_masked() {
    let admin = Client::of(Jobs::default()).caller(user("root", &["admin"]));
    let declared = after(1, &admin, &start(&admin, "fail", json!({ "panic": false })).await).await;
    assert_eq!((&declared["status"], &declared["result"]["isError"]), (&json!("completed"), &json!(true)));

    let panicked = after(1, &admin, &start(&admin, "fail", json!({ "panic": true })).await).await;
    assert_eq!((&panicked["status"], &panicked["error"]["code"]), (&json!("failed"), &json!(-32603)));
    assert!(panicked.get("result").is_none() && !panicked.to_string().contains("SECRET"));
}

#[tokio::test(start_paused = true)]
async fn to_anyone_else_a_task_does_not_exist() {
    let anonymous = Client::of(Jobs::default());
    let owner = anonymous.caller(user("root", &["admin"]));
    let task = start(&owner, "fail", json!({ "panic": false })).await;
    let id = task["taskId"].as_str().unwrap();
    let (other, demoted) = (anonymous.caller(user("eve", &["admin"])), anonymous.caller(user("root", &[])));
    for (client, id) in [(&other, id), (&demoted, id), (&anonymous, id), (&anonymous, &format!("{id}:root"))]
    {
        for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
            let error = request(client, method, json!({ "taskId": id })).await.error();
            assert_eq!(error, json!({ "code": -32602, "message": format!("Unknown task: {id}") }));
        }
    }
    assert_eq!(after(1, &owner, &task).await["status"], "completed");
}

#[tokio::test(start_paused = true)]
async fn cancelling_drops_a_read_but_a_write_reports_how_it_really_ended() {
    let jobs = Arc::new(Jobs::default());
    let client = Client::of(Arc::clone(&jobs));
    let cases = [
        ("count", json!({ "to": 1 }), "cancelled"),
        ("rewrite", json!({ "heed": true }), "cancelled"),
        ("rewrite", json!({ "heed": false }), "completed"),
    ];
    for (tool, arguments, status) in cases {
        let task = start(&client, tool, arguments).await;
        sleep(SECOND).await;
        request(&client, "tasks/cancel", task.clone()).await.result();
        assert_eq!(after(20, &client, &task).await["status"], status, "{tool}");
        request(&client, "tasks/cancel", task.clone()).await.result();
        assert_eq!(after(1, &client, &task).await["status"], status, "an ending stands");
    }
    assert_eq!(jobs.history(), ["rewritten"]);
}

#[tokio::test(start_paused = true)]
async fn a_task_waits_in_place_for_answers_which_may_come_one_at_a_time() {
    let jobs = Arc::new(Jobs::default());
    let client = Client::of(Arc::clone(&jobs));
    let task = start(&client, "survey", json!({})).await;
    let asking = after(1, &client, &task).await;
    assert_eq!(asking["status"], "input_required");
    let key = |message: &str| {
        let mut requests = asking["inputRequests"].as_object().unwrap().iter();
        requests.find(|(_, request)| request["params"]["message"] == message).unwrap().0.clone()
    };
    let answer = async |key: String, content: Value| {
        let answers = json!({ key: { "action": "accept", "content": content }, "stray": {} });
        request(&client, "tasks/update", json!({ "taskId": task["taskId"], "inputResponses": answers }))
            .await
            .result();
    };
    answer(key("Who?"), json!({ "name": "Ada" })).await;
    answer(key("Who?"), json!({ "name": "too late" })).await;
    let open = after(1, &client, &task).await["inputRequests"].as_object().unwrap().clone();
    assert_eq!(open.keys().collect::<Vec<_>>(), [&key("Sure?")]);

    answer(key("Sure?"), json!({ "confirm": true })).await;
    assert_eq!(after(1, &client, &task).await["result"]["content"][0]["text"], "Ada");
    assert_eq!(jobs.history(), ["began"]);

    let ignored = start(&client, "survey", json!({})).await;
    assert_has(&after(601, &client, &ignored).await["result"].to_string(), &["did not answer"]);
}

#[tokio::test(start_paused = true)]
async fn a_tool_may_ask_before_its_task_exists() {
    let client = Client::of(Jobs::default());
    let round = call(&client, "greet", json!({})).await.result();
    assert_eq!((&round["resultType"], round.get("taskId")), (&json!("input_required"), None));

    let answers = json!({ "who": { "action": "accept", "content": { "name": "Ada" } } });
    let retry = json!({ "name": "greet", "inputResponses": answers, "requestState": round["requestState"] });
    let task = json!({ "taskId": request(&client, "tools/call", retry).await.result()["taskId"] });
    assert_eq!(after(11, &client, &task).await["result"]["content"][0]["text"], "Hello, Ada");
}

#[tokio::test(start_paused = true)]
async fn a_task_passes_gate_budget_arguments_and_audit_before_it_exists() {
    let jobs = Arc::new(Jobs::default());
    let client =
        Client::new(server(Arc::clone(&jobs)).audit(Arc::clone(&jobs)).rate_limit(RateLimit::per_hour(2)));
    assert_eq!(call(&client, "fail", json!({})).await.error()["code"], -32602);
    assert_has(&call(&client, "count", json!({ "to": "many" })).await.refusal(), &["`to`"]);
    let task = start(&client, "rewrite", json!({ "heed": false })).await;
    assert_eq!(call(&client, "count", json!({ "to": 1 })).await.error()["data"]["code"], "MCP_RATE_LIMITED");
    assert_eq!(after(11, &client, &task).await["status"], "completed", "polling is free");
    let expected = [
        "fail not_found",
        "count invalid_arguments",
        "rewrite started",
        "count rate_limited",
        "rewritten",
        "rewrite succeeded",
    ];
    assert_eq!(jobs.history(), expected);
}

#[tokio::test(start_paused = true)]
async fn tasks_are_bounded_and_expire_only_after_they_end() {
    let limits = Limits::new().tasks(2).task_lifetime(60 * SECOND);
    let client = Client::new(server(Jobs::default()).limits(limits));
    let (ada, bob) = (client.caller(user("ada", &[])), client.caller(CallerContext::authenticated("bob")));
    let task = start(&ada, "count", json!({ "to": 10 })).await;
    assert_has(
        &call(&ada, "count", json!({ "to": 1 })).await.error().to_string(),
        &["tasks", "the limit is 2"],
    );
    start(&bob, "count", json!({ "to": 1 })).await;

    assert_eq!(after(150, &ada, &task).await["status"], "completed");
    sleep(20 * SECOND).await;
    assert_eq!(request(&ada, "tasks/get", task).await.error()["code"], -32602);
    start(&ada, "count", json!({ "to": 1 })).await;
}

#[tokio::test(start_paused = true)]
async fn shutdown_waits_for_a_writing_task_and_fails_a_reading_one() {
    let server: Server = server(Jobs::default()).build().unwrap();
    let client = Client::to(McpHttp::builder(server.clone()));
    let read = start(&client, "count", json!({ "to": 1000 })).await;
    let write = start(&client, "rewrite", json!({ "heed": true })).await;
    server.shutdown().await;
    assert_eq!(after(0, &client, &write).await["status"], "completed");
    let read = after(0, &client, &read).await;
    assert_eq!(
        (&read["status"], &read["error"]["message"]),
        (&json!("failed"), &json!("The server is shutting down"))
    );
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_right_after_the_handle_is_seen_at_once() {
    let client = Client::of(Jobs::default());
    let task = start(&client, "count", json!({ "to": 2 })).await;
    request(&client, "tasks/cancel", task.clone()).await.result();
    assert_eq!(after(1, &client, &task).await["status"], "cancelled");
}
