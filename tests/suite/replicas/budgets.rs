use std::time::Duration;

use futures_util::future::join_all;
use mcp_core::{CallerContext, RateLimit};
use serde_json::json;
use tokio::time::sleep;

use super::fleet::{Fleet, Replica, code};
use crate::wire::user;

#[tokio::test]
async fn a_budget_of_n_admits_n_across_replicas_however_the_calls_race() {
    let fleet = Fleet::with(|server| server.rate_limit(RateLimit::per_hour(25))).await;
    let replicas = [&fleet.a, &fleet.b].into_iter().cycle().take(100);
    let replies = join_all(replicas.map(|replica| replica.client.call("save", json!({})))).await;

    let refused: Vec<_> = replies.iter().filter(|reply| code(reply) == "MCP_RATE_LIMITED").collect();
    assert_eq!((refused.len(), fleet.a.writes() + fleet.b.writes()), (75, 25));
    let wait = refused[0].error()["data"]["retryAfterMs"].as_u64().unwrap();
    assert!((3_000_000..=3_600_000).contains(&wait), "{wait}");
}

#[tokio::test]
async fn a_call_that_one_budget_refuses_costs_nothing_of_the_other() {
    let fleet = Fleet::with(|server| server.rate_limit(RateLimit::per_hour(3))).await;
    let mut admitted = Vec::new();
    let tools = ["report", "report", "report", "report", "greet", "greet"];
    for (tool, replica) in tools.into_iter().zip([&fleet.a, &fleet.b].into_iter().cycle()) {
        admitted.push(code(&replica.client.call(tool, json!({})).await).is_empty());
    }
    assert_eq!(admitted, [true, true, false, false, true, false]);
}

#[tokio::test]
async fn each_caller_has_their_own_however_their_name_is_spelt() {
    let fleet = Fleet::with(|server| server.rate_limit(RateLimit::per_hour(1))).await;
    let long = "x".repeat(100_000);
    let names = ["ada", "Ada", "ada:greet", "anonymous", "", "*", "{ada}\r\nPING", &long, &long[1..]];
    let callers = names.map(|name| [user(name, &[]), CallerContext::anonymous().with_quota_key(name)]);
    for caller in callers.into_iter().flatten().chain([CallerContext::anonymous()]) {
        let greet =
            async |on: &Replica| code(&on.client.caller(caller.clone()).call("greet", json!({})).await);
        assert_eq!([greet(&fleet.a).await, greet(&fleet.b).await], ["", "MCP_RATE_LIMITED"]);
    }
}

#[tokio::test]
async fn a_window_closes_when_the_refusal_says_and_leaves_longer_ones_open() {
    let fleet = Fleet::with(|server| server.rate_limit(RateLimit::per_second(2))).await;
    let calls = [&fleet.a, &fleet.b, &fleet.a].map(|replica| replica.client.call("report", json!({})));
    assert_eq!(join_all(calls).await.iter().filter(|reply| code(reply).is_empty()).count(), 2);

    let refusal = loop {
        if let Some(error) = fleet.b.client.call("greet", json!({})).await.message().get("error") {
            break error.clone();
        }
    };
    sleep(Duration::from_millis(refusal["data"]["retryAfterMs"].as_u64().unwrap())).await;
    assert_eq!(fleet.a.client.call("greet", json!({})).await.text(), "hello");
    assert_eq!(code(&fleet.a.client.call("report", json!({})).await), "MCP_RATE_LIMITED");
}
