//! The open streams of changes.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use hmac_sha256::Hash;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::CallerContext;
use crate::envelope::Outbox;
use crate::gate::{Catalog, Gate};
use crate::lock::lock;
use crate::method::Kind;
use crate::switchboard::{Plug, Switchboard};

/// Stands for a URI in subscriptions, so that each takes eight bytes however long the URI is.
/// Spellings that differ only in percent-encoding are one topic.
pub(crate) fn topic(uri: &str) -> u64 {
    let [a, b, c, d, e, f, g, h, ..] =
        Hash::hash(&percent_encoding::percent_decode_str(uri).collect::<Vec<_>>());
    u64::from_le_bytes([a, b, c, d, e, f, g, h])
}

/// What a client wants to hear of.
#[derive(Debug, Default)]
pub(crate) struct Interest {
    pub(crate) lists: Vec<Kind>,
    pub(crate) topics: BTreeSet<u64>,
}

#[derive(Debug)]
pub(crate) struct Listener {
    /// Tells this stream from its session's others.
    pub(crate) id: String,
    pub(crate) caller: CallerContext,
    pub(crate) interest: Mutex<Interest>,
    /// The id of the `subscriptions/listen` request, which each message repeats.
    pub(crate) subscription: Option<Box<RawValue>>,
    pub(crate) outbox: Arc<Outbox>,
}

#[derive(Serialize)]
struct Params<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    _meta: Option<Meta<'a>>,
    #[serde(flatten)]
    rest: T,
}

#[derive(Serialize)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/subscriptionId")]
    subscription: &'a RawValue,
}

impl Listener {
    pub(crate) fn tell(&self, method: &str, rest: impl Serialize) {
        let _meta = self.subscription.as_deref().map(|subscription| Meta { subscription });
        self.outbox.announce(method, &Params { _meta, rest });
    }

    fn list_changed(&self, kind: Kind, visible: impl FnOnce() -> bool) {
        let wanted = lock(&self.interest).lists.contains(&kind);
        if wanted && visible() {
            self.tell(&kind.list_changed(), ());
        }
    }
}

/// Under their session, or their own id if they have none.
#[derive(Debug, Default)]
pub(crate) struct Listeners(Arc<Switchboard<Listener>>);

impl Listeners {
    pub(crate) fn add(&self, session: Option<&str>, listener: &Arc<Listener>) -> Plug<Listener> {
        self.0.plug(session.unwrap_or(&listener.id), listener)
    }

    /// `changed` has the gate of each item that came or went.
    pub(super) fn lists_changed(&self, changed: &[(Kind, Gate)]) {
        for listener in self.0.all() {
            for kind in Kind::ALL {
                let mut gates = changed.iter().filter(|(changed, _)| *changed == kind);
                listener.list_changed(kind, || gates.any(|(_, gate)| gate.admits(&listener.caller)));
            }
        }
    }

    pub(crate) fn resource_list_changed(&self, uri: &str, catalog: &Catalog) {
        for listener in self.0.all() {
            listener.list_changed(Kind::Resource, || catalog.view(&listener.caller).resource(uri).is_some());
        }
    }

    pub(crate) fn resource_updated(&self, uri: &str, catalog: &Catalog) {
        let topic = topic(uri);
        for listener in self.0.all() {
            let subscribed = lock(&listener.interest).topics.contains(&topic);
            if subscribed && catalog.view(&listener.caller).resource(uri).is_some() {
                listener.tell("notifications/resources/updated", serde_json::json!({ "uri": uri }));
            }
        }
    }

    pub(crate) fn subscribe(&self, session: &str, topic: u64, subscribed: bool) {
        self.0.each(session, |listener| {
            let topics = &mut lock(&listener.interest).topics;
            let _ = if subscribed { topics.insert(topic) } else { topics.remove(&topic) };
        });
    }

    pub(crate) fn end(&self, session: &str, except: Option<&str>) {
        self.0.each(session, |listener| {
            if except != Some(&listener.id) {
                listener.outbox.ended.raise();
            }
        });
    }

    pub(crate) fn end_all(&self) {
        self.0.all().iter().for_each(|listener| listener.outbox.ended.raise());
    }
}
