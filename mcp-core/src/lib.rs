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
//! Most services need no more than [`Server`], [`CallerContext`], [`ToolError`] and the attributes. A method that
//! reports progress or asks the user takes an [`McpContext`], and a [`Mixin`] hides the fields of a result.
//!
//! This crate has no sockets. `inlay-mcp-transport-http` mounts a server on the router that you have.

#![cfg_attr(docsrs, feature(doc_cfg))]

// A request flows: envelope → revision → gate → budget → arguments → method → output → audit.
// `server` leads it from the envelope to the gate, and `action` from there on.
pub mod action;
mod arguments;
pub mod audit;
mod budget;
mod caller;
mod changes;
mod clock;
pub mod confine;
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

use crate::action::CallError;
pub use crate::budget::{Limits, RateLimit};
pub use crate::caller::CallerContext;
pub use crate::context::{AskError, LogLevel, McpContext};
pub use crate::method::{Icon, Provider, Resource, ResourcePage, ToolError};
pub use crate::output::{Content, Message, Mixin};
pub use crate::revision::Revision;
pub use crate::server::{BuildError, Server, ServerBuilder};
#[cfg(feature = "stdio")]
pub use crate::stdio::Stdio;

/// Ways to shape results beyond a [`Mixin`]: rich text, links, and a rendering of your own.
pub mod shape {
    #[cfg(feature = "html")]
    pub use crate::output::LinkResolver;
    pub use crate::output::{Asset, Image, Mapped, Mapper, Recipient, RichText};
}

/// What a transport exchanges with a [`Server`]. You need these only to write a transport.
pub mod transport {
    pub use crate::envelope::{Body, Incoming, Mirror, Mirrored, Reply, ReplyStream};
    pub use crate::server::Endpoint;
}
