//! Checks a token's signature and claims.

use std::sync::Arc;
use std::time::Duration;

use http::request::Parts;
use jsonwebtoken::crypto::{CryptoProvider, aws_lc};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, AlgorithmFamily, Header, Validation, get_current_timestamp};
use mcp_core::{CallerContext, async_trait};
use serde_json::Value;

use super::Jwt;
use super::cache::Fingerprint;
use super::claims::ClaimMap;
use super::fetch::KeySource;
use super::key_set::KeySet;
use super::key_store::{KeyStore, PAUSE};
use crate::{AuthError, Authenticator, bearer_token};

const FAMILIES: [AlgorithmFamily; 3] = [AlgorithmFamily::Rsa, AlgorithmFamily::Ec, AlgorithmFamily::Ed];

struct Verifier {
    issuer: String,
    /// One for each algorithm that is accepted.
    rules: Vec<Validation>,
    claims: ClaimMap,
    keys: Arc<KeyStore>,
}

impl Jwt {
    pub(in crate::auth) fn build(self, resource: &str) -> Result<impl Authenticator + use<>, String> {
        if self.leeway > Duration::from_secs(3600) {
            return Err("a JWT's `leeway` can be an hour at most".to_owned());
        }
        if self.key_lifetime < PAUSE * 2 {
            return Err(format!("`key_lifetime` must be {:?} at least", PAUSE * 2));
        }
        // Clients that pass the resource through a URL parser add a slash to a bare host.
        let audiences =
            self.audiences.clone().unwrap_or_else(|| vec![resource.into(), format!("{resource}/")]);
        let rule = |algorithm| {
            let mut rule = Validation::new(algorithm);
            rule.set_required_spec_claims(&["exp", "iss", "aud"]);
            rule.set_issuer(&[&self.issuer]);
            rule.set_audience(&audiences);
            (rule.validate_nbf, rule.leeway) = (true, self.leeway.as_secs());
            rule
        };
        let rules: Vec<_> = self.accepted_algorithms()?.into_iter().map(rule).collect();
        if rules.is_empty() || audiences.is_empty() {
            return Err("a JWT's `algorithms` and `audiences` cannot be empty".to_owned());
        }
        // jsonwebtoken picks no back end, and panics, where the host has turned on its other one too.
        if CryptoProvider::try_get_default().is_none() {
            aws_lc::DEFAULT_PROVIDER.install_default().ok();
        }
        let keys = KeyStore::new(KeySource::new(&self)?, self.key_lifetime);
        Ok(Verifier { issuer: self.issuer, rules, claims: self.claims, keys })
    }

    fn accepted_algorithms(&self) -> Result<Vec<Algorithm>, String> {
        let all: Vec<_> = FAMILIES.iter().flat_map(AlgorithmFamily::algorithms).copied().collect();
        let Some(names) = &self.algorithms else { return Ok(all) };
        let parse = |name: &String| {
            let known = name.parse().ok().filter(|algorithm| all.contains(algorithm));
            known.ok_or_else(|| format!("the JWT algorithm {name:?} is not one of {all:?}"))
        };
        names.iter().map(parse).collect()
    }
}

#[async_trait]
impl Authenticator for Verifier {
    async fn authenticate(&self, request: &Parts) -> Result<Option<CallerContext>, AuthError> {
        let Some(token) = bearer_token(request) else { return Ok(None) };
        let (fingerprint, now) = (Fingerprint::of(token), get_current_timestamp());
        let current = self.keys.current();
        if let Some(caller) = current.as_ref().and_then(|keys| keys.verified.get(fingerprint, now)) {
            return Ok(Some(caller));
        }
        if token.split('.').count() != 3 {
            // Not a JWT, though perhaps a token that the host's middleware knows.
            return Ok(None);
        }
        // Boxed, so that the future of a token seen before stays small.
        let (claims, keys) = Box::pin(self.verify(token, current)).await?;
        if claims.get("cnf").is_some_and(|key| !key.is_null()) {
            return Err(AuthError::invalid(
                "The token is bound to a key, and this endpoint takes bearer tokens",
            ));
        }
        let caller = self.claims.caller(&claims)?;
        let expiry = claims["exp"].as_f64().unwrap_or_default() as u64;
        keys.verified.insert(fingerprint, caller.clone(), expiry, now);
        Ok(Some(caller))
    }
}

impl Verifier {
    /// The token's claims, and the keys that vouch for them.
    async fn verify(
        &self,
        token: &str,
        current: Option<Arc<KeySet>>,
    ) -> Result<(Value, Arc<KeySet>), AuthError> {
        let unaccepted = || AuthError::invalid("The token is not a JWT signed with an accepted algorithm");
        let header = jsonwebtoken::decode_header(token).map_err(|_| unaccepted())?;
        let rule = self.rules.iter().find(|rule| rule.algorithms == [header.alg]).ok_or_else(unaccepted)?;
        if let Some(keys) = &current
            && let Some(claims) = self.decode(token, &header, rule, keys)?
        {
            return Ok((claims, keys.clone()));
        }
        // The issuer may have a new key, even under an old id.
        let keys = self.keys.latest().await?;
        let is_new = current.is_none_or(|tried| !Arc::ptr_eq(&tried, &keys));
        if is_new && let Some(claims) = self.decode(token, &header, rule, &keys)? {
            return Ok((claims, keys));
        }
        Err(AuthError::invalid(format!("The token is not signed by a key of {}", self.issuer)))
    }

    /// `None` if none of `keys` signed the token.
    fn decode(
        &self,
        token: &str,
        header: &Header,
        rule: &Validation,
        keys: &KeySet,
    ) -> Result<Option<Value>, AuthError> {
        for key in keys.candidates(header) {
            // The library's own messages can quote the token, so none is passed on.
            let message = match jsonwebtoken::decode(token, key, rule).map_err(|error| error.into_kind()) {
                Ok(token) => return Ok(Some(token.claims)),
                Err(ErrorKind::InvalidSignature) => continue,
                Err(ErrorKind::ExpiredSignature) => "The token has expired".to_owned(),
                Err(ErrorKind::ImmatureSignature) => "The token is not valid yet".to_owned(),
                Err(ErrorKind::InvalidIssuer) => format!("The token's issuer is not {}", self.issuer),
                Err(ErrorKind::InvalidAudience) => "The token's audience is not this endpoint".to_owned(),
                Err(ErrorKind::MissingRequiredClaim(claim) | ErrorKind::InvalidClaimFormat(claim)) => {
                    format!("The token has no valid `{claim}` claim")
                }
                Err(_) => "The token is malformed".to_owned(),
            };
            return Err(AuthError::Invalid(message));
        }
        Ok(None)
    }
}
