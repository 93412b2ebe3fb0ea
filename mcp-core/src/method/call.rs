//! One call, as the macros' output reads it.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::{Arc, Mutex};

use http::Extensions;
use schemars::JsonSchema;
use serde::Deserialize;

use super::ToolError;
use crate::arguments::{deserialize_flattened, deserialize_named};
use crate::budget::Permit;
use crate::envelope::RequestId;
use crate::gate::View;
use crate::json::Json;
use crate::revision::SessionId;
use crate::server::{Settings, Shared};
use crate::signal::Signal;
use crate::switchboard::Plug;
use crate::{CallContext, CallerContext, LogLevel, Server};

/// Whom a message came from, and which server it came to.
#[derive(Debug)]
pub(crate) struct Sender {
    server: Server,
    pub(crate) caller: CallerContext,
    pub(crate) extensions: Extensions,
    pub(crate) route: &'static str,
    pub(crate) session: Option<SessionId>,
    pub(crate) conversation: Option<String>,
    /// The log level in the session's record, if that was read for this message.
    pub(crate) log_level: Mutex<Option<LogLevel>>,
}

/// Session and principal together, so that nobody reaches another's calls, streams or session.
pub(crate) fn conversation(session: &str, caller: &CallerContext) -> String {
    caller.principal().map_or_else(|| session.to_owned(), |principal| [session, ":", principal].concat())
}

impl Sender {
    pub(crate) fn new(
        server: &Server,
        caller: CallerContext,
        extensions: Extensions,
        session: Option<&str>,
        route: &'static str,
    ) -> Self {
        let (session, text) = session.and_then(|text| Some((SessionId::parse(text)?, text))).unzip();
        let conversation = text.map(|text| conversation(text, &caller));
        let caller = server.0.settings.implications.widen(caller);
        let log_level = Mutex::default();
        Self { server: server.clone(), caller, extensions, route, session, conversation, log_level }
    }

    pub(crate) fn server(&self) -> &Shared {
        &self.server.0
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.server.0.settings
    }

    pub(crate) fn view(&self) -> View<'_> {
        self.server.0.catalog.view(&self.caller)
    }

    /// Names a request of this conversation, in either direction. Without a session there is no such name.
    pub(crate) fn address(&self, id: &RequestId) -> Option<String> {
        self.conversation.as_ref().map(|conversation| [id.as_json(), "\n", conversation].concat())
    }
}

#[doc(hidden)]
#[derive(Clone)]
pub struct Call<'a> {
    pub(crate) sender: Arc<Sender>,
    /// Checked and repaired, by the time that the method sees them.
    pub(crate) arguments: Json<'a>,
    /// Only for a method that takes one.
    pub(crate) context: Option<Arc<CallContext>>,
    /// Only where something could cancel the call, or could see that it was.
    pub(crate) cancellation: Option<Arc<Signal>>,
    /// Lets a notification find the call for as long as the method runs, which may be past a hang-up.
    pub(crate) cancellable: Option<Arc<Plug<Signal>>>,
    /// Its place among the calls in flight, which it keeps for as long as the method runs.
    pub(crate) place: Option<Arc<Permit>>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(sender: &Arc<Sender>, arguments: Json<'a>) -> Self {
        Self {
            sender: Arc::clone(sender),
            arguments,
            context: None,
            cancellation: None,
            cancellable: None,
            place: None,
        }
    }

    pub(crate) fn attach(&mut self, context: CallContext) -> Arc<CallContext> {
        self.cancellation = Some(Arc::clone(&context.cancellation));
        Arc::clone(self.context.insert(Arc::new(context)))
    }

    pub(crate) fn into_owned(self) -> Call<'static> {
        let Self { sender, arguments, context, cancellation, cancellable, place } = self;
        Call { sender, arguments: arguments.into_owned(), context, cancellation, cancellable, place }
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
