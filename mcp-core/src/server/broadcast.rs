//! What replicas tell each other.

use serde::{Deserialize, Serialize};

use super::Shared;
use crate::CallError;
use crate::envelope::to_json;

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

    /// Applies what a replica has broadcast, unless it is this one.
    pub(crate) fn hear(&self, event: &[u8]) {
        match serde_json::from_slice::<(String, Event)>(event) {
            Ok((replica, _)) if replica == self.replica => {}
            Ok((_, event)) => drop(self.apply(&event)),
            Err(error) => tracing::warn!(%error, "ignored an event that this version does not know"),
        }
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
