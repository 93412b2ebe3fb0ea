//! Asking the user, or the client, something in the middle of a call.

mod form;
mod line;
mod round;

use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) use line::{AnswerSlot, Line};
pub(crate) use round::Round;

use self::form::Form;
use super::McpContext;
use crate::lock::lock;
use crate::revision::Capabilities;
use crate::{Message, random};

/// Why a question has no answer. Passed on with `?`, it tells the model so.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AskError {
    /// The client cannot be asked this kind of question.
    #[error("This needs an answer from the user, and this client cannot ask for it.")]
    Unsupported,
    /// The user said no.
    #[error("The user declined.")]
    Declined,
    /// The user closed the question, the time for an answer ran out, or the client went away.
    #[error("The user did not answer.")]
    Unanswered,
    /// The answer does not fit the question, or the question cannot be put.
    #[error("The question has no usable answer. {0}")]
    Invalid(String),
}

pub(crate) struct Question<'a> {
    pub(crate) name: &'a str,
    pub(crate) method: &'static str,
    pub(crate) params: Value,
    needs: Capabilities,
    /// Where an answer must be to a question that we asked: the words that must not have changed since.
    wording: Option<&'a str>,
}

impl Question<'_> {
    /// Whether `answer` is a result of this question's method at all.
    pub(crate) fn is_answered_by(&self, answer: &Value) -> bool {
        match self.needs {
            Capabilities::SAMPLING => answer.get("content").is_some(),
            Capabilities::ROOTS => answer["roots"].is_array(),
            _ => matches!(answer["action"].as_str(), Some("accept" | "decline" | "cancel")),
        }
    }
}

/// Each question has a name. One that is asked again, as in a loop, is a new question: `name#2`, and so on.
/// Questions that are awaited together, as with `tokio::join!`, are put together.
///
/// **Under 2026-07-28 the method runs again for each round of answers.** It is dropped at the first question
/// without an answer, and the client repeats the call. So ask before you change anything. Only async methods
/// can ask.
impl McpContext {
    /// Asks the user to fill in a form with the fields of `T`: strings, numbers, booleans and enums.
    /// Never ask for a secret this way; use [`open_url`](Self::open_url).
    ///
    /// # Errors
    ///
    /// If there is no answer, or it breaks the constraints of `T`.
    pub async fn form<T: DeserializeOwned + JsonSchema>(
        &self,
        name: &str,
        message: &str,
    ) -> Result<T, AskError> {
        let form =
            Form::new(SchemaGenerator::subschema_for::<T>, self.terms.revision).map_err(AskError::Invalid)?;
        let params = json!({ "message": message, "requestedSchema": form.schema });
        form.read(&self.elicit(name, params, Capabilities::FORMS, None).await?)
    }

    /// Asks the user to confirm. A yes counts only for this call's arguments and this very message.
    ///
    /// # Errors
    ///
    /// On anything but a yes.
    pub async fn confirm(&self, name: &str, message: &str) -> Result<(), AskError> {
        if let Line::Confirmed(confirmed) = &self.line {
            return if confirmed.iter().any(|question| question == name) {
                Ok(())
            } else {
                Err(AskError::Unsupported)
            };
        }
        let field = json!({ "type": "boolean", "title": "Confirm" });
        let schema = json!({ "type": "object", "properties": { "confirm": field }, "required": ["confirm"] });
        let params = json!({ "message": message, "requestedSchema": schema });
        let content = self.elicit(name, params, Capabilities::FORMS, Some(message)).await?;
        if content["confirm"] == true { Ok(()) } else { Err(AskError::Declined) }
    }

    /// Asks the user to open a page of yours, for what must not pass through the client, such as a password.
    /// Success means that they agreed to open it. Whether they finished is for you to check.
    ///
    /// # Errors
    ///
    /// If the user did not agree.
    pub async fn open_url(&self, name: &str, message: &str, url: &str) -> Result<(), AskError> {
        let mut params = json!({ "mode": "url", "message": message, "url": url });
        if self.terms.revision.has_handshake() {
            params["elicitationId"] = random::id().into();
        }
        self.elicit(name, params, Capabilities::URLS, Some("")).await.map(drop)
    }

    /// Asks the client's model to continue a conversation, and returns its text.
    ///
    /// # Errors
    ///
    /// If there is no answer, or it has no text.
    #[deprecated = "MCP 2026-07-28 deprecates sampling: call a model's API directly"]
    pub async fn sample(
        &self,
        name: &str,
        messages: &[Message],
        max_tokens: u32,
    ) -> Result<String, AskError> {
        let messages: Option<Vec<_>> =
            messages.iter().map(|turn| turn.for_sampling(self.terms.revision)).collect();
        let messages =
            messages.ok_or_else(|| AskError::Invalid("Sampling takes no resources or links.".to_owned()))?;
        let params = json!({ "messages": messages, "maxTokens": max_tokens });
        let needs = Capabilities::SAMPLING;
        let name = &self.turn(name);
        let answer = self
            .ask(Question { name, method: "sampling/createMessage", params, needs, wording: None })
            .await?;
        let blocks =
            answer["content"].as_array().map_or(std::slice::from_ref(&answer["content"]), Vec::as_slice);
        let text =
            blocks.iter().filter_map(|block| block["text"].as_str()).map(str::to_owned).reduce(|a, b| a + &b);
        text.ok_or_else(|| AskError::Invalid("The model's reply has no text.".to_owned()))
    }

    /// Asks the client for the URIs of the folders that it works in.
    ///
    /// # Errors
    ///
    /// If there is no answer.
    #[deprecated = "MCP 2026-07-28 deprecates roots: take folders as arguments"]
    pub async fn roots(&self, name: &str) -> Result<Vec<String>, AskError> {
        let (name, needs) = (&self.turn(name), Capabilities::ROOTS);
        let answer = self
            .ask(Question { name, method: "roots/list", params: json!({}), needs, wording: None })
            .await?;
        let roots = answer["roots"].as_array().into_iter().flatten();
        Ok(roots.filter_map(|root| root["uri"].as_str()).map(str::to_owned).collect())
    }

    /// The `content` of an accepted elicitation.
    async fn elicit(
        &self,
        name: &str,
        params: Value,
        needs: Capabilities,
        wording: Option<&str>,
    ) -> Result<Value, AskError> {
        let name = &self.turn(name);
        let mut answer =
            self.ask(Question { name, method: "elicitation/create", params, needs, wording }).await?;
        match answer["action"].as_str() {
            Some("accept") => Ok(answer["content"].take()),
            Some("decline") => Err(AskError::Declined),
            _ => Err(AskError::Unanswered),
        }
    }

    /// Rounds keep answers by name, so without a number one yes would answer every turn of a loop.
    fn turn(&self, name: &str) -> String {
        match *lock(&self.turns).entry(name.to_owned()).and_modify(|turn| *turn += 1).or_insert(1) {
            1 => name.to_owned(),
            turn => format!("{name}#{turn}"),
        }
    }
}
