//! A record of every call: who, what, by which route, and with what outcome.
//!
//! Give a sink to [`ServerBuilder::audit`](crate::ServerBuilder::audit).

mod entry;

use std::error::Error;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use serde_json::Value;

pub(crate) use entry::Entry;

use crate::CallError;

/// Stores audit records.
///
/// ```
/// use mcp_core::audit::{AuditError, AuditRecord, AuditSink};
///
/// struct Stderr;
///
/// #[mcp_core::async_trait]
/// impl AuditSink for Stderr {
///     async fn record(&self, record: &AuditRecord) -> Result<(), AuditError> {
///         eprintln!("{} {:?} {:?} {}", record.id, record.principal, record.name, record.outcome.as_str());
///         Ok(())
///     }
/// }
/// ```
#[async_trait]
pub trait AuditSink: Send + Sync + 'static {
    /// Stores `record`. The call waits for it, five seconds at most.
    ///
    /// A write has two records with one id: [`Outcome::Started`], then its outcome. If the first cannot be
    /// stored, the write does not run. Any other failure is logged, and never changes the reply.
    async fn record(&self, record: &AuditRecord) -> Result<(), AuditError>;
}

/// Why a sink could not store a record.
pub type AuditError = Box<dyn Error + Send + Sync>;

/// One call, refused or not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditRecord {
    /// Also in the result's `_meta` as `inlay/auditId`, and the reference of a masked error.
    pub id: String,
    /// When the call came.
    pub at: SystemTime,
    /// Who called, or `None` if they were anonymous.
    pub principal: Option<String>,
    /// How the call came: `http`, `stdio`, or the route given to a [`Dispatch`](crate::action::Dispatch).
    pub route: &'static str,
    /// The kind of call, as MCP names it, such as `tools/call` or `resources/read`.
    pub method: &'static str,
    /// The tool or prompt, under its own name even if an alias was called, or the resource's URI.
    /// A URI, or a name that nothing has, is the client's own text, cut with `…` after 2,048 characters.
    /// A URI with a sensitive variable is recorded as its template.
    pub name: String,
    /// Whether the call is a write.
    pub write: bool,
    /// The accepted arguments, but for sensitive ones, if the host has
    /// [asked for them](crate::ServerBuilder::audit_arguments).
    pub arguments: Option<Value>,
    /// How it ended.
    pub outcome: Outcome,
    /// How long it took.
    pub duration: Duration,
}

macro_rules! outcomes {
    ($($variant:ident $name:literal,)*) => {
        /// How a call ended. Each failure is the [`CallError`] of that name, without its text, which may quote
        /// arguments.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Outcome {
            /// A write is about to run. Its outcome follows under the same id.
            Started,
            /// The method returned a result.
            Succeeded,
            $(#[doc = concat!("See [`CallError::", stringify!($variant), "`].")] $variant,)*
        }

        impl Outcome {
            /// The outcome's name in snake case, for a column or a label.
            pub fn as_str(self) -> &'static str {
                match self {
                    Self::Started => "started",
                    Self::Succeeded => "succeeded",
                    $(Self::$variant => $name,)*
                }
            }

            pub(crate) fn of(error: Option<&CallError>) -> Self {
                match error {
                    None => Self::Succeeded,
                    $(Some(CallError::$variant { .. }) => Self::$variant,)*
                }
            }
        }
    };
}

outcomes! {
    NotFound "not_found",
    ScopeInsufficient "scope_insufficient",
    RateLimited "rate_limited",
    InvalidArguments "invalid_arguments",
    Denied "denied",
    NeedsInput "needs_input",
    Failed "failed",
    Internal "internal",
    TimedOut "timed_out",
    Unavailable "unavailable",
    Cancelled "cancelled",
}

/// Writes each record as a `tracing` event at INFO, with the target `inlay::audit`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TracingSink;

#[async_trait]
impl AuditSink for TracingSink {
    async fn record(&self, record: &AuditRecord) -> Result<(), AuditError> {
        tracing::info!(
            target: "inlay::audit",
            id = record.id,
            principal = record.principal,
            route = record.route,
            method = record.method,
            name = record.name,
            write = record.write,
            arguments = record.arguments.as_ref().map(ToString::to_string),
            outcome = record.outcome.as_str(),
            duration = ?record.duration,
        );
        Ok(())
    }
}

#[async_trait]
impl<S: AuditSink + ?Sized> AuditSink for std::sync::Arc<S> {
    async fn record(&self, record: &AuditRecord) -> Result<(), AuditError> {
        (**self).record(record).await
    }
}
