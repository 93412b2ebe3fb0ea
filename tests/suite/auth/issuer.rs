//! An authorization server's published documents on loopback, and keys that sign tokens.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RsaKeyPair};
use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mcp_transport_http::Jwt;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{URL, desk};
use crate::wire::Client;

pub const DISCOVERY: &str = "/.well-known/oauth-authorization-server/realm";

pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

/// Moves the clock that keys age by, and lets it run again for the sockets' sake.
pub async fn pass(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

pub enum Key {
    Rsa(RsaKeyPair),
    Ec(EcdsaKeyPair),
    Ed(Ed25519KeyPair),
}

impl Key {
    pub fn rsa() -> Self {
        Self::Rsa(RsaKeyPair::generate(KeySize::Rsa2048).unwrap())
    }

    pub fn ec() -> Self {
        Self::Ec(EcdsaKeyPair::generate(&signature::ECDSA_P256_SHA256_FIXED_SIGNING).unwrap())
    }

    pub fn ed() -> Self {
        Self::Ed(Ed25519KeyPair::generate().unwrap())
    }

    pub fn jwk(&self, id: &str) -> Value {
        match self {
            Self::Rsa(key) => {
                let modulus = encode(key.public_key().modulus().big_endian_without_leading_zero());
                json!({ "kid": id, "kty": "RSA", "n": modulus, "e": "AQAB" })
            }
            Self::Ec(key) => {
                let (x, y) = key.public_key().as_ref()[1..].split_at(32);
                json!({ "kid": id, "kty": "EC", "crv": "P-256", "x": encode(x), "y": encode(y) })
            }
            Self::Ed(key) => {
                json!({ "kid": id, "kty": "OKP", "crv": "Ed25519", "x": encode(key.public_key()) })
            }
        }
    }

    /// Signs in the key's own way, whatever the header says, but for RSA's choice of padding.
    pub fn sign(&self, header: Value, claims: &Value) -> String {
        let message = format!("{}.{}", encode(header.to_string()), encode(claims.to_string()));
        let signature = match self {
            Self::Rsa(key) => {
                let padding: &dyn signature::RsaEncoding = if header["alg"] == "PS256" {
                    &signature::RSA_PSS_SHA256
                } else {
                    &signature::RSA_PKCS1_SHA256
                };
                let mut signature = vec![0; key.public_modulus_len()];
                key.sign(padding, &SystemRandom::new(), message.as_bytes(), &mut signature).unwrap();
                encode(signature)
            }
            Self::Ec(key) => encode(key.sign(&SystemRandom::new(), message.as_bytes()).unwrap()),
            Self::Ed(key) => encode(key.sign(message.as_bytes())),
        };
        format!("{message}.{signature}")
    }
}

#[derive(Default)]
pub struct Site {
    /// By path. A string redirects there.
    pub documents: HashMap<String, Value>,
    pub requested: Vec<String>,
    pub down: bool,
}

pub struct Issuer {
    pub origin: String,
    pub url: String,
    /// Published as `one`.
    pub key: Key,
    pub site: Arc<Mutex<Site>>,
    /// While a test holds this, answers are decided but not sent.
    pub stall: Arc<tokio::sync::Mutex<()>>,
}

impl Issuer {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (site, stall) = Default::default();
        let issuer = Self { url: format!("{origin}/realm"), origin, key: Key::ec(), site, stall };
        issuer
            .serve(DISCOVERY, json!({ "issuer": issuer.url, "jwks_uri": format!("{}/keys", issuer.origin) }));
        issuer.publish([issuer.key.jwk("one")]);

        let (site, stall) = (issuer.site.clone(), issuer.stall.clone());
        let app = Router::new().fallback(move |uri: Uri| {
            let mut site = site.lock().unwrap();
            site.requested.push(uri.path().to_owned());
            let response = match site.documents.get(uri.path()) {
                _ if site.down => StatusCode::BAD_GATEWAY.into_response(),
                Some(Value::String(elsewhere)) => Redirect::temporary(elsewhere).into_response(),
                Some(document) => document.to_string().into_response(),
                None => StatusCode::NOT_FOUND.into_response(),
            };
            let stall = stall.clone();
            async move {
                drop(stall.lock().await);
                response
            }
        });
        tokio::spawn(axum::serve(listener, app).into_future());
        issuer
    }

    pub fn serve(&self, path: &str, document: Value) {
        self.site.lock().unwrap().documents.insert(path.to_owned(), document);
    }

    pub fn publish(&self, keys: impl IntoIterator<Item = Value>) {
        self.serve("/keys", json!({ "keys": Vec::from_iter(keys) }));
    }

    pub fn requests(&self, path: &str) -> usize {
        self.site.lock().unwrap().requested.iter().filter(|requested| *requested == path).count()
    }

    pub async fn await_requests(&self, path: &str, count: usize) {
        let arrival = async {
            while self.requests(path) < count {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(30), arrival).await.expect("no request came");
    }

    pub fn client(&self, configure: impl FnOnce(Jwt) -> Jwt) -> Client {
        Client::to(desk().jwt(configure(Jwt::new(&self.url))))
    }

    /// Good claims, with changes. Null removes one.
    pub fn claims(&self, changes: Value) -> Value {
        let mut claims = json!({ "iss": self.url, "aud": URL, "sub": "user-1", "exp": now() + 3600 });
        let all = claims.as_object_mut().unwrap();
        all.extend(changes.as_object().unwrap().clone());
        all.retain(|_, value| !value.is_null());
        claims
    }

    pub fn token(&self, changes: Value) -> String {
        self.key.sign(json!({ "alg": "ES256", "kid": "one" }), &self.claims(changes))
    }

    /// A good token, but for who signed it.
    pub fn token_by(&self, key: &Key, algorithm: &str, id: &str) -> String {
        key.sign(json!({ "alg": algorithm, "kid": id }), &self.claims(json!({})))
    }
}
