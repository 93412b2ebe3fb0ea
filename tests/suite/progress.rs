//! Progress and log messages, and the stream that carries them.

use std::sync::Arc;
use std::time::Duration;

use mcp_core::transport::{Body, Endpoint, Incoming};
use mcp_core::{CallerContext, LogLevel, McpContext, mcp_provider};
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use crate::events::{Events, each};
use crate::wire::{Client, HANDSHAKE, assert_has, server};

const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
const FLOOD: u64 = 30_000;

#[derive(Default)]
struct Jobs {
    go_on: Notify,
    finished: Notify,
}

#[mcp_provider]
impl Jobs {
    #[mcp_tool]
    #[mcp_prompt]
    #[mcp_resource(uri = "jobs://count")]
    fn count(&self, context: &McpContext) -> &str {
        context.progress(0, None, "");
        context.progress(2, 3, "two\nlines");
        context.progress(2, 3, "no further");
        context.progress(1, 3, "backwards");
        "counted"
    }

    #[mcp_tool]
    async fn chatter(&self, context: &McpContext) {
        context.log(LogLevel::Debug, "fine");
        context.log(LogLevel::Info, 7);
        context.log(LogLevel::Error, "grave");
    }

    #[mcp_tool]
    async fn pause(&self, context: &McpContext) -> &str {
        context.progress(1, 2, "");
        self.go_on.notified().await;
        "resumed"
    }

    #[mcp_tool(read_only = false)]
    async fn flood(&self, context: &McpContext) -> &str {
        context.progress(0, FLOOD, "");
        self.go_on.notified().await;
        for step in 1..=FLOOD {
            context.progress(step, FLOOD, "");
            context.log(LogLevel::Error, step);
        }
        self.finished.notify_one();
        "flooded"
    }

    #[mcp_tool(read_only = false, timeout = "1s")]
    async fn overrun(&self, context: &McpContext) {
        context.progress(1, 3, "");
        context.cancelled().await;
        context.progress(2, 3, "");
        self.finished.notify_one();
    }

    #[mcp_tool(read_only = false)]
    async fn patient(&self, context: &McpContext) {
        context.progress(1, 2, "");
        context.cancelled().await;
        assert!(context.is_cancelled());
        self.finished.notify_one();
    }
}

fn tracked(tool: &str) -> Value {
    json!({ "name": tool, "_meta": { "progressToken": "t", LOG_LEVEL: "error" } })
}

#[tokio::test]
async fn progress_only_rises_and_comes_before_the_result() {
    for client in Client::of(Jobs::default()).eras() {
        for (method, key, name, token) in [
            ("tools/call", "name", "count", json!("t")),
            ("prompts/get", "name", "count", json!(0)),
            ("resources/read", "uri", "jobs://count", json!(9_007_199_254_740_993_u64)),
        ] {
            let params = json!({ key: name, "_meta": { "progressToken": token } });
            let messages = Events::request(&client, method, params).await.rest().await;
            assert_eq!(each(&messages, "/method"), ["notifications/progress", "notifications/progress", ""]);
            assert_eq!(messages[0]["params"], json!({ "progressToken": token, "progress": 0 }));
            assert_eq!(
                messages[1]["params"],
                json!({ "progressToken": token, "progress": 2, "total": 3, "message": "two\nlines" })
            );
            assert_has(&messages[2]["result"].to_string(), &["counted"]);
        }
    }
}

#[tokio::test]
async fn a_reply_is_a_stream_only_when_something_is_sent() {
    for client in Client::of(Jobs::default()).eras() {
        let streamed = client.request("tools/call", tracked("count")).await;
        assert_eq!(streamed.header("content-type"), Some("text/event-stream"));
        assert_eq!(streamed.header("x-accel-buffering"), Some("no"));

        let json_only = client.header("accept", "application/json");
        for plain in
            [client.call("count", json!({})).await, json_only.request("tools/call", tracked("count")).await]
        {
            assert_eq!((plain.header("content-type"), &*plain.text()), (Some("application/json"), "counted"));
        }
    }
}

async fn logs(client: &Client, meta: Value) -> Vec<String> {
    let params = json!({ "name": "chatter", "_meta": meta });
    let mut messages = Events::request(client, "tools/call", params).await.rest().await;
    assert!(messages.pop().unwrap()["result"].is_object());
    let logs = each(&messages, "/params/level").into_iter().zip(each(&messages, "/params/data"));
    logs.map(|(level, data)| format!("{level} {data}")).collect()
}

