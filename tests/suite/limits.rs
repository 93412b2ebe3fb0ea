//! Past each limit comes a quick error that names it.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes};
use http_body::Frame;
use mcp_core::{CallerContext, Content, Limits, Revision, mcp_provider};
use serde_json::{Value, json};

use crate::cancellation::Held;
use crate::wire::{Client, assert_has, server, user};

struct Sizes;

#[mcp_provider]
impl Sizes {
    #[mcp_tool]
    fn sink(&self, _it: Value) -> &'static str {
        "taken"
    }

    #[mcp_tool]
    fn text(&self, bytes: usize) -> String {
        "x".repeat(bytes)
    }

    #[mcp_tool]
    fn image(&self, bytes: usize) -> Content {
        Content::image(vec![0; bytes], "image/png")
    }

    #[mcp_tool(read_only = false)]
    fn written(&self, bytes: usize) -> Vec<String> {
        vec![self.text(bytes)]
    }

    #[mcp_tool]
    fn nested(&self, depth: usize) -> Value {
        nested(depth)
    }
}

fn nested(depth: usize) -> Value {
    (0..depth).fold(json!(1), |inner, _| json!([inner]))
}

fn within(limits: Limits) -> Client {
    Client::new(server(Sizes).limits(limits)).speaking(Revision::V2025_03_26)
}

/// A body of unknown length.
struct Chunks<I>(I);

impl<I: Iterator<Item = &'static [u8]> + Unpin> http_body::Body for Chunks<I> {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(self.0.next().map(|chunk| Ok(Frame::data(chunk.into()))))
    }
}

const PING: &str = r#"{"jsonrpc":"2.0","id":"é","method":"ping"}"#;

#[tokio::test]
async fn a_request_may_be_as_long_as_the_limit() {
    for (client, limit) in [(within(Limits::new()), 4 << 20), (within(Limits::new().request_bytes(100)), 100)]
    {
        let padded = |length: usize| PING.to_owned() + &" ".repeat(length - PING.len());
        assert_eq!(client.post(padded(limit)).await.result(), json!({}));
        let refused = client.post(padded(limit + 1)).await;
        assert_eq!(refused.status, 413);
        assert_has(&refused.body, &[&limit.to_string()]);
    }
}

#[tokio::test]
async fn a_body_in_chunks_is_read_up_to_the_limit_and_no_further() {
    let client = within(Limits::new());
    assert_eq!(client.post(Body::new(Chunks(PING.as_bytes().chunks(1)))).await.message()["id"], "é");
    assert_eq!(client.post(Body::new(Chunks(std::iter::repeat(&[b' '; 4096][..])))).await.status, 413);
}

