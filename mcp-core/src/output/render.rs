//! The one place where a method's value becomes JSON.

use serde::Serialize;

use super::writer::{self, Bounds, WriteError};
use super::{Content, Output};
use crate::method::Call;
use crate::{Limits, ToolError};

pub(super) fn json<T: Serialize + ?Sized>(value: &T, call: &Call<'_>) -> Result<Output, ToolError> {
    let limits = &call.sender.server.0.settings.limits;
    let mut out = Vec::with_capacity(1024);
    let written = writer::write(&mut out, value, Bounds { depth: limits.depth, bytes: limits.result_bytes });
    finish(written, out, limits)
}

/// The part of [`json`] that need not be compiled for each type.
fn finish(written: Result<(), WriteError>, out: Vec<u8>, limits: &Limits) -> Result<Output, ToolError> {
    match written {
        Ok(()) => {
            String::from_utf8(out).map(Output::Json).map_err(|e| ToolError::unserializable(e.to_string()))
        }
        Err(WriteError::TooLarge) => Err(too_large(limits)),
        Err(WriteError::TooDeep) => Err(ToolError::oversized(format!(
            "The result is nested deeper than the limit of {} levels, and may contain a cycle. \
             Ask for a smaller part of it.",
            limits.depth
        ))),
        Err(WriteError::Failed(message)) => Err(ToolError::unserializable(message)),
    }
}

/// Text and content go out as they are, within the same limit as JSON.
pub(super) fn plain(output: Output, call: &Call<'_>) -> Result<Output, ToolError> {
    let limits = &call.sender.server.0.settings.limits;
    if output.size() > limits.result_bytes { Err(too_large(limits)) } else { Ok(output) }
}

fn too_large(limits: &Limits) -> ToolError {
    ToolError::oversized(format!(
        "The result is over the limit of {} bytes. Ask for less, with a filter, a page or a smaller limit.",
        limits.result_bytes
    ))
}

impl Output {
    /// About how many bytes this takes on the wire.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Text(text) | Self::Json(text) => text.len(),
            Self::Content(blocks) => blocks.iter().map(Content::size).sum(),
        }
    }
}
