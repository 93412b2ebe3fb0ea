//! A running method's line to its client.

mod ask;

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use ask::AskError;
pub(crate) use ask::{AnswerSlot, Line, Round};

use crate::envelope::Outbox;
use crate::lock::lock;
use crate::method::Method;
use crate::revision::{Capabilities, Terms};
use crate::server::Sender;
use crate::signal::Signal;
use crate::task::Desk;
use crate::{Revision, ToolError};

/// Lets a method report progress, log to its client, ask the user something, and see a cancellation.
///
/// A method receives it by taking an `&McpContext` parameter, which never appears on the wire. Its reply
/// becomes a stream only if something is sent.
///
/// ```
/// # use mcp_core::{McpContext, ToolError, mcp_provider};
/// # struct Pages;
/// # impl Pages { async fn reindex_one(&self, _: u64) {} }
/// #[mcp_provider]
/// impl Pages {
///     /// Rebuild the search index.
///     #[mcp_tool(read_only = false)]
///     async fn reindex(&self, context: &McpContext) -> Result<(), ToolError> {
///         context.confirm("reindex", "Search will be down for a minute. Go ahead?").await?;
///         for page in 1..=100 {
///             self.reindex_one(page).await;
///             context.progress(page, 100, "");
///         }
///         Ok(())
///     }
/// }
/// ```
pub struct McpContext {
    sender: Arc<Sender>,
    pub(crate) terms: Terms,
    pub(crate) cancellation: Arc<Signal>,
    pub(crate) outbox: Option<Arc<Outbox>>,
    pub(crate) progress_token: Option<Box<RawValue>>,
    progress: Mutex<Option<u64>>,
    /// The least severe level that the client wants, if it wants any.
    pub(crate) log_level: Option<LogLevel>,
    pub(crate) line: Line,
    /// How often each question has been asked in this run.
    turns: Mutex<HashMap<String, u32>>,
    /// Only where the call may become a task.
    pub(crate) desk: Option<Arc<Desk>>,
    /// A sync method cannot stop at a question.
    can_wait: bool,
    /// What the client would have needed for a question that could not be put.
    missing: Mutex<Option<Capabilities>>,
}

/// The severity of a log message, as syslog has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    /// Detail for finding faults.
    Debug,
    /// Normal progress.
    Info,
    /// Normal, but worth noting.
    Notice,
    /// Something may be wrong.
    Warning,
    /// Something failed.
    Error,
    /// A component has failed.
    Critical,
    /// Someone must act at once.
    Alert,
    /// The system is unusable.
    Emergency,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Progress<'a> {
    progress_token: &'a RawValue,
    progress: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<u64>,
    #[serde(skip_serializing_if = "str::is_empty")]
    message: &'a str,
}

impl McpContext {
    /// A context that sends nothing, until it is given the means.
    pub(crate) fn new(sender: &Arc<Sender>, method: &Method, line: Line) -> Self {
        Self {
            sender: Arc::clone(sender),
            terms: Terms { revision: Revision::ALL[0], capabilities: Capabilities::default() },
            cancellation: Arc::default(),
            outbox: None,
            progress_token: None,
            progress: Mutex::new(None),
            log_level: None,
            line,
            turns: Mutex::default(),
            desk: None,
            can_wait: !method.body.is_sync(),
            missing: Mutex::new(None),
        }
    }

    /// Reports that `done` of `total` steps are done, if the client asked to know. `total` may be `None`, and
    /// `message` empty. A report that is no further than the last is not sent. For a task it is the status
    /// message.
    pub fn progress(&self, done: u64, total: impl Into<Option<u64>>, message: &str) {
        let total = total.into();
        if let Some(desk) = self.task() {
            let count = total.map_or_else(|| done.to_string(), |total| format!("{done} of {total}"));
            return desk.report(if message.is_empty() { count } else { format!("{message} ({count})") });
        }
        let (Some(outbox), Some(progress_token)) = (&self.outbox, &self.progress_token) else { return };
        let mut last = lock(&self.progress);
        if Some(done) > *last {
            *last = Some(done);
            outbox.progress(&Progress { progress_token, progress: done, total, message });
        }
    }

    /// Sends a log message to the client, if it wants this level. For your own log, use `tracing`.
    pub fn log(&self, level: LogLevel, message: impl Display) {
        if let Some(outbox) =
            self.outbox.as_ref().filter(|_| self.log_level.is_some_and(|least| level >= least))
        {
            outbox.log(&serde_json::json!({ "level": level, "data": message.to_string() }));
        }
    }

    /// Whether the call was cancelled, or is past its `timeout`.
    ///
    /// An async read is simply dropped then. A write and a `blocking` method are not, and may stop early.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_raised()
    }

    /// Waits until [`is_cancelled`](Self::is_cancelled).
    pub async fn cancelled(&self) {
        self.cancellation.raised().await;
    }

    /// Turns the call into a task from here on, for a tool marked `ask_first`. Questions before this are put
    /// to the client as in any call, so no task exists until the user has answered.
    ///
    /// It does nothing where the call is a task already, or is not to be one.
    ///
    /// # Errors
    ///
    /// If the caller has too many tasks, or the store is out of reach.
    pub async fn start_task(&self) -> Result<(), ToolError> {
        let Some(desk) = &self.desk else { return Ok(()) };
        desk.start().await.map_err(ToolError::settled)
    }

    fn task(&self) -> Option<&Desk> {
        self.desk.as_deref().filter(|desk| desk.started.is_raised())
    }

    pub(crate) fn missing_capability(&self) -> Option<Capabilities> {
        *lock(&self.missing)
    }
}

impl fmt::Debug for McpContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpContext").field("cancelled", &self.is_cancelled()).finish_non_exhaustive()
    }
}
