//! Which web pages may call the endpoint.

use mcp_transport_http::McpHttpBuilder;
use serde_json::json;

use crate::protocol::Echo;
use crate::wire::{Client, Reply, assert_has, endpoint, server};

const APP: &str = "https://app.example.com";

fn listing_app() -> McpHttpBuilder {
    endpoint(server(Echo)).allow_origins([APP])
}

async fn from(origin: &str, client: &Client) -> Reply {
    client.header("origin", origin).call("count", json!({})).await
}

#[tokio::test]
async fn a_foreign_origin_is_refused_with_the_name_of_the_setting() {
    let client = Client::to(listing_app()).header("host", "other.example");
    for origin in [
        "http://other.example",
        "http://app.example.com",
        "https://app.example.com:8443",
        "https://app.example.com:99999",
        "https://app.example.com.other.example",
        "https://app.example.com@other.example",
        "http://localhost.other.example",
        "http://127.0.0.1.other.example",
        "null",
        "",
    ] {
        let reply = from(origin, &client).await;
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (403, None), "{origin}");
        assert_has(&reply.body, &["allow_origins"]);
    }
}

#[tokio::test]
async fn host_is_not_checked() {
    let reply = Client::of(Echo).header("host", "www.example.com").call("count", json!({})).await;
    assert_eq!((reply.status, reply.header("access-control-allow-origin")), (200, None));
}

#[tokio::test]
async fn loopback_pages_are_served_unless_turned_off() {
    let strict = Client::to(listing_app().deny_loopback_origins());
    for origin in ["http://localhost:6274", "http://127.0.0.1", "https://[::1]:3000", "http://app.localhost"]
    {
        assert_eq!(from(origin, &Client::of(Echo)).await.status, 200, "{origin}");
        assert_eq!(from(origin, &strict).await.status, 403, "{origin}");
    }
}

#[tokio::test]
async fn the_origin_of_the_public_url_is_served() {
    let client = Client::new(server(Echo).public_url("https://www.example.com:443/api/mcp"));
    assert_eq!(from("https://www.example.com", &client).await.status, 200);
    assert_eq!(from("http://www.example.com", &client).await.status, 403);
}

#[tokio::test]
async fn a_listed_origin_may_be_written_loosely() {
    let written = ["HTTPS://App.Example.com:443/", " https://b.example\n", "chrome-extension://abcdef"];
    let client = Client::to(endpoint(server(Echo)).allow_origins(written));
    for origin in [APP, "https://b.example", "chrome-extension://abcdef"] {
        assert_eq!(from(origin, &client).await.header("access-control-allow-origin"), Some(origin));
    }
}

#[test]
fn what_is_no_origin_cannot_be_listed() {
    let refusal = |text: &str| listing_app().allow_origins([text]).build().unwrap_err().to_string();
    for text in
        ["app.example.com", "https://a.example/mcp", "https://*.example.com", "https://a.example:port"]
    {
        assert_has(&refusal(text), &[text, "write it like"]);
    }
    assert_has(&refusal("*"), &["allow_any_origin"]);
}

#[tokio::test]
async fn a_preflight_allows_what_a_client_asks_for() {
    let asked = "authorization,content-type,mcp-method,mcp-param-region";
    let browser = Client::to(listing_app())
        .header("access-control-request-method", "POST")
        .header("access-control-request-headers", asked);

    let reply = browser.header("origin", APP).http("OPTIONS", "").await;
    assert_eq!((reply.status, reply.header("access-control-allow-origin")), (204, Some(APP)));
    assert_eq!(reply.header("access-control-allow-headers"), Some(asked));
    assert_eq!(reply.header("vary"), Some("access-control-request-headers, origin"));
    assert_has(reply.header("access-control-allow-methods").unwrap(), &["POST"]);
    assert_eq!(browser.header("origin", "https://other.example").http("OPTIONS", "").await.status, 403);
}

#[tokio::test]
async fn a_page_can_read_results_and_errors() {
    let page = Client::to(listing_app()).header("origin", APP);
    for reply in [page.call("count", json!({})).await, page.post("{").await, page.http("GET", "").await] {
        assert_eq!(reply.header("access-control-allow-origin"), Some(APP));
        assert_eq!(
            (reply.header("vary"), reply.header("access-control-allow-credentials")),
            (Some("origin"), None)
        );
        assert_has(reply.header("access-control-expose-headers").unwrap(), &["mcp-session-id"]);
    }
}

#[tokio::test]
async fn only_a_listed_origin_may_send_cookies() {
    let client = Client::to(listing_app().allow_any_origin().allow_credentials());
    for origin in [APP, "https://other.example", "http://localhost", "null"] {
        let reply = from(origin, &client).await;
        assert_eq!(reply.header("access-control-allow-origin"), Some(origin));
        assert_eq!(reply.header("access-control-allow-credentials"), (origin == APP).then_some("true"));
    }
}
