//! A message, with what its transport knows about it.

use std::fmt;

use http::Extensions;

use crate::CallerContext;

/// The input of [`Endpoint::answer`](crate::transport::Endpoint::answer).
#[non_exhaustive]
pub struct Incoming<'a> {
    /// One JSON-RPC message, or a batch of them.
    pub body: &'a [u8],
    /// Who sent it.
    pub caller: CallerContext,
    /// The values that `#[mcp_param(inject)]` may ask for.
    pub extensions: Extensions,
    /// The protocol revision that the transport was told, if any.
    pub revision: Option<&'a str>,
    /// The session id that the client sent back, if any.
    pub session: Option<&'a str>,
    /// The transport's own copies of parts of the message, if it carries any.
    pub mirror: Option<&'a dyn Mirror>,
    /// Whether the reply may be a [`Body::Stream`](super::Body::Stream). If not, progress and log messages
    /// are dropped, and an older client cannot be asked anything.
    pub streams: bool,
    /// Whether a client of a revision with sessions must keep to the handshake.
    pub session_required: bool,
    /// The transport's name in audit records.
    pub route: &'static str,
}

impl<'a> Incoming<'a> {
    /// A message about which nothing else is known.
    pub fn new(body: &'a [u8], caller: CallerContext) -> Self {
        Self {
            body,
            caller,
            extensions: Extensions::new(),
            revision: None,
            session: None,
            mirror: None,
            streams: false,
            session_required: false,
            route: "mcp",
        }
    }
}

impl fmt::Debug for Incoming<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Incoming").field("caller", &self.caller).finish_non_exhaustive()
    }
}

/// Copies of parts of a message that travel beside it, such as HTTP's `Mcp-Method` header.
///
/// A proxy may have acted on a copy, so the server refuses a message that says something else.
pub trait Mirror: Sync {
    /// Compares the copy of `part` with its `value` in the message.
    ///
    /// # Errors
    ///
    /// A sentence for the client, if the copy is missing, malformed or different.
    fn verify(&self, part: Mirrored<'_>, value: Option<&str>) -> Result<(), String>;
}

/// A part of a message that has a copy in a [`Mirror`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Mirrored<'a> {
    /// The protocol revision.
    Revision,
    /// The JSON-RPC method.
    Method,
    /// The name of a tool or prompt, or the URI of a resource.
    Name,
    /// An argument marked with `x-mcp-header`.
    Argument {
        /// The value of `x-mcp-header`.
        header: &'a str,
        /// Whether to compare as numbers, so that `42.0` is `42`.
        numeric: bool,
    },
}
