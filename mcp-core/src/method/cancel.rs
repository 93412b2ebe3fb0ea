//! Finds the call that a `notifications/cancelled` means.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use super::Sender;
use crate::envelope::RequestId;
use crate::lock::lock;
use crate::revision::SessionId;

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
}

/// Principal and session together, so that nobody reaches another's call. Without a session there is no key.
type Key = (Option<Box<str>>, SessionId, RequestId);

fn key(sender: &Sender, id: &RequestId) -> Option<Key> {
    let session = sender.session?;
    Some((sender.caller.principal().map(Box::from), session, id.clone()))
}

/// The calls in flight that a notification can cancel. Some clients reuse ids, so a key may have several.
#[derive(Debug, Default)]
pub(crate) struct Running(Mutex<HashMap<Key, Vec<Arc<Signal>>>>);

/// Takes a call out of [`Running`] on drop.
pub(super) struct Entry {
    running: Arc<Running>,
    key: Key,
    signal: Arc<Signal>,
}

impl Running {
    pub(super) fn enter(
        self: &Arc<Self>,
        sender: &Sender,
        id: &RequestId,
        signal: &Arc<Signal>,
    ) -> Option<Entry> {
        let key = key(sender, id)?;
        lock(&self.0).entry(key.clone()).or_default().push(Arc::clone(signal));
        Some(Entry { running: Arc::clone(self), key, signal: Arc::clone(signal) })
    }

    pub(crate) fn cancel(&self, sender: &Sender, id: &RequestId) {
        let Some(key) = key(sender, id) else { return };
        lock(&self.0).get(&key).into_iter().flatten().for_each(|signal| signal.raise());
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut running = lock(&self.running.0);
        if let Some(signals) = running.get_mut(&self.key) {
            signals.retain(|signal| !Arc::ptr_eq(signal, &self.signal));
            if signals.is_empty() {
                running.remove(&self.key);
            }
        }
    }
}
