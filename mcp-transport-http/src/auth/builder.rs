//! The builder's settings for authentication.

use http::request::Parts;
use mcp_core::{CallerContext, Server};

#[cfg(feature = "jwt")]
use super::Jwt;
use super::guard::CallerFrom;
use super::resource::Resource;
use super::{Authenticator, Guard};
use crate::McpHttpBuilder;

#[derive(Default)]
pub(crate) struct AuthSettings {
    authenticators: Vec<Box<dyn Authenticator>>,
    caller_from: Option<CallerFrom>,
    required: Option<bool>,
    issuers: Vec<String>,
    initial_scopes: Option<Vec<String>>,
    #[cfg(feature = "jwt")]
    jwt: Vec<Jwt>,
}

impl McpHttpBuilder {
    /// Tells who is calling, from what the host's own middleware has established.
    ///
    /// It is asked only if no [`authenticator`](Self::authenticator) has accepted or refused the request.
    pub fn caller_from(mut self, identify: impl Fn(&Parts) -> CallerContext + Send + Sync + 'static) -> Self {
        self.auth.caller_from = Some(Box::new(identify));
        self
    }

    /// Adds a way to check credentials. They are asked in order, and the first to accept or refuse decides.
    ///
    /// From then on, a request with an `Authorization` header that nothing accepts gets 401, and is never
    /// served as anonymous. One without credentials is, unless you
    /// [`require_authentication`](Self::require_authentication).
    pub fn authenticator(mut self, authenticator: impl Authenticator) -> Self {
        self.auth.authenticators.push(Box::new(authenticator));
        self
    }

    /// Answers every anonymous request with 401. This is the default under OAuth.
    ///
    /// It needs an [`authenticator`](Self::authenticator) or [`caller_from`](Self::caller_from).
    pub fn require_authentication(mut self) -> Self {
        self.auth.required = Some(true);
        self
    }

    /// Serves requests without credentials, as anonymous. This is the default without OAuth.
    pub fn allow_anonymous(mut self) -> Self {
        self.auth.required = Some(false);
        self
    }

    /// Turns OAuth on, and sends clients to `issuer` for a token, which an
    /// [`authenticator`](Self::authenticator) or the middleware behind [`caller_from`](Self::caller_from) must
    /// check. For JWTs, `jwt` does both.
    ///
    /// The server needs a `public_url`, and the host must mount the [`metadata`](crate::McpHttp::metadata).
    pub fn authorization_server(mut self, issuer: impl Into<String>) -> Self {
        let issuer = issuer.into();
        if !self.auth.issuers.contains(&issuer) {
            self.auth.issuers.push(issuer);
        }
        self
    }

    /// Turns OAuth on as [`authorization_server`](Self::authorization_server) does, and accepts that server's
    /// JWT access tokens. They are checked after every [`authenticator`](Self::authenticator) has passed.
    #[cfg(feature = "jwt")]
    pub fn jwt(mut self, jwt: Jwt) -> Self {
        self = self.authorization_server(&jwt.issuer);
        self.auth.jwt.push(jwt);
        self
    }

    /// The scopes that an OAuth client should ask for when it first signs in. It steps up for others.
    ///
    /// The default is [`Server::scopes`], since a tool is unlisted until its scopes are granted.
    pub fn initial_scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.auth.initial_scopes = Some(scopes.into_iter().map(Into::into).collect());
        self
    }
}

impl AuthSettings {
    /// The guard must not be used if it has added to `problems`.
    pub(crate) fn build(mut self, server: &Server, problems: &mut Vec<String>) -> Guard {
        problems.extend(self.authenticators.iter().filter_map(|each| each.validate().err()));
        problems.extend(self.unmet_needs());
        let oauth = !self.issuers.is_empty();
        let resource = oauth.then(|| {
            let scopes = self.initial_scopes.take().unwrap_or_else(|| server.scopes());
            Resource::new(server.public_url(), &self.issuers, &scopes, problems)
        });
        #[cfg(feature = "jwt")]
        if let Some(resource) = &resource {
            if self.jwt.len() > 1 {
                problems
                    .push("`jwt` takes one issuer, since the subjects of two could be the same".to_owned());
            }
            for jwt in self.jwt {
                self.authenticators.push(Box::new(jwt.build(&resource.url, problems)));
            }
        }
        let Self { authenticators, caller_from, required, .. } = self;
        Guard { authenticators, caller_from, required: required.unwrap_or(oauth), resource }
    }

    fn unmet_needs(&self) -> impl Iterator<Item = String> + use<> {
        let identifies = !self.authenticators.is_empty() || self.caller_from.is_some();
        #[cfg(feature = "jwt")]
        let identifies = identifies || !self.jwt.is_empty();
        let oauth = !self.issuers.is_empty();
        let identity = "an `authenticator`, `jwt` or `caller_from`, or nobody can sign in";
        [
            (self.required == Some(true) && !identifies, "require_authentication", identity),
            (oauth && !identifies, "authorization_server", identity),
            (self.initial_scopes.is_some() && !oauth, "initial_scopes", "`jwt` or `authorization_server`"),
        ]
        .into_iter()
        .filter(|(unmet, ..)| *unmet)
        .map(|(_, setting, need)| format!("`{setting}` needs {need}"))
    }
}
