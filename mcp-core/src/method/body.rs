//! A method with its provider and its types erased.

use std::any::Any;
use std::fmt;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use super::{Call, Outcome, ToolError};

type Running<'a> = Pin<Box<dyn Future<Output = Outcome> + Send + 'a>>;
type SyncFn = dyn for<'a> Fn(&'a Call<'a>) -> Outcome + Send + Sync;

/// Reads the arguments, calls the method and renders what it returns.
#[doc(hidden)]
pub struct Body(Erased);

enum Erased {
    Sync(Box<SyncFn>),
    Async(Box<dyn Start>),
}

/// A closure could not lend its provider to the future that it returns.
trait Start: Send + Sync {
    fn start<'a>(&'a self, call: &'a Call<'a>) -> Running<'a>;
}

impl<P: Send + Sync> Start for (Arc<P>, for<'a> fn(&'a Arc<P>, &'a Call<'a>) -> Running<'a>) {
    fn start<'a>(&'a self, call: &'a Call<'a>) -> Running<'a> {
        self.1(&self.0, call)
    }
}

/// Boxes a method's future. Its name is what the compiler quotes when the future is not `Send`.
#[doc(hidden)]
pub fn must_be_send<'a>(future: impl Future<Output = Outcome> + Send + 'a) -> Running<'a> {
    Box::pin(future)
}

impl Body {
    pub fn sync<P: Send + Sync + 'static>(
        provider: &Arc<P>,
        method: for<'a> fn(&'a Arc<P>, &'a Call<'a>) -> Outcome,
    ) -> Self {
        let provider = Arc::clone(provider);
        Self(Erased::Sync(Box::new(move |call| method(&provider, call))))
    }

    pub fn future<P: Send + Sync + 'static>(
        provider: &Arc<P>,
        method: for<'a> fn(&'a Arc<P>, &'a Call<'a>) -> Running<'a>,
    ) -> Self {
        Self(Erased::Async(Box::new((Arc::clone(provider), method))))
    }

    pub(super) fn is_sync(&self) -> bool {
        matches!(self.0, Erased::Sync(_))
    }

    /// Runs the method to its end, with a panic as its outcome.
    pub(super) async fn run(&self, call: &Call<'_>) -> Outcome {
        match &self.0 {
            Erased::Sync(method) => catch_unwind(AssertUnwindSafe(|| method(call))).unwrap_or_else(panicked),
            Erased::Async(method) => {
                let mut running = method.start(call);
                poll_fn(|cx| {
                    let polled = catch_unwind(AssertUnwindSafe(|| running.as_mut().poll(cx)));
                    polled.unwrap_or_else(|panic| Poll::Ready(panicked(panic)))
                })
                .await
            }
        }
    }
}

fn panicked(panic: Box<dyn Any + Send>) -> Outcome {
    let message =
        panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    Err(ToolError::internal(format!("panicked: {}", message.unwrap_or("no message"))))
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body").finish_non_exhaustive()
    }
}
