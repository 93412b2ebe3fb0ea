//! Tools as actions, which MCP and your own API share.
//!
//! [`Server::dispatch`](crate::Server::dispatch) calls one in process, and a [`Hook`] runs around every call.
//! Both routes take the same steps: budget, arguments, hooks, method, audit.

mod builtin;
mod dispatch;
mod hook;
mod perform;

use std::time::Duration;

pub use builtin::BuiltIn;
pub use dispatch::{Dispatch, Dispatched};
pub use hook::{Hook, Invocation, Proceed, Ran};

/// Why a call has no result. Each text is fit for the caller to read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// There is no such action, or none for this caller.
    #[error("Not found")]
    NotFound,
    /// The caller lacks a scope.
    #[error("Insufficient scope: this needs {}", .scopes.join(", "))]
    ScopeInsufficient {
        /// All the scopes that the action needs.
        scopes: Vec<String>,
    },
    /// The caller's budget is used up.
    #[error("Rate limit reached: try again in {} s", .retry_after.as_secs_f64().ceil())]
    RateLimited {
        /// How long it is until the budget has room.
        retry_after: Duration,
    },
    /// The arguments were refused, and the method did not run.
    #[error("{0}")]
    InvalidArguments(String),
    /// A [`Hook`] refused the call, and the method did not run.
    #[error("{0}")]
    Denied(String),
    /// The method asked a question that this call has no answer to.
    #[error("{0}")]
    NeedsInput(String),
    /// The method failed with a message for the caller, or its result is past a limit.
    #[error("{message}")]
    Failed {
        /// What the caller may read.
        message: String,
        /// The [`code`](crate::ToolError::code) that the method gave it.
        code: Option<&'static str>,
    },
    /// The method panicked, or failed with an error that is masked. The text has a reference to the log.
    #[error("{0}")]
    Internal(String),
    /// The method is past its `timeout`. A write may still finish.
    #[error("{0}")]
    TimedOut(String),
    /// The method did not run: the server is at a limit or shutting down, or a store is out of reach.
    #[error("{0}")]
    Unavailable(String),
    /// The caller no longer wants the result.
    #[error("The call was cancelled")]
    Cancelled,
}

impl CallError {
    pub(crate) fn failed(message: String) -> Self {
        Self::Failed { message, code: None }
    }

    #[cold]
    pub(crate) fn overloaded(what: &str, limit: usize) -> Self {
        Self::Unavailable(format!("Too many {what}: the limit is {limit}, of which each caller has a share"))
    }

    pub(crate) fn shutting_down() -> Self {
        Self::Unavailable("The server is shutting down".to_owned())
    }
}
