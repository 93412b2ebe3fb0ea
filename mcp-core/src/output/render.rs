//! The one place where a method's value becomes JSON.

use serde::Serialize;

use super::shape::{Shaper, Source};
use super::writer::{self, Bounds, WriteError};
use super::{Content, Mapped, Output, Recipient};
use crate::envelope::to_json;
use crate::method::Call;
use crate::{Limits, ToolError};

pub(super) fn json<T: Serialize + ?Sized>(value: &T, call: &Call<'_>) -> Result<Output, ToolError> {
    shaped(&value, call)
}

/// The part of [`json`] that need not be compiled for each type.
fn shaped(value: &dyn Source, call: &Call<'_>) -> Result<Output, ToolError> {
    let settings = call.sender.settings();
    let (limits, shaping) = (&settings.limits, &settings.shaping);
    let bounds = Bounds { depth: limits.depth, bytes: limits.result_bytes };
    let recipient = Recipient { caller: &call.sender.caller, extensions: &call.sender.extensions };

    let mut out = Vec::with_capacity(1024);
    Shaper::write(&mut out, value, bounds, shaping, recipient).map_err(|error| explain(error, limits))?;
    if let Some(mapper) = &shaping.mapper {
        let value = serde_json::from_slice(&out).map_err(unserializable)?;
        out.clear();
        match mapper.map(value, recipient).map_err(unserializable)? {
            Mapped::Json(value) => {
                writer::write(&mut out, &value, bounds).map_err(|error| explain(error, limits))?
            }
            Mapped::Text(text) => return plain(Output::Text(text), call),
        }
    }
    // The standard library checks text that is not ASCII so slowly that a SIMD check and a copy beat it.
    // Either way is right, so the start of the text can decide.
    if out[..out.len().min(2048)].is_ascii() {
        return String::from_utf8(out).map(Output::Json).map_err(unserializable);
    }
    simdutf8::basic::from_utf8(&out).map(|json| Output::Json(json.to_owned())).map_err(unserializable)
}

fn explain(error: WriteError, limits: &Limits) -> ToolError {
    match error {
        WriteError::TooLarge => too_large(limits),
        WriteError::TooDeep => ToolError::oversized(format!(
            "The result is nested deeper than the limit of {} levels, and may contain a cycle. \
             Ask for a smaller part of it.",
            limits.depth
        )),
        WriteError::Failed(message) => ToolError::unserializable(message),
    }
}

fn unserializable(error: impl ToString) -> ToolError {
    ToolError::unserializable(error.to_string())
}

/// Text and content go out as they are, within the same limit as JSON.
pub(crate) fn plain(output: Output, call: &Call<'_>) -> Result<Output, ToolError> {
    let limits = &call.sender.settings().limits;
    if output.size() > limits.result_bytes { Err(too_large(limits)) } else { Ok(output) }
}

fn too_large(limits: &Limits) -> ToolError {
    ToolError::oversized(format!(
        "The result is over the limit of {} bytes. Ask for less, with a filter, a page or a smaller limit.",
        limits.result_bytes
    ))
}

impl Output {
    pub(crate) fn into_json(self) -> String {
        match self {
            Self::Json(json) => json,
            Self::Text(text) => to_json(&text),
            Self::Content(blocks) if !blocks.is_empty() => {
                let blocks = blocks.iter().map(Content::to_json);
                format!("[{}]", blocks.collect::<Vec<_>>().join(","))
            }
            _ => "null".to_owned(),
        }
    }

    /// About how many bytes this takes on the wire.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Text(text) | Self::Json(text) => text.len(),
            Self::Bytes(bytes) => bytes.len().div_ceil(3) * 4,
            Self::Messages(messages) => messages.iter().map(|message| message.content.size()).sum(),
            Self::Page(page) => page.size(),
            Self::Suggestions(values) => values.iter().map(String::len).sum(),
            Self::Content(blocks) => blocks.iter().map(Content::size).sum(),
        }
    }
}
