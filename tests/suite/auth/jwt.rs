//! Which JWTs are accepted, and the caller that they stand for.

use std::time::Duration;

use aws_lc_rs::hmac;
use mcp_core::mcp_provider;
use mcp_transport_http::{BearerTokens, Jwt, JwtClaims};
use serde_json::{Value, json};

use super::issuer::{Issuer, Key, encode, now};
use super::{Desk, URL, build_error, desk};
use crate::log::logged;
use crate::wire::{self, Client, assert_has, user};

#[track_caller]
fn assert_invalid(reply: wire::Reply, reason: &str) {
    assert_has(reply.challenge(), &["resource_metadata=", r#"error="invalid_token""#, reason]);
}

#[tokio::test]
async fn a_good_token_is_its_subject_with_its_roles_and_scopes() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt);
    let token = issuer.token(json!({ "roles": ["admin", 7], "scope": "a  b", "scp": ["c"] }));
    for client in client.bearer(&token).eras() {
        let expected = json!({ "principal": "user-1", "roles": ["admin"], "scopes": ["a", "b", "c"] });
        assert_eq!(client.whoami().await.value(), expected);
    }
    for changes in [
        json!({ "aud": ["https://other.example.com", URL] }),
        json!({ "aud": format!("{URL}/") }),
        json!({ "aud": "HTTPS://WWW.Example.com/api/mcp" }),
        json!({ "aud": "https://www.example.com:443/api/mcp" }),
        json!({ "exp": now() - 5, "nbf": now() + 5 }),
    ] {
        assert_eq!(client.bearer(&issuer.token(changes)).principal().await, "user-1");
    }
    assert!(!client.whoami().await.challenge().contains("error="));
}

struct Organizations;

#[mcp_provider]
impl Organizations {
    #[mcp_tool]
    fn organization(&self, #[mcp_param(inject)] claims: Option<&JwtClaims>) -> String {
        claims.and_then(|claims| claims["org"].as_str()).unwrap_or("none").to_owned()
    }
}

#[tokio::test]
async fn a_tokens_claims_are_injected_whether_or_not_it_was_seen_before() {
    let issuer = Issuer::start().await;
    let endpoint = wire::endpoint(wire::server(Organizations).public_url(URL));
    let client = Client::to(endpoint.jwt(Jwt::new(&issuer.url)).allow_anonymous());
    let [acme, other] = ["acme", "other"].map(|org| client.bearer(&issuer.token(json!({ "org": org }))));
    for (client, expected) in [(&acme, "acme"), (&other, "other"), (&acme, "acme"), (&client, "none")] {
        assert_eq!(client.call("organization", json!({})).await.text(), expected);
    }
}

#[tokio::test]
async fn each_bad_claim_is_refused_by_name() {
    let issuer = Issuer::start().await;
    let client = Client::to(desk().jwt(Jwt::new(&issuer.url)).allow_anonymous());
    for (changes, reason) in [
        (json!({ "exp": now() - 60 }), "has expired"),
        (json!({ "exp": null }), "`exp`"),
        (json!({ "exp": "never" }), "`exp`"),
        (json!({ "nbf": now() + 600 }), "not valid yet"),
        (json!({ "nbf": "soon" }), "`nbf`"),
        (json!({ "aud": "https://www.example.com" }), "audience"),
        (json!({ "aud": format!("{URL}2") }), "audience"),
        (json!({ "aud": "https://www.example.com/API/mcp" }), "audience"),
        (json!({ "aud": "https://www.example.com:8443/api/mcp" }), "audience"),
        (json!({ "aud": "https://other@www.example.com/api/mcp" }), "audience"),
        (json!({ "aud": format!("{URL}?tenant=other") }), "audience"),
        (json!({ "aud": 7 }), "`aud`"),
        (json!({ "aud": [] }), "audience"),
        (json!({ "aud": null }), "`aud`"),
        (json!({ "iss": format!("{}/", issuer.url) }), "issuer is not"),
        (json!({ "iss": null }), "`iss`"),
        (json!({ "sub": "" }), "`sub`"),
        (json!({ "sub": null }), "`sub`"),
        (json!({ "cnf": { "jkt": "thumbprint" } }), "bound to a key"),
    ] {
        assert_invalid(client.bearer(&issuer.token(changes)).whoami().await, reason);
    }
}

