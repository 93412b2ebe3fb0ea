//! The server: how it is built, and how it answers each method.

mod builder;
mod dispatch;
mod lifecycle;
mod request;
mod tools;

use std::fmt;
use std::sync::Arc;

pub(crate) use builder::Settings;
pub use builder::{BuildError, ServerBuilder};

use crate::CallerContext;
use crate::budget::Quota;
use crate::envelope::{Incoming, Reply};
use crate::gate::Catalog;
use crate::method::Running;

/// An MCP server: a catalog of providers' methods, and the protocol around them. Clones are cheap, and are
/// the same server.
///
/// It does no I/O. Mount it with a transport, or pass it messages with [`handle`](Self::handle). The
/// [crate's documentation](crate) has an example.
#[derive(Clone)]
pub struct Server(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) settings: Settings,
    catalog: Catalog,
    pub(crate) calls: Arc<Quota>,
    pub(crate) running: Arc<Running>,
}

impl Server {
    /// Starts a server with the name and version that clients will show.
    pub fn builder(name: impl Into<String>, version: impl Into<String>) -> ServerBuilder {
        ServerBuilder::new(name.into(), version.into())
    }

    /// Answers one JSON-RPC message from `caller`, on a tokio runtime.
    ///
    /// Dropping the future is a hang-up: a read-only method is dropped with it, and a write runs on.
    pub async fn handle(&self, message: &[u8], caller: CallerContext) -> Reply {
        self.handle_incoming(Incoming::new(message, caller)).await
    }

    /// The size past which a transport should stop reading a message.
    pub fn request_limit(&self) -> usize {
        self.0.settings.limits.request_bytes
    }

    /// What [`ServerBuilder::public_url`] was given.
    pub fn public_url(&self) -> Option<&str> {
        self.0.settings.public_url.as_deref()
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("name", &self.0.settings.name).finish_non_exhaustive()
    }
}
