//! What is stored of a task.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::envelope::{ResultWriter, RpcError};
use crate::server::{Sender, conversation};
use crate::store::{Owner, Slot, Table};
use crate::{CallError, Limits, clock, random};

/// A task's id with its principal, so that to anyone else it does not exist.
pub(crate) struct TaskKey {
    pub(crate) id: String,
    pub(crate) key: String,
}

impl TaskKey {
    pub(super) fn issue(sender: &Sender) -> Self {
        let id = random::id();
        Self { key: conversation(&id, &sender.caller), id }
    }

    /// Anything but an id of ours could spell another principal's key.
    pub(crate) fn parse(sender: &Sender, id: &str) -> Option<Self> {
        let ours = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        ours.then(|| Self { key: conversation(id, &sender.caller), id: id.to_owned() })
    }

    pub(crate) async fn update<R>(
        &self,
        sender: &Sender,
        change: impl FnMut(&mut Option<Record>) -> R,
    ) -> Result<R, CallError> {
        let settings = sender.settings();
        let Limits { tasks: limit, task_lifetime: lifetime, .. } = settings.limits;
        let table = Table { name: "tasks", limit, lifetime, sliding: false };
        settings
            .store
            .update(Slot { table, key: &self.key, owner: Owner(&sender.caller.account) }, change)
            .await
    }
}

/// Times are in milliseconds since 1970.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub(crate) tool: String,
    pub(super) created: u64,
    /// When a client could last have seen a difference.
    pub(super) updated: u64,
    /// When the replica that runs it last showed that it is alive.
    pub(super) heard: u64,
    pub(super) message: Option<String>,
    pub(super) questions: BTreeMap<String, Value>,
    pub(super) answers: BTreeMap<String, Value>,
    pub(crate) cancel: bool,
    pub(super) ending: Option<Ending>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    Result(Box<RawValue>),
    Error(Box<RawValue>),
    Cancelled,
}

impl Ending {
    pub(crate) fn failure(error: CallError) -> Self {
        Self::Error(serde_json::value::to_raw_value(&RpcError::from(error)).unwrap_or_default())
    }
}

impl Record {
    pub(crate) fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    /// The first ending stands.
    pub(super) fn end(&mut self, ending: Ending) {
        if !self.has_ended() {
            (self.ending, self.updated, self.heard) = (Some(ending), clock::now(), clock::now());
            (self.questions, self.answers, self.message) = Default::default();
        }
    }

    pub(crate) fn fail_if_abandoned(&mut self, lease: Duration) {
        if clock::now() > clock::later(self.heard, lease) {
            let text =
                "The server that ran this task has stopped. Check for its effects before you repeat it.";
            self.end(Ending::failure(CallError::Internal(text.to_owned())));
        }
    }

    /// Takes the answers to open questions, and ignores the rest.
    pub(crate) fn answer(&mut self, answers: &serde_json::Map<String, Value>) {
        for (key, answer) in answers {
            if self.questions.remove(key).is_some() {
                self.answers.insert(key.clone(), answer.clone());
                self.updated = clock::now();
            }
        }
    }

    pub(crate) fn write(&self, id: &str, limits: &Limits, result: &mut ResultWriter<'_>) {
        let time = |at| humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(at)).to_string();
        let ttl = clock::later(self.heard, limits.task_lifetime).saturating_sub(self.created).min(1 << 53);
        result
            .text("taskId", id)
            .text("createdAt", &time(self.created))
            .text("lastUpdatedAt", &time(self.updated));
        result.value("ttlMs", &ttl).raw("pollIntervalMs", "1000");
        if let Some(message) = &self.message {
            result.text("statusMessage", message);
        }
        match &self.ending {
            Some(Ending::Result(json)) => result.text("status", "completed").raw("result", json.get()),
            Some(Ending::Error(json)) => result.text("status", "failed").raw("error", json.get()),
            Some(Ending::Cancelled) => result.text("status", "cancelled"),
            None if self.questions.is_empty() => result.text("status", "working"),
            None => result.text("status", "input_required").value("inputRequests", &self.questions),
        };
    }
}
