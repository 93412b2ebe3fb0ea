//! What replicas tell each other.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use serde::{Deserialize, Serialize};

use crate::CallError;
use crate::envelope::to_json;
use crate::lock::lock;
use crate::server::Shared;

/// Every replica gets each event, so a client's answer must not be able to swamp them.
const LARGEST: usize = 64 << 10;

/// Something that happened here, but may concern a call or a stream on any replica.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    Cancelled {
        call: String,
    },
    /// The answer is the JSON of the client's result, or null if it sent an error.
    Answered {
        question: String,
        answer: String,
    },
    TaskChanged {
        key: String,
    },
    ResourceUpdated {
        uri: String,
    },
    ResourceListChanged {
        uri: String,
    },
    Subscribed {
        session: String,
        topic: u64,
        subscribed: bool,
    },
    /// The session has ended or has a newer stream, so its other streams end.
    StreamsEnded {
        session: String,
        except: Option<String>,
    },
}

impl Shared {
    /// Applies `event` here and, unless it was for one call that is here, on the other replicas.
    pub(crate) fn broadcast(&self, event: &Event) -> Result<(), CallError> {
        if self.apply(event) {
            return Ok(());
        }
        let event = to_json(&(&self.replica, event));
        if event.len() > LARGEST {
            let limit = format!("A message for another replica is over the limit of {LARGEST} bytes");
            return Err(CallError::Unavailable(limit));
        }
        Ok(self.settings.store.publish(event.into())?)
    }

    fn apply(&self, event: &Event) -> bool {
        match event {
            Event::Cancelled { call } => return self.running.each(call, |signal| signal.raise()),
            Event::Answered { question, answer } => {
                return self.questions.each(question, |slot| slot.fill(answer));
            }
            Event::TaskChanged { key } => return self.tasks.each(key, |news| news.notify_one()),
            Event::ResourceUpdated { uri } => self.listeners.resource_updated(uri, &self.catalog),
            Event::ResourceListChanged { uri } => self.listeners.resource_list_changed(uri, &self.catalog),
            Event::Subscribed { session, topic, subscribed } => {
                self.listeners.subscribe(session, *topic, *subscribed)
            }
            Event::StreamsEnded { session, except } => self.listeners.end(session, except.as_deref()),
        }
        false
    }
}

/// Where a [`Store`](super::Store) delivers events to one server.
#[derive(Clone)]
pub struct Inbox(pub(crate) Weak<Shared>);

impl Inbox {
    /// Hands over a published event. A server's own events may be among them.
    pub fn deliver(&self, event: &[u8]) {
        let Some(server) = self.0.upgrade() else { return };
        match serde_json::from_slice::<(String, Event)>(event) {
            Ok((replica, _)) if replica == server.replica => {}
            Ok((_, event)) => drop(server.apply(&event)),
            Err(error) => tracing::warn!(%error, "ignored an event that this version does not know"),
        }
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
