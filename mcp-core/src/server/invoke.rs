//! Binds a request to a method: its context, its cancellation, and a stream if it sends anything.

use std::sync::Arc;

use tracing::Instrument;

use super::request::{Request, Responder};
use super::session;
use crate::CallError;
use crate::audit::Entry;
use crate::context::{Line, LogLevel, McpContext, Round};
use crate::envelope::{Params, Reply, ReplyStream, RequestId, RpcError};
use crate::json::Json;
use crate::method::{Call, Method, Settled};
use crate::revision::Capabilities;
use crate::signal::RaiseOnDrop;
use crate::task::Desk;

const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";

/// The limit on calls in flight is bound enough for messages up to this size.
const SMALL_MESSAGE: usize = 1024;

/// A method that the gate let through, and what the client sent it.
pub(super) struct Target<'a> {
    pub(super) method: Arc<Method>,
    /// The name or URI that the client asked for.
    pub(super) name: &'a str,
    pub(super) arguments: Json<'a>,
}

impl Request<'_> {
    /// Records a call that is refused before its method is reached.
    pub(super) async fn audit_refusal(&self, operation: &'static str, name: &str, refusal: &CallError) {
        Box::pin(Entry::refused(&self.sender, operation, name).finish(Some(refusal))).await;
    }

    /// Refuses a call that passed the gate but breaks the protocol.
    pub(super) async fn malformed(&self, method: &Method, error: RpcError) -> Reply {
        self.audit_refusal(method.operation, &method.name, &CallError::InvalidArguments(String::new())).await;
        self.error(error)
    }

    fn call<'a>(&self, arguments: Json<'a>) -> Call<'a> {
        let Params { fields, meta } = &self.params;
        let size = || self.size + self.footprint.get_or_init(|| fields.footprint() + meta.footprint());
        Call { request_size: (self.size > SMALL_MESSAGE).then(size), ..Call::new(&self.sender, arguments) }
    }

    /// Runs the method, and has `answer` make the reply from what it gave.
    pub(super) async fn invoke(
        mut self: Box<Self>,
        Target { method, name, arguments }: Target<'_>,
        answer: impl FnOnce(&Responder, Settled) -> Reply + Send + 'static,
    ) -> Reply {
        self.observation.reached(&method, name);
        let mut call = self.call(arguments);
        let as_task = method.task.allowed && self.terms.has_tasks();
        let context = match self.verify_arguments(&method.signature, &call.arguments) {
            Ok(()) if method.task.required && !as_task => {
                Err(RpcError::missing_capability(&Capabilities::TASKS.declaration(), self.terms.revision))
            }
            Ok(()) if method.interactive || as_task => {
                Box::pin(self.context(&method, name, &call.arguments, as_task)).await.map(Some)
            }
            verified => verified.map(|()| None),
        };
        let context = match context {
            Ok(context) => context.map(|context| call.attach(context)),
            Err(error) => return self.malformed(&method, error).await,
        };
        let entry = Entry::open(&self.sender, method.operation, name);
        let mut responder = self.responder;
        responder.audit_id = entry.id().map(|id| String::with_capacity(id.len() + 2) + "\"" + id + "\"");
        if let Some((context, desk)) = context.as_ref().and_then(|c| Some((Arc::clone(c), c.desk.clone()?))) {
            return Box::pin(responder.run_as_task(
                (method, call.into_owned(), entry),
                (context, desk),
                answer,
            ))
            .await;
        }
        match context.and_then(|context| context.outbox.clone()) {
            None => responder.run(method, call, entry, answer).await,
            Some(outbox) => {
                ReplyStream::new(
                    outbox,
                    responder.run(method, call.into_owned(), entry, answer).in_current_span(),
                )
                .into_reply()
                .await
            }
        }
    }

    async fn context(
        &mut self,
        method: &Method,
        name: &str,
        arguments: &Json<'_>,
        as_task: bool,
    ) -> Result<McpContext, RpcError> {
        let Responder { sender, terms, .. } = &*self.responder;
        let (line, log_level) = if terms.revision.has_handshake() {
            (Line::Stream, Some(session::log_level(sender).await))
        } else {
            let level = self.params.meta.get(LOG_LEVEL_KEY).map(log_level).transpose()?;
            (Line::Rounds(Round::open(sender, (self.method, name), arguments, &mut self.params)?), level)
        };
        let mut context = McpContext::new(sender, method, line);
        context.terms = *terms;
        if as_task {
            context.desk = Some(Arc::new(Desk::new(sender, &method.name)));
            return Ok(context);
        }
        context.log_level = log_level;
        context.outbox = self.streams.then(Arc::default);
        let token = self.params.meta.get("progressToken").and_then(RequestId::new);
        token.iter().try_for_each(|token| token.ensure_repeatable("`progressToken`"))?;
        context.progress_token = token.map(|token| token.to_raw());
        Ok(context)
    }

    /// Runs a method on the way to some other reply. It can neither send nor ask anything.
    pub(super) async fn consult(&self, Target { method, name, arguments }: Target<'_>) -> Settled {
        let call = self.call(arguments).unattended(&method, Vec::new());
        method.perform(call, Entry::open(&self.sender, method.operation, name)).await
    }
}

