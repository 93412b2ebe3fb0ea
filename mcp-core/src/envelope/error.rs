//! Every JSON-RPC error that the server sends.

use std::fmt::Display;

use http::StatusCode;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Revision;
use crate::json::clip;

/// Boxed, so that a `Result` on the way to a method stays small.
#[derive(Debug, Serialize)]
pub(crate) struct RpcError(pub(super) Box<Details>);

#[derive(Debug, Serialize)]
pub(super) struct Details {
    code: i32,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
    #[serde(skip)]
    pub(super) status: StatusCode,
}

/// The errors that JSON-RPC and MCP define.
impl RpcError {
    #[cold]
    fn new(code: i32, status: StatusCode, message: impl Display) -> Self {
        Self(Box::new(Details { code, message: message.to_string(), data: None, status }))
    }

    fn with_data(mut self, data: Value) -> Self {
        self.0.data = Some(data);
        self
    }

    pub(super) fn parse(cause: impl Display) -> Self {
        Self::new(-32700, StatusCode::BAD_REQUEST, format_args!("Parse error: {cause}"))
    }

    pub(crate) fn invalid_request(cause: impl Display) -> Self {
        Self::refusal(StatusCode::BAD_REQUEST, format_args!("Invalid request: {cause}"))
    }

    pub(super) fn refusal(status: StatusCode, message: impl Display) -> Self {
        Self::new(-32600, status, message)
    }

    pub(super) fn request_too_large(limit: usize) -> Self {
        Self::refusal(
            StatusCode::PAYLOAD_TOO_LARGE,
            format_args!("The request is over the limit of {limit} bytes"),
        )
    }

    pub(crate) fn method_not_found(method: &str, revision: Revision) -> Self {
        let status = if revision.has_handshake() { StatusCode::OK } else { StatusCode::NOT_FOUND };
        Self::new(-32601, status, format_args!("Method not found: {}", clip(method)))
    }

    pub(crate) fn invalid_params(message: impl Display) -> Self {
        Self::new(-32602, StatusCode::OK, message)
    }

    pub(crate) fn unknown(kind: &str, name: &str) -> Self {
        Self::invalid_params(format_args!("Unknown {kind}: {}", clip(name)))
    }

    pub(crate) fn invalid_meta(key: &str, expected: &str) -> Self {
        Self::new(
            -32602,
            StatusCode::BAD_REQUEST,
            format_args!("`params._meta` must have `{key}`, as {expected}"),
        )
    }

    pub(crate) fn header_mismatch(cause: impl Display) -> Self {
        Self::new(-32020, StatusCode::BAD_REQUEST, format_args!("Header mismatch: {cause}"))
    }

    pub(crate) fn unsupported_revision(requested: &str, supported: &[Revision]) -> Self {
        Self::new(-32022, StatusCode::BAD_REQUEST, "Unsupported protocol version")
            .with_data(json!({ "supported": supported, "requested": clip(requested) }))
    }
}

/// Our own errors. Their numbers lie outside the range that JSON-RPC reserves, and `data.code` names them.
impl RpcError {
    pub(crate) fn overloaded(what: &str, limit: usize) -> Self {
        let message = format_args!("Too many {what}: the limit is {limit}, of which each caller has a share");
        Self::new(-31503, StatusCode::OK, message)
            .with_data(json!({ "code": "MCP_OVERLOADED", "limit": limit }))
    }

    pub(crate) fn batch_too_large(limit: usize) -> Self {
        let message = format_args!("Not run: the batch's results are over the limit of {limit} bytes");
        Self::refusal(StatusCode::OK, message)
    }

    pub(crate) fn scope_insufficient(scopes: &[String]) -> Self {
        Self::new(
            -31403,
            StatusCode::OK,
            format_args!("Insufficient scope: this needs {}", scopes.join(", ")),
        )
        .with_data(json!({ "code": "MCP_SCOPE_INSUFFICIENT", "requiredScopes": scopes }))
    }
}
