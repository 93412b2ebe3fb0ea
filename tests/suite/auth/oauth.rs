//! Resource metadata, challenges and step-up, whatever checks the tokens.

use axum::Router;
use axum::body::Body;
use axum::http::Request;
use mcp_transport_http::{BearerTokens, McpHttp, McpHttpBuilder};
use serde_json::{Value, json};
use tower_service::Service;

use super::{Desk, URL, build_error, desk};
use crate::wire::{self, Client, Reply, assert_has, user};

const ISSUER: &str = "https://login.example.com/staff/";
const PATH: &str = "/.well-known/oauth-protected-resource/api/mcp";
const BEARER: &str =
    r#"Bearer resource_metadata="https://www.example.com/.well-known/oauth-protected-resource/api/mcp""#;

fn oauth() -> McpHttpBuilder {
    let reader = user("reader", &[]).with_scopes(["profile", "offline_access", "pages.read"]);
    let reviewer = user("reviewer", &[]).with_scopes(["pages.read", "pages.review"]);
    let tokens = BearerTokens::new().token("reader", reader).token("reviewer", reviewer);
    desk().authorization_server(ISSUER).authenticator(tokens)
}

/// A request to a host that has the endpoint under a nested router.
async fn fetch(mcp: &McpHttp, method: &str, path: &str) -> Reply {
    let api = Router::new().nest_service("/mcp", mcp.clone());
    let mut app: Router = Router::new().route_service(mcp.metadata_path(), mcp.metadata()).nest("/api", api);
    let request = Request::builder().method(method).uri(path).header("origin", "http://localhost:6274");
    Reply::read(app.call(request.body(Body::empty()).unwrap()).await.unwrap()).await
}

#[tokio::test]
async fn the_challenge_leads_to_the_metadata_under_a_nested_path() {
    let mcp = oauth().build().unwrap();
    let challenge = format!(r#"{BEARER}, scope="pages.read pages.review""#);
    assert_eq!(fetch(&mcp, "POST", "/api/mcp").await.challenge(), challenge);

    let metadata = fetch(&mcp, "GET", PATH).await;
    assert_eq!(metadata.header("content-type"), Some("application/json"));
    // The scope of the role-gated tool is not given away.
    let expected = json!({
        "resource": URL,
        "authorization_servers": [ISSUER],
        "bearer_methods_supported": ["header"],
        "scopes_supported": ["pages.read", "pages.review"],
    });
    assert_eq!((metadata.status, metadata.message()), (200, expected));
}

#[tokio::test]
async fn the_metadata_route_is_open_to_any_page_and_is_no_endpoint() {
    let mcp = oauth().deny_loopback_origins().build().unwrap();
    for (method, status) in [("GET", 200), ("HEAD", 200), ("OPTIONS", 204), ("POST", 405)] {
        let reply = fetch(&mcp, method, PATH).await;
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (status, Some("*")));
    }
    let plain = desk().build().unwrap();
    assert_eq!(fetch(&plain, "GET", plain.metadata_path()).await.status, 404);
}

#[tokio::test]
async fn the_public_url_is_made_canonical() {
    for (url, resource, path) in [
        ("HTTPS://WWW.Example.com/Mcp/", "https://www.example.com/Mcp", "/Mcp"),
        ("https://mcp.example.com:8443/", "https://mcp.example.com:8443", ""),
        ("https://mcp.example.com:443/mcp", "https://mcp.example.com/mcp", "/mcp"),
        ("http://[::1]:3000", "http://[::1]:3000", ""),
    ] {
        let mcp =
            wire::endpoint(wire::server(Desk).public_url(url)).authorization_server(ISSUER).build().unwrap();
        let path = format!("/.well-known/oauth-protected-resource{path}");
        assert_eq!(fetch(&mcp, "GET", &path).await.message()["resource"], resource);
    }
}

