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

// A request flows: envelope → revision → gate → budget → arguments → method → output → audit.
// `server` leads it from the envelope to the gate, and `action` from there on.
mod action;
mod arguments;
pub mod audit;
mod budget;
mod caller;
mod changes;
mod clock;
mod confine;
mod context;
mod envelope;
mod gate;
mod json;
mod lock;
mod method;
mod output;
mod random;
mod revision;
mod search;
mod server;
mod signal;
#[cfg(feature = "stdio")]
mod stdio;
pub mod store;
mod switchboard;
mod task;
#[cfg(feature = "testing")]
pub mod testing;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use async_trait::async_trait;
pub use mcp_macros::{mcp_param, mcp_prompt, mcp_provider, mcp_resource, mcp_tool};
pub use schemars;

pub use crate::action::{BuiltIn, CallError, Dispatch, Dispatched};
pub use crate::budget::{Limits, RateLimit};
pub use crate::caller::CallerContext;
pub use crate::confine::{ContentRoot, DiskRoot};
pub use crate::context::{AskError, CallContext, LogLevel};
pub use crate::method::{Icon, Provider, Resource, ResourcePage, ToolError};
#[cfg(feature = "html")]
pub use crate::output::LinkResolver;
pub use crate::output::{Asset, Content, Image, Mapped, Mapper, Message, Mixin, Recipient, RichText};
pub use crate::revision::Revision;
pub use crate::server::{BuildError, Server, ServerBuilder};
#[cfg(feature = "stdio")]
pub use crate::stdio::Stdio;

/// The host's own policy around every call. Give one to [`ServerBuilder::hook`].
pub mod hook {
    pub use crate::action::{Hook, Invocation, Proceed, Ran};
}

/// What a transport exchanges with a [`Server`]. You need these only to write a transport.
pub mod transport {
    pub use crate::envelope::{Body, Incoming, Messages, Mirror, Mirrored, Reply};
}
