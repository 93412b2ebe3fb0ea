//! Reads JSON-RPC messages.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{RpcError, to_json};
use crate::Limits;
use crate::json::{self, Entry, Json, ParseError, clip};

/// The text of one message, or of each in a batch.
pub(crate) enum Frame<'a> {
    Single(&'a str),
    Batch(Vec<&'a str>),
}

pub(crate) fn frame<'a>(body: &'a [u8], limits: &Limits) -> Result<Frame<'a>, RpcError> {
    if body.len() > limits.request_bytes {
        return Err(RpcError::request_too_large(limits.request_bytes));
    }
    let text = simdutf8::basic::from_utf8(body).map_err(|_| RpcError::parse("the message is not UTF-8"))?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text).trim_ascii_start();
    if !text.starts_with('[') {
        return Ok(Frame::Single(text));
    }
    let members: Vec<&RawValue> = serde_json::from_str(text).map_err(RpcError::parse)?;
    match members.len() {
        0 => Err(RpcError::invalid_request("the batch is empty")),
        count if count > limits.batch => Err(RpcError::invalid_request(format_args!(
            "the batch has {count} messages, and the limit is {}",
            limits.batch
        ))),
        _ => Ok(Frame::Batch(members.into_iter().map(RawValue::get).collect())),
    }
}

/// A request's id, as the JSON text that a reply repeats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RequestId(String);

impl RequestId {
    pub(crate) fn new(id: &Json<'_>) -> Option<Self> {
        match id {
            Json::Integer(integer) => Some(Self(itoa::Buffer::new().format(*integer).to_owned())),
            Json::Text(_) | Json::Float(..) => Some(Self(to_json(id))),
            _ => None,
        }
    }

    /// For a request of ours: `RANDOM:NAME`. The test client tells by the name which answer to give.
    pub(crate) fn random(name: &str) -> Self {
        Self(to_json(&format_args!("{}:{name}", crate::random::id())))
    }

    /// The id as it was spelt, from a message that the tree could not hold, or not exactly.
    fn salvage(message: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Identified<'a> {
            #[serde(borrow)]
            id: &'a RawValue,
        }
        let id = serde_json::from_str::<Identified<'_>>(message).ok()?.id.get();
        let usable =
            message.starts_with('{') && id.starts_with(|c: char| c == '"' || c == '-' || c.is_numeric());
        usable.then(|| Self(id.to_owned()))
    }

    /// For an id that each message of a stream repeats, so that its length is paid for many times.
    pub(crate) fn ensure_repeatable(&self, what: &str) -> Result<(), RpcError> {
        const LIMIT: usize = 256;
        if self.0.len() > LIMIT {
            return Err(RpcError::invalid_request(format_args!("{what} is over the limit of {LIMIT} bytes")));
        }
        Ok(())
    }

    pub(crate) fn to_raw(&self) -> Box<RawValue> {
        RawValue::from_string(self.0.clone()).unwrap_or_default()
    }

    pub(crate) fn as_json(&self) -> &str {
        &self.0
    }
}

pub(crate) enum RpcMessage<'a> {
    Request {
        id: RequestId,
        method: Cow<'a, str>,
        params: Params<'a>,
    },
    Notification {
        method: Cow<'a, str>,
        params: Params<'a>,
    },
    /// The client's answer to a request of ours.
    Response {
        id: Option<RequestId>,
        result: Json<'a>,
    },
    Invalid {
        id: Option<RequestId>,
        error: RpcError,
    },
}

impl<'a> RpcMessage<'a> {
    pub(crate) fn parse(text: &'a str, depth: usize) -> Self {
        let message = json::parse(text, depth).map_err(|error| match error {
            ParseError::Expected(..) => RpcError::parse(error),
            ParseError::ReservedKey => RpcError::invalid_request(error),
            ParseError::TooDeep => RpcError::invalid_request(format_args!("{error} of {depth}")),
        });
        let read = message.and_then(|message| Self::read(message, text));
        read.unwrap_or_else(|error| Self::Invalid { id: RequestId::salvage(text), error })
    }

