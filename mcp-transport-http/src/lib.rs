//! Serves an Inlay [`Server`](mcp_core::Server) over Streamable HTTP, as a tower service.
//!
//! ```
//! use axum::Router;
//! use mcp_core::{CallerContext, Server};
//! use mcp_transport_http::McpHttp;
//!
//! /// What the host's own middleware puts in the request's extensions.
//! #[derive(Clone)]
//! struct User {
//!     id: String,
//!     roles: Vec<String>,
//! }
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::builder("my-site", "1.0.0").build()?;
//! let mcp = McpHttp::builder(server)
//!     .caller_from(|request| match request.extensions.get::<User>() {
//!         Some(user) => CallerContext::authenticated(&user.id).with_roles(&user.roles),
//!         None => CallerContext::anonymous(),
//!     })
//!     .build()?;
//! let app: Router = Router::new().nest_service("/mcp", mcp);
//! # Ok(()) }
//! ```

#![cfg_attr(docsrs, feature(doc_cfg))]

mod auth;
mod body;
mod builder;
#[cfg(feature = "explorer")]
mod explorer;
mod media;
mod mirror;
#[cfg(any(feature = "actix", feature = "rocket", feature = "salvo", feature = "warp"))]
pub mod mount;
mod origin;
mod request;
mod response;
mod service;

pub use auth::{AuthError, Authenticator, BasicAuth, BearerTokens, bearer_token};
#[cfg(feature = "jwt")]
pub use auth::{Jwt, JwtClaims};
pub use body::McpBody;
pub use builder::{ConfigError, McpHttpBuilder, Sessions};
pub use http;
pub use service::McpHttp;
