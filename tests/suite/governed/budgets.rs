//! Budgets: what counts, for whom, and when there is room again.

use std::time::Duration;

use mcp_core::action::CallError;
use mcp_core::{CallerContext, RateLimit, Revision, Server};
use serde_json::{Value, json};

use super::{Cms, Prompts, admin, assert_refused, dispatch, pass, read, routes, server};
use crate::wire::{Client, HANDSHAKE, user};

fn limited(calls: u32) -> (Server, Client) {
    routes(server(&Cms::new()).provider(Prompts).rate_limit(RateLimit::per_minute(calls)))
}

/// Uses up a caller's budget, and tells how much of it was left.
async fn left(server: &Server, caller: CallerContext) -> usize {
    for count in 0..100 {
        if let Err(error) = dispatch(server, "echo", caller.clone()).await {
            assert!(matches!(error, CallError::RateLimited { .. }), "{error}");
            return count;
        }
    }
    panic!("the budget has no end");
}

#[tokio::test(start_paused = true)]
async fn a_principal_has_one_budget_across_sessions_revisions_and_routes() {
    let (server, client) = limited(5);
    let older = client.speaking(HANDSHAKE);
    for client in [older.connect().await, older.connect().await, client] {
        client.call("echo", json!({})).await.text();
    }
    assert_eq!(left(&server, user("root", &[]).with_quota_key("another")).await, 2);
    assert_eq!(left(&server, user("ada", &[])).await, 5);
}

#[tokio::test(start_paused = true)]
async fn a_refusal_says_how_long_to_wait_and_does_not_prolong_it() {
    let cms = Cms::new();
    let (server, client) = routes(server(&cms).rate_limit(RateLimit::per_minute(1)));
    client.call("echo", json!({})).await.text();
    tokio::time::sleep(Duration::from_millis(20_500)).await;
    for client in client.eras() {
        // `delete` may ask a question, so its reply could have been a stream.
        for reply in [
            client.call("publish", json!({})).await,
            client.call("delete", json!({})).await,
            read(&client, "cms://guide").await,
        ] {
            assert_refused(&reply, 200, "MCP_RATE_LIMITED");
            assert_eq!(reply.error()["data"]["retryAfterMs"], 39_500);
            assert_eq!(reply.header("retry-after"), Some("40"));
        }
    }
    let retry_after = Duration::from_millis(39_500);
    assert_eq!(dispatch(&server, "publish", admin()).await, Err(CallError::RateLimited { retry_after }));
    assert_eq!(cms.writes(), 0);
    tokio::time::sleep(retry_after).await;
    assert_eq!(left(&server, admin()).await, 1);
}

#[tokio::test(start_paused = true)]
async fn all_that_passes_the_gate_counts_and_the_handshake_does_not() {
    let (server, client) = limited(10);
    let client = client.speaking(HANDSHAKE).connect().await;
    for method in ["ping", "tools/list", "resources/list", "resources/templates/list", "prompts/list"] {
        client.request(method, json!({})).await.result();
    }
    client.call("unknown", json!({})).await.error();

    read(&client, "cms://guide").await.result();
    client.request("prompts/get", json!({ "name": "review" })).await.result();
    client.call("fail", json!({ "masked": false })).await.refusal();
    client.call("echo", json!({ "misspelt": 1 })).await.refusal();
    assert_eq!(left(&server, admin()).await, 6);
    client.connect().await.request("tools/list", json!({})).await.result();
}

#[tokio::test(start_paused = true)]
async fn each_member_of_a_batch_counts() {
    let client = limited(3).1.speaking(Revision::V2025_03_26);
    let call = client.message("tools/call", json!({ "name": "echo" }));
    let replies = client.send(vec![call; 5].into()).await.message();
    let codes = replies.as_array().unwrap().iter().map(|reply| reply["error"]["data"]["code"].clone());
    assert_eq!(Value::from_iter(codes), json!([null, null, null, "MCP_RATE_LIMITED", "MCP_RATE_LIMITED"]));
}

#[tokio::test(start_paused = true)]
async fn a_tool_has_its_own_budget_under_all_its_names() {
    let (server, client) = routes(server(&Cms::new()));
    for (name, served) in
        [("search", true), ("find", true), ("find", false), ("search", false), ("echo", true)]
    {
        assert_eq!(client.call(name, json!({})).await.message().get("result").is_some(), served, "{name}");
    }
    assert_eq!(dispatch(&server, "search", user("ada", &[])).await, Ok(json!("found")));
}

#[tokio::test(start_paused = true)]
async fn a_call_spends_both_budgets_or_neither() {
    let (server, _) = limited(3);
    let search = async || dispatch(&server, "search", admin()).await;
    let wait = |seconds| Err(CallError::RateLimited { retry_after: Duration::from_secs(seconds) });
    assert_eq!(left(&server, admin()).await, 3);
    assert_eq!(search().await, wait(60));
    pass(60).await;
    assert_eq!(
        [search().await, search().await, search().await],
        [Ok(json!("found")), Ok(json!("found")), wait(3600)]
    );
    assert_eq!(left(&server, admin()).await, 1);
    assert_eq!(search().await, wait(3600), "the longer of the two waits");
}

#[tokio::test(start_paused = true)]
async fn visitors_share_one_pool_unless_the_host_gives_keys() {
    let (server, _) = limited(2);
    let visitor = |key| CallerContext::anonymous().with_quota_key(key);
    let cases = [
        (CallerContext::anonymous(), 2),
        (CallerContext::anonymous(), 0),
        (visitor("ada"), 2),
        (visitor("ada"), 0),
        (visitor("bob"), 2),
        (user("ada", &[]), 2),
        (user("anonymous", &[]), 2),
    ];
    for (caller, expected) in cases {
        assert_eq!(left(&server, caller.clone()).await, expected, "{caller:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_flood_of_keys_falls_back_to_the_pool_and_leaves_room_for_principals() {
    let (server, _) = limited(1);
    let visitor = |key: usize| CallerContext::anonymous().with_quota_key(key.to_string());
    for key in 0..1 << 17 {
        dispatch(&server, "echo", visitor(key)).await.unwrap();
    }
    assert_eq!([left(&server, visitor(1 << 17)).await, left(&server, visitor(1 << 18)).await], [1, 0]);
    assert_eq!(left(&server, admin()).await, 1);
    pass(60).await;
    assert_eq!([left(&server, visitor(1 << 17)).await, left(&server, visitor(1 << 18)).await], [1, 1]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn calls_at_once_never_overdraw() {
    let (server, _) = routes(server(&Cms::new()).rate_limit(RateLimit::per_hour(50)));
    let mut callers = tokio::task::JoinSet::new();
    for server in vec![server; 8] {
        callers.spawn(async move { left(&server, admin()).await });
    }
    assert_eq!(callers.join_all().await.iter().sum::<usize>(), 50);
}
