//! Compact JSON within bounds.
//!
//! The bytes are those of `serde_json::to_vec`, with three differences: writing stops as soon as a bound
//! is passed, a `RawValue` is made compact, and a `Result::Err` inside the value is a failure.

mod compound;
mod key;
mod serializer;
mod string;
#[cfg(test)]
mod tests;

use std::fmt::Display;

use serde::Serialize;

pub(crate) use self::key::with_key;
pub(crate) use self::serializer::{Writer, refuse_err};
pub(crate) use self::string::write_str;

/// How deep and how long one value's JSON may be. A value exactly at a bound is within it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub depth: usize,
    pub bytes: usize,
}

/// Why a value was not written.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum WriteError {
    #[error("the value is nested too deeply")]
    TooDeep,
    #[error("the value is too large")]
    TooLarge,
    /// The message comes from the user's code, so it is for the log and not for a client.
    #[error("{0}")]
    Failed(String),
}

/// Appends `value` to `out`. After an error, `out` is as it was.
pub(crate) fn write<T: Serialize + ?Sized>(
    out: &mut Vec<u8>,
    value: &T,
    bounds: Bounds,
) -> Result<(), WriteError> {
    let mut writer = Writer::new(out, bounds);
    let outcome = value.serialize(&mut writer);
    writer.finish(outcome)
}

/// A boxed [`WriteError`], so that every step's result fits in a register.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) struct Stop(Box<WriteError>);

pub(crate) type Step<T = ()> = Result<T, Stop>;

impl From<WriteError> for Stop {
    #[cold]
    fn from(error: WriteError) -> Self {
        Self(Box::new(error))
    }
}

impl serde::ser::Error for Stop {
    fn custom<T: Display>(message: T) -> Self {
        WriteError::Failed(message.to_string()).into()
    }
}
