//! Who is calling: authenticators, and the endpoint's part as an OAuth resource server.

mod authenticator;
mod builder;
mod challenge;
mod guard;
#[cfg(feature = "jwt")]
mod jwt;
mod resource;
mod secrets;

pub use authenticator::{AuthError, Authenticator, bearer_token};
pub(crate) use builder::AuthSettings;
pub(crate) use guard::Guard;
#[cfg(feature = "jwt")]
pub use jwt::{Jwt, JwtClaims};
pub use secrets::{BasicAuth, BearerTokens};
