//! Who gets the explorer's page, and what it may do. `interop/run explorer` drives it in a browser.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{Request, Response, StatusCode};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcp_core::Server;
use mcp_transport_http::McpHttpBuilder;
use tower_service::Service;

const BROWSER: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,*/*;q=0.8";

fn endpoint(name: &str) -> McpHttpBuilder {
    crate::wire::endpoint(Server::builder(name, "1.0.0"))
}

async fn send(endpoint: McpHttpBuilder, line: &str, headers: &[(&str, &str)]) -> Response<String> {
    let (method, path) = line.split_once(' ').unwrap();
    let request = Request::builder().method(method).uri(path);
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let mcp = endpoint.build().unwrap();
    let mut app: Router = Router::new().nest_service("/mcp", mcp.clone()).route_service("/api/v1/ai", mcp);
    let (parts, body) = app.call(request.body(Body::empty()).unwrap()).await.unwrap().into_parts();
    Response::from_parts(parts, String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap())
}

async fn browse(endpoint: McpHttpBuilder, path: &str) -> Response<String> {
    send(endpoint, &format!("GET {path}"), &[("accept", BROWSER)]).await
}

#[tokio::test]
async fn it_is_off_until_the_host_turns_it_on() {
    assert_eq!(browse(endpoint("site"), "/mcp").await.status(), StatusCode::METHOD_NOT_ALLOWED);
}

#[tokio::test]
async fn every_server_gives_the_same_page_on_any_path_without_credentials() {
    let page = browse(endpoint("site").explorer(), "/mcp").await;
    assert_eq!(page.headers()["content-type"], "text/html; charset=utf-8");
    assert_eq!(page.headers()["vary"], "accept");
    for path in ["/mcp", "/mcp/", "/mcp?tenant=7", "/api/v1/ai"] {
        let private = browse(endpoint("secret").explorer().require_authentication(), path).await;
        assert_eq!(private.status(), StatusCode::OK, "{path}");
        assert!(private.body() == page.body(), "{path}");
    }
}

#[tokio::test]
async fn only_a_get_that_prefers_html_skips_authentication() {
    let cases = [
        ("GET", "text/html", 200),
        ("GET", "TEXT/HTML; charset=utf-8, */*", 200),
        ("GET", "text/event-stream;q=0.5, text/html", 200),
        ("GET", "", 401),
        ("GET", "*/*", 401),
        ("GET", "text/*", 401),
        ("GET", "text/event-stream", 401),
        ("GET", "text/html, text/event-stream", 401),
        ("GET", "text/html, application/json", 401),
        ("GET", "text/html;q=0.5, */*", 401),
        ("GET", "text/html;q=0", 401),
        ("POST", BROWSER, 401),
        ("DELETE", BROWSER, 401),
    ];
    for (method, accept, status) in cases {
        let private = endpoint("site").explorer().require_authentication();
        let response = send(private, &format!("{method} /mcp"), &[("accept", accept)]).await;
        assert_eq!(response.status(), status, "{method} {accept}");
    }
}

#[tokio::test]
async fn an_origin_that_equals_the_host_is_still_refused() {
    let headers = [("accept", BROWSER), ("host", "rebound.example"), ("origin", "http://rebound.example")];
    for line in ["GET /mcp", "POST /mcp"] {
        assert_eq!(send(endpoint("site").explorer(), line, &headers).await.status(), StatusCode::FORBIDDEN);
    }
}

#[tokio::test]
async fn the_policy_admits_the_pages_own_script_and_style_and_no_other() {
    let page = browse(endpoint("site").explorer(), "/mcp").await;
    let policy: Vec<_> = page.headers()["content-security-policy"].to_str().unwrap().split("; ").collect();
    let elements =
        [("script-src", "<script type=\"module\">", "</script"), ("style-src", "<style>", "</style")];
    for (directive, start, end) in elements {
        // As a browser reads it: an end tag inside the source would end the element there.
        let (source, rest) = page.body().split_once(start).unwrap().1.split_once(end).unwrap();
        assert!(!rest.contains(end) && !source.contains("<!--") && !source.contains("\nimport "));
        let hash = STANDARD.encode(hmac_sha256::Hash::hash(source.as_bytes()));
        assert!(policy.contains(&&*format!("{directive} 'sha256-{hash}'")), "{policy:?}");
    }
    for directive in ["default-src 'none'", "connect-src 'self'", "frame-ancestors 'none'"] {
        assert!(policy.contains(&directive), "{policy:?}");
    }
}
