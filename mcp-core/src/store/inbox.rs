//! How events reach the servers on a store.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use crate::lock::lock;
use crate::server::Shared;

/// Where a [`Store`](super::Store) delivers events to one server.
#[derive(Clone)]
pub struct Inbox(pub(crate) Weak<Shared>);

impl Inbox {
    /// Hands over a published event. A server's own events may be among them.
    pub fn deliver(&self, event: &[u8]) {
        self.0.upgrade().inspect(|server| server.hear(event));
    }

    /// Says that events may have been lost. Streams of changes end, so that their clients look afresh.
    pub fn interrupted(&self) {
        self.0.upgrade().inspect(|server| server.listeners.end_all());
    }

    /// Whether the server still exists.
    pub fn is_open(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl fmt::Debug for Inbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inbox").finish_non_exhaustive()
    }
}

/// The inboxes of the servers in this process that share a store.
#[derive(Clone, Default)]
pub(super) struct Inboxes(Arc<Mutex<Vec<Inbox>>>);

impl Inboxes {
    pub(super) fn add(&self, inbox: Inbox) {
        let mut inboxes = lock(&self.0);
        inboxes.retain(Inbox::is_open);
        inboxes.push(inbox);
    }

    pub(super) fn each(&self, visit: impl Fn(&Inbox)) {
        let inboxes = lock(&self.0).clone();
        inboxes.iter().for_each(visit);
    }
}
