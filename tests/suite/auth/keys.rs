//! Finding, keeping and replacing an issuer's keys.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mcp_transport_http::Jwt;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::desk;
use super::issuer::{DISCOVERY, Issuer, Key, encode, pass};
use crate::log::logged;
use crate::wire::{Client, assert_has};

async fn status(client: &Client, token: &str) -> u16 {
    client.bearer(token).whoami().await.status
}

/// The log of a request that fails closed.
async fn unavailable(client: &Client, token: &str) -> String {
    let (reply, log) = logged(client.bearer(token).whoami()).await;
    assert_eq!((reply.status, reply.header("www-authenticate")), (503, None));
    log
}

#[tokio::test]
async fn metadata_is_found_in_each_standard_place() {
    for path in
        [DISCOVERY, "/.well-known/openid-configuration/realm", "/realm/.well-known/openid-configuration"]
    {
        let issuer = Issuer::start().await;
        let metadata = issuer.site.lock().unwrap().documents.remove(DISCOVERY).unwrap();
        // A site's fallback page is no metadata.
        issuer.serve(DISCOVERY, json!({ "page": "Not found" }));
        issuer.serve(path, metadata);
        assert_eq!(status(&issuer.client(|jwt| jwt), &issuer.token(json!({}))).await, 200, "{path}");
    }
}

#[tokio::test]
async fn a_jwks_url_needs_no_metadata() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt.jwks_url(format!("{}/keys?p=signin", issuer.origin)));
    assert_eq!(status(&client, &issuer.token(json!({}))).await, 200);
    assert_eq!(issuer.site.lock().unwrap().requested, ["/keys"]);
}

#[tokio::test]
async fn documents_that_cannot_be_trusted_fail_closed_with_the_cause_logged() {
    type Spoil = fn(&Issuer) -> (&'static str, Value);
    let cases: [(Spoil, &str); 5] = [
        (
            |it| (DISCOVERY, json!({ "issuer": it.origin, "jwks_uri": it.origin.clone() + "/keys" })),
            "names the issuer",
        ),
        (
            |it| (DISCOVERY, json!({ "issuer": it.url, "jwks_uri": it.origin.replace("http", "ftp") })),
            "https",
        ),
        (|_| ("/keys", json!("/moved")), "307"),
        (|_| ("/keys", json!({ "error": "oops" })), "missing field `keys`"),
        (|it| ("/keys", json!({ "keys": [it.key.jwk("one")], "padding": " ".repeat(1 << 20) })), "limit"),
    ];
    for (spoil, cause) in cases {
        let issuer = Issuer::start().await;
        issuer.serve("/moved", json!({ "keys": [issuer.key.jwk("one")] }));
        let (path, document) = spoil(&issuer);
        issuer.serve(path, document);
        assert_has(&unavailable(&issuer.client(|jwt| jwt), &issuer.token(json!({}))).await, &[cause]);
    }
}

#[tokio::test]
async fn only_signing_keys_are_used_and_odd_ones_spoil_nothing() {
    let (issuer, other) = (Issuer::start().await, Key::ec());
    let (mut encrypts, mut wraps) = (other.jwk("encrypts"), other.jwk("wraps"));
    (encrypts["use"], wraps["key_ops"]) = (json!("enc"), json!(["wrapKey"]));
    let odd = [json!(7), json!({ "kty": "AKP" }), json!({ "kty": "RSA", "n": "!", "e": "!" })];
    issuer.publish(odd.into_iter().chain([encrypts, wraps, Key::ec().jwk("two"), issuer.key.jwk("one")]));
    let client = issuer.client(|jwt| jwt);

    let without_id = issuer.key.sign(json!({ "alg": "ES256" }), &issuer.claims(json!({})));
    assert_eq!(status(&client, &without_id).await, 200);
    for id in ["encrypts", "wraps"] {
        assert_eq!(status(&client, &issuer.token_by(&other, "ES256", id)).await, 401);
    }
}

#[tokio::test]
async fn a_new_key_is_picked_up_and_a_withdrawn_ones_tokens_stop() {
    for new_id in ["two", "one"] {
        let (issuer, new_key) = (Issuer::start().await, Key::ec());
        let client = issuer.client(|jwt| jwt);
        let old = issuer.token(json!({}));
        assert_eq!(status(&client, &old).await, 200);

        issuer.publish([new_key.jwk(new_id)]);
        pass(5).await;
        assert_eq!(status(&client, &issuer.token_by(&new_key, "ES256", new_id)).await, 200);
        assert_eq!(status(&client, &old).await, 401);
    }
}

#[tokio::test]
async fn a_withdrawn_key_stops_within_its_lifetime_though_no_new_one_is_seen() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt.key_lifetime(Duration::from_secs(60)));
    let token = issuer.token(json!({}));
    assert_eq!(status(&client, &token).await, 200);

    issuer.publish([]);
    pass(15).await;
    assert_eq!((status(&client, &token).await, issuer.requests("/keys")), (200, 1));
    pass(45).await;
    assert_eq!(status(&client, &token).await, 401);
}

