//! What goes back to a transport.

use bytes::Bytes;
use http::StatusCode;

use super::{RequestId, RpcError, to_json};

/// The server's answer to one [`Incoming`](super::Incoming).
#[derive(Debug)]
#[non_exhaustive]
pub struct Reply {
    /// The status that MCP gives this reply over HTTP.
    pub status: StatusCode,
    /// What to send.
    pub body: Body,
    /// The id of the session that this reply opens, for the client to send back.
    pub session: Option<String>,
}

/// The content of a [`Reply`].
#[derive(Debug)]
pub enum Body {
    /// Nothing: the message was a notification, or the request was cancelled.
    Empty,
    /// One JSON-RPC message or batch, on one line.
    Json(Bytes),
}

impl Reply {
    /// A JSON-RPC error for a message that a transport turns away unread.
    pub fn refusal(status: StatusCode, message: &str) -> Self {
        Self::error(None, &RpcError::refusal(status, message))
    }

    /// The refusal of a message that is longer than `limit` bytes.
    pub fn too_large(limit: usize) -> Self {
        Self::error(None, &RpcError::request_too_large(limit))
    }

    /// The text of a [`Body::Json`].
    pub fn json(&self) -> Option<&str> {
        match &self.body {
            Body::Json(json) => simdutf8::basic::from_utf8(json).ok(),
            Body::Empty => None,
        }
    }

    pub(crate) fn accepted() -> Self {
        Self { status: StatusCode::ACCEPTED, body: Body::Empty, session: None }
    }

    pub(crate) fn message(json: Vec<u8>) -> Self {
        Self { status: StatusCode::OK, body: Body::Json(json.into()), session: None }
    }

    pub(crate) fn error(id: Option<&RequestId>, error: &RpcError) -> Self {
        let id = id.map_or("null", RequestId::as_json);
        let json = format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{}}}"#, to_json(error));
        Self { status: error.0.status, ..Self::message(json.into()) }
    }
}
