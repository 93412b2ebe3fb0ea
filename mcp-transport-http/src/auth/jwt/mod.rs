//! JWT access tokens, checked against the keys that their issuer publishes.

mod audience;
mod cache;
mod claims;
mod fetch;
mod key_set;
mod key_store;
mod verify;

use std::time::Duration;

use claims::ClaimMap;
pub use claims::JwtClaims;

/// How to check an authorization server's JWT access tokens. Pass it to
/// [`McpHttpBuilder::jwt`](crate::McpHttpBuilder::jwt).
///
/// A token needs the issuer's signature, its `iss`, this endpoint in its `aud`, and an `exp` that has not
/// passed. Keys are fetched when the first token arrives, so the host starts while the issuer is down.
///
/// Unlike in RFC 9068, `typ` need not be `at+jwt`, which many issuers do not send. A token that says it is of
/// another kind is refused. A method can read the rest of the token from [`JwtClaims`].
///
/// ```
/// use mcp_core::Server;
/// use mcp_transport_http::{Jwt, McpHttp};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let server = Server::builder("my-site", "1.0.0").public_url("https://www.example.com/mcp").build()?;
/// let jwt = Jwt::new("https://login.example.com/realms/staff").role_claims(["realm_access.roles"]);
/// let mcp = McpHttp::builder(server).jwt(jwt).build()?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Jwt {
    pub(super) issuer: String,
    audiences: Option<Vec<String>>,
    algorithms: Option<Vec<String>>,
    leeway: Duration,
    jwks_url: Option<String>,
    allow_http: bool,
    key_lifetime: Duration,
    claims: ClaimMap,
}

impl Jwt {
    /// Accepts tokens whose `iss` is exactly `issuer`, a trailing slash included.
    pub fn new(issuer: impl Into<String>) -> Self {
        Self {
            issuer: issuer.into(),
            audiences: None,
            algorithms: None,
            leeway: Duration::from_secs(30),
            jwks_url: None,
            allow_http: false,
            key_lifetime: Duration::from_secs(600),
            claims: ClaimMap::default(),
        }
    }

    /// Accepts any of these in `aud`, instead of the server's public URL. Each must stand for this endpoint
    /// alone, or tokens that were issued for something else will work here.
    pub fn audiences(mut self, audiences: impl IntoIterator<Item: Into<String>>) -> Self {
        self.audiences = Some(strings(audiences));
        self
    }

    /// Accepts only these of `RS256`, `RS384`, `RS512`, `PS256`, `PS384`, `PS512`, `ES256`, `ES384` and
    /// `EdDSA`. Unsigned and shared-secret (`HS256`) tokens are never accepted.
    pub fn algorithms(mut self, algorithms: impl IntoIterator<Item: Into<String>>) -> Self {
        self.algorithms = Some(strings(algorithms));
        self
    }

    /// How far the issuer's clock may be from ours: 30 seconds by default, and an hour at most.
    pub fn leeway(mut self, leeway: Duration) -> Self {
        self.leeway = leeway;
        self
    }

    /// Fetches the keys from here, instead of from where the issuer's metadata says.
    pub fn jwks_url(mut self, url: impl Into<String>) -> Self {
        self.jwks_url = Some(url.into());
        self
    }

    /// Fetches keys without TLS from hosts other than loopback. Whoever can alter that traffic can sign in as
    /// anyone.
    pub fn allow_insecure_http(mut self) -> Self {
        self.allow_http = true;
        self
    }

    /// How long fetched keys are trusted, and so how long a withdrawn one can still work: 10 minutes by
    /// default, and 10 seconds at least. They are renewed in the background once half of it has passed.
    pub fn key_lifetime(mut self, lifetime: Duration) -> Self {
        self.key_lifetime = lifetime;
        self
    }

    /// The claim that names the caller, instead of `sub`. Users must not be able to choose its value.
    pub fn principal_claim(mut self, claim: impl Into<String>) -> Self {
        self.claims.principal = claim.into();
        self
    }

    /// The claims that hold a role or a list of them, instead of `roles`. Dots reach into objects, as in
    /// `realm_access.roles`, and may also be part of a name, as in `https://example.com/roles`.
    pub fn role_claims(mut self, claims: impl IntoIterator<Item: Into<String>>) -> Self {
        self.claims.roles = strings(claims);
        self
    }

    /// The claims that hold scopes, in a list or separated by spaces, instead of `scope` and `scp`.
    pub fn scope_claims(mut self, claims: impl IntoIterator<Item: Into<String>>) -> Self {
        self.claims.scopes = strings(claims);
        self
    }

    /// Keeps only the roles that start with one of these. The prefix stays part of the role.
    pub fn include_role_prefixes(mut self, prefixes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.claims.included = Some(strings(prefixes));
        self
    }

    /// Drops the roles that start with one of these, unless a longer included prefix matches too.
    pub fn exclude_role_prefixes(mut self, prefixes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.claims.excluded = strings(prefixes);
        self
    }
}

fn strings(items: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}
