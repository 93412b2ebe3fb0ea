//! Questions under 2026-07-28, where the client carries the earlier rounds in signed request state.

use std::collections::BTreeMap;
use std::sync::Mutex;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac_sha256::{HMAC, Hash};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use super::Question;
use crate::clock;
use crate::envelope::{Params, RpcError, to_json};
use crate::json::Json;
use crate::lock::lock;
use crate::server::Sender;
use crate::server::Settings;

pub(crate) struct Round {
    /// Names the caller and the call. It is signed with the state, but does not travel in it.
    binding: [u8; 32],
    /// Answers to questions that the state does not say we asked.
    volunteered: BTreeMap<String, Answer>,
    progress: Mutex<Progress>,
}

/// As text, since a `Value` of what a client sent could take a hundred times its size for as long as the call runs.
type Answer = Box<RawValue>;

#[derive(Default)]
struct Progress {
    asked: BTreeMap<String, Asked>,
    /// The `inputRequests` of the next round.
    pending: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct Asked {
    /// A digest of the question's wording, where that matters.
    wording: Option<String>,
    answer: Option<Answer>,
}

#[derive(Serialize, Deserialize)]
struct State {
    /// In milliseconds since 1970, as it may be another replica that reads it.
    expires: u64,
    asked: BTreeMap<String, Asked>,
}

fn digest(question: &Question<'_>) -> Option<String> {
    question.wording.map(|wording| URL_SAFE_NO_PAD.encode(&Hash::hash(wording.as_bytes())[..16]))
}

impl Round {
    /// `call` is the JSON-RPC method and the name or URI that it is for.
    pub(crate) fn open(
        sender: &Sender,
        call: (&str, &str),
        arguments: &Json<'_>,
        params: &mut Params<'_>,
    ) -> Result<Self, RpcError> {
        let mut binding = Hash::new();
        binding.update(to_json(&(sender.caller.principal(), call)));
        binding.update(arguments.canonical());
        let answers = params.input_responses()?.iter();
        let volunteered = answers
            .filter_map(|(name, answer)| Some((name.to_string(), to_raw_value(answer).ok()?)))
            .collect();
        let mut round = Self { binding: binding.finalize(), volunteered, progress: Mutex::default() };
        if let Some(sealed) = params.optional_text("requestState")? {
            let mut state = round.unseal(&sealed, sender.settings()).map_err(RpcError::invalid_params)?;
            for (name, asked) in &mut state.asked {
                let answer = round.volunteered.remove(name);
                asked.answer = asked.answer.take().or(answer);
            }
            round.progress = Mutex::new(Progress { asked: state.asked, pending: Map::new() });
        }
        Ok(round)
    }

    fn signer(&self, state: &str, settings: &Settings) -> HMAC {
        let mut signer = HMAC::new(&settings.signing_key);
        signer.update(b"inlay request state 1");
        signer.update(self.binding);
        signer.update(state);
        signer
    }

    fn unseal(&self, sealed: &str, settings: &Settings) -> Result<State, &'static str> {
        let verified = sealed.split_once('.').and_then(|(state, signature)| {
            let signature = URL_SAFE_NO_PAD.decode(signature).ok()?.try_into().ok()?;
            self.signer(state, settings).finalize_verify(&signature).then_some(state)
        });
        let state =
            verified.and_then(|state| serde_json::from_slice(&URL_SAFE_NO_PAD.decode(state).ok()?).ok());
        let state: State =
            state.ok_or("`requestState` was not issued for this call: repeat the call without it")?;
        if state.expires < clock::now() {
            return Err("`requestState` has expired: repeat the call without it");
        }
        Ok(state)
    }

    pub(super) fn answer(&self, question: &Question<'_>) -> Option<Value> {
        let (asked, wording) = (&mut lock(&self.progress).asked, digest(question));
        // A form is only input, as arguments are. A confirmation must answer what the user was really shown.
        if let Some(answer) = self.volunteered.get(question.name).filter(|_| wording.is_none()) {
            asked.insert(question.name.to_owned(), Asked { wording: None, answer: Some(answer.clone()) });
        }
        let asked = asked.get(question.name).filter(|asked| asked.wording == wording)?;
        serde_json::from_str(asked.answer.as_ref()?.get())
            .ok()
            .filter(|answer| question.is_answered_by(answer))
    }

    /// Never returns, so that no method can go on as if it had an answer. Its runner drops it.
    pub(super) async fn suspend<T>(&self, question: Question<'_>) -> T {
        {
            let (mut progress, name) = (lock(&self.progress), question.name.to_owned());
            progress.asked.insert(name.clone(), Asked { wording: digest(&question), answer: None });
            progress.pending.insert(name, json!({ "method": question.method, "params": question.params }));
        }
        std::future::pending().await
    }

    pub(super) fn has_questions(&self) -> bool {
        !lock(&self.progress).pending.is_empty()
    }

    /// The `inputRequests` and `requestState` of the next round, if there is one.
    pub(crate) fn close(&self, settings: &Settings) -> Option<(Map<String, Value>, String)> {
        let Progress { asked, pending } = std::mem::take(&mut *lock(&self.progress));
        let expires = clock::later(clock::now(), settings.limits.answer_time);
        (!pending.is_empty()).then(|| {
            let state = URL_SAFE_NO_PAD.encode(to_json(&State { expires, asked }));
            let signature = URL_SAFE_NO_PAD.encode(self.signer(&state, settings).finalize());
            (pending, format!("{state}.{signature}"))
        })
    }
}
