//! A light JSON tree that borrows its text from the request.
//!
//! A message is scanned once, into this tree. The envelope is read from it, arguments are checked and repaired
//! in it, and parameters borrow from it. Unlike `serde_json::Value` it keeps repeated keys, and copies no plain
//! string.

mod number;
mod parse;
mod string;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashSet;

use serde::{Serialize, Serializer};
use serde_json::Value;

pub(crate) use parse::{ParseError, parse};

/// The key under which serde_json passes a number's digits when `arbitrary_precision` is on.
pub(crate) const NUMBER_TOKEN: &str = "$serde_json::private::Number";

/// The name under which a `RawValue` passes its JSON text through serde.
pub(crate) const RAW_TOKEN: &str = "$serde_json::private::RawValue";

/// What both of those start with.
const RESERVED: &str = "$serde_json::private::";

pub(crate) type Entry<'a> = (Cow<'a, str>, Json<'a>);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Json<'a> {
    #[default]
    Null,
    Bool(bool),
    Integer(i128),
    /// The digits are kept only when the host's serde_json keeps them and the float would lose some.
    Float(f64, Option<Box<str>>),
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<Entry<'a>>),
}

impl<'a> Json<'a> {
    pub(crate) const EMPTY_OBJECT: Self = Self::Object(Vec::new());

    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// The entries of an object, and none for any other value.
    pub(crate) fn entries(&self) -> &[Entry<'a>] {
        match self {
            Self::Object(entries) => entries,
            _ => &[],
        }
    }

    /// The value under `key`, null included.
    pub(crate) fn entry(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The value under `key`. Clients send null for what they leave out, so null is absent.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).filter(|value| !matches!(value, Self::Null))
    }

    /// Moves out what [`get`](Self::get) would return.
    pub(crate) fn take(&mut self, key: &str) -> Option<Self> {
        let Self::Object(entries) = self else { return None };
        let (_, value) = entries.iter_mut().find(|(name, _)| name == key)?;
        Some(std::mem::take(value)).filter(|value| !matches!(value, Self::Null))
    }

    /// A key that this object has more than once.
    pub(crate) fn repeated_key(&self) -> Option<&str> {
        let entries = self.entries();
        if entries.len() > 16 {
            let mut seen = HashSet::with_capacity(entries.len());
            return entries.iter().map(|(key, _)| &**key).find(|key| !seen.insert(*key));
        }
        let mut rest = entries;
        while let [(key, _), later @ ..] = rest {
            if later.iter().any(|(other, _)| other == key) {
                return Some(key);
            }
            rest = later;
        }
        None
    }

    /// Equality as JSON Schema has it: see [`canonical`](Self::canonical).
    pub(crate) fn same_as(&self, other: &Json<'_>) -> bool {
        match (self, other) {
            (Self::Text(ours), Json::Text(theirs)) => ours == theirs,
            (Self::Integer(ours), Json::Integer(theirs)) => ours == theirs,
            (Self::Text(_), _) | (_, Json::Text(_)) => false,
            _ => self.canonical() == other.canonical(),
        }
    }

    /// Bytes that are equal exactly when the values are, whatever the order of keys or the spelling of numbers.
    pub(crate) fn canonical(&self) -> Vec<u8> {
        let mut value = self.clone();
        value.normalize();
        value.to_string().into_bytes()
    }

    /// Sorts keys, and spells whole numbers as integers.
    pub(crate) fn normalize(&mut self) {
        match self {
            Self::Float(float, None) => {
                *self = whole(*float).map_or(Self::Float(*float, None), Self::Integer)
            }
            Self::List(items) => items.iter_mut().for_each(Self::normalize),
            Self::Object(entries) => {
                entries.sort_by(|(a, _), (b, _)| a.cmp(b));
                entries.iter_mut().for_each(|(_, value)| value.normalize());
            }
            _ => {}
        }
    }

    /// The bytes that this has allocated.
    pub(crate) fn footprint(&self) -> usize {
        let owned = |text: &Cow<'_, str>| if let Cow::Owned(text) = text { text.capacity() } else { 0 };
        match self {
            Self::Text(text) => owned(text),
            Self::List(items) => {
                items.capacity() * size_of::<Self>() + items.iter().map(Self::footprint).sum::<usize>()
            }
            Self::Object(entries) => {
                let within = entries.iter().map(|(key, value)| owned(key) + value.footprint());
                entries.capacity() * size_of::<Entry<'_>>() + within.sum::<usize>()
            }
            _ => 0,
        }
    }

    pub(crate) fn to_value(&self) -> Value {
        // Only an integer wider than `Value` can hold fails, and its digits are kept.
        serde_json::to_value(self).unwrap_or_else(|_| self.to_string().into())
    }

    pub(crate) fn into_owned(self) -> Json<'static> {
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => Json::Bool(flag),
            Self::Integer(integer) => Json::Integer(integer),
            Self::Float(float, digits) => Json::Float(float, digits),
            Self::Text(text) => Json::Text(text.into_owned().into()),
            Self::List(items) => Json::List(items.into_iter().map(Self::into_owned).collect()),
            Self::Object(entries) => Json::Object(
                entries
                    .into_iter()
                    .map(|(key, value)| (key.into_owned().into(), value.into_owned()))
                    .collect(),
            ),
        }
    }
}

/// The integer that a float stands for, if it is whole and small enough to have lost no digit.
pub(crate) fn whole(float: f64) -> Option<i128> {
    const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    (float.fract() == 0.0 && float.abs() < EXACT_BELOW).then_some(float as i128)
}

/// A client's text, cut to a length that is fit for a message or a log.
pub(crate) fn clip(text: &str) -> Cow<'_, str> {
    clip_to(text, 128)
}

pub(crate) fn clip_to(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

impl From<&Value> for Json<'static> {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => match number.as_i128() {
                Some(integer) => Self::Integer(integer),
                None => number.as_f64().map_or(Self::Null, |float| Self::Float(float, None)),
            },
            Value::String(text) => Self::Text(text.clone().into()),
            Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Object(map) => {
                Self::Object(map.iter().map(|(key, value)| (key.clone().into(), value.into())).collect())
            }
        }
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Integer(integer) => serializer.serialize_i128(*integer),
            Self::Float(float, None) => serializer.serialize_f64(*float),
            Self::Float(_, Some(digits)) => {
                digits.parse::<serde_json::Number>().map_err(serde::ser::Error::custom)?.serialize(serializer)
            }
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl std::fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}