#[tokio::test]
async fn a_stateless_client_gets_the_logs_that_its_request_asks_for() {
    let client = Client::of(Jobs::default());
    assert_eq!(logs(&client, json!({})).await, [""; 0]);
    assert_eq!(logs(&client, json!({ LOG_LEVEL: "info" })).await, ["info 7", "error grave"]);
    let params = json!({ "name": "chatter", "_meta": { LOG_LEVEL: "loud" } });
    assert_eq!(client.request("tools/call", params).await.codes(), (200, -32602));
}

#[tokio::test]
async fn an_older_client_sets_the_level_of_its_own_session() {
    let client = Client::of(Jobs::default()).speaking(HANDSHAKE);
    let (one, other) = (client.connect().await, client.connect().await);
    assert_eq!(one.request("logging/setLevel", json!({ "level": "debug" })).await.result(), json!({}));
    assert_eq!(one.request("logging/setLevel", json!({ "level": "loud" })).await.codes(), (200, -32602));
    assert_eq!(logs(&one, json!({})).await, ["debug fine", "info 7", "error grave"]);
    assert_eq!(logs(&other, json!({})).await, ["info 7", "error grave"]);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_stream_has_a_comment_every_fifteen_seconds() {
    let jobs = Arc::new(Jobs::default());
    for client in Client::of(Arc::clone(&jobs)).eras() {
        let mut events = Events::request(&client, "tools/call", tracked("pause")).await;
        assert_eq!(events.next().await.unwrap()["params"]["progress"], 1);
        let start = Instant::now();
        for seconds in [15, 30] {
            assert_eq!((events.chunk().await.unwrap(), start.elapsed().as_secs()), (":\n\n".into(), seconds));
        }
        jobs.go_on.notify_one();
        assert_eq!(each(&events.rest().await, "/result/content/0/text"), ["resumed"]);
    }
}

#[tokio::test]
async fn a_slow_reader_gets_the_latest_progress_and_a_count_of_the_logs_that_it_missed() {
    let jobs = Arc::new(Jobs::default());
    for client in Client::of(Arc::clone(&jobs)).eras() {
        let mut events = Events::request(&client, "tools/call", tracked("flood")).await;
        jobs.go_on.notify_one();
        jobs.finished.notified().await;

        let messages = events.rest().await;
        assert!(messages.iter().map(|message| message.to_string().len()).sum::<usize>() < 300 << 10);
        let [kept @ .., progress, notice, result] = &messages[..] else { panic!("{messages:?}") };
        let logs = kept.iter().filter(|message| message["method"] == "notifications/message").count() as u64;
        let data = format!("{} log messages were dropped: they came too fast", FLOOD - logs);
        assert_eq!(notice["params"], json!({ "level": "error", "data": data }));
        assert_eq!(progress["params"]["progress"], FLOOD);
        assert_eq!(result["result"]["content"][0]["text"], "flooded");
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_follows_the_reply_of_a_write_that_runs_on() {
    let jobs = Arc::new(Jobs::default());
    let server = server(Arc::clone(&jobs)).build().unwrap();
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tracked("overrun") })
        .to_string();
    let mut incoming = Incoming::new(request.as_bytes(), CallerContext::anonymous());
    incoming.streams = true;
    let Body::Stream(mut messages) = Endpoint::new(server).answer(incoming).await.body else {
        panic!("no stream")
    };
    for expected in ["notifications/progress", "may still finish"] {
        assert_has(&String::from_utf8_lossy(&messages.next().await.unwrap()), &[expected]);
    }
    jobs.finished.notified().await;
    assert_eq!(messages.next().await, None);
}

#[tokio::test(start_paused = true)]
async fn a_write_sees_the_cancellation_of_its_era() {
    let jobs = Arc::new(Jobs::default());
    let [older, stateless] = Client::of(Arc::clone(&jobs)).eras();
    let stopped = async || timeout(Duration::from_secs(60), jobs.finished.notified()).await.is_ok();

    drop(Events::request(&stateless, "tools/call", tracked("patient")).await);
    assert!(stopped().await);

    let older = older.connect().await;
    let mut events = Events::request(&older, "tools/call", tracked("patient")).await;
    older.notify("notifications/cancelled", json!({ "requestId": 1 })).await;
    assert!(stopped().await);
    assert_eq!(each(&events.rest().await, "/method"), ["notifications/progress"]);

    drop(Events::request(&older, "tools/call", tracked("patient")).await);
    assert!(!stopped().await, "an older client may only have lost the line");
    older.notify("notifications/cancelled", json!({ "requestId": 1 })).await;
    assert!(stopped().await, "and may cancel over a new one");
}
