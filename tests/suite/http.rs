//! Streamable HTTP: methods, media types, and the headers that mirror the body.

use axum::body::Body;
use mcp_core::{Revision, mcp_provider};
use serde_json::{Value, json};

use crate::protocol::Echo;
use crate::wire::{Client, HANDSHAKE, Reply, assert_has};

#[tokio::test]
async fn curl_needs_no_handshake_and_no_special_header() {
    let curl = Client::of(Echo).speaking(Revision::V2025_03_26).header("accept", "*/*");
    assert_eq!(curl.tool_names().await, ["echo", "count"]);
    assert_eq!(curl.call("echo", json!({ "text": "hi" })).await.text(), "hi");
}

#[tokio::test]
async fn a_reply_is_json_unless_only_events_are_accepted() {
    let (json, events) = ("application/json", "text/event-stream");
    for (accept, expected) in [
        (None, json),
        (Some(""), json),
        (Some("*/*"), json),
        (Some("application/*"), json),
        (Some("text/event-stream,Application/JSON;charset=utf-8"), json),
        (Some("text/html, image/gif, *; q=.2, */*; q=.2"), json),
        (Some("text/event-stream"), events),
        (Some("*/*, application/json;q=0"), events),
    ] {
        for client in Client::of(Echo).header("accept", accept).eras() {
            let reply = client.call("echo", json!({ "text": "two\r\nlines" })).await;
            assert_eq!(reply.header("content-type"), Some(expected), "{accept:?}");
            assert_eq!(reply.header("x-accel-buffering"), (expected == events).then_some("no"));
            assert_eq!(reply.text(), "two\r\nlines");
        }
    }
    assert_eq!(Client::of(Echo).header("accept", "text/html").call("count", json!({})).await.status, 406);
}

#[tokio::test]
async fn only_json_is_taken() {
    for (content_type, status) in [
        (Some("APPLICATION/Json ; charset=UTF-8"), 200),
        (Some("text/plain"), 415),
        (Some("text/plain; application/json"), 415),
        (Some("multipart/form-data; boundary=x"), 415),
        (Some("application/x-www-form-urlencoded"), 415),
        (None, 415),
    ] {
        let reply = Client::of(Echo).header("content-type", content_type).call("count", json!({})).await;
        assert_eq!(reply.status, status, "{content_type:?}");
    }
}

#[tokio::test]
async fn a_body_may_come_as_an_editor_saved_it() {
    let saved = "\u{feff}\r\n{\r\n\t\"jsonrpc\": \"2.0\",\r\n\t\"id\": 1,\r\n\t\"method\": \"ping\"\r\n}\r\n";
    assert_eq!(Client::of(Echo).speaking(HANDSHAKE).post(saved).await.result(), json!({}));
}

#[tokio::test]
async fn other_methods_than_post_are_not_allowed() {
    for client in Client::of(Echo).eras() {
        for method in ["GET", "DELETE", "PUT"] {
            let reply = client.http(method, "").await;
            assert_eq!(reply.status, 405);
            assert_has(reply.header("allow").unwrap(), &["POST"]);
        }
    }
}

#[tokio::test]
async fn mirrored_headers_must_match_the_body() {
    let client = Client::of(Echo);
    for (name, value) in [
        ("mcp-name", Some("echo")),
        ("mcp-name", Some("COUNT")),
        ("mcp-name", Some("=?base64?not base64?=")),
        ("mcp-name", None),
        ("mcp-method", Some("tools/list")),
        ("mcp-method", None),
        ("mcp-protocol-version", Some("2025-11-25")),
        ("mcp-protocol-version", None),
    ] {
        let reply = client.header(name, value).call("count", json!({})).await;
        assert_eq!(reply.codes(), (400, -32020), "{name}: {value:?}");
    }
    for name in ["  count ", "=?base64?Y291bnQ=?="] {
        assert_eq!(client.header("mcp-name", name).call("count", json!({})).await.value()["result"], 3);
    }
}

#[tokio::test]
async fn a_mirrored_header_cannot_say_two_things() {
    let client = Client::of(Echo);
    let message = client.message("tools/call", json!({ "name": "count" }));
    let mut request = client.prepare("POST", &message, Body::from(message.to_string()));
    request.headers_mut().append("mcp-name", "echo".parse().unwrap());
    assert_eq!(Reply::read(client.exchange(request).await).await.codes(), (400, -32020));
}

struct Routed;

#[mcp_provider]
impl Routed {
    #[mcp_tool]
    fn route(
        &self,
        #[mcp_param(header = "Region")] region: Option<&str>,
        #[mcp_param(header = "Shard")] shard: Option<u32>,
        #[mcp_param(header = "Fresh")] fresh: Option<bool>,
    ) -> String {
        format!("{region:?} {shard:?} {fresh:?}")
    }
}

#[tokio::test]
async fn an_argument_is_mirrored_in_its_header() {
    let client = Client::of(Routed);
    let schema = &client.tool("route").await["inputSchema"];
    assert_eq!(schema["properties"]["region"], json!({ "type": "string", "x-mcp-header": "Region" }));
    for (name, header, arguments, served) in [
        ("mcp-param-region", Some("eu"), json!({ "region": "eu" }), true),
        ("mcp-param-region", Some("=?base64?WsO8cmljaA==?="), json!({ "region": "Zürich" }), true),
        ("mcp-param-region", None, json!({ "region": Value::Null }), true),
        ("mcp-param-shard", Some("42.0"), json!({ "shard": 42 }), true),
        ("mcp-param-shard", Some("42"), json!({ "shard": 42.0 }), true),
        ("mcp-param-fresh", Some("true"), json!({ "fresh": true }), true),
        ("mcp-param-region", Some("us"), json!({ "region": "eu" }), false),
        ("mcp-param-region", Some("Zürich"), json!({ "region": "Zürich" }), false),
        ("mcp-param-region", Some("1.0"), json!({ "region": "1" }), false),
        ("mcp-param-region", None, json!({ "region": "eu" }), false),
        ("mcp-param-region", Some("eu"), json!({}), false),
    ] {
        let reply = client.header(name, header).call("route", arguments.clone()).await;
        match served {
            true => {
                assert_eq!(reply.text(), client.speaking(HANDSHAKE).call("route", arguments).await.text())
            }
            false => assert_eq!(reply.codes(), (400, -32020), "{header:?} {arguments}"),
        }
    }
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Target {
    #[schemars(extend("x-mcp-header" = "Region"))]
    region: String,
}

struct Nested;

#[mcp_provider]
impl Nested {
    #[mcp_tool]
    fn route(&self, target: Target) -> String {
        target.region
    }
}

#[tokio::test]
async fn a_mirrored_argument_cannot_hide_from_its_header_inside_a_string() {
    let (client, target) = (Client::of(Nested), json!({ "region": "eu" }));
    let mirrored = client.header("mcp-param-region", "eu");
    assert_eq!(mirrored.call("route", json!({ "target": target })).await.text(), "eu");
    assert_eq!(client.call("route", json!({ "target": target.to_string() })).await.codes(), (400, -32020));
}

#[test]
fn a_header_that_clients_could_not_follow_is_refused() {
    struct Listed;

    #[mcp_provider]
    impl Listed {
        #[mcp_tool]
        fn route(&self, _targets: Vec<Target>) {}
    }

    let error = crate::wire::server(Listed).build().unwrap_err();
    assert_has(&error.to_string(), &["`x-mcp-header` cannot be inside a list"]);
}
