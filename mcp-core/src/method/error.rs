//! How a method fails, and how much of that a client is told.

use std::error::Error;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::Method;
use crate::arguments::Fault;
use crate::server::Settings;
use crate::{AskError, CallError, random};

/// A method's failure.
///
/// [`ToolError::new`] holds a message for the model. Any other error converts with `?`, and is masked: the
/// model gets a reference, and the error goes to the log under it.
///
/// ```
/// use mcp_core::ToolError;
///
/// fn read_note(name: &str) -> Result<String, ToolError> {
///     if name.is_empty() {
///         return Err(ToolError::new("Give the note's name.")); // the model reads this
///     }
///     Ok(std::fs::read_to_string("notes.txt")?) // but not this
/// }
/// ```
pub struct ToolError(Box<Cause>);

/// Holds an error without converting it, since the box that `anyhow` converts to hides the error's type.
pub(crate) struct Report(Box<dyn AsRef<dyn Error + Send + Sync> + Send + Sync>);

impl Report {
    fn error(&self) -> &(dyn Error + 'static) {
        (*self.0).as_ref()
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.error(), f)
    }
}

#[derive(Debug)]
pub(crate) enum Cause {
    Declared(String, Option<&'static str>),
    Arguments(Fault),
    /// The method's own error, which is masked unless the host exposes it.
    Undeclared(Report),
    /// A panic or a mistake in wiring, which is always masked.
    Internal(String),
    /// The method succeeded, but its result is past a limit. The text says what to do.
    Oversized(String),
    /// The method succeeded, but its result could not be serialized. The text is for the log.
    Unserializable(String),
    TimedOut(Duration),
    /// One of our own outcomes, on its way out through the method's result.
    Settled(CallError),
}

impl ToolError {
    /// A failure that the model is told about. Say what went wrong, and what it could try instead.
    pub fn new(message: impl Into<String>) -> Self {
        Cause::Declared(message.into(), None).into_error()
    }

    /// Names the kind of a failure made with [`new`](Self::new), such as `not_found`. A model never sees it,
    /// but your own API does, in [`CallError::Failed`].
    #[must_use]
    pub fn code(mut self, code: &'static str) -> Self {
        if let Cause::Declared(_, slot) = &mut *self.0 {
            *slot = Some(code);
        }
        self
    }

    pub(crate) fn undeclared(error: impl AsRef<dyn Error + Send + Sync> + Send + Sync + 'static) -> Self {
        Cause::Undeclared(Report(Box::new(error))).into_error()
    }

    pub(crate) fn arguments(fault: Fault) -> Self {
        Cause::Arguments(fault).into_error()
    }

    pub(crate) fn internal(message: String) -> Self {
        Cause::Internal(message).into_error()
    }

    pub(crate) fn settled(error: CallError) -> Self {
        Cause::Settled(error).into_error()
    }

    pub(crate) fn oversized(advice: String) -> Self {
        Cause::Oversized(advice).into_error()
    }

    pub(crate) fn unserializable(message: String) -> Self {
        Cause::Unserializable(message).into_error()
    }
}

impl Cause {
    #[cold]
    fn into_error(self) -> ToolError {
        ToolError(Box::new(self))
    }
}

impl<E: Into<Box<dyn Error + Send + Sync>>> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self::undeclared(error.into())
    }
}

impl fmt::Debug for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// All that is known of the failure, for the host's own use. A client may be told less.
impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declared(text, _) | Self::Internal(text) | Self::Oversized(text) => f.write_str(text),
            Self::Arguments(fault) => write!(f, "{fault}"),
            Self::Settled(error) => write!(f, "{error}"),
            Self::Undeclared(report) => {
                write!(f, "{}", report.error())?;
                chain(report.error()).skip(1).try_for_each(|c| write!(f, ": {c}"))
            }
            Self::Unserializable(text) => write!(f, "the result cannot be serialized: {text}"),
            Self::TimedOut(timeout) => write!(f, "The call timed out after {timeout:?}."),
        }
    }
}

fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

/// Gives the model's text for errors of a type that has opted in.
pub(crate) type Exposer = Box<dyn Fn(&(dyn Error + 'static)) -> Option<String> + Send + Sync>;

impl Method {
    /// What the caller may know of `error`. A masked one goes to the log under `audit_id`, or a new reference.
    pub(crate) fn disclose(
        &self,
        error: ToolError,
        settings: &Settings,
        audit_id: Option<&str>,
    ) -> CallError {
        // Showing an error runs the host's code too.
        let disclosed = catch_unwind(AssertUnwindSafe(|| match &*error.0 {
            Cause::Undeclared(report) => {
                self.exposed(report.error(), settings).unwrap_or_else(|| self.describe(*error.0, audit_id))
            }
            _ => self.describe(*error.0, audit_id),
        }));
        disclosed.unwrap_or_else(|_| {
            self.describe(Cause::Internal("showing its error panicked".to_owned()), audit_id)
        })
    }

    /// An error that has opted in counts anywhere in the chain of causes, as under `anyhow`'s context.
    fn exposed(&self, error: &(dyn Error + 'static), settings: &Settings) -> Option<CallError> {
        let opted_in = chain(error).find_map(|cause| match cause.downcast_ref() {
            Some(unput @ AskError::Unsupported) => Some(CallError::NeedsInput(unput.to_string())),
            Some(unanswered) => Some(CallError::failed(unanswered.to_string())),
            None => settings.exposers.iter().find_map(|expose| expose(cause)).map(CallError::failed),
        });
        opted_in.or_else(|| self.expose_errors.then(|| CallError::failed(error.to_string())))
    }

    pub(crate) fn describe(&self, cause: Cause, audit_id: Option<&str>) -> CallError {
        // A blind retry of a write makes two, so the text says when one has happened.
        let warning = match cause {
            _ if !self.write => "",
            Cause::Oversized(_) | Cause::Unserializable(_) => {
                "The write ran, so do not repeat it, but its result cannot be sent. "
            }
            Cause::TimedOut(_) => {
                "The write may still finish, so check for its effect before you repeat it. "
            }
            _ => "",
        };
        match cause {
            Cause::Settled(error) => error,
            Cause::Arguments(fault) => CallError::InvalidArguments(fault.to_string()),
            Cause::Declared(message, code) => CallError::Failed { message, code },
            Cause::Oversized(text) => CallError::failed(format!("{warning}{text}")),
            Cause::TimedOut(_) => CallError::TimedOut(format!("{cause} {warning}").trim_end().to_owned()),
            Cause::Undeclared(_) | Cause::Internal(_) | Cause::Unserializable(_) => {
                let reference = audit_id.map_or_else(random::id, str::to_owned);
                tracing::error!(
                    name = self.name,
                    reference,
                    error = cause.to_string(),
                    "an MCP method failed"
                );
                CallError::Internal(format!(
                    "{warning}An internal error occurred. Its reference in the server's log is {reference}."
                ))
            }
        }
    }
}