pub(super) fn log_level(level: &Json<'_>) -> Result<LogLevel, RpcError> {
    serde_json::from_value(level.to_value()).map_err(|_| {
        RpcError::invalid_params(
            "The log level must be debug, info, notice, warning, error, critical, alert or emergency",
        )
    })
}

impl Responder {
    async fn run(
        self: Box<Self>,
        method: Arc<Method>,
        mut call: Call<'_>,
        entry: Entry,
        answer: impl FnOnce(&Responder, Settled) -> Reply,
    ) -> Reply {
        let server = self.sender.server();
        let address = if method.may_wait(&server.settings) { self.sender.address(&self.id) } else { None };
        call.cancellable = address
            .map(|address| server.running.plug(&address, call.cancellation.get_or_insert_default()).into());
        // A write is left alone when an older client hangs up, since that client may only have lost the line.
        let cancels = !method.write || !self.terms.revision.has_handshake();
        let mut hang_up = RaiseOnDrop(call.cancellation.clone().filter(|_| cancels));
        let context = call.context.clone();

        let mut settled = method.perform(call, entry).await;
        hang_up.0 = None;
        // A write that sees its cancellation may end before we do. A timeout raises the same signal.
        let cancelled = context.as_ref().is_some_and(|context| context.is_cancelled());
        if cancelled && !matches!(settled, Err(CallError::TimedOut(_))) {
            settled = Err(CallError::Cancelled);
        }
        self.conclude(settled, context.as_deref(), answer)
    }

    pub(super) fn conclude(
        &self,
        settled: Settled,
        context: Option<&McpContext>,
        answer: impl FnOnce(&Responder, Settled) -> Reply,
    ) -> Reply {
        match (&settled, context) {
            (Err(CallError::Cancelled), _) => Reply::cancelled(),
            (Err(CallError::NeedsInput(_)), Some(context)) => {
                self.ask_for_input(context).unwrap_or_else(|| answer(self, settled))
            }
            _ => answer(self, settled),
        }
    }

    /// The next round of questions, or the capability for want of which there is none.
    fn ask_for_input(&self, context: &McpContext) -> Option<Reply> {
        let Line::Rounds(round) = &context.line else { return None };
        let Some((requests, state)) = round.close(self.sender.settings()) else {
            return Some(self.error(RpcError::missing_capability(
                &context.missing_capability()?.declaration(),
                self.terms.revision,
            )));
        };
        let mut result = self.result(state.len());
        result.result_type = "input_required";
        result.value("inputRequests", &requests).text("requestState", &state);
        Some(result.finish())
    }
}
