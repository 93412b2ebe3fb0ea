//! One call, as the macros' output reads it.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::Arc;

use http::Extensions;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{CallContext, ToolError};
use crate::arguments::{deserialize_flattened, deserialize_named};
use crate::json::Json;
use crate::revision::SessionId;
use crate::{CallerContext, Server};

/// Whom a message came from, and which server it came to.
#[derive(Debug)]
pub(crate) struct Sender {
    pub(crate) server: Server,
    pub(crate) caller: CallerContext,
    pub(crate) extensions: Extensions,
    pub(crate) session: Option<SessionId>,
}

#[doc(hidden)]
pub struct Call<'a> {
    pub(crate) sender: Arc<Sender>,
    /// Checked and repaired.
    pub(crate) arguments: Json<'a>,
    /// Only a call that something may cancel has one.
    pub(super) context: Option<CallContext>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(sender: &Arc<Sender>, arguments: Json<'a>) -> Self {
        Self { sender: Arc::clone(sender), arguments, context: None }
    }

    pub(super) fn into_owned(self) -> Call<'static> {
        Call { sender: self.sender, arguments: self.arguments.into_owned(), context: self.context }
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

    /// The caller, the context, or one of the host's request extensions.
    pub fn find<T: Send + Sync + 'static>(&self) -> Option<&T> {
        let ours = [Some(&self.sender.caller as &dyn Any), self.context.as_ref().map(|c| c as &dyn Any)];
        ours.into_iter().flatten().find_map(<dyn Any>::downcast_ref).or_else(|| self.sender.extensions.get())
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
