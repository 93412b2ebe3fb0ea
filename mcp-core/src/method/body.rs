//! A method with its provider and its types erased.

use std::any::Any;
use std::fmt;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use super::{Call, Returned, ToolError};
use crate::CallError;

type Running<'a> = Pin<Box<dyn Future<Output = Returned> + Send + 'a>>;
type SyncFn = dyn for<'a> Fn(&'a Call<'a>) -> Returned + Send + Sync;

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
pub fn must_be_send<'a>(future: impl Future<Output = Returned> + Send + 'a) -> Running<'a> {
    Box::pin(future)
}

impl Body {
    pub fn sync<P: Send + Sync + 'static>(
        provider: &Arc<P>,
        method: for<'a> fn(&'a Arc<P>, &'a Call<'a>) -> Returned,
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

    pub(crate) fn is_sync(&self) -> bool {
        matches!(self.0, Erased::Sync(_))
    }

    /// Runs the method to its end, or to a question that only a later round can answer.
    pub(crate) async fn run(&self, call: &Call<'_>) -> Returned {
        let Erased::Async(method) = &self.0 else { return self.run_sync(call) };
        let mut running = method.start(call);
        let stepped = poll_fn(|cx| match running.as_mut().poll(cx) {
            Poll::Pending if call.context.as_ref().is_some_and(|context| context.is_suspended()) => {
                let waiting = CallError::NeedsInput("This needs an answer from the user.".to_owned());
                Poll::Ready(Err(ToolError::settled(waiting)))
            }
            polled => polled,
        });
        catch_panic(stepped).await.map_err(ToolError::internal)?
    }

    pub(crate) fn run_sync(&self, call: &Call<'_>) -> Returned {
        let Erased::Sync(method) = &self.0 else {
            return Err(ToolError::internal("an async method cannot be `blocking`".to_owned()));
        };
        catch_unwind(AssertUnwindSafe(|| method(call)))
            .map_err(describe_panic)
            .map_err(ToolError::internal)?
    }
}

/// Runs the host's code, and gives a line for the log if it panics.
pub(crate) fn catch_panic<F: Future + Unpin>(mut work: F) -> impl Future<Output = Result<F::Output, String>> {
    poll_fn(move |cx| match catch_unwind(AssertUnwindSafe(|| Pin::new(&mut work).poll(cx))) {
        Ok(polled) => polled.map(Ok),
        Err(panic) => Poll::Ready(Err(describe_panic(panic))),
    })
}

fn describe_panic(panic: Box<dyn Any + Send>) -> String {
    let message =
        panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    format!("panicked: {}", message.unwrap_or("no message"))
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body").finish_non_exhaustive()
    }
}
