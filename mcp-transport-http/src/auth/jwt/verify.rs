//! Checks a token's signature and claims.

use std::sync::Arc;
use std::time::Duration;

use http::request::Parts;
use jsonwebtoken::crypto::{CryptoProvider, aws_lc};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, AlgorithmFamily, Header, Validation, get_current_timestamp};
use mcp_core::{CallerContext, async_trait};
use serde_json::Value;

use super::audience::Audiences;
use super::cache::{Fingerprint, Identity};
use super::claims::ClaimMap;
use super::fetch::KeySource;
use super::key_set::KeySet;
use super::key_store::{KeyStore, PAUSE};
use super::{Jwt, JwtClaims};
use crate::{AuthError, Authenticator, bearer_token};

const FAMILIES: [AlgorithmFamily; 3] = [AlgorithmFamily::Rsa, AlgorithmFamily::Ec, AlgorithmFamily::Ed];
const OTHER_KIND: &str = "The token is not an access token";

struct Verifier {
    issuer: String,
    audiences: Audiences,
    /// One for each algorithm that is accepted.
    rules: Vec<Validation>,
    claims: ClaimMap,
    keys: Arc<KeyStore>,
}

impl Jwt {
    pub(in crate::auth) fn build(
        self,
        resource: &str,
        problems: &mut Vec<String>,
    ) -> impl Authenticator + use<> {
        if self.leeway > Duration::from_secs(3600) {
            problems.push("a JWT's `leeway` can be an hour at most".to_owned());
        }
        if self.key_lifetime < PAUSE * 2 {
            problems.push(format!("`key_lifetime` must be {:?} at least", PAUSE * 2));
        }
        if [&self.algorithms, &self.audiences].into_iter().flatten().any(Vec::is_empty) {
            problems.push("a JWT's `algorithms` and `audiences` cannot be empty".to_owned());
        }
        // Clients that pass the resource through a URL parser add a slash to a bare host.
        let own = [resource.to_owned(), format!("{resource}/")];
        let audiences = Audiences::new(self.audiences.as_deref().unwrap_or(&own));
        let rule = |algorithm| {
            let mut rule = Validation::new(algorithm);
            rule.set_required_spec_claims(&["exp", "iss", "aud"]);
            rule.set_issuer(&[&self.issuer]);
            // The library would compare audiences letter for letter.
            (rule.validate_aud, rule.validate_nbf, rule.leeway) = (false, true, self.leeway.as_secs());
            rule
        };
        let rules = self.accepted_algorithms(problems).into_iter().map(rule).collect();
        // jsonwebtoken picks no back end, and panics, where the host has turned on its other one too.
        if CryptoProvider::try_get_default().is_none() {
            aws_lc::DEFAULT_PROVIDER.install_default().ok();
        }
        let keys = KeyStore::new(KeySource::new(&self, problems), self.key_lifetime);
        Verifier { issuer: self.issuer, audiences, rules, claims: self.claims, keys }
    }

    fn accepted_algorithms(&self, problems: &mut Vec<String>) -> Vec<Algorithm> {
        let all: Vec<_> = FAMILIES.iter().flat_map(AlgorithmFamily::algorithms).copied().collect();
        let Some(names) = &self.algorithms else { return all };
        let mut accepted = Vec::new();
        for name in names {
            match name.parse() {
                Ok(algorithm) if all.contains(&algorithm) => accepted.push(algorithm),
                _ => problems.push(format!("the JWT algorithm {name:?} is not one of {all:?}")),
            }
        }
        accepted
    }
}

#[async_trait]
impl Authenticator for Verifier {
    async fn authenticate(&self, request: &mut Parts) -> Result<Option<CallerContext>, AuthError> {
        let Some(token) = bearer_token(request) else { return Ok(None) };
        let (fingerprint, now) = (Fingerprint::of(token), get_current_timestamp());
        let current = self.keys.current();
        let (caller, claims) = match current.as_ref().and_then(|keys| keys.verified.get(fingerprint, now)) {
            Some(identity) => identity,
            // Not a JWT, though perhaps a token that the host's middleware knows.
            None if token.split('.').count() != 3 => return Ok(None),
            None => {
                // Boxed, so that the future of a token seen before stays small.
                let (claims, keys) = Box::pin(self.verify(token, current)).await?;
                let identity = self.identify(&claims)?;
                let expiry = claims["exp"].as_f64().unwrap_or_default() as u64;
                keys.verified.insert(fingerprint, identity.clone(), expiry, now);
                identity
            }
        };
        request.extensions.insert(claims);
        Ok(Some(caller))
    }
}

impl Verifier {
    fn identify(&self, claims: &Value) -> Result<Identity, AuthError> {
        let fault = if !self.audiences.are_named_in(claims) {
            "The token's audience is not this endpoint"
        } else if claims["typ"] == "ID" || claims["token_use"] == "id" {
            // How Keycloak and Cognito mark an ID token.
            OTHER_KIND
        } else if !claims["cnf"].is_null() {
            "The token is bound to a key, and this endpoint takes bearer tokens"
        } else {
            return Ok((self.claims.caller(claims)?, JwtClaims::new(claims)));
        };
        Err(AuthError::invalid(fault))
    }

    /// The token's claims, and the keys that vouch for them.
    async fn verify(
        &self,
        token: &str,
        current: Option<Arc<KeySet>>,
    ) -> Result<(Value, Arc<KeySet>), AuthError> {
        let unaccepted = || AuthError::invalid("The token is not a JWT signed with an accepted algorithm");
        let header = jsonwebtoken::decode_header(token).map_err(|_| unaccepted())?;
        let rule = self.rules.iter().find(|rule| rule.algorithms == [header.alg]).ok_or_else(unaccepted)?;
        if header.typ.as_deref().is_some_and(is_another_kind) {
            return Err(AuthError::invalid(OTHER_KIND));
        }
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

/// Whether a header's `typ` is one such as `logout+jwt`. A plain `JWT` says nothing, and many issuers send it.
fn is_another_kind(typ: &str) -> bool {
    let typ = typ.to_ascii_lowercase();
    typ.ends_with("+jwt") && typ.trim_start_matches("application/") != "at+jwt"
}
