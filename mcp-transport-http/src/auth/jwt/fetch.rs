//! Finds and downloads an issuer's keys. It blocks. Nothing in a token has a say in what is fetched.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use super::Jwt;
use super::key_set::KeySet;
use crate::auth::resource::Identifier;
use crate::origin::Origin;

const TIMEOUT: Duration = Duration::from_secs(5);
const DOCUMENT_BYTES: u64 = 1 << 20;

pub(super) struct KeySource {
    issuer: String,
    jwks_url: Option<String>,
    allow_http: bool,
    agent: Agent,
}

#[derive(Deserialize)]
struct IssuerMetadata {
    issuer: String,
    jwks_uri: String,
}

#[derive(Deserialize)]
struct Jwks {
    keys: Vec<Value>,
}

enum Failure {
    /// The server answered, so another path on it is worth a try.
    Answer(String),
    Connection(String),
}

impl KeySource {
    pub(super) fn new(jwt: &Jwt, problems: &mut Vec<String>) -> Self {
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .timeout_global(Some(TIMEOUT))
            // A redirect could lead away from TLS.
            .max_redirects(0)
            .http_status_as_error(false)
            .max_idle_connections(0)
            .user_agent(concat!("inlay/", env!("CARGO_PKG_VERSION")));
        let source = Self {
            issuer: jwt.issuer.clone(),
            jwks_url: jwt.jwks_url.clone(),
            allow_http: jwt.allow_http,
            agent: config.build().into(),
        };
        problems.extend(source.trusted_origin(source.jwks_url.as_ref().unwrap_or(&source.issuer)).err());
        source
    }

    pub(super) fn fetch(&self) -> Result<KeySet, String> {
        let url = self.jwks_url.clone().map_or_else(|| self.discover(), Ok)?;
        match self.get::<Jwks>(&url) {
            Ok(jwks) => Ok(KeySet::new(jwks.keys)),
            Err(Failure::Answer(cause) | Failure::Connection(cause)) => Err(cause),
        }
    }

    /// Looks where RFC 8414 and OpenID Connect put an issuer's metadata, in the order that MCP gives.
    fn discover(&self) -> Result<String, String> {
        let Identifier { origin, path } = Identifier::parse("the issuer", &self.issuer)?;
        let mut urls = vec![
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
            format!("{origin}/.well-known/openid-configuration{path}"),
            format!("{origin}{path}/.well-known/openid-configuration"),
        ];
        urls.dedup();
        let mut causes = Vec::new();
        for url in urls {
            match self.get::<IssuerMetadata>(&url) {
                Ok(metadata) if metadata.issuer == self.issuer => return Ok(metadata.jwks_uri),
                Ok(IssuerMetadata { issuer, .. }) => {
                    causes.push(format!("{url} names the issuer {issuer:?}, not {:?}", self.issuer));
                }
                Err(Failure::Answer(cause)) => causes.push(cause),
                Err(Failure::Connection(cause)) => return Err(cause),
            }
        }
        Err(causes.join("; "))
    }

    fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T, Failure> {
        let origin = self.trusted_origin(url).map_err(Failure::Answer)?;
        let mut request = self.agent.get(url).header("accept", "application/json");
        if origin.is_loopback() {
            request = request.config().proxy(None).build();
        }
        // A query can hold an API key.
        let url = url.split_once('?').map_or(url, |(url, _)| url);
        let broken = |error| Failure::Connection(format!("{url}: {error}"));
        let mut response = request.call().map_err(broken)?;
        if !response.status().is_success() {
            return Err(Failure::Answer(format!("{url} answered {}", response.status())));
        }
        let body = response.body_mut().with_config().limit(DOCUMENT_BYTES).read_to_vec().map_err(broken)?;
        serde_json::from_slice(&body).map_err(|error| Failure::Answer(format!("{url}: {error}")))
    }

    fn trusted_origin(&self, url: &str) -> Result<Origin, String> {
        let origin = Origin::of_url(url).ok_or("the URL of the issuer's keys is not an absolute URL")?;
        match &*origin.scheme {
            "https" => Ok(origin),
            "http" if self.allow_http || origin.is_loopback() => Ok(origin),
            _ => {
                Err("the issuer's keys must come over https, unless `allow_insecure_http` is set".to_owned())
            }
        }
    }
}
