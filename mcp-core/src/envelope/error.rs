//! Every JSON-RPC error that the server sends.

use std::fmt::Display;

use http::StatusCode;
use serde::Serialize;
use serde_json::{Value, json};

use crate::json::clip;
use crate::{CallError, Revision};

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
    #[serde(skip)]
    pub(super) cause: Option<CallError>,
}

/// The errors that JSON-RPC and MCP define.
impl RpcError {
    #[cold]
    fn new(code: i32, status: StatusCode, message: impl Display) -> Self {
        Self(Box::new(Details { code, message: message.to_string(), data: None, status, cause: None }))
    }

    pub(crate) fn code(&self) -> i32 {
        self.0.code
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

    pub(crate) fn resource_not_found(uri: &str, revision: Revision) -> Self {
        Self::new(
            revision.resource_not_found_code(),
            StatusCode::OK,
            format_args!("Resource not found: {}", clip(uri)),
        )
        .with_data(json!({ "uri": uri }))
    }

    pub(crate) fn missing_capability(declaration: &Value, revision: Revision) -> Self {
        let status = if revision.has_handshake() { StatusCode::OK } else { StatusCode::BAD_REQUEST };
        Self::new(-32021, status, format_args!("This needs the client capability {declaration}"))
            .with_data(json!({ "requiredCapabilities": declaration }))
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
    fn ours(number: i32, code: &str, status: StatusCode, message: impl Display) -> Self {
        Self::new(number, status, message).with_data(json!({ "code": code }))
    }

    fn with(mut self, key: &str, value: Value) -> Self {
        self.0.data.get_or_insert_default()[key] = value;
        self
    }

    pub(super) fn auth_required(message: &str) -> Self {
        Self::ours(-31401, "MCP_AUTH_REQUIRED", StatusCode::UNAUTHORIZED, message)
    }

    pub(super) fn unavailable(status: StatusCode, message: impl Display) -> Self {
        Self::ours(-31503, "MCP_UNAVAILABLE", status, message)
    }

    pub(crate) fn session_required() -> Self {
        let message = "A session is required: send `initialize`, then its Mcp-Session-Id with each request";
        Self::ours(-31400, "MCP_SESSION_REQUIRED", StatusCode::BAD_REQUEST, message)
    }

    pub(crate) fn session_not_initialized() -> Self {
        let message = "The session is not ready: send `notifications/initialized` first";
        Self::ours(-31409, "MCP_SESSION_NOT_INITIALIZED", StatusCode::BAD_REQUEST, message)
    }

    pub(crate) fn session_not_found() -> Self {
        let message = "The session is unknown or has expired: send `initialize` again";
        Self::ours(-31404, "MCP_SESSION_NOT_FOUND", StatusCode::NOT_FOUND, message)
    }

    pub(crate) fn batch_too_large(limit: usize) -> Self {
        let message = format_args!("Not run: the batch's results are over the limit of {limit} bytes");
        Self::refusal(StatusCode::OK, message)
    }

    /// For a message that has no reply in which a client would look for the error.
    pub(crate) fn outside_a_request(mut self) -> Self {
        if self.0.status == StatusCode::OK {
            self.0.status = StatusCode::SERVICE_UNAVAILABLE;
        }
        self
    }
}

/// The status is always 200, so that one refused call does not tear down a client's connection.
impl From<CallError> for RpcError {
    fn from(cause: CallError) -> Self {
        let ok = StatusCode::OK;
        let mut error = match &cause {
            CallError::ScopeInsufficient { scopes } => {
                Self::ours(-31403, "MCP_SCOPE_INSUFFICIENT", ok, &cause).with("requiredScopes", json!(scopes))
            }
            CallError::RateLimited { retry_after } => {
                let milliseconds =
                    u64::try_from(retry_after.as_nanos().div_ceil(1_000_000)).unwrap_or(u64::MAX);
                Self::ours(-31429, "MCP_RATE_LIMITED", ok, &cause).with("retryAfterMs", milliseconds.into())
            }
            CallError::Denied(_) => Self::ours(-31451, "MCP_DENIED", ok, &cause),
            CallError::Unavailable(_) => Self::unavailable(ok, &cause),
            CallError::NotFound | CallError::InvalidArguments(_) => Self::invalid_params(&cause),
            _ => Self::new(-32603, ok, &cause),
        };
        error.0.cause = Some(cause);
        error
    }
}