    fn read(mut message: Json<'a>, text: &str) -> Result<Self, RpcError> {
        if let Some(key) = message.repeated_key() {
            return Err(RpcError::invalid_request(format_args!("`{}` is given more than once", clip(key))));
        }
        if message.get("jsonrpc").and_then(Json::as_str) != Some("2.0") {
            return Err(RpcError::invalid_request(r#"expected an object with "jsonrpc": "2.0""#));
        }
        let method = match message.take("method") {
            Some(Json::Text(method)) => method,
            None if message.entry("result").or(message.entry("error")).is_some() => {
                let id = message.get("id").and_then(RequestId::new);
                return Ok(Self::Response { id, result: message.take("result").unwrap_or_default() });
            }
            _ => return Err(RpcError::invalid_request("`method` must be a string")),
        };
        let params = Params::new(message.take("params"));
        let id = match message.entry("id") {
            None => return Ok(Self::Notification { method, params: params.unwrap_or_default() }),
            Some(Json::Float(..)) => RequestId::salvage(text),
            Some(id) => RequestId::new(id),
        };
        let id = id.ok_or_else(|| RpcError::invalid_request("`id` must be a string or a number"))?;
        Ok(Self::Request { id, method, params: params? })
    }
}

/// A request's `params`. Keys that nobody asks for are ignored, since later revisions may add some.
#[derive(Debug, Default)]
pub(crate) struct Params<'a> {
    pub(crate) fields: Json<'a>,
    pub(crate) meta: Json<'a>,
}

impl<'a> Params<'a> {
    fn new(params: Option<Json<'a>>) -> Result<Self, RpcError> {
        let object = |value: Option<Json<'a>>, name: &str| match value {
            Some(value) if !value.is_object() => {
                Err(RpcError::invalid_params(format!("`{name}` must be an object")))
            }
            Some(value) => match value.repeated_key() {
                Some(key) => {
                    Err(RpcError::invalid_params(format!("`{}` is given more than once", clip(key))))
                }
                None => Ok(value),
            },
            None => Ok(Json::EMPTY_OBJECT),
        };
        let mut fields = object(params, "params")?;
        Ok(Self { meta: object(fields.take("_meta"), "_meta")?, fields })
    }

    pub(crate) fn optional_text(&mut self, key: &str) -> Result<Option<Cow<'a, str>>, RpcError> {
        match self.fields.take(key) {
            None => Ok(None),
            Some(Json::Text(text)) => Ok(Some(text)),
            Some(_) => Err(RpcError::invalid_params(format!("`{key}` must be a string"))),
        }
    }

    pub(crate) fn text(&mut self, key: &str) -> Result<Cow<'a, str>, RpcError> {
        self.optional_text(key)?.ok_or_else(|| RpcError::invalid_params(format!("`{key}` is missing")))
    }

    pub(crate) fn input_responses(&self) -> Result<&[Entry<'a>], RpcError> {
        match self.fields.get("inputResponses") {
            Some(answers) if !answers.is_object() => {
                Err(RpcError::invalid_params("`inputResponses` must be an object"))
            }
            answers => Ok(answers.map_or(&[], Json::entries)),
        }
    }

    /// The `arguments` object. Some clients pass on the model's own text of it.
    pub(crate) fn arguments(&mut self, depth: usize) -> Result<Json<'a>, RpcError> {
        let arguments = match self.fields.take("arguments") {
            Some(Json::Text(text)) if !text.is_empty() => {
                json::parse(&text, depth).ok().map(Json::into_owned)
            }
            None | Some(Json::Text(_)) => Some(Json::EMPTY_OBJECT),
            other => other,
        };
        arguments
            .filter(Json::is_object)
            .ok_or_else(|| RpcError::invalid_params("`arguments` must be an object"))
    }
}
