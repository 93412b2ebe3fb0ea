//! The host's own policy around every call.

use std::fmt;
use std::pin::Pin;

use async_trait::async_trait;
use serde_json::Value;

use crate::method::{Call, Method, Settled, catch_panic};
use crate::{CallError, CallerContext, ToolError};

/// Runs around every method, by whichever route it is called, once gate, budget and arguments have passed.
///
/// ```
/// use mcp_core::action::{Hook, Invocation, Proceed, Ran};
/// use mcp_core::{ToolError, async_trait};
///
/// struct TrustGrant;
///
/// #[async_trait]
/// impl Hook for TrustGrant {
///     async fn around(&self, call: &Invocation<'_>, proceed: Proceed<'_>) -> Result<Ran, ToolError> {
///         if call.is_write() && !call.caller().has_role("trusted") {
///             return Err(ToolError::new("Writes need a trust grant. Ask an administrator for one."));
///         }
///         proceed.run().await
///     }
/// }
/// ```
#[async_trait]
pub trait Hook: Send + Sync + 'static {
    /// Lets the call proceed, or refuses it. An error is told to the caller as a method's own would be.
    async fn around(&self, call: &Invocation<'_>, proceed: Proceed<'_>) -> Result<Ran, ToolError>;
}

#[async_trait]
impl<H: Hook + ?Sized> Hook for std::sync::Arc<H> {
    async fn around(&self, call: &Invocation<'_>, proceed: Proceed<'_>) -> Result<Ran, ToolError> {
        (**self).around(call, proceed).await
    }
}

/// The call that a [`Hook`] decides on.
pub struct Invocation<'a> {
    method: &'a Method,
    call: &'a Call<'a>,
}

impl<'a> Invocation<'a> {
    pub(super) fn new(method: &'a Method, call: &'a Call<'a>) -> Self {
        Self { method, call }
    }

    /// The tool's or prompt's own name, even if an alias was called, or the resource's URI template.
    pub fn name(&self) -> &str {
        &self.method.name
    }

    /// The kind of call, as MCP names it, such as `tools/call` or `resources/read`.
    pub fn method(&self) -> &'static str {
        self.method.operation
    }

    /// The action's `class`, if it has one.
    pub fn class(&self) -> Option<&str> {
        self.method.class.as_deref()
    }

    /// Whether the action changes something.
    pub fn is_write(&self) -> bool {
        self.method.write
    }

    /// Who is calling.
    pub fn caller(&self) -> &CallerContext {
        &self.call.sender.caller
    }

    /// How the call came, as in an audit record.
    pub fn route(&self) -> &'static str {
        self.call.sender.route
    }

    /// One of the host's request extensions.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.call.sender.extensions.get()
    }

    /// A copy of the arguments as the method will get them, sensitive ones included.
    pub fn arguments(&self) -> Value {
        self.call.arguments.to_value()
    }
}

type Innermost<'a> = Pin<Box<dyn Future<Output = Settled> + Send + 'a>>;

/// The rest of a call: later hooks, then the method.
#[must_use]
pub struct Proceed<'a> {
    hooks: &'a [Box<dyn Hook>],
    call: &'a Invocation<'a>,
    innermost: Innermost<'a>,
}

impl Proceed<'_> {
    /// Runs the rest. Await it to its end: dropping it would drop the method halfway.
    ///
    /// # Errors
    ///
    /// If a later hook refuses the call. The method's own failure is in [`Ran`].
    pub async fn run(self) -> Result<Ran, ToolError> {
        match self.hooks {
            [hook, hooks @ ..] => hook.around(self.call, Self { hooks, ..self }).await,
            [] => Ok(Ran(self.innermost.await)),
        }
    }
}

/// The outcome of a method that a [`Hook`] let run.
pub struct Ran(Settled);

impl Ran {
    /// Why there is no result, if there is none.
    pub fn error(&self) -> Option<&CallError> {
        self.0.as_ref().err()
    }
}

pub(super) async fn run<'a>(
    hooks: &'a [Box<dyn Hook>],
    call: &'a Invocation<'a>,
    innermost: Innermost<'a>,
) -> Result<Settled, ToolError> {
    let ran = catch_panic(Box::pin(Proceed { hooks, call, innermost }.run())).await;
    Ok(ran.map_err(ToolError::internal)??.0)
}

impl fmt::Debug for Invocation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invocation")
            .field("name", &self.name())
            .field("caller", self.caller())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Proceed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Proceed").finish_non_exhaustive()
    }
}

impl fmt::Debug for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ran").field("error", &self.error()).finish()
    }
}
