//! A running method's line to its client.

use std::sync::Arc;

use super::cancel::Signal;

/// Lets a method see that its client has given up. A method receives it by taking a `&CallContext`.
///
/// A read-only method is simply dropped, so this is for writes and for `blocking` methods, which are not.
#[derive(Clone, Debug, Default)]
pub struct CallContext {
    pub(super) cancellation: Arc<Signal>,
}

impl CallContext {
    /// Whether the call was cancelled, or has passed its `timeout`.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_raised()
    }

    /// Waits until [`is_cancelled`](Self::is_cancelled).
    pub async fn cancelled(&self) {
        self.cancellation.raised().await;
    }
}
