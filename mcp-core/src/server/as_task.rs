//! Runs a call that may become a task.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;

use serde::Deserialize;
use serde_json::value::RawValue;
use tracing::Instrument;

use super::request::Responder;
use crate::audit::Entry;
use crate::envelope::Reply;
use crate::method::{Call, Method, Settled};
use crate::signal::RaiseOnDrop;
use crate::task::{Desk, Ending};
use crate::{CallError, McpContext};

type Work = Pin<Box<dyn Future<Output = Settled> + Send>>;

impl Responder {
    /// Until the task starts, this is a call like any other: a refusal or a round of questions is the reply.
    pub(super) async fn run_as_task(
        mut self: Box<Self>,
        (method, mut call, entry): (Arc<Method>, Call<'static>, Entry),
        (context, desk): (Arc<McpContext>, Arc<Desk>),
        answer: impl FnOnce(&Responder, Settled) -> Reply + Send + 'static,
    ) -> Reply {
        // A write sees a cancellation, but its task reports how it really ended.
        let write = method.write;
        call.cancellation.take_if(|_| write);
        let mut work: Work = Box::pin(async move { method.perform(call, entry).await });
        let mut hang_up = RaiseOnDrop(Some(Arc::clone(&context.cancellation)));
        let early = desk.started.unless_raised(&mut work).await;
        hang_up.0 = None;
        match early {
            Some(settled) if !desk.started.is_raised() => {
                return self.conclude(settled, Some(&context), answer);
            }
            Some(settled) => work = Box::pin(async { settled }),
            None => {}
        }
        let mut handle = self.result(0);
        handle.result_type = "task";
        desk.first_record().write(&desk.key.id, &self.sender.settings().limits, &mut handle);
        let handle = handle.finish();
        // The request ends here, though its work goes on.
        self.observation.close();

        let unfinished = self.sender.server().shutdown.hold();
        let task = async move {
            let settled = self.see_through(work, write, &context, &desk).await;
            let cancelled = context.is_cancelled();
            context.cancellation.raise();
            desk.finish(self.ending(settled, cancelled, answer)).await;
            drop(unfinished);
        };
        tokio::spawn(task.in_current_span());
        handle
    }

    async fn see_through(&self, mut work: Work, write: bool, context: &McpContext, desk: &Desk) -> Settled {
        let mut keeper = pin!(desk.keep(&context.cancellation));
        let kept = poll_fn(|cx| match work.as_mut().poll(cx) {
            Poll::Pending => keeper.as_mut().poll(cx).map(|never| match never {}),
            ready => ready,
        });
        if write {
            return kept.await;
        }
        self.sender
            .server()
            .shutdown
            .begun
            .unless_raised(kept)
            .await
            .unwrap_or(Err(CallError::shutting_down()))
    }

    /// The task's result is the reply that the call would have had.
    fn ending(
        &self,
        settled: Settled,
        cancelled: bool,
        answer: impl FnOnce(&Responder, Settled) -> Reply,
    ) -> Ending {
        #[derive(Deserialize)]
        struct Parts {
            result: Option<Box<RawValue>>,
            error: Option<Box<RawValue>>,
        }
        let reply = match settled {
            Err(error @ CallError::Internal(_)) => return Ending::failure(error),
            Err(CallError::Cancelled | CallError::Failed { .. }) if cancelled => return Ending::Cancelled,
            settled => answer(self, settled),
        };
        let parts = reply.json().and_then(|json| serde_json::from_str::<Parts>(json).ok());
        parts
            .and_then(|parts| parts.result.map(Ending::Result).or(parts.error.map(Ending::Error)))
            .unwrap_or(Ending::Cancelled)
    }
}
