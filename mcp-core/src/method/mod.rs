//! The host's annotated methods: how they are declared, and what they are offered as.

mod about;
mod body;
mod call;
mod error;
mod kind;
mod names;
mod prompt;
mod resource;
mod spec;
mod template;
mod tool;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use about::About;
pub use about::Icon;
pub(crate) use body::catch_panic;
pub use body::{Body, must_be_send};
pub use call::Call;
pub use error::ToolError;
pub(crate) use error::{Cause, Exposer};
pub(crate) use kind::Kind;
pub(crate) use prompt::Prompt;
pub(crate) use resource::ResourceSource;
pub use resource::{Resource, ResourcePage};
pub(crate) use spec::doc_text;
pub use spec::{Registry, Spec};
pub(crate) use template::TemplateIndex;
pub(crate) use tool::Tool;

use crate::arguments::Signature;
use crate::output::Output;
use crate::server::Settings;
use crate::task::TaskPolicy;
use crate::{CallError, RateLimit};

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

/// What a method gave.
pub(crate) type Returned = Result<Output, ToolError>;
/// What its caller may know of that.
pub(crate) type Settled = Result<Output, CallError>;

/// One annotated method, ready to run.
pub(crate) struct Method {
    /// The name of its tool or prompt, or its resource's template.
    pub(crate) name: String,
    /// The JSON-RPC method that runs it.
    pub(crate) operation: &'static str,
    pub(crate) class: Option<String>,
    pub(crate) signature: Signature,
    pub(crate) body: Body,
    /// It changes something, so once started it runs to its end.
    pub(crate) write: bool,
    pub(crate) blocking: bool,
    pub(crate) timeout: Option<Duration>,
    pub(crate) rate_limit: Option<RateLimit>,
    pub(crate) task: TaskPolicy,
    expose_errors: bool,
    /// It takes an [`McpContext`](crate::McpContext).
    pub(crate) interactive: bool,
    /// The methods that suggest values for its arguments, by the argument's name.
    pub(crate) completers: Vec<(String, Arc<Method>)>,
}

impl Method {
    /// Whether a call can be in flight at all. Any other is over before anything could cancel it.
    pub(crate) fn may_wait(&self, settings: &Settings) -> bool {
        !self.body.is_sync() || self.blocking || self.write || !settings.hooks.is_empty()
    }
}
