//! Takes a call that the gate let through to its method: inline, or on a task when nothing may stop it.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};
use tracing::{Instrument, Span};

use super::CallError;
use super::hook::{self, Invocation};
use crate::McpContext;
use crate::audit::Entry;
use crate::method::{Call, Cause, Method, Returned, Settled, ToolError};
use crate::signal::Signal;
use crate::store::{Budget, Owner};

impl Method {
    pub(crate) async fn perform(self: &Arc<Self>, mut call: Call<'_>, mut entry: Entry) -> Settled {
        let settled = match self.admit(&mut call, &mut entry).await {
            Err(refusal) => Err(refusal),
            Ok(()) if self.write => return Box::pin(self.write(call.into_owned(), entry)).await,
            Ok(()) => {
                self.supervise(
                    pin!(self.attempt(&call, &entry)),
                    call.cancellation.as_deref(),
                    self.deadline(),
                )
                .await
            }
        };
        entry.finish(settled.as_ref().err()).await;
        settled
    }

    /// All that may refuse the call before any of the host's code runs.
    async fn admit(&self, call: &mut Call<'_>, entry: &mut Entry) -> Result<(), CallError> {
        entry.aims_at(self);
        let (server, account) = (call.sender.server(), &call.sender.caller.account);
        let settings = &server.settings;
        let whole = settings.rate_limit.map(|limit| Budget::new("", limit));
        let own = self.rate_limit.map(|limit| Budget::new(&self.name, limit));
        if let Some(first) = whole.or(own) {
            let budgets = [first, own.unwrap_or(first)];
            let budgets = &budgets[..1 + usize::from(whole.and(own).is_some())];
            if let Some(retry_after) = settings.store.spend(Owner(account), budgets).await? {
                return Err(CallError::RateLimited { retry_after });
            }
        }
        let accepted =
            self.signature.accept(&mut call.arguments, &settings.ignored_arguments, settings.limits.depth);
        accepted.map_err(|fault| CallError::InvalidArguments(fault.to_string()))?;
        entry.accepted(self, &call.arguments);
        if self.may_wait(settings) {
            let size = call.request_size.map(|size| size + call.arguments.footprint());
            let bytes = size.map(|size| server.bytes.take(account, size)).transpose()?;
            call.place = Some(Arc::new((server.calls.acquire(account)?, bytes)));
        }
        Ok(())
    }

    /// The write and its audit record get a task of their own, which a hang-up or a timeout leaves running.
    async fn write(self: &Arc<Self>, call: Call<'static>, entry: Entry) -> Settled {
        let (method, cancellation) = (Arc::clone(self), call.cancellation.clone());
        let (unfinished, deadline) = (call.sender.server().shutdown.hold(), self.deadline());
        let (report, reported) = oneshot::channel();
        let work = async move {
            let settled = match &unfinished {
                Some(_) => warn_at(deadline, call.context.as_deref(), method.attempt(&call, &entry)).await,
                None => Err(CallError::shutting_down()),
            };
            let error = settled.as_ref().err().cloned();
            let _ = report.send(settled);
            entry.finish(error.as_ref()).await;
        };
        let task = tokio::spawn(work.in_current_span());
        let ended = async { reported.await.unwrap_or(Err(CallError::Cancelled)) };
        let settled = self.supervise(pin!(ended), cancellation.as_deref(), deadline).await;
        // The sink's time is outside the timeout, or a slow sink would make a finished write look unfinished.
        if !matches!(settled, Err(CallError::TimedOut(_) | CallError::Cancelled)) {
            let _ = task.await;
        }
        settled
    }

    fn deadline(&self) -> Option<Instant> {
        self.timeout.and_then(|timeout| Instant::now().checked_add(timeout))
    }

    /// Waits for `work`, but not past the timeout, nor once the call is cancelled.
    async fn supervise(
        &self,
        work: impl Future<Output = Settled> + Unpin,
        cancellation: Option<&Signal>,
        deadline: Option<Instant>,
    ) -> Settled {
        let work = async {
            match cancellation {
                Some(signal) => signal.unless_raised(work).await.unwrap_or(Err(CallError::Cancelled)),
                None => work.await,
            }
        };
        let Some((deadline, timeout)) = deadline.zip(self.timeout) else { return work.await };
        match Box::pin(timeout_at(deadline, work)).await {
            // A write's own task may be the first to see the deadline, and raise the signal.
            Ok(settled) if Instant::now() < deadline || !matches!(settled, Err(CallError::Cancelled)) => {
                settled
            }
            _ => {
                cancellation.inspect(|signal| signal.raise());
                Err(self.describe(Cause::TimedOut(timeout), None))
            }
        }
    }

    /// Runs the hooks, and the method within them.
    async fn attempt(self: &Arc<Self>, call: &Call<'_>, entry: &Entry) -> Settled {
        let settings = call.sender.settings();
        let disclose = |error| self.disclose(error, settings, entry.id());
        if settings.hooks.is_empty() {
            return self.run(call, entry).await.map_err(disclose);
        }
        let reached = AtomicBool::new(false);
        let innermost = Box::pin(async {
            reached.store(true, Ordering::Relaxed);
            self.run(call, entry).await.map_err(disclose)
        });
        match hook::run(&settings.hooks, &Invocation::new(self, call), innermost).await.map_err(disclose) {
            Ok(settled) => settled,
            Err(CallError::Failed { message, .. }) if !reached.load(Ordering::Relaxed) => {
                Err(CallError::Denied(message))
            }
            Err(error) if self.write && reached.load(Ordering::Relaxed) => Err(CallError::failed(format!(
                "The write may have run, so check before you repeat it. {error}"
            ))),
            Err(error) => Err(error),
        }
    }

    async fn run(self: &Arc<Self>, call: &Call<'_>, entry: &Entry) -> Returned {
        if self.write {
            entry.start_write().await.map_err(ToolError::settled)?;
        }
        if let Some(context) = call.context.as_ref().filter(|_| self.task.allowed && !self.task.deferred) {
            Box::pin(context.start_task()).await?;
        }
        if !self.blocking {
            return self.body.run(call).await;
        }
        let thread = Arc::clone(&call.sender.server().threads).acquire_owned().await;
        let (method, call, span) = (Arc::clone(self), call.clone().into_owned(), Span::current());
        let task = tokio::task::spawn_blocking(move || {
            let _thread = thread;
            span.in_scope(|| method.body.run_sync(&call))
        });
        task.await.unwrap_or_else(|_| Err(ToolError::settled(CallError::Cancelled)))
    }
}

/// Lets a write know that it is past its timeout, even if nobody is waiting for it any more.
async fn warn_at(
    deadline: Option<Instant>,
    context: Option<&McpContext>,
    work: impl Future<Output = Settled>,
) -> Settled {
    let mut work = pin!(work);
    if let Some((deadline, context)) = deadline.zip(context) {
        match timeout_at(deadline, &mut work).await {
            Ok(settled) => return settled,
            Err(_) => context.cancellation.raise(),
        }
    }
    work.await
}
