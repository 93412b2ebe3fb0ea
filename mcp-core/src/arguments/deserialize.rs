//! Deserializes parameters from checked arguments, borrowing their text.

use std::any::type_name;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer, MapDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde::forward_to_deserialize_any;

use super::Fault;
use crate::json::{self, Entry, Json, NUMBER_TOKEN, RAW_TOKEN};

pub(crate) fn deserialize_named<'a, T: Deserialize<'a>>(
    arguments: &'a Json<'a>,
    name: &str,
) -> Result<T, Fault> {
    match arguments.entry(name) {
        Some(value) => T::deserialize(Node(value)),
        None => T::deserialize(Absent),
    }
    .map_err(|fault| fault.under_key(name))
}

pub(crate) fn deserialize_flattened<'a, T: Deserialize<'a>>(arguments: &'a Json<'a>) -> Result<T, Fault> {
    T::deserialize(Flattened(arguments.entries()))
}

/// The name of `T`, given the name of `Option<T>`. serde offers no other way to see inside an option.
pub(super) fn option_of(name: &str) -> Option<&str> {
    name.strip_prefix(type_name::<Option<()>>().strip_suffix("()>")?)
}

#[derive(Clone, Copy)]
struct Node<'a>(&'a Json<'a>);

impl<'a> Deserializer<'a> for Node<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0 {
            Json::Null => visitor.visit_unit(),
            Json::Bool(flag) => visitor.visit_bool(*flag),
            Json::Integer(integer) => visit_integer(*integer, visitor),
            Json::Float(float, None) => visitor.visit_f64(*float),
            Json::Float(_, Some(digits)) => visitor.visit_map(token(NUMBER_TOKEN, digits.to_string())),
            Json::Text(text) => visitor.visit_borrowed_str(text),
            Json::List(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Json::Object(entries) => visitor.visit_map(Fields::new(entries, None)),
        }
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0 {
            Json::Float(float, _) => visitor.visit_f64(*float),
            Json::Integer(integer) => visitor.visit_f64(*integer as f64),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        // `Option<Option<T>>` tells null, which is `Some(None)`, from absence.
        match self.0 {
            Json::Null if option_of(type_name::<V::Value>()).and_then(option_of).is_none() => {
                visitor.visit_none()
            }
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, name: &str, visitor: V) -> Result<V::Value, Fault> {
        match name {
            RAW_TOKEN => visitor.visit_map(token(RAW_TOKEN, self.0.to_string())),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        match self.0 {
            Json::Text(variant) => visitor.visit_enum(BorrowedStrDeserializer::new(variant)),
            Json::Object(entries) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Fields::new(entries, None)))
            }
            other => Err(Fault::expected("a name, or an object with one key", other)),
        }
    }

    /// The schema of a struct without fields is that of any object, so its rule lets every key through.
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match (fields, self.0.entries()) {
            ([], [(key, _), ..]) => Err(Fault::unknown_key(key, std::iter::empty())),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier
    }
}

/// Only the 128-bit types take `visit_i128`.
fn visit_integer<'a, V: Visitor<'a>>(integer: i128, visitor: V) -> Result<V::Value, Fault> {
    match (u64::try_from(integer), i64::try_from(integer)) {
        (Ok(unsigned), _) => visitor.visit_u64(unsigned),
        (_, Ok(signed)) => visitor.visit_i64(signed),
        _ => visitor.visit_i128(integer),
    }
}

fn token<'a>(key: &'static str, text: String) -> impl de::MapAccess<'a, Error = Fault> {
    MapDeserializer::new(std::iter::once((key, text)))
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Json<'a>>>);

impl<'a> de::SeqAccess<'a> for Items<'a> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Node(item)).map(Some).map_err(|fault| fault.under_index(index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

struct Fields<'a> {
    entries: std::slice::Iter<'a, Entry<'a>>,
    only: Option<&'static [&'static str]>,
    current: Option<&'a Entry<'a>>,
}

impl<'a> Fields<'a> {
    fn new(entries: &'a [Entry<'a>], only: Option<&'static [&'static str]>) -> Self {
        Self { entries: entries.iter(), only, current: None }
    }
}

impl<'a> de::MapAccess<'a> for Fields<'a> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.current = self.entries.find(|(key, _)| self.only.is_none_or(|names| names.contains(&&**key)));
        let Some((key, _)) = self.current else { return Ok(None) };
        seed.deserialize(Key(key)).map(Some).map_err(|fault| fault.under_key(key))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, value) = self.current.ok_or_else(|| Fault::custom("a value has no key"))?;
        seed.deserialize(Node(value)).map_err(|fault| fault.under_key(key))
    }
}

/// A key, which a map's type may want as a number or a boolean.
struct Key<'a>(&'a str);

macro_rules! parse_key {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
            match json::parse(self.0, 0) {
                Ok(Json::Bool(flag)) => visitor.visit_bool(flag),
                Ok(Json::Integer(integer)) => visit_integer(integer, visitor),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'a> Deserializer<'a> for Key<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.0))
    }

    parse_key! {
        deserialize_bool deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}

/// An argument that was left out, which only an `Option` takes.
struct Absent;

impl<'a> Deserializer<'a> for Absent {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value, Fault> {
        Err(Fault::new("missing"))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_none()
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// All the arguments, of which a struct gets those that it names.
struct Flattened<'a>(&'a [Entry<'a>]);

impl<'a> Deserializer<'a> for Flattened<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(Fields::new(self.0, None))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_map(Fields::new(self.0, Some(fields)))
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
