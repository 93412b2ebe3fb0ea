//! The running side of a task: between its method and its record.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Notify;

use super::{Ending, Record, TaskKey};
use crate::context::AnswerSlot;
use crate::lock::lock;
use crate::server::Sender;
use crate::signal::Signal;
use crate::switchboard::Plug;
use crate::{CallError, Limits, clock};

/// The least time between two writes of a record, however fast its method reports.
const PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Desk {
    sender: Arc<Sender>,
    pub(crate) key: TaskKey,
    tool: String,
    created: OnceLock<u64>,
    /// The record exists, and the request may be answered with the handle.
    pub(crate) started: Signal,
    state: Mutex<State>,
    /// There is something new, here or in the record.
    news: Arc<Notify>,
    /// From the start, since a client may write to the record as soon as it has the handle.
    _woken: Plug<Notify>,
}

#[derive(Clone, Default)]
struct State {
    message: Option<String>,
    asked: usize,
    questions: BTreeMap<String, (Value, Arc<AnswerSlot>)>,
}

/// A question that stays in the task's record until it is answered or this is dropped.
pub(crate) struct Posted<'a> {
    desk: &'a Desk,
    key: String,
}

impl Desk {
    pub(crate) fn new(sender: &Arc<Sender>, tool: &str) -> Self {
        let (key, tool) = (TaskKey::issue(sender), tool.to_owned());
        let news = Arc::default();
        Self {
            _woken: sender.server().tasks.plug(&key.key, &news),
            sender: Arc::clone(sender),
            key,
            tool,
            created: OnceLock::new(),
            started: Signal::default(),
            state: Mutex::default(),
            news,
        }
    }

    pub(crate) async fn start(&self) -> Result<(), CallError> {
        if !self.started.is_raised() {
            self.key.update(&self.sender, |record| *record = Some(self.first_record())).await?;
            self.started.raise();
        }
        Ok(())
    }

    pub(crate) fn first_record(&self) -> Record {
        let now = *self.created.get_or_init(clock::now);
        Record { tool: self.tool.clone(), created: now, updated: now, heard: now, ..Record::default() }
    }

    pub(crate) fn report(&self, message: String) {
        lock(&self.state).message = Some(message);
        self.news.notify_one();
    }

    pub(crate) fn post(
        &self,
        name: &str,
        method: &str,
        params: &Value,
        slot: &Arc<AnswerSlot>,
    ) -> Posted<'_> {
        let mut state = lock(&self.state);
        // A key is never used twice in a task, even if a method repeats a name.
        state.asked += 1;
        let key = format!("{name}-{}", state.asked);
        state
            .questions
            .insert(key.clone(), (json!({ "method": method, "params": params }), Arc::clone(slot)));
        self.news.notify_one();
        Posted { desk: self, key }
    }

    /// Keeps the record fresh, and acts on what clients write in it, for as long as it is polled.
    pub(crate) async fn keep(&self, cancellation: &Signal) -> std::convert::Infallible {
        let Limits { task_lease, task_lifetime, .. } = self.sender.settings().limits;
        loop {
            let _ = tokio::time::timeout(task_lease.min(task_lifetime) / 3, self.news.notified()).await;
            // While the store is out of reach the method goes on. The next round tries again.
            if self.exchange().await == Ok(false) {
                cancellation.raise();
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    /// Returns whether the task is still wanted.
    async fn exchange(&self) -> Result<bool, CallError> {
        let State { message, questions, .. } = lock(&self.state).clone();
        let exchange = self.key.update(&self.sender, |record| {
            let record = record.as_mut().filter(|record| !record.has_ended())?;
            // An answer stays until the method has it, in case this write succeeds unseen.
            record.answers.retain(|key, _| questions.contains_key(key));
            let open = questions.iter().filter(|(key, _)| !record.answers.contains_key(*key));
            let open = open.map(|(key, (request, _))| (key.clone(), request.clone())).collect();
            record.heard = clock::now();
            if record.message != message || record.questions != open {
                (record.message, record.questions, record.updated) = (message.clone(), open, record.heard);
            }
            Some((record.answers.clone(), record.cancel))
        });
        let Some((answers, cancel)) = exchange.await? else { return Ok(false) };
        for (key, answer) in answers {
            questions[&key].1.fill(&answer.to_string());
        }
        Ok(!cancel)
    }

    /// A result that cannot be stored is tried again until its record would have expired.
    pub(crate) async fn finish(&self, ending: Ending) {
        let server = self.sender.server();
        let give_up = clock::later(clock::now(), server.settings.limits.task_lifetime);
        let end =
            |record: &mut Option<Record>| record.iter_mut().for_each(|record| record.end(ending.clone()));
        while self.key.update(&self.sender, end).await.is_err()
            && clock::now() < give_up
            && !server.shutdown.begun.is_raised()
        {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        lock(&self.desk.state).questions.remove(&self.key);
        self.desk.news.notify_one();
    }
}
