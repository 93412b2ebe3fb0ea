//! JSON-RPC: what comes in from a transport, and what goes back.

mod error;
mod incoming;
mod message;
mod reply;
mod result;
mod stream;

pub(crate) use error::RpcError;
pub use incoming::{Incoming, Mirror, Mirrored};
pub(crate) use message::{Frame, Message, Params, RequestId, frame};
pub use reply::{Body, Reply};
pub(crate) use result::{Freshness, ResultWriter, to_json};
pub use stream::Messages;
pub(crate) use stream::Outbox;
#[cfg(feature = "stdio")]
pub(crate) use stream::notification;
