//! Required sessions: the handshake, whose they are, and how they end.

use std::time::Duration;

use axum::body::{Body, Bytes};
use mcp_core::store::{Budget, Inbox, MemoryStore, Owner, Slot, Store, StoreError, Swap};
use mcp_core::{CallerContext, Limits, RateLimit, Revision, ServerBuilder, async_trait};
use mcp_transport_http::Sessions;
use serde_json::{Value, json};

use super::{Cms, admin, assert_refused, pass, server};
use crate::wire::{Client, HANDSHAKE, Reply, STATELESS, assert_has, endpoint, user};

fn strict(server: ServerBuilder) -> Client {
    Client::to(endpoint(server).sessions(Sessions::Required)).speaking(HANDSHAKE).caller(admin())
}

async fn list(client: &Client) -> Reply {
    client.request("tools/list", json!({})).await
}

/// A client that has sent `initialize`, and nothing more.
async fn opened(client: &Client) -> Client {
    client.header("mcp-session-id", client.initialize().await.header("mcp-session-id"))
}

#[tokio::test]
async fn nothing_but_a_ping_is_served_until_initialized_under_either_name() {
    let cms = Cms::new();
    for revision in Revision::ALL.iter().copied().filter(|revision| *revision < STATELESS) {
        for name in ["initialized", "notifications/initialized"] {
            let client = strict(server(&cms)).speaking(revision);
            let session = opened(&client).await;
            for (client, code) in
                [(&client, "MCP_SESSION_REQUIRED"), (&session, "MCP_SESSION_NOT_INITIALIZED")]
            {
                for method in ["tools/list", "tools/call", "resources/list", "resources/read"] {
                    let params = json!({ "name": "publish", "uri": "cms://guide" });
                    assert_refused(&client.request(method, params).await, 400, code);
                }
                assert_eq!(client.request("ping", json!({})).await.result(), json!({}));
            }
            assert_refused(&client.notify(name, json!({})).await, 400, "MCP_SESSION_REQUIRED");
            assert_eq!(session.notify(name, json!({})).await.status, 202);
            assert_eq!(
                session.notify("notifications/cancelled", json!({ "requestId": 9 })).await.status,
                202
            );
            assert_eq!(session.call("search", json!({})).await.text(), "found");
        }
    }
    assert_eq!(cms.writes(), 0);
}

#[tokio::test]
async fn a_batch_needs_the_session_and_may_complete_its_handshake() {
    let client = strict(server(&Cms::new())).speaking(Revision::V2025_03_26);
    let call = client.message("tools/call", json!({ "name": "search" }));
    let batch = json!([call, { "jsonrpc": "2.0", "method": "notifications/initialized" }, call]);
    assert_refused(&client.send(batch.clone()).await, 400, "MCP_SESSION_REQUIRED");
    let replies = opened(&client).await.send(batch).await.message();
    assert_eq!(replies[0]["error"]["data"]["code"], "MCP_SESSION_NOT_INITIALIZED");
    assert_eq!(replies[1]["result"]["content"][0]["text"], "found");
}

#[tokio::test]
async fn an_id_that_was_never_issued_cannot_be_made_a_session() {
    let client = strict(server(&Cms::new()));
    for id in ["nonsense", "2025-11-25.0.0123456789abcdef0123456789abcdef"] {
        let client = client.header("mcp-session-id", id);
        assert_refused(&client.notify("initialized", json!({})).await, 404, "MCP_SESSION_NOT_FOUND");
        assert_refused(&list(&client).await, 404, "MCP_SESSION_NOT_FOUND");
    }
}

#[tokio::test]
async fn a_session_belongs_to_its_principal_and_grants_nothing() {
    let client = strict(server(&Cms::new()));
    let id = client.initialize().await.header("mcp-session-id").unwrap().to_owned();
    let owner = client.header("mcp-session-id", &*id);
    owner.notify("initialized", json!({})).await;
    let visitor = owner.caller(CallerContext::anonymous().with_quota_key("root"));
    for other in
        [owner.caller(user("ada", &[])), visitor.header("mcp-session-id", &*format!("{id}:root")), visitor]
    {
        assert_refused(&list(&other).await, 404, "MCP_SESSION_NOT_FOUND");
        assert_refused(&other.http("DELETE", "").await, 404, "MCP_SESSION_NOT_FOUND");
    }
    owner.call("publish", json!({})).await.result();
    assert_refused(
        &owner.caller(user("root", &[])).call("publish", json!({})).await,
        200,
        "MCP_SCOPE_INSUFFICIENT",
    );
}

