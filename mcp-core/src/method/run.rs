//! Runs a method: inline, or on a task of its own when a hang-up must not stop it.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use tokio::task::JoinHandle;
use tracing::Instrument;

use super::cancel::Signal;
use super::error::Cause;
use super::{Call, CallContext, Failure, Method};
use crate::Revision;
use crate::budget::Permit;
use crate::envelope::{RequestId, RpcError};
use crate::output::Output;

type Settled = Result<Output, Failure>;

impl Method {
    pub(crate) async fn run(
        self: &Arc<Self>,
        mut call: Call<'_>,
        id: &RequestId,
        revision: Revision,
    ) -> Result<Settled, RpcError> {
        let inline = self.body.is_sync() && !self.blocking;
        if self.interactive || (!inline && call.sender.session.is_some()) {
            call.context = Some(CallContext::default());
        }
        if inline {
            return Ok(self.complete(&call).await);
        }
        let server = &call.sender.server.0;
        let permit = server.calls.acquire(&call.sender.caller.account)?;
        let signal = call.context.as_ref().map(|context| Arc::clone(&context.cancellation));
        let entry = signal.as_ref().and_then(|signal| server.running.enter(&call.sender, id, signal));
        // A write is left alone when an older client hangs up, since that client may only have lost the line.
        let mut hang_up = RaiseOnDrop(signal.as_deref().filter(|_| !self.write || !revision.has_handshake()));

        let settled = if self.write || self.blocking {
            let task = self.detach(call.into_owned(), (permit, entry));
            self.supervise(async { task.await.unwrap_or(Err(Failure::Cancelled)) }, signal.as_deref()).await
        } else {
            self.supervise(self.complete(&call), signal.as_deref()).await
        };
        hang_up.0 = None;
        Ok(settled)
    }

    async fn complete(&self, call: &Call<'_>) -> Settled {
        self.body.run(call).await.map_err(|error| self.disclose(error, &call.sender.server.0.settings))
    }

    /// Starts the method on a task that keeps `held` until it ends, whatever becomes of the request.
    fn detach(
        self: &Arc<Self>,
        call: Call<'static>,
        held: (Permit, impl Send + 'static),
    ) -> JoinHandle<Settled> {
        let method = Arc::clone(self);
        let work = async move {
            let _held = held;
            method.complete(&call).await
        }
        .in_current_span();
        if self.blocking { tokio::task::spawn_blocking(move || poll_once(work)) } else { tokio::spawn(work) }
    }

    /// Waits for `work`, but not past the timeout, nor for a read that was cancelled.
    async fn supervise(&self, work: impl Future<Output = Settled>, signal: Option<&Signal>) -> Settled {
        let cancelled = async {
            match signal.filter(|_| !self.write) {
                Some(signal) => signal.raised().await,
                None => pending().await,
            }
        };
        let (mut work, mut cancelled) = (pin!(work), pin!(cancelled));
        let either = poll_fn(|cx| match work.as_mut().poll(cx) {
            Poll::Pending => cancelled.as_mut().poll(cx).map(|()| Err(Failure::Cancelled)),
            ready => ready,
        });
        let Some(timeout) = self.timeout else { return either.await };
        Box::pin(tokio::time::timeout(timeout, either)).await.unwrap_or_else(|_| {
            signal.inspect(|signal| signal.raise());
            Err(self.describe(Cause::TimedOut(timeout)))
        })
    }
}

/// A sync body is ready when first polled. Unlike `block_on`, this leaves it free to block on the runtime.
fn poll_once(work: impl Future<Output = Settled>) -> Settled {
    match pin!(work).poll(&mut std::task::Context::from_waker(std::task::Waker::noop())) {
        Poll::Ready(settled) => settled,
        Poll::Pending => unreachable!("only sync methods can be `blocking`"),
    }
}

struct RaiseOnDrop<'a>(Option<&'a Signal>);

impl Drop for RaiseOnDrop<'_> {
    fn drop(&mut self) {
        self.0.inspect(|signal| signal.raise());
    }
}