#[tokio::test]
async fn a_token_that_says_it_is_of_another_kind_is_refused() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt);
    let typed = |typ| issuer.key.sign(json!({ "alg": "ES256", "typ": typ }), &issuer.claims(json!({})));
    let access = ["at+jwt", "application/AT+JWT", "JWT"].map(typed);
    for token in access.into_iter().chain([issuer.token(json!({ "typ": "Bearer", "token_use": "access" }))]) {
        assert_eq!(client.bearer(&token).principal().await, "user-1");
    }
    let others = ["logout+jwt", "application/secevent+JWT", "oauth-id-jag+jwt"].map(typed);
    let identities = [json!({ "typ": "ID" }), json!({ "token_use": "id" })].map(|kind| issuer.token(kind));
    for token in others.iter().chain(&identities) {
        assert_invalid(client.bearer(token).whoami().await, "not an access token");
    }
}

#[tokio::test]
async fn unsigned_swapped_and_altered_tokens_are_refused() {
    let (issuer, rsa) = (Issuer::start().await, Key::rsa());
    let secret = json!({ "kid": "shared", "kty": "oct", "k": encode("published secret") });
    let mut pinned = rsa.jwk("pinned");
    pinned["alg"] = json!("RS256");
    issuer.publish([issuer.key.jwk("one"), pinned.clone(), secret]);
    let client = issuer.client(|jwt| jwt);

    let claims = encode(issuer.claims(json!({ "roles": "admin" })).to_string());
    let unsigned = |header: Value| format!("{}.{claims}", encode(header.to_string()));
    let with_secret = |id: &str, secret: &str| {
        let message = unsigned(json!({ "alg": "HS256", "kid": id }));
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), message.as_bytes());
        format!("{message}.{}", encode(tag))
    };
    let good = issuer.token(json!({}));
    assert_eq!(client.bearer(&good).principal().await, "user-1");
    let parts: Vec<_> = good.split('.').collect();
    let stranger = Key::ec();
    let own_key =
        json!({ "alg": "ES256", "jwk": stranger.jwk("x"), "jku": format!("{}/jku", issuer.origin) });
    let critical = json!({ "alg": "ES256", "kid": "one", "crit": ["new"], "new": true });

    for (token, reason) in [
        (unsigned(json!({ "alg": "none" })) + ".", "algorithm"),
        (unsigned(json!({ "alg": "ES256", "kid": "one" })) + ".", "not signed"),
        (with_secret("pinned", &pinned.to_string()), "algorithm"),
        (with_secret("shared", "published secret"), "algorithm"),
        (issuer.token_by(&rsa, "PS256", "pinned"), "not signed"),
        (issuer.token_by(&issuer.key, "RS256", "one"), "not signed"),
        (format!("{}.{claims}.{}", parts[0], parts[2]), "not signed"),
        (stranger.sign(own_key, &issuer.claims(json!({}))), "not signed"),
        (issuer.key.sign(critical, &issuer.claims(json!({}))), "malformed"),
        (format!("{good}!"), "malformed"),
        ("a.b.c".to_owned(), "not a JWT"),
        ("opaque".to_owned(), "not valid"),
    ] {
        assert_invalid(client.bearer(&token).whoami().await, reason);
    }
    assert_eq!(issuer.requests("/jku"), 0);
}

#[tokio::test]
async fn each_kind_of_key_signs_unless_the_host_narrows_them() {
    let (issuer, rsa, ed) = (Issuer::start().await, Key::rsa(), Key::ed());
    issuer.publish([issuer.key.jwk("ec"), rsa.jwk("rsa"), ed.jwk("ed")]);
    let (any, narrow) = (issuer.client(|jwt| jwt), issuer.client(|jwt| jwt.algorithms(["PS256"])));
    for (key, algorithm, id) in
        [(&rsa, "RS256", "rsa"), (&rsa, "PS256", "rsa"), (&issuer.key, "ES256", "ec"), (&ed, "EdDSA", "ed")]
    {
        let token = issuer.token_by(key, algorithm, id);
        assert_eq!(any.bearer(&token).principal().await, "user-1");
        assert_eq!(narrow.bearer(&token).whoami().await.status, if algorithm == "PS256" { 200 } else { 401 });
    }
}

#[tokio::test]
async fn a_token_seen_before_still_expires() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt.leeway(Duration::ZERO));
    assert_eq!(client.bearer(&issuer.token(json!({}))).principal().await, "user-1");

    let expiry = now() + 2;
    let client = client.bearer(&issuer.token(json!({ "exp": expiry })));
    assert_eq!(client.principal().await, "user-1");
    while now() <= expiry {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    assert_invalid(client.whoami().await, "has expired");
}

#[tokio::test]
async fn the_hosts_audiences_replace_the_public_url() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt.audiences(["api://desk", "https://Desk.example.com"]));
    for audience in ["api://desk", "https://Desk.example.com", "https://desk.example.com"] {
        assert_eq!(client.bearer(&issuer.token(json!({ "aud": audience }))).principal().await, "user-1");
    }
    assert_invalid(client.bearer(&issuer.token(json!({}))).whoami().await, "audience");
}

