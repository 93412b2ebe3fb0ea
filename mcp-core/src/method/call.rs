//! One call, as the macros' output reads it.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Method, ToolError};
use crate::arguments::{deserialize_flattened, deserialize_named};
use crate::budget::Permit;
use crate::context::Line;
use crate::json::Json;
use crate::server::Sender;
use crate::signal::Signal;
use crate::switchboard::Plug;
use crate::{CallerContext, McpContext};

#[doc(hidden)]
#[derive(Clone)]
pub struct Call<'a> {
    pub(crate) sender: Arc<Sender>,
    /// Checked and repaired, by the time that the method sees them.
    pub(crate) arguments: Json<'a>,
    /// Only for a method that takes one.
    pub(crate) context: Option<Arc<McpContext>>,
    /// Only where something could cancel the call, or could see that it was.
    pub(crate) cancellation: Option<Arc<Signal>>,
    /// Lets a notification find the call for as long as the method runs, which may be past a hang-up.
    pub(crate) cancellable: Option<Arc<Plug<Signal>>>,
    /// The memory that its request takes besides the arguments, if that is large enough to count.
    pub(crate) request_size: Option<usize>,
    /// Its place among the calls in flight and their bytes, which it keeps for as long as the method runs.
    pub(crate) place: Option<Arc<(Permit, Option<Permit>)>>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(sender: &Arc<Sender>, arguments: Json<'a>) -> Self {
        Self {
            sender: Arc::clone(sender),
            arguments,
            context: None,
            cancellation: None,
            cancellable: None,
            request_size: None,
            place: None,
        }
    }

    /// A call with no client to tell or ask. It has a yes to each of the `confirmed` questions.
    pub(crate) fn unattended(mut self, method: &Method, confirmed: Vec<String>) -> Self {
        if method.interactive {
            self.attach(McpContext::new(&self.sender, method, Line::Confirmed(confirmed)));
        }
        self
    }

    pub(crate) fn attach(&mut self, context: McpContext) -> Arc<McpContext> {
        self.cancellation = Some(Arc::clone(&context.cancellation));
        Arc::clone(self.context.insert(Arc::new(context)))
    }

    pub(crate) fn into_owned(self) -> Call<'static> {
        let Self { sender, arguments, context, cancellation, cancellable, request_size, place } = self;
        let arguments = arguments.into_owned();
        Call { sender, arguments, context, cancellation, cancellable, request_size, place }
    }

    pub fn argument<T: Parameter<'a>>(&'a self, name: Option<&str>) -> Result<T, ToolError> {
        self.foreign_argument(name)
    }

    /// An argument with a hand-written schema. Without a name it is made of all the arguments.
    pub fn foreign_argument<T: Deserialize<'a>>(&'a self, name: Option<&str>) -> Result<T, ToolError> {
        match name {
            Some(name) => deserialize_named(&self.arguments, name),
            None => deserialize_flattened(&self.arguments),
        }
        .map_err(ToolError::arguments)
    }

    pub fn has_argument(&self, name: &str) -> bool {
        self.arguments.entry(name).is_some()
    }

    /// The caller, the server, the context, or one of the host's request extensions.
    pub fn find<T: Send + Sync + 'static>(&self) -> Option<&T> {
        let Sender { caller, server, extensions, .. } = &*self.sender;
        let context = self.context.as_deref().map(|context| context as &dyn Any);
        let mut ours = [caller as &dyn Any, server].into_iter().chain(context);
        ours.find_map(<dyn Any>::downcast_ref).or_else(|| extensions.get())
    }

    pub fn inject<T: Send + Sync + 'static>(&self) -> Result<&T, ToolError> {
        self.find().ok_or_else(|| ToolError::internal(format!("the request has no `{}`", type_name::<T>())))
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("caller", &self.sender.caller).finish_non_exhaustive()
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an MCP parameter",
    label = "this needs `Deserialize` and `JsonSchema`",
    note = "add `#[derive(serde::Deserialize, schemars::JsonSchema)]` to the type",
    note = "for another crate's type that lacks `JsonSchema`, add `#[mcp_param(schema = json!(..))]`",
    note = "for a value that the host puts in the request's extensions, add `#[mcp_param(inject)]`"
)]
#[doc(hidden)]
pub trait Parameter<'a>: Deserialize<'a> {}

#[diagnostic::do_not_recommend]
impl<'a, T: Deserialize<'a> + JsonSchema> Parameter<'a> for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has the name of one of Inlay's types, but is another",
    note = "for a value that the host puts in the request's extensions, add `#[mcp_param(inject)]`"
)]
#[doc(hidden)]
pub trait Ours: 'static {}

impl Ours for CallerContext {}
impl Ours for McpContext {}
