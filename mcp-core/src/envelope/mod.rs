//! JSON-RPC: what comes in from a transport, and what goes back.

mod error;
mod incoming;
mod message;
mod reply;
mod result;
mod stream;

pub(crate) use error::RpcError;
pub use incoming::{Incoming, Mirror, Mirrored};
pub(crate) use message::{Frame, Params, RequestId, RpcMessage, frame};
pub use reply::{Body, Reply};
pub(crate) use result::{Freshness, ResultWriter, to_json};
pub(crate) use stream::Outbox;
pub use stream::ReplyStream;
#[cfg(feature = "stdio")]
pub(crate) use stream::notification;
