//! What every mount must do.

use std::convert::Infallible;

use axum::body::Body;
use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::client::{ADMIN, Client, Reply, call, post, request, rpc, text};
use crate::launch::Site;
use crate::probes::{LIMIT, ORIGIN, Stage};

const VISITOR: &str = "None [] None";

pub(crate) async fn a_call_is_answered_in_json(site: Site) {
    let reply = site.client.send(post("/mcp"), call("echo", json!({ "text": "grüß\n世界" }))).await;
    assert_eq!(reply.status, 200);
    assert_eq!(text(&reply.json().await), "grüß\n世界");
}

pub(crate) async fn a_large_reply_arrives_whole(site: Site) {
    let reply =
        site.client.send(post("/mcp"), call("echo", json!({ "text": "añb", "times": 100_000 }))).await;
    assert!(text(&reply.json().await) == "añb".repeat(100_000));
}

pub(crate) async fn headers_arrive_as_they_were_sent(site: Site) {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for (name, status) in [("whoami", 200), ("Whoami", 400)] {
        let head = request("POST", "/mcp")
            .header("content-type", "application/json")
            .header("accept", "text/html")
            .header("accept", "application/json")
            .header("accept", "text/plain")
            .header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", "tools/call")
            .header("mcp-name", name);
        let reply =
            site.client.send(head, rpc("tools/call", json!({ "name": "whoami", "_meta": meta }))).await;
        assert_eq!(reply.status, status, "{name}");
    }
}

