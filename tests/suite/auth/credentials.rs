//! Static tokens, HTTP Basic, a host's own authenticator, and how they combine with `caller_from`.

use std::sync::Arc;

use axum::body::Body;
use mcp_core::{CallerContext, async_trait, mcp_provider};
use mcp_transport_http::http::request::Parts;
use mcp_transport_http::{AuthError, Authenticator, BasicAuth, BearerTokens};
use serde_json::{Value, json};

use super::{build_error, desk};
use crate::log::logged;
use crate::wire::{Client, Reply, assert_has, endpoint, server, user};

/// `editor:pa:ss wörd`
const BASIC: &str = "Basic ZWRpdG9yOnBhOnNzIHfDtnJk";

fn tokens() -> BearerTokens {
    BearerTokens::new()
        .token("s3cret-admin", user("admin", &["admin"]))
        .token("s3cret-reader\n", user("reader", &[]))
}

fn basic() -> BasicAuth {
    BasicAuth::new().user("editor", "pa:ss wörd", user("editor", &[]))
}

#[derive(Clone)]
struct Tenant(&'static str);

struct Tenants;

#[mcp_provider]
impl Tenants {
    #[mcp_tool]
    fn tenant(&self, #[mcp_param(inject)] tenant: &Tenant) -> &'static str {
        tenant.0
    }
}

struct ApiKey;

#[async_trait]
impl Authenticator for ApiKey {
    async fn authenticate(&self, request: &mut Parts) -> Result<Option<CallerContext>, AuthError> {
        tracing::debug!(?request, "a careless host logs the request");
        match request.headers.get("x-api-key").map(|key| key.as_bytes()) {
            None => Ok(None),
            Some(b"good") => {
                request.extensions.insert(Tenant("acme"));
                Ok(Some(user("robot", &[])))
            }
            Some(b"down") => Err(AuthError::unavailable("db-7 refused the connection")),
            Some(_) => Err(AuthError::invalid("The key \"é\\\" is revoked\r\nSet-Cookie: a=b")),
        }
    }
}

#[tokio::test]
async fn a_token_names_its_caller_however_the_header_is_spelled() {
    for client in Client::to(desk().authenticator(tokens())).eras() {
        let admin = client.bearer("s3cret-admin").whoami().await.value();
        assert_eq!(admin, json!({ "principal": "admin", "roles": ["admin"], "scopes": [] }));
        for header in ["Bearer s3cret-reader", "bearer s3cret-reader", " BEARER \t s3cret-reader "] {
            assert_eq!(client.header("authorization", header).principal().await, "reader");
        }
        assert_eq!(client.principal().await, Value::Null);
    }
}

#[tokio::test]
async fn a_bad_token_is_401_and_never_anonymous() {
    let client = Client::to(desk().authenticator(tokens()));
    let headers = ["Bearer s3cret-admi", "Bearer s3cret-admin2", "Bearer S3CRET-ADMIN", "Bearer", ""];
    for header in headers.into_iter().chain(["s3cret-admin", "Basic s3cret-admin", BASIC]) {
        let reply = client.header("authorization", header).whoami().await;
        assert_has(reply.challenge(), &[r#"Bearer realm="mcp""#, r#"error="invalid_token""#]);
    }
}

#[tokio::test]
async fn two_authorization_headers_are_refused() {
    let client = Client::to(desk().authenticator(tokens())).bearer("s3cret-admin");
    let mut request = client.prepare("POST", &Value::Null, Body::empty());
    request.headers_mut().append("authorization", "Bearer s3cret-reader".parse().unwrap());
    assert_has(Reply::read(client.exchange(request).await).await.challenge(), &["one Authorization header"]);
}

#[tokio::test]
async fn basic_takes_any_password_text_and_challenges_in_its_own_scheme() {
    let client = Client::to(desk().authenticator(basic()));
    assert_eq!(client.header("authorization", BASIC).principal().await, "editor");
    // `editor:wrong`, `editor`, and no Base64.
    for header in ["Basic ZWRpdG9yOndyb25n", "Basic ZWRpdG9y", "Basic !"] {
        let reply = client.header("authorization", header).whoami().await;
        assert_eq!(reply.challenge(), r#"Basic realm="mcp", charset="UTF-8""#);
    }
}

#[tokio::test]
async fn each_scheme_is_accepted_and_offered_with_bearer_first() {
    let endpoint = desk().authenticator(basic()).authenticator(Arc::new(tokens())).require_authentication();
    let client = Client::to(endpoint);
    assert_eq!(client.header("authorization", BASIC).principal().await, "editor");
    assert_eq!(client.bearer("s3cret-admin").principal().await, "admin");
    let reply = client.whoami().await;
    let offered: Vec<_> = reply.headers.get_all("www-authenticate").iter().collect();
    assert_eq!(offered, [r#"Bearer realm="mcp""#, r#"Basic realm="mcp", charset="UTF-8""#]);
}

#[tokio::test]
async fn require_authentication_closes_every_method_but_the_preflight() {
    let client = Client::to(desk().require_authentication()).header("origin", "https://www.example.com");
    assert_eq!(client.initialize().await.challenge(), r#"Bearer realm="mcp""#);
    for method in ["POST", "GET", "DELETE"] {
        let reply = client.http(method, "not even JSON").await;
        assert_eq!(reply.challenge(), r#"Bearer realm="mcp""#);
        assert_has(reply.header("access-control-expose-headers").unwrap(), &["www-authenticate"]);
    }
    assert_eq!(client.bearer("bad").http("OPTIONS", "").await.status, 204);
    assert_eq!(client.caller(user("host", &[])).principal().await, "host");
}

#[tokio::test]
async fn authenticators_come_before_the_host_and_a_refusal_is_final() {
    let client = Client::to(desk().authenticator(ApiKey).authenticator(tokens())).caller(user("host", &[]));
    assert_eq!(client.principal().await, "host");
    assert_eq!(client.bearer("known-to-the-host").principal().await, "host");
    let admin = client.bearer("s3cret-admin");
    assert_eq!(admin.principal().await, "admin");
    assert_eq!(admin.header("x-api-key", "good").principal().await, "robot");
    assert_eq!(admin.header("x-api-key", "revoked").whoami().await.status, 401);
}

#[tokio::test]
async fn what_an_authenticator_puts_in_the_extensions_is_injected() {
    let client = Client::to(endpoint(server(Tenants)).authenticator(ApiKey)).header("x-api-key", "good");
    assert_eq!(client.call("tenant", json!({})).await.text(), "acme");
}

#[tokio::test]
async fn an_open_endpoint_without_authenticators_leaves_the_header_to_the_host() {
    assert_eq!(Client::to(desk()).header("authorization", BASIC).principal().await, Value::Null);
}

#[tokio::test]
async fn an_authenticators_message_stays_text_in_the_challenge() {
    let reply = Client::to(desk().authenticator(ApiKey)).header("x-api-key", "revoked").whoami().await;
    assert!(reply.challenge().ends_with(r#"error_description="The key '??' is revoked??Set-Cookie: a=b""#));
    assert_has(reply.error()["message"].as_str().unwrap(), &["\"é\\\" is revoked"]);
}

#[tokio::test]
async fn an_authenticator_that_is_down_is_503_with_its_cause_only_in_the_log() {
    let client = Client::to(desk().authenticator(ApiKey)).header("x-api-key", "down");
    let (reply, log) = logged(client.whoami()).await;
    assert_eq!((reply.status, reply.header("www-authenticate")), (503, None));
    assert_eq!(reply.header("retry-after"), Some("5"));
    assert!(!reply.body.contains("db-7") && log.contains("db-7"), "{log}");
}

#[tokio::test]
async fn secrets_reach_no_log_reply_or_debug_output() {
    let client = Client::to(desk().authenticator(ApiKey).authenticator(tokens()));
    let both =
        async { (client.bearer("s3cret-admin").whoami().await, client.bearer("s3cret-typo").whoami().await) };
    let (replies, log) = logged(both).await;
    assert_has(&log, &["a careless host", "refused credentials"]);
    let all = format!("{log} {replies:?} {:?} {:?} {:?}", tokens(), basic(), client.endpoint);
    assert!(!all.contains("s3cret") && !all.contains("pa:ss"), "{all}");
}

#[test]
fn a_secret_that_cannot_be_meant_stops_the_build() {
    let other = || user("other", &[]);
    for (endpoint, problem) in [
        (desk().authenticator(tokens().token(" \n", other())), r#"for "other", the token is empty"#),
        (desk().authenticator(tokens().token("s3cret-admin", other())), "already in use"),
        (desk().authenticator(tokens().token("s3cret", CallerContext::anonymous())), "signed-in caller"),
        (desk().authenticator(basic().user("other", "", other())), "the password is empty"),
        (desk().authenticator(Arc::new(basic().user("a:b", "s3cret", other()))), "colon"),
    ] {
        let error = build_error(endpoint);
        assert!(error.contains(problem) && !error.contains("s3cret"), "{error}");
    }
}
