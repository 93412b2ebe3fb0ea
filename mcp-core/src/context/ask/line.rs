//! The ways in which a question reaches the user.

use std::pin::pin;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::{AskError, Question, Round};
use crate::context::McpContext;
use crate::envelope::{Outbox, RequestId};
use crate::lock::lock;
use crate::signal::Signal;
use crate::task::Desk;

pub(crate) enum Line {
    /// There is no client. The host has said which confirmations it has.
    Confirmed(Vec<String>),
    /// A request on the reply's stream, which the client answers with a message of its own.
    Stream,
    /// A result that asks for input, which the client answers by repeating the call.
    Rounds(Round),
}

/// Where the answer to a request on a stream arrives.
#[derive(Debug, Default)]
pub(crate) struct AnswerSlot {
    json: OnceLock<String>,
    filled: Signal,
}

impl AnswerSlot {
    pub(crate) fn fill(&self, json: &str) {
        self.json.get_or_init(|| json.to_owned());
        self.filled.raise();
    }

    fn read(&self, question: &Question<'_>) -> Result<Value, AskError> {
        let answer: Option<Value> = self.json.get().and_then(|json| serde_json::from_str(json).ok());
        match answer.filter(|answer| !answer.is_null()).ok_or(AskError::Unanswered)? {
            answer if question.is_answered_by(&answer) => Ok(answer),
            _ => Err(AskError::Invalid(format!(
                "The client's reply is not a result of `{}`.",
                question.method
            ))),
        }
    }
}

/// Or the client would go on showing a question whose answer nobody will read.
struct WithdrawOnDrop<'a>(&'a Outbox, Option<RequestId>);

impl Drop for WithdrawOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(id) = &self.1 {
            self.0.announce("notifications/cancelled", &serde_json::json!({ "requestId": id.to_raw() }));
        }
    }
}

impl McpContext {
    pub(super) async fn ask(&self, question: Question<'_>) -> Result<Value, AskError> {
        if !self.can_wait {
            return Err(AskError::Invalid("Only an async method can ask.".to_owned()));
        }
        let known = match &self.line {
            Line::Rounds(round) => round.answer(&question),
            _ => None,
        };
        match (known, &self.line, &self.outbox) {
            (Some(answer), ..) => Ok(answer),
            _ if !self.terms.capabilities.has(question.needs) => {
                *lock(&self.missing) = Some(question.needs);
                Err(AskError::Unsupported)
            }
            (_, Line::Rounds(round), _) => match self.task() {
                Some(desk) => self.post(&question, desk).await,
                None => round.suspend(question).await,
            },
            (_, Line::Stream, Some(outbox)) => self.request(&question, outbox).await,
            _ => Err(AskError::Unsupported),
        }
    }

    /// Whether the method is stopped at a question that only a later round can answer.
    pub(crate) fn is_suspended(&self) -> bool {
        matches!(&self.line, Line::Rounds(round) if round.has_questions())
    }

    async fn request(&self, question: &Question<'_>, outbox: &Outbox) -> Result<Value, AskError> {
        let (server, id, slot) =
            (self.sender.server(), RequestId::random(question.name), Arc::<AnswerSlot>::default());
        let address = self.sender.address(&id).ok_or(AskError::Unsupported)?;
        let _plug = server.questions.plug(&address, &slot);
        outbox.request(id.as_json(), question.method, &question.params);
        let mut withdrawal = WithdrawOnDrop(outbox, Some(id));
        if self.wait(outbox.ended.unless_raised(pin!(slot.filled.raised()))).await.is_some() {
            withdrawal.1 = None;
        }
        slot.read(question)
    }

    /// A task's question waits in its record, and the method waits in place.
    async fn post(&self, question: &Question<'_>, desk: &Desk) -> Result<Value, AskError> {
        let slot = Arc::<AnswerSlot>::default();
        let _posted = desk.post(question.name, question.method, &question.params, &slot);
        self.wait(slot.filled.raised()).await;
        slot.read(question)
    }

    /// Waits for an answer until its time runs out, the call is cancelled, or the server shuts down.
    async fn wait<T>(&self, answer: impl Future<Output = T>) -> Option<T> {
        let server = self.sender.server();
        let answer = pin!(tokio::time::timeout(server.settings.limits.answer_time, answer));
        let answer = pin!(self.cancellation.unless_raised(answer));
        server.shutdown.begun.unless_raised(answer).await.flatten()?.ok()
    }
}
