//! Builds the tree from serde_json's parser, within a depth limit.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{Json, NUMBER_TOKEN, RAW_TOKEN};

#[derive(Debug)]
pub(crate) enum ParseError {
    Malformed(serde_json::Error),
    TooDeep,
    /// `Value` parses the text under [`RAW_TOKEN`] afresh, so layers of it could overflow the stack.
    ReservedKey,
}

/// Parses `text`, in which lists and objects may nest `depth` deep.
pub(crate) fn parse(text: &str, depth: usize) -> Result<Json<'_>, ParseError> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = Tree { depth }.deserialize(&mut parser).and_then(|value| parser.end().map(|()| value));
    // Any value fits the tree, so the only data errors are our own.
    value.map_err(|error| match error.is_data() {
        true if error.to_string().starts_with(RAW_TOKEN) => ParseError::ReservedKey,
        true => ParseError::TooDeep,
        false => ParseError::Malformed(error),
    })
}

#[derive(Clone, Copy)]
struct Tree {
    depth: usize,
}

impl Tree {
    fn nested<E: de::Error>(self) -> Result<Self, E> {
        self.depth.checked_sub(1).map(|depth| Self { depth }).ok_or_else(|| E::custom("too deep"))
    }
}

impl<'de> DeserializeSeed<'de> for Tree {
    type Value = Json<'de>;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Json<'de>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Tree {
    type Value = Json<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json<'de>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Json<'de>, E> {
        Ok(Json::Bool(flag))
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Json<'de>, E> {
        Ok(Json::Integer(integer.into()))
    }

    fn visit_u64<E>(self, integer: u64) -> Result<Json<'de>, E> {
        Ok(Json::Integer(integer.into()))
    }

    fn visit_f64<E>(self, float: f64) -> Result<Json<'de>, E> {
        Ok(Json::Float(float, None))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Json<'de>, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json<'de>, E> {
        Ok(Json::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Json<'de>, A::Error> {
        let nested = self.nested()?;
        let Some(first) = list.next_element_seed(nested)? else { return Ok(Json::List(Vec::new())) };
        // A `Vec` starts with room for four, so `[[[1]]]` would take over 70 times the bytes that it came in.
        let Some(second) = list.next_element_seed(nested)? else { return Ok(Json::List(vec![first])) };
        let mut items = Vec::with_capacity(4);
        items.extend([first, second]);
        while let Some(item) = list.next_element_seed(nested)? {
            items.push(item);
        }
        Ok(Json::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Json<'de>, A::Error> {
        let mut entries = Vec::new();
        let mut key = object.next_key_seed(Key)?;
        if key.as_deref() == Some(NUMBER_TOKEN) {
            let value = object.next_value_seed(Self { depth: self.depth.saturating_sub(1) })?;
            if let Some(number) = value.as_str().and_then(exact_number) {
                return Ok(number);
            }
            entries.push((NUMBER_TOKEN.into(), value));
            key = object.next_key_seed(Key)?;
        }
        let nested = self.nested()?;
        while let Some(name) = key {
            if name == RAW_TOKEN {
                return Err(de::Error::custom(RAW_TOKEN));
            }
            let value = object.next_value_seed(nested)?;
            key = object.next_key_seed(Key)?;
            if entries.is_empty() {
                entries = Vec::with_capacity(if key.is_some() { 4 } else { 1 });
            }
            entries.push((name, value));
        }
        Ok(Json::Object(entries))
    }
}

fn exact_number(digits: &str) -> Option<Json<'static>> {
    let number = digits.parse::<serde_json::Number>().ok()?;
    if let Some(integer) = number.as_i128() {
        return Some(Json::Integer(integer));
    }
    let float = number.as_f64()?;
    let padded = digits.contains('.') && !digits.contains(['e', 'E']);
    let significant = if padded { digits.trim_end_matches('0') } else { digits };
    let lossless = significant.len() <= f64::DIGITS as usize || float.to_string() == significant;
    Some(Json::Float(float, (!lossless).then(|| digits.into())))
}

struct Key;

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Cow<'de, str>;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Key {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_borrowed_str<E>(self, key: &'de str) -> Result<Self::Value, E> {
        Ok(key.into())
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(key.to_owned().into())
    }
}