#[tokio::test]
async fn the_host_chooses_the_first_scopes() {
    let mcp = oauth().initial_scopes(["pages.read"]).build().unwrap();
    assert_eq!(fetch(&mcp, "POST", "/api/mcp").await.challenge(), format!(r#"{BEARER}, scope="pages.read""#));
    assert_eq!(fetch(&mcp, "GET", PATH).await.message()["scopes_supported"], json!(["pages.read"]));

    let mcp = oauth().initial_scopes([""; 0]).build().unwrap();
    assert_eq!(fetch(&mcp, "POST", "/api/mcp").await.challenge(), BEARER);
    assert_eq!(fetch(&mcp, "GET", PATH).await.message().get("scopes_supported"), None);
}

#[tokio::test]
async fn a_bad_token_is_told_where_to_get_a_good_one() {
    let reply = Client::to(oauth().allow_anonymous()).bearer("stale").whoami().await;
    assert_has(reply.challenge(), &[BEARER, r#"error="invalid_token""#]);
}

#[tokio::test]
async fn a_missing_scope_is_403_and_names_what_is_needed_and_held() {
    for client in Client::to(oauth()).eras() {
        for accept in ["application/json", "text/event-stream"] {
            let reply = client.header("accept", accept).bearer("reader").call("review", json!({})).await;
            let challenge =
                format!(r#"{BEARER}, scope="pages.read pages.review profile", error="insufficient_scope""#);
            assert_eq!((reply.status, reply.header("www-authenticate")), (403, Some(&*challenge)));
            assert_eq!(reply.error()["data"]["code"], "MCP_SCOPE_INSUFFICIENT");
        }
        assert_eq!(client.bearer("reviewer").call("review", json!({})).await.text(), "reviewed");
    }
}

#[tokio::test]
async fn a_missing_role_is_no_reason_to_step_up() {
    let reply = Client::to(oauth()).bearer("reader").call("secrets", json!({})).await;
    assert_eq!((reply.error()["code"].as_i64(), reply.header("www-authenticate")), (Some(-32602), None));
}

#[tokio::test]
async fn without_oauth_a_missing_scope_is_200() {
    let reply = Client::to(desk()).caller(user("reader", &[])).call("review", json!({})).await;
    assert_eq!((reply.status, reply.header("www-authenticate")), (200, None));
    assert_eq!(reply.error()["data"]["code"], "MCP_SCOPE_INSUFFICIENT");
}

#[tokio::test]
async fn an_anonymous_caller_who_is_let_in_is_asked_to_sign_in_for_a_scope() {
    let client = Client::to(oauth().allow_anonymous());
    assert_eq!(client.principal().await, Value::Null);
    let reply = client.call("review", json!({})).await;
    let challenge = format!(r#"{BEARER}, scope="pages.read pages.review""#);
    assert_eq!((reply.status, reply.header("www-authenticate")), (401, Some(&*challenge)));
}

#[test]
fn settings_that_oauth_cannot_work_with_stop_the_build() {
    let at = |url| wire::endpoint(wire::server(Desk).public_url(url)).authorization_server(ISSUER);
    for (endpoint, problem) in [
        (wire::endpoint(wire::server(Desk)).authorization_server(ISSUER), "needs the server's `public_url`"),
        (at("https://www.example.com/mcp#top"), "`public_url` must be"),
        (at("https://me:pw@www.example.com/mcp"), "`public_url` must be"),
        (at("https://www.example.com:port/mcp"), "`public_url` must be"),
        (desk().authorization_server("login.example.com"), "an issuer must be"),
        (oauth().initial_scopes(["pages.read pages.review"]), "is no OAuth scope"),
        (desk().initial_scopes(["pages.read"]), "`initial_scopes` needs"),
    ] {
        assert_has(&build_error(endpoint), &[problem]);
    }
}

#[test]
fn settings_that_can_have_no_effect_stop_the_build() {
    let bare = || McpHttp::builder(wire::server(Desk).public_url(URL).build().unwrap());
    for (endpoint, problem) in [
        (bare().require_authentication(), "`require_authentication` needs"),
        (bare().authorization_server(ISSUER).allow_anonymous(), "`authorization_server` needs"),
        (bare().allow_any_origin().allow_credentials(), "`allow_credentials` needs"),
    ] {
        assert_has(&build_error(endpoint), &[problem]);
    }
}

#[test]
fn every_problem_is_reported_at_once() {
    let endpoint = wire::endpoint(wire::server(Desk))
        .allow_origins(["one.example", "two.example"])
        .authenticator(BearerTokens::new().token("", user("ada", &[])))
        .authorization_server("login.example.com")
        .initial_scopes(["a b", "c d"]);
    let problems = ["one.example", "two.example", "is empty", "`public_url`", "an issuer", "a b", "c d"];
    assert_has(&build_error(endpoint), &problems);
}