pub(crate) async fn a_notification_gets_an_empty_202(site: Site) {
    let reply =
        site.client.send(post("/mcp"), r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#).await;
    assert_eq!(reply.status, 202);
    assert_eq!(reply.bytes().await, b"");
}

pub(crate) async fn middleware_sets_the_caller_and_the_extensions(site: Site) {
    let admin = site.client.ask(post("/mcp").header("authorization", ADMIN), "whoami").await;
    assert_eq!(admin, r#"Some("admin") ["admin"] Some("admin")"#);
    assert_eq!(site.client.ask(post("/mcp"), "whoami").await, VISITOR);
}

pub(crate) async fn middleware_can_refuse_a_request(site: Site) {
    let head = post("/mcp").header("authorization", "Bearer wrong");
    let reply = site.client.send(head, call("whoami", json!({}))).await;
    // Had the request reached the endpoint, its own 401 would carry a challenge.
    assert_eq!((reply.status, reply.header("www-authenticate")), (401, ""));
}

pub(crate) async fn the_url_reaches_caller_from(site: Site) {
    assert_eq!(site.client.ask(post("/mcp?key=ada"), "whoami").await, r#"Some("key=ada") [] None"#);
}

/// A call of exactly this length, which is malformed if it is cut short.
fn padded(length: usize) -> String {
    let call = call("whoami", json!({}));
    " ".repeat(length - call.len()) + &call
}

/// A body that has more to come, for ever.
fn unfinished(start: String) -> Body {
    Body::from_stream(stream::iter([Ok::<_, Infallible>(start)]).chain(stream::pending()))
}

async fn assert_over_our_limit(reply: Reply) {
    assert_eq!(reply.status, 413);
    let message = reply.json().await["error"]["message"].to_string();
    assert!(message.contains(&LIMIT.to_string()), "{message}");
}

pub(crate) async fn a_body_at_our_limit_is_served(site: Site) {
    let undeclared = Body::from_stream(stream::iter([Ok::<_, Infallible>(padded(LIMIT))]));
    for body in [padded(LIMIT).into(), undeclared] {
        assert_eq!(text(&site.client.send(post("/mcp"), body).await.json().await), VISITOR);
    }
}

pub(crate) async fn a_whole_body_over_our_limit_is_refused(site: Site) {
    assert_over_our_limit(site.client.send(post("/mcp"), padded(LIMIT + 1)).await).await;
}

pub(crate) async fn a_declared_length_over_our_limit_is_refused_unread(site: Site) {
    let head = post("/mcp").header("content-length", LIMIT + 1);
    assert_over_our_limit(site.client.send(head, unfinished(padded(100))).await).await;
}

pub(crate) async fn an_endless_body_is_refused_at_our_limit(site: Site) {
    assert_over_our_limit(site.client.send(post("/mcp"), unfinished(padded(LIMIT + 1))).await).await;
}

pub(crate) async fn cors_is_answered(site: Site) {
    let preflight = request("OPTIONS", "/mcp")
        .header("origin", ORIGIN)
        .header("access-control-request-method", "POST")
        .header("access-control-request-headers", "authorization");
    let reply = site.client.send(preflight, ()).await;
    assert_eq!((reply.status, reply.header("access-control-allow-origin")), (204, ORIGIN));
    assert!(reply.header("access-control-allow-headers").contains("authorization"));

    for (origin, status, allowed) in [(ORIGIN, 200, ORIGIN), ("https://other.example.com", 403, "")] {
        let reply = site.client.send(post("/mcp").header("origin", origin), call("whoami", json!({}))).await;
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (status, allowed));
    }
}

pub(crate) async fn a_trailing_slash_is_served_in_place(site: Site) {
    assert_eq!(site.client.ask(post("/mcp/"), "whoami").await, VISITOR);
}

pub(crate) async fn other_methods_get_our_405(site: Site) {
    for method in ["PUT", "DELETE", "HEAD"] {
        let reply = site.client.send(request(method, "/mcp"), ()).await;
        assert_eq!((reply.status, reply.header("allow")), (405, "POST, GET, OPTIONS"), "{method}");
    }
}

pub(crate) async fn the_oauth_metadata_is_served(site: Site) {
    let reply = site.client.send(request("GET", "/.well-known/oauth-protected-resource/mcp"), ()).await;
    assert_eq!((reply.status, reply.header("access-control-allow-origin")), (200, "*"));
    let metadata = reply.json().await;
    assert_eq!(metadata["resource"], "https://www.example.com/mcp");
    assert_eq!(metadata["authorization_servers"], json!(["https://login.example.com"]));
}

fn with_progress(tool: &str) -> String {
    rpc("tools/call", json!({ "name": tool, "_meta": { "progressToken": 7 } }))
}

pub(crate) async fn progress_arrives_while_the_call_runs(site: Site) {
    let mut reply = site.client.send(post("/mcp"), with_progress("slow_read")).await;
    assert_eq!(reply.header("x-accel-buffering"), "no");
    assert_eq!(reply.event().await.unwrap()["params"]["message"], "halfway");
    site.probes.release();
    assert_eq!(text(&reply.event().await.unwrap()), "released");
    assert_eq!(reply.event().await, None);
}

async fn get_stream(client: Client) -> Reply {
    let hello = json!({
        "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" },
    });
    let opened = client.send(post("/mcp"), rpc("initialize", hello)).await;
    let head = request("GET", "/mcp").header("accept", "text/event-stream");
    client.send(head.header("mcp-session-id", opened.header("mcp-session-id")), ()).await
}

pub(crate) async fn a_get_stream_carries_changes(site: Site) {
    let mut stream = get_stream(site.client).await;
    assert!(site.server.remove_tool("echo"));
    assert_eq!(stream.event().await.unwrap()["method"], "notifications/tools/list_changed");
}

pub(crate) async fn what_needs_a_stream_is_refused_at_once(site: Site) {
    assert_eq!(get_stream(site.client).await.status, 406);
    site.probes.release();
    assert_eq!(
        text(&site.client.send(post("/mcp"), with_progress("slow_read")).await.json().await),
        "released"
    );
}

async fn ending_after_a_hang_up_in_mid_stream(site: &Site, tool: &str) -> Stage {
    let mut reply = site.client.send(post("/mcp"), with_progress(tool)).await;
    reply.event().await.unwrap();
    drop(reply);
    site.probes.ending().await
}

pub(crate) async fn a_hang_up_drops_a_read_whose_stream_is_quiet(site: Site) {
    assert_eq!(ending_after_a_hang_up_in_mid_stream(&site, "slow_read").await, Stage::Dropped);
}

pub(crate) async fn a_hang_up_drops_a_read_that_keeps_sending(site: Site) {
    assert_eq!(ending_after_a_hang_up_in_mid_stream(&site, "endless_read").await, Stage::Dropped);
}

async fn hang_up_during(site: &Site, tool: &str) {
    tokio::select! {
        _ = site.client.ask(post("/mcp"), tool) => panic!("{tool} did not wait"),
        () = site.probes.started() => {}
    }
}

/// Releases the call only after another round trip, by when the server has had the chance to drop it.
async fn ending_after_a_hang_up(site: &Site, tool: &str) -> Stage {
    hang_up_during(site, tool).await;
    site.client.ask(post("/mcp"), "whoami").await;
    site.probes.release();
    site.probes.ending().await
}

pub(crate) async fn a_hang_up_drops_a_read_before_its_reply(site: Site) {
    hang_up_during(&site, "slow_read").await;
    assert_eq!(site.probes.ending().await, Stage::Dropped);
}

pub(crate) async fn a_read_runs_on_after_a_hang_up(site: Site) {
    assert_eq!(ending_after_a_hang_up(&site, "slow_read").await, Stage::Finished);
}

pub(crate) async fn a_write_outlives_a_hang_up(site: Site) {
    assert_eq!(ending_after_a_hang_up(&site, "slow_write").await, Stage::Finished);
}

pub(crate) async fn shutdown_ends_streams_and_answers_a_running_write(site: Site) {
    let mut stream = get_stream(site.client).await;
    let write = tokio::spawn(site.client.ask(post("/mcp"), "slow_write"));
    site.probes.started().await;

    site.stop.send(()).unwrap();
    assert_eq!(stream.event().await, None);
    drop(stream);
    site.probes.release();
    assert_eq!(write.await.unwrap(), "released");
    site.exit.await.unwrap().unwrap();
}
