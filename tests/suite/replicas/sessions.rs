use std::time::Duration;

use mcp_core::{CallerContext, Limits};
use serde_json::json;
use tokio::time::sleep;

use super::fleet::{Fleet, code, eventually};
use crate::wire::{Client, HANDSHAKE, assert_has, user};

#[tokio::test]
async fn each_step_of_a_session_may_reach_another_replica() {
    let Fleet { a, b, backend: _backend } = Fleet::start().await;
    let client = a.client.speaking(HANDSHAKE).caller(user("ada", &[]));
    let on_a = client.header("mcp-session-id", client.initialize().await.header("mcp-session-id"));
    let on_b = b.serve(&on_a);

    assert_eq!(code(&on_b.call("greet", json!({})).await), "MCP_SESSION_NOT_INITIALIZED");
    assert_eq!(on_b.notify("notifications/initialized", json!({})).await.status, 202);
    assert_eq!(on_a.call("greet", json!({})).await.text(), "hello");
    for stranger in [user("bob", &[]), CallerContext::anonymous()] {
        assert_eq!(code(&on_b.caller(stranger).call("greet", json!({})).await), "MCP_SESSION_NOT_FOUND");
    }
    assert_eq!(on_b.http("DELETE", "").await.status, 204);
    assert_eq!(code(&on_a.call("greet", json!({})).await), "MCP_SESSION_NOT_FOUND");
}

#[tokio::test]
async fn a_log_level_holds_on_every_replica() {
    let fleet = Fleet::start().await;
    let on_a = fleet.a.session().await;
    let on_b = fleet.b.serve(&on_a);
    assert!(!on_b.call("chatter", json!({})).await.body.contains("a detail"));
    on_a.request("logging/setLevel", json!({ "level": "debug" })).await.result();
    assert_has(&on_b.call("chatter", json!({})).await.body, &["a detail"]);
}

#[tokio::test]
async fn a_session_in_use_outlives_an_idle_one_whose_place_is_freed() {
    let limits = Limits::new().sessions(4).session_idle(Duration::from_secs(2));
    let fleet = Fleet::with(|server| server.limits(limits.clone())).await;
    let busy = fleet.b.serve(&fleet.a.session().await);
    let idle = fleet.a.session().await;
    let newcomer = fleet.a.client.speaking(HANDSHAKE);
    assert_eq!(code(&newcomer.initialize().await), "MCP_UNAVAILABLE");

    eventually(async || {
        assert_eq!(busy.call("greet", json!({})).await.text(), "hello");
        code(&newcomer.initialize().await).is_empty().then_some(())
    })
    .await;
    sleep(Duration::from_millis(10)).await;
    assert_eq!(code(&idle.call("greet", json!({})).await), "MCP_SESSION_NOT_FOUND");
    assert_eq!(busy.call("greet", json!({})).await.text(), "hello");
    assert_eq!(code(&newcomer.initialize().await), "MCP_UNAVAILABLE");
}

/// Opens sessions on each replica in turn, until one is refused.
async fn open_all(fleet: &Fleet, caller: CallerContext) -> Vec<Client> {
    let mut sessions = Vec::new();
    for replica in [&fleet.a, &fleet.b].into_iter().cycle().take(100) {
        let client = replica.client.speaking(HANDSHAKE).caller(caller.clone());
        let reply = client.initialize().await;
        let Some(id) = reply.header("mcp-session-id") else {
            assert_has(&reply.body, &["MCP_UNAVAILABLE", "sessions", "64"]);
            break;
        };
        sessions.push(client.header("mcp-session-id", id));
    }
    sessions
}

fn visitor(key: u32) -> CallerContext {
    CallerContext::anonymous().with_quota_key(key.to_string())
}

#[tokio::test]
async fn each_greedy_caller_leaves_half_of_the_fleets_free_sessions() {
    let fleet = Fleet::with(|server| server.limits(Limits::new().sessions(64))).await;
    let first = open_all(&fleet, user("ada", &[])).await;
    assert_eq!(first.len(), 32);
    assert_eq!(open_all(&fleet, user("anonymous", &[])).await.len(), 16);
    assert_eq!(open_all(&fleet, CallerContext::anonymous()).await.len(), 8);

    for session in first {
        assert_eq!(session.http("DELETE", "").await.status, 204);
    }
    assert_eq!(open_all(&fleet, user("ada", &[])).await.len(), 20);
}

#[tokio::test]
async fn visitors_leave_room_for_each_other_and_for_signed_in_callers() {
    let fleet = Fleet::with(|server| server.limits(Limits::new().sessions(64))).await;
    let mut held = Vec::new();
    for key in 0..8 {
        held.push(open_all(&fleet, visitor(key)).await.len());
    }
    assert_eq!(held, [16, 8, 4, 2, 1, 1, 0, 0]);
    assert_eq!(open_all(&fleet, user("ada", &[])).await.len(), 16);
}

#[tokio::test]
async fn a_visitor_whose_address_changes_gives_back_the_place_that_they_took() {
    let fleet = Fleet::with(|server| server.limits(Limits::new().sessions(64))).await;
    for session in open_all(&fleet, visitor(1)).await {
        let moved = session.caller(visitor(2));
        assert_eq!(moved.notify("notifications/initialized", json!({})).await.status, 202);
        assert_eq!(moved.http("DELETE", "").await.status, 204);
    }
    assert_eq!(open_all(&fleet, visitor(1)).await.len(), 16);
}

#[tokio::test]
async fn a_lifetime_may_be_for_ever() {
    let fleet = Fleet::with(|server| server.limits(Limits::new().session_idle(Duration::MAX))).await;
    assert_eq!(fleet.b.serve(&fleet.a.session().await).call("greet", json!({})).await.text(), "hello");
}
