//! The trait that turns credentials into a caller.

use std::fmt;
use std::sync::Arc;

use http::HeaderValue;
use http::header::AUTHORIZATION;
use http::request::Parts;
use mcp_core::{CallerContext, async_trait};

/// Checks the credentials of every request but a CORS preflight, before its body is read.
///
/// ```
/// use mcp_core::{CallerContext, async_trait};
/// use mcp_transport_http::http::request::Parts;
/// use mcp_transport_http::{AuthError, Authenticator, bearer_token};
///
/// struct ApiKeys(Database);
///
/// #[async_trait]
/// impl Authenticator for ApiKeys {
///     async fn authenticate(&self, request: &mut Parts) -> Result<Option<CallerContext>, AuthError> {
///         let Some(key) = bearer_token(request).filter(|key| key.starts_with("key_")) else {
///             return Ok(None);
///         };
///         match self.0.owner_of(key).await.map_err(AuthError::unavailable)? {
///             Some(user) => Ok(Some(CallerContext::authenticated(user))),
///             None => Err(AuthError::invalid("This API key is unknown or revoked")),
///         }
///     }
/// }
/// # struct Database;
/// # impl Database { async fn owner_of(&self, _: &str) -> std::io::Result<Option<String>> { Ok(None) } }
/// ```
#[async_trait]
pub trait Authenticator: Send + Sync + 'static {
    /// The caller, or `None` to leave the request to the next authenticator.
    ///
    /// What it puts in the request's extensions, such as a user or a tenant, reaches `#[mcp_param(inject)]`.
    ///
    /// # Errors
    ///
    /// If the credentials are bad or cannot be checked. That ends the request: nobody else is asked.
    async fn authenticate(&self, request: &mut Parts) -> Result<Option<CallerContext>, AuthError>;

    /// The `WWW-Authenticate` challenge of a scheme other than `Bearer`, for which the endpoint writes it.
    fn challenge(&self) -> Option<HeaderValue> {
        None
    }

    /// Called once, when the endpoint is built.
    ///
    /// # Errors
    ///
    /// With what is wrong in the authenticator's settings, which stops the build.
    fn validate(&self) -> Result<(), String> {
        Ok(())
    }
}

/// So that the host's own API can share one with the endpoint.
#[async_trait]
impl<A: Authenticator + ?Sized> Authenticator for Arc<A> {
    async fn authenticate(&self, request: &mut Parts) -> Result<Option<CallerContext>, AuthError> {
        A::authenticate(self, request).await
    }

    fn challenge(&self) -> Option<HeaderValue> {
        A::challenge(self)
    }

    fn validate(&self) -> Result<(), String> {
        A::validate(self)
    }
}

/// Why an [`Authenticator`] turns a request away. Its text must hold no secret.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AuthError {
    /// The credentials are bad. The client gets 401 and this message.
    #[error("{0}")]
    Invalid(String),
    /// The credentials could not be checked. The client gets 503, so it keeps them, and the log gets this.
    #[error("credentials cannot be checked: {0}")]
    Unavailable(String),
}

impl AuthError {
    /// An [`Invalid`](Self::Invalid).
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// An [`Unavailable`](Self::Unavailable).
    pub fn unavailable(cause: impl fmt::Display) -> Self {
        Self::Unavailable(cause.to_string())
    }
}

/// The token in a request's `Authorization: Bearer` header, whatever the scheme's letter case and spacing.
pub fn bearer_token(request: &Parts) -> Option<&str> {
    credentials(request, "Bearer")
}

pub(super) fn credentials<'a>(request: &'a Parts, scheme: &str) -> Option<&'a str> {
    // Faster on a long token than `HeaderValue::to_str`, which goes byte by byte.
    let header = str::from_utf8(request.headers.get(AUTHORIZATION)?.as_bytes()).ok()?;
    let (sent, credentials) = header.trim_ascii().split_once([' ', '\t'])?;
    sent.eq_ignore_ascii_case(scheme).then(|| credentials.trim_ascii_start())
}
