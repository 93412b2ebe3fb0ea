//! The host's annotated methods: how they are declared, and how they run.

mod body;
mod call;
mod cancel;
mod context;
mod error;
mod run;
mod spec;
mod tool;

use std::sync::Arc;
use std::time::Duration;

pub use body::{Body, must_be_send};
pub use call::Call;
pub(crate) use call::Sender;
pub(crate) use cancel::Running;
pub use context::CallContext;
pub use error::ToolError;
pub(crate) use error::{Exposer, Failure};
pub(crate) use spec::{Kind, doc_text};
pub use spec::{Registry, Spec};
pub(crate) use tool::Tool;

use crate::arguments::Signature;
use crate::output::Output;

/// A type whose annotated methods a [`Server`](crate::Server) can offer.
///
/// [`#[mcp_provider]`](crate::mcp_provider) implements it. So does an [`Arc`] of a provider, for a value
/// that the rest of your service shares.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an MCP provider",
    label = "this has no `#[mcp_provider]` block",
    note = "put `#[mcp_provider]` on the `impl` that has the `#[mcp_tool]` methods"
)]
pub trait Provider: Send + Sync + 'static {
    #[doc(hidden)]
    fn register(self: Arc<Self>, registry: &mut Registry);
}

#[diagnostic::do_not_recommend]
impl<P: Provider> Provider for Arc<P> {
    fn register(self: Arc<Self>, registry: &mut Registry) {
        P::register(Arc::clone(&*self), registry);
    }
}

pub(crate) type Outcome = Result<Output, ToolError>;

/// One annotated method, ready to run.
pub(crate) struct Method {
    pub(crate) name: String,
    pub(crate) signature: Signature,
    body: Body,
    /// It changes something, so once started it runs to its end.
    write: bool,
    blocking: bool,
    timeout: Option<Duration>,
    expose_errors: bool,
    /// It takes a [`CallContext`].
    interactive: bool,
}