#[tokio::test]
async fn unknown_keys_cause_one_fetch_in_a_pause_however_many_arrive() {
    let (issuer, stranger) = (Issuer::start().await, Key::ec());
    let client = issuer.client(|jwt| jwt);
    for round in 1..=2 {
        let mut requests = JoinSet::new();
        for id in 0..50 {
            let client = client.bearer(&issuer.token_by(&stranger, "ES256", &id.to_string()));
            requests.spawn(async move { client.whoami().await.status });
        }
        assert_eq!(requests.join_all().await, [401; 50]);
        assert_eq!((issuer.requests(DISCOVERY), issuer.requests("/keys")), (round, round));
        pass(5).await;
    }
}

#[tokio::test]
async fn a_caller_who_hangs_up_neither_cancels_a_fetch_nor_adds_one() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt).bearer(&issuer.token(json!({})));
    for _ in 0..20 {
        tokio::select! {
            biased;
            reply = client.whoami() => panic!("answered without keys: {reply:?}"),
            () = std::future::ready(()) => {}
        }
    }
    assert_eq!((client.whoami().await.status, issuer.requests("/keys")), (200, 1));
}

#[tokio::test]
async fn an_outage_is_ridden_out_until_the_keys_are_too_old_and_ends_by_itself() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt);
    let token = issuer.token(json!({}));
    assert_eq!(status(&client, &token).await, 200);

    issuer.site.lock().unwrap().down = true;
    pass(400).await;
    assert_eq!(status(&client, &token).await, 200);
    assert_eq!(status(&client, &issuer.token(json!({ "sub": "user-2" }))).await, 200);
    // It may be signed by a key that cannot be fetched, so it is not called bad.
    unavailable(&client, &issuer.token_by(&Key::ec(), "ES256", "two")).await;

    pass(200).await;
    for _ in 0..10 {
        assert_has(&unavailable(&client, &token).await, &["502"]);
    }
    assert_eq!(issuer.requests(DISCOVERY), 3);

    issuer.site.lock().unwrap().down = false;
    pass(5).await;
    assert_eq!(status(&client, &token).await, 200);
}

#[tokio::test]
async fn keys_in_use_are_renewed_before_they_are_too_old() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt);
    let token = issuer.token(json!({}));
    assert_eq!(status(&client, &token).await, 200);

    pass(400).await;
    assert_eq!(status(&client, &token).await, 200);
    issuer.await_requests("/keys", 2).await;
}

#[tokio::test]
async fn a_renewal_that_was_frozen_and_failed_does_not_delay_the_next_fetch() {
    let issuer = Issuer::start().await;
    let client = issuer.client(|jwt| jwt.jwks_url(format!("{}/keys", issuer.origin)));
    let token = issuer.token(json!({}));
    assert_eq!(status(&client, &token).await, 200);

    let frozen = issuer.stall.lock().await;
    issuer.site.lock().unwrap().down = true;
    pass(400).await;
    assert_eq!(status(&client, &token).await, 200);
    issuer.await_requests("/keys", 2).await;

    pass(400).await;
    issuer.site.lock().unwrap().down = false;
    drop(frozen);
    assert_eq!(status(&client, &token).await, 200);
}

#[tokio::test]
async fn a_keys_numbers_may_have_too_many_leading_zeros_or_too_few() {
    let rewritten = |key: &Key, id: &str, name: &str, change: fn(&[u8]) -> Vec<u8>| {
        let mut jwk = key.jwk(id);
        jwk[name] = encode(change(&URL_SAFE_NO_PAD.decode(jwk[name].as_str().unwrap()).unwrap())).into();
        jwk
    };
    let signed = |number: &[u8]| [&[0], number].concat();
    let starts_with_zero =
        |key: &Key| URL_SAFE_NO_PAD.decode(key.jwk("")["x"].as_str().unwrap()).unwrap()[0] == 0;
    let (issuer, rsa) = (Issuer::start().await, Key::rsa());
    let ec = std::iter::repeat_with(Key::ec).find(starts_with_zero).unwrap();
    issuer.publish([
        rewritten(&rsa, "n", "n", signed),
        rewritten(&rsa, "e", "e", signed),
        rewritten(&ec, "y", "y", signed),
        rewritten(&ec, "x", "x", |number| number[1..].to_vec()),
    ]);
    let client = issuer.client(|jwt| jwt);
    for (key, algorithm, id) in
        [(&rsa, "RS256", "n"), (&rsa, "RS256", "e"), (&ec, "ES256", "y"), (&ec, "ES256", "x")]
    {
        assert_eq!(status(&client, &issuer.token_by(key, algorithm, id)).await, 200, "{id}");
    }
}

#[tokio::test]
async fn a_key_server_that_drops_connections_fails_closed() {
    let issuer = Issuer::start().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });

    for scheme in ["http", "https"] {
        let jwt = Jwt::new(&issuer.url).jwks_url(format!("{scheme}://{address}/keys?key=s3cret"));
        let client = Client::to(desk().jwt(jwt).allow_anonymous());
        let log = unavailable(&client, &issuer.token(json!({}))).await;
        assert!(log.contains(&format!("{address}/keys: ")) && !log.contains("s3cret"), "{log}");
    }
}
