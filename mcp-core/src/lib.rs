//! Give an existing Rust service a Model Context Protocol (MCP) endpoint.
//!
//! Annotate the methods that a model may call, and build a [`Server`] from their providers:
//!
//! ```
//! use mcp_core::{CallerContext, Server, mcp_provider};
//!
//! struct Greeter;
//!
//! #[mcp_provider]
//! impl Greeter {
//!     /// Greet someone by name.
//!     #[mcp_tool]
//!     fn greet(&self, name: &str) -> String {
//!         format!("Hello, {name}!")
//!     }
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::builder("greeter", "1.0.0").provider(Greeter).build()?;
//!
//! let request = br#"{"jsonrpc":"2.0","id":1,"method":"tools/call",
//!                    "params":{"name":"greet","arguments":{"name":"world"}}}"#;
//! let reply = server.handle(request, CallerContext::anonymous()).await;
//! assert!(reply.json().is_some_and(|json| json.contains("Hello, world!")));
//! # Ok(()) }
//! ```
//!
//! This crate has no sockets. `inlay-mcp-transport-http` mounts a server on the router that you have.

// A request flows through these in order.
mod envelope;

mod revision;

mod gate;

mod budget;

mod arguments;

mod method;

mod output;

mod caller;
mod confine;
mod json;
mod lock;
mod random;
mod server;
#[cfg(feature = "testing")]
pub mod testing;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use async_trait::async_trait;
pub use mcp_macros::{mcp_param, mcp_provider, mcp_tool};
pub use schemars;

pub use crate::budget::Limits;
pub use crate::caller::CallerContext;
pub use crate::confine::{ContentRoot, DiskRoot};
pub use crate::method::{CallContext, Provider, ToolError};
#[cfg(feature = "html")]
pub use crate::output::LinkResolver;
pub use crate::output::{Asset, Content, Image, Mapped, Mapper, Mixin, Recipient, RichText};
pub use crate::revision::Revision;
pub use crate::server::{BuildError, Server, ServerBuilder};

/// What a transport exchanges with a [`Server`]. You need these only to write a transport.
pub mod transport {
    pub use crate::envelope::{Body, Incoming, Mirror, Mirrored, Reply};
}