#[tokio::test(start_paused = true)]
async fn delete_ends_one_session_and_its_stream() {
    let client = strict(server(&Cms::new()).change_notifications());
    assert_refused(&client.http("DELETE", "").await, 400, "MCP_SESSION_REQUIRED");
    assert_refused(&client.http("GET", "").await, 400, "MCP_SESSION_REQUIRED");
    let (session, other) = (client.connect().await, client.connect().await);
    let stream = session.exchange(session.prepare("GET", &Value::Null, Body::empty())).await;

    assert_eq!(session.http("DELETE", "").await.status, 204);
    assert_eq!(tokio::time::timeout(Duration::from_secs(1), Reply::read(stream)).await.unwrap().status, 200);
    for reply in
        [list(&session).await, session.request("ping", json!({})).await, session.http("DELETE", "").await]
    {
        assert_refused(&reply, 404, "MCP_SESSION_NOT_FOUND");
    }
    list(&other).await.result();
}

#[tokio::test(start_paused = true)]
async fn a_session_expires_after_a_day_without_a_request() {
    let client = strict(server(&Cms::new()));
    let (used, idle) = (client.connect().await, client.connect().await);
    for _ in 0..3 {
        pass(24 * 3600 - 1).await;
        list(&used).await.result();
    }
    assert_refused(&list(&idle).await, 404, "MCP_SESSION_NOT_FOUND");
    pass(24 * 3600).await;
    assert_refused(&used.notify("initialized", json!({})).await, 404, "MCP_SESSION_NOT_FOUND");
    list(&used.connect().await).await.result();
}

/// Opens sessions until it is refused.
async fn open_all(client: &Client) -> usize {
    for count in 0..100 {
        let reply = client.initialize().await;
        if reply.header("mcp-session-id").is_none() {
            assert_refused(&reply, 200, "MCP_UNAVAILABLE");
            assert_has(&reply.body, &["sessions", "16"]);
            return count;
        }
    }
    panic!("sessions have no bound");
}

#[tokio::test(start_paused = true)]
async fn no_caller_fills_the_table_and_room_comes_back() {
    let limits = Limits::new().sessions(16).session_idle(Duration::from_secs(30));
    let client = strict(server(&Cms::new()).limits(limits));
    let first = client.connect().await;
    assert_eq!(open_all(&client).await, 7);
    list(&first).await.result();
    first.http("DELETE", "").await;
    assert_eq!(open_all(&client).await, 1);
    assert_eq!(open_all(&client.caller(CallerContext::anonymous())).await, 4);
    assert_eq!(open_all(&client.caller(user("ada", &[]))).await, 2);
    pass(30).await;
    assert_eq!(open_all(&client).await, 8);
}

#[tokio::test]
async fn the_stateless_revision_needs_no_session_unless_the_host_drops_it() {
    let client = strict(server(&Cms::new())).speaking(STATELESS);
    assert_eq!(client.call("search", json!({})).await.text(), "found");
    let client = strict(server(&Cms::new()).revisions([HANDSHAKE])).speaking(STATELESS);
    assert_eq!(client.call("search", json!({})).await.codes(), (400, -32022));
}

#[tokio::test]
async fn servers_on_one_store_share_sessions_and_budgets() {
    let store = MemoryStore::new();
    let [first, second] =
        [(); 2].map(|()| strict(server(&Cms::new()).store(store.clone()).rate_limit(RateLimit::per_hour(1))));
    let here = first.connect().await;
    let mut there = here.clone();
    there.endpoint = second.endpoint;
    assert_eq!(there.call("search", json!({})).await.text(), "found");
    assert_refused(&here.call("search", json!({})).await, 200, "MCP_RATE_LIMITED");
    there.http("DELETE", "").await;
    assert_eq!(list(&here).await.status, 404);
}

struct Down;

#[async_trait]
impl Store for Down {
    async fn get(&self, _: Slot<'_>) -> Result<Option<Bytes>, StoreError> {
        Err(StoreError::new("redis://secret"))
    }

    async fn swap(&self, _: Slot<'_>, _: Option<&[u8]>, _: Option<Bytes>) -> Result<Swap, StoreError> {
        Err(StoreError::new("redis://secret"))
    }

    async fn spend(&self, _: Owner<'_>, _: &[Budget<'_>]) -> Result<Option<Duration>, StoreError> {
        Err(StoreError::new("redis://secret"))
    }

    fn publish(&self, _: Bytes) -> Result<(), StoreError> {
        Err(StoreError::new("redis://secret"))
    }

    fn subscribe(&self, _: Inbox) {}
}

#[tokio::test]
async fn without_its_store_a_server_refuses_only_what_needs_it() {
    let client = strict(server(&Cms::new()).store(Down));
    let mut session = strict(server(&Cms::new())).connect().await;
    session.endpoint = client.endpoint.clone();
    let stateless = client.speaking(STATELESS);
    let refusals = [
        (client.initialize().await, 200),
        (list(&session).await, 200),
        (session.http("DELETE", "").await, 503),
        (stateless.call("search", json!({})).await, 200),
    ];
    for (reply, status) in refusals {
        assert_refused(&reply, status, "MCP_UNAVAILABLE");
        assert!(!reply.body.contains("secret"));
    }
    assert_eq!(stateless.call("echo", json!({ "text": "up" })).await.text(), "up");
}
