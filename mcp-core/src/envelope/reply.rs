//! What goes back to a transport.

use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;

use super::{ReplyStream, RequestId, RpcError, to_json};
use crate::CallError;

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
    /// How long to wait, if the caller's budget is used up.
    pub retry_after: Option<Duration>,
    /// The scopes to ask for, if the caller lacks some.
    pub required_scopes: Vec<String>,
}

/// The content of a [`Reply`].
#[derive(Debug)]
pub enum Body {
    /// Nothing: the message was a notification, or the request was cancelled.
    Empty,
    /// One JSON-RPC message or batch, on one line.
    Json(Bytes),
    /// Several messages, as they come. Dropping it is a hang-up.
    Stream(ReplyStream),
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

    /// The refusal of a caller who must sign in, or whose credentials are bad.
    pub fn unauthenticated(message: &str) -> Self {
        Self::error(None, &RpcError::auth_required(message))
    }

    /// The refusal of a message that cannot be served just now.
    pub fn unavailable(message: &str) -> Self {
        Self::error(None, &RpcError::unavailable(StatusCode::SERVICE_UNAVAILABLE, message))
    }

    /// The text of a [`Body::Json`].
    pub fn json(&self) -> Option<&str> {
        match &self.body {
            Body::Json(json) => simdutf8::basic::from_utf8(json).ok(),
            Body::Empty | Body::Stream(_) => None,
        }
    }

    pub(crate) fn new(status: StatusCode, body: Body) -> Self {
        Self { status, body, session: None, retry_after: None, required_scopes: Vec::new() }
    }

    pub(crate) fn accepted() -> Self {
        Self::new(StatusCode::ACCEPTED, Body::Empty)
    }

    /// A cancelled request has no reply, though it is no notification either.
    pub(crate) fn cancelled() -> Self {
        Self::new(StatusCode::OK, Body::Empty)
    }

    pub(crate) fn message(json: Vec<u8>) -> Self {
        Self::new(StatusCode::OK, Body::Json(json.into()))
    }

    pub(crate) fn error(id: Option<&RequestId>, error: &RpcError) -> Self {
        // MCP has no null id.
        let id = id.map_or_else(String::new, |id| [r#""id":"#, id.as_json(), ","].concat());
        let json = format!(r#"{{"jsonrpc":"2.0",{id}"error":{}}}"#, to_json(error));
        let mut reply = Self::new(error.0.status, Body::Json(json.into()));
        match &error.0.cause {
            Some(CallError::RateLimited { retry_after }) => reply.retry_after = Some(*retry_after),
            Some(CallError::ScopeInsufficient { scopes }) => reply.required_scopes.clone_from(scopes),
            _ => {}
        }
        reply
    }
}
