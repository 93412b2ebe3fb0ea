//! Waiting for something that happens once.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use tokio::sync::Notify;

/// A flag that is raised once, and can be waited for.
#[derive(Debug, Default)]
pub(crate) struct Signal {
    raised: AtomicBool,
    waiters: Notify,
}

impl Signal {
    pub(crate) fn raise(&self) {
        self.raised.store(true, Ordering::SeqCst);
        self.waiters.notify_waiters();
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.raised.load(Ordering::SeqCst)
    }

    pub(crate) async fn raised(&self) {
        let notified = self.waiters.notified();
        if !self.is_raised() {
            notified.await;
        }
    }

    /// Runs `work` until it ends or the flag is raised. It is polled in place, so that it is not copied.
    pub(crate) async fn unless_raised<F: Future + Unpin>(&self, mut work: F) -> Option<F::Output> {
        let mut raised = pin!(self.raised());
        poll_fn(|cx| match pin!(&mut work).poll(cx) {
            Poll::Ready(output) => Poll::Ready(Some(output)),
            Poll::Pending => raised.as_mut().poll(cx).map(|()| None),
        })
        .await
    }
}

/// Tells a method that whoever was waiting for it is gone, unless it is emptied first.
pub(crate) struct RaiseOnDrop(pub(crate) Option<Arc<Signal>>);

impl Drop for RaiseOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(|signal| signal.raise());
    }
}
