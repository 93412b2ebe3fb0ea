//! What a client of a closed endpoint can rely on, from its token to each kind of error.

use axum::Router;
use mcp_core::RateLimit;
use mcp_transport_http::{BearerTokens, McpHttp, Sessions};
use serde_json::{Value, json};
use tower_service::Service;

use super::sink::Sink;
use super::{Cms, admin, assert_refused, document, read, server, with_scopes};
use crate::wire::{Client, HANDSHAKE, Reply, STATELESS};

/// A client with no token yet. The tokens are `admin` and `reader`.
fn closed() -> Client {
    let server = server(&Cms::new()).audit(Sink::new()).rate_limit(RateLimit::per_minute(5));
    let tokens =
        BearerTokens::new().token("admin", admin()).token("reader", with_scopes("ada", &["content.read"]));
    let endpoint = McpHttp::builder(server.build().unwrap()).authenticator(tokens).require_authentication();
    Client::to(endpoint.sessions(Sessions::Required)).speaking(HANDSHAKE)
}

async fn sign_in(client: &Client, token: &str) -> Client {
    client.header("authorization", &*format!("Bearer {token}")).connect().await
}

async fn uris(client: &Client) -> Vec<Value> {
    let list = client.request("resources/list", json!({})).await.result();
    list["resources"].as_array().unwrap().iter().map(|resource| resource["uri"].clone()).collect()
}

#[tokio::test]
async fn initialize_gives_a_session_and_only_the_capabilities_that_there_are() {
    let reply = closed().header("authorization", "Bearer reader").initialize().await;
    assert_eq!(reply.result()["capabilities"], json!({ "tools": {}, "resources": {} }));
    assert!(reply.header("mcp-session-id").is_some());
}

#[tokio::test]
async fn a_missing_or_bad_token_is_401_even_in_a_session() {
    let session = sign_in(&closed(), "admin").await;
    for token in [None, Some("Bearer wrong")] {
        for client in session.header("authorization", token).eras() {
            let replies = [
                client.initialize().await,
                client.call("echo", json!({})).await,
                client.http("DELETE", "").await,
            ];
            for reply in replies {
                assert_refused(&reply, 401, "MCP_AUTH_REQUIRED");
                assert!(reply.header("www-authenticate").unwrap().starts_with("Bearer"));
            }
        }
    }
    assert_eq!(session.call("search", json!({})).await.text(), "found");
}

#[tokio::test]
async fn lists_have_only_what_the_caller_may_use() {
    let (reader, admin) = (sign_in(&closed(), "reader").await, sign_in(&closed(), "admin").await);
    assert_eq!(
        reader.tool_names().await,
        ["echo", "content_page_list", "search", "fail", "slow_read", "slow_write"]
    );
    assert_eq!(admin.tool_names().await[2..4], ["content_page_publish", "content_page_delete"]);
    assert_eq!(uris(&reader).await, ["cms://status"]);
    assert_eq!(uris(&admin).await, ["cms://status", "cms://guide"]);
}

#[tokio::test]
async fn a_resource_has_its_type_and_is_read_afresh() {
    let admin = sign_in(&closed(), "admin").await;
    for (uri, mime_type) in [("cms://status", "application/json"), ("cms://guide", "text/markdown")] {
        assert_eq!(read(&admin, uri).await.result()["contents"][0]["mimeType"], mime_type);
    }
    admin.call("content_page_publish", json!({})).await.result();
    assert_eq!(document(&admin, "cms://status").await, json!({ "writes": 1 }));
    assert_eq!(read(&admin.speaking(STATELESS), "cms://status").await.result()["ttlMs"], 0);
}

#[tokio::test]
async fn a_resource_without_its_scope_is_as_one_that_is_misspelt() {
    for reader in sign_in(&closed(), "reader").await.eras() {
        let (hidden, misspelt) = (read(&reader, "cms://guide").await, read(&reader, "cms://giude").await);
        assert!(hidden.error()["message"].as_str().unwrap().starts_with("Resource not found"));
        assert_eq!(format!("{hidden:?}").replace("guide", "giude"), format!("{misspelt:?}"));
    }
}

#[tokio::test]
async fn each_outcome_of_a_call_has_its_own_shape() {
    for revision in [HANDSHAKE, STATELESS] {
        let reader = sign_in(&closed(), "reader").await.speaking(revision);
        let listed = reader.call("content_page_list", json!({})).await;
        assert_eq!(listed.value(), json!({ "result": ["home", "about"] }));
        assert!(listed.result()["_meta"]["inlay/auditId"].is_string());

        assert_eq!(reader.call("fail", json!({ "masked": false })).await.refusal(), "No such page");

        let denied = reader.call("content_page_publish", json!({ "not": "read" })).await;
        assert_refused(&denied, 200, "MCP_SCOPE_INSUFFICIENT");
        assert_eq!(denied.error()["data"]["requiredScopes"], json!(["content.write"]));

        for guess in ["content_page_get", "content.page.list", "Content_Page_List"] {
            assert_eq!(reader.call(guess, json!({})).await.codes(), (200, -32602));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_throttled_client_keeps_its_session_and_succeeds_after_the_wait() {
    let reader = sign_in(&closed(), "reader").await;
    for _ in 0..5 {
        reader.call("echo", json!({})).await.text();
    }
    let limited = reader.call("echo", json!({})).await;
    assert_refused(&limited, 200, "MCP_RATE_LIMITED");
    super::pass(limited.header("retry-after").unwrap().parse().unwrap()).await;
    assert_eq!(reader.call("echo", json!({ "text": "again" })).await.text(), "again");
}

#[tokio::test]
async fn two_paths_serve_the_same_sessions() {
    let reader = sign_in(&closed(), "reader").await;
    let mut app: Router = Router::new()
        .nest_service("/mcp", reader.endpoint.clone())
        .nest_service("/api/mcp/v1/messages", reader.endpoint.clone());
    for path in ["/mcp", "/api/mcp/v1/messages"] {
        let message = reader.message("tools/call", json!({ "name": "search" }));
        let mut request = reader.prepare("POST", &message, message.to_string().into());
        *request.uri_mut() = path.parse().unwrap();
        assert_eq!(Reply::read(app.call(request).await.unwrap()).await.text(), "found");
    }
}