#[tokio::test]
async fn depth_is_limited_on_the_way_in() {
    for (client, limit) in [(within(Limits::new()), 64), (within(Limits::new().depth(126)), 126)] {
        // The message, its `params` and their `arguments` are three levels.
        assert_eq!(client.call("sink", json!({ "it": nested(limit - 3) })).await.text(), "taken");
        let refused = client.call("sink", json!({ "it": nested(limit - 2) })).await;
        assert_eq!((refused.codes(), &refused.message()["id"]), ((400, -32600), &json!(1)));
        assert_has(&refused.body, &[&format!("limit of {limit}")]);
    }
    let brackets = "[".repeat(200_000) + &"]".repeat(200_000);
    let reply =
        within(Limits::new()).post(PING.replace('}', &format!(r#","params":{{"a":{brackets}}}}}"#))).await;
    assert_has(&reply.body, &["limit of 64"]);
}

#[tokio::test]
async fn depth_is_limited_on_the_way_out() {
    let client = within(Limits::new());
    assert_eq!(client.call("nested", json!({ "depth": 64 })).await.value()["result"], nested(64));
    assert_has(&client.call("nested", json!({ "depth": 65 })).await.refusal(), &["limit of 64"]);
}

#[tokio::test]
async fn a_batch_is_limited() {
    for (client, limit) in [(within(Limits::new()), 64), (within(Limits::new().batch(2)), 2)] {
        let batch = |count| format!("[{}]", vec![PING; count].join(","));
        assert_eq!(client.post(batch(limit)).await.message().as_array().unwrap().len(), limit);
        assert_has(&client.post(batch(limit + 1)).await.error().to_string(), &[&format!("limit is {limit}")]);
    }
}

#[tokio::test]
async fn a_batch_does_not_multiply_the_result_limit() {
    let client = within(Limits::new().result_bytes(1000));
    let call = client.message("tools/call", json!({ "name": "text", "arguments": { "bytes": 1000 } }));
    let replies = client.send(json!([call, call])).await.message();
    assert!(replies[0]["result"].is_object());
    assert_has(&replies[1]["error"].to_string(), &["Not run", "1000"]);
}

#[tokio::test]
async fn a_result_is_refused_whole_and_never_cut_short() {
    let refusal = within(Limits::new()).call("text", json!({ "bytes": (8 << 20) + 1 })).await.refusal();
    assert_has(&refusal, &["8388608 bytes"]);

    let client = within(Limits::new().result_bytes(1000));
    assert_eq!(client.call("text", json!({ "bytes": 1000 })).await.text().len(), 1000);
    for (tool, bytes) in [("text", 1001), ("image", 800), ("written", 1000)] {
        let refusal = client.call(tool, json!({ "bytes": bytes })).await.refusal();
        assert_has(&refusal, &["1000 bytes"]);
        assert_eq!(refusal.contains("The write ran"), tool == "written");
    }
}

#[tokio::test(start_paused = true)]
async fn no_caller_uses_up_the_calls_in_flight() {
    for greedy in [user("ada", &[]), CallerContext::anonymous()] {
        let held = Held::new();
        let client = Client::new(server(held.clone()).limits(Limits::new().calls(4)));
        let (greedy, bob) = (client.caller(greedy), client.caller(user("bob", &[])));
        let calls = [held.start(&greedy, "read").await, held.start(&greedy, "read").await];

        let refused = greedy.call("read", json!({})).await;
        assert_eq!(refused.status, 200);
        assert_has(&refused.error().to_string(), &["MCP_UNAVAILABLE", "calls in flight", "the limit is 4"]);
        assert_eq!(bob.call("wait", json!({ "seconds": 0 })).await.text(), "0");

        held.release(2);
        for call in calls {
            assert_eq!(call.await.unwrap().text(), "done");
        }
        assert_eq!(greedy.call("wait", json!({ "seconds": 0 })).await.text(), "0");
    }
}

#[tokio::test]
async fn no_caller_uses_up_the_memory_of_calls_in_flight() {
    let held = Held::new();
    let client = Client::new(server(held.clone()).limits(Limits::new().bytes_in_flight(100_000)));
    let (ada, bob) = (client.caller(user("ada", &[])), client.caller(user("bob", &[])));
    // It comes in 4 KB, and takes 16 times that once it is parsed.
    let large = json!({ "name": "read", "_meta": { "padding": vec![0; 2000] } });
    let start = |client: &Client| {
        let (client, large) = (client.clone(), large.clone());
        tokio::spawn(async move { client.request("tools/call", large).await })
    };
    let first = start(&ada);
    assert_eq!(held.next().await, "started");
    let refused = ada.request("tools/call", large.clone()).await.error().to_string();
    assert_has(&refused, &["MCP_UNAVAILABLE", "bytes in flight", "the limit is 100000"]);
    assert_eq!(ada.call("wait", json!({ "seconds": 0 })).await.text(), "0");
    let second = start(&bob);
    assert_eq!(held.next().await, "started");

    held.release(3);
    for call in [first, second] {
        assert_eq!(call.await.unwrap().text(), "done");
    }
    assert_eq!(ada.request("tools/call", large.clone()).await.text(), "done");
}

#[tokio::test(start_paused = true)]
async fn a_write_holds_its_place_after_its_client_has_gone() {
    let held = Held::new();
    let client = Client::new(server(held.clone()).limits(Limits::new().calls(2)));
    let call = held.start(&client, "write").await;
    call.abort();
    call.await.unwrap_err();
    assert_eq!(client.call("wait", json!({ "seconds": 0 })).await.error()["data"]["code"], "MCP_UNAVAILABLE");
}

#[tokio::test]
async fn blocking_methods_wait_their_turn_for_a_thread() {
    let held = Held::new();
    let client = Client::new(server(held.clone()).limits(Limits::new().blocking_threads(1)));
    let first = held.start(&client, "blocking_read").await;
    let second = tokio::spawn(async move { client.call("blocking_read", json!({})).await });
    // The second call reaches the queue, and would reach its method too if nothing held it.
    tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    held.release(2);
    let reports = [held.next().await, held.next().await, held.next().await];
    assert_eq!(reports, ["finished", "was wanted", "started"]);
    first.await.unwrap().result();
    second.await.unwrap().result();
}