#[tokio::test]
async fn claims_may_be_nested_or_have_dots_in_their_names() {
    let issuer = Issuer::start().await;
    let roles =
        ["realm_access.roles", "resource_access.my.app.roles", "https://example.com/role", "absent.x"];
    let client = issuer.client(|jwt| jwt.principal_claim("user.id").role_claims(roles).scope_claims(["may"]));
    let token = issuer.token(json!({
        "user": { "id": 42 },
        "realm_access": { "roles": ["staff"] },
        "resource_access": { "my.app": { "roles": ["editor"] }, "other": { "roles": ["admin"] } },
        "https://example.com/role": "not admin",
        "roles": ["unread"],
        "may": ["pages.read"],
        "scope": "unread",
    }));
    let expected =
        json!({ "principal": "42", "roles": ["staff", "editor", "not admin"], "scopes": ["pages.read"] });
    assert_eq!(client.bearer(&token).whoami().await.value(), expected);
}

#[tokio::test]
async fn the_longest_role_prefix_decides() {
    let issuer = Issuer::start().await;
    let token = issuer.token(json!({ "roles": ["admin", "cms.edit", "cms.sys.root", "cms.sys.view"] }));
    let roles = async |configure: fn(Jwt) -> Jwt| {
        issuer.client(configure).bearer(&token).whoami().await.value()["roles"].take()
    };
    assert_eq!(roles(|jwt| jwt.exclude_role_prefixes(["cms.sys."])).await, json!(["admin", "cms.edit"]));
    assert_eq!(roles(|jwt| jwt.include_role_prefixes(["cms.e"])).await, json!(["cms.edit"]));
    let both =
        |jwt: Jwt| jwt.include_role_prefixes(["cms.", "cms.sys.v"]).exclude_role_prefixes(["cms.sys."]);
    assert_eq!(roles(both).await, json!(["cms.edit", "cms.sys.view"]));
}

#[tokio::test]
async fn static_tokens_and_the_hosts_own_work_beside_jwts_without_the_issuer() {
    let issuer = Issuer::start().await;
    let tokens = BearerTokens::new().token("with.two.dots", user("robot", &[]));
    let client = Client::to(desk().jwt(Jwt::new(&issuer.url)).authenticator(tokens));
    assert_eq!(client.bearer("with.two.dots").principal().await, "robot");
    let host = client.caller(user("host", &[]));
    assert_eq!(host.bearer("opaque").principal().await, "host");
    assert_eq!(issuer.requests("/keys"), 0);
    assert_invalid(host.bearer(&issuer.token(json!({ "exp": 1 }))).whoami().await, "has expired");
}

#[tokio::test]
async fn no_part_of_a_token_is_logged_or_echoed() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt);
    let (good, expired) = (issuer.token(json!({})), issuer.token(json!({ "exp": 1 })));
    let both = async { (client.bearer(&good).whoami().await, client.bearer(&expired).whoami().await) };
    let (replies, log) = logged(both).await;
    assert_has(&log, &["has expired"]);
    let all = format!("{log} {replies:?}");
    assert!(good.split('.').chain(expired.split('.')).all(|part| !all.contains(part)), "{all}");
}

#[test]
fn unsafe_settings_stop_the_build() {
    let jwt = || Jwt::new("https://login.example.com");
    for (jwt, problem) in [
        (Jwt::new("http://login.example.com"), "https"),
        (jwt().jwks_url("http://keys.example.com"), "https"),
        (jwt().jwks_url("/keys"), "absolute URL"),
        (jwt().algorithms(["HS256"]), "\"HS256\" is not one of"),
        (jwt().algorithms(["none"]), "\"none\" is not one of"),
        (jwt().algorithms([""; 0]), "cannot be empty"),
        (jwt().audiences([""; 0]), "cannot be empty"),
        (jwt().leeway(Duration::MAX), "`leeway`"),
        (jwt().key_lifetime(Duration::ZERO), "`key_lifetime`"),
    ] {
        assert_has(&build_error(desk().jwt(jwt)), &[problem]);
    }
    assert_has(&build_error(desk().jwt(jwt()).jwt(jwt())), &["one issuer"]);
    let all = jwt().leeway(Duration::MAX).algorithms(["HS256", "none"]).jwks_url("/keys");
    let error = build_error(wire::endpoint(wire::server(Desk)).jwt(all));
    assert_has(&error, &["`public_url`", "`leeway`", "HS256", "none", "absolute URL"]);
    desk().jwt(Jwt::new("http://login.example.com").allow_insecure_http()).build().unwrap();
}
