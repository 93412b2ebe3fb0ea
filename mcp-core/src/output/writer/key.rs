//! Map keys, which JSON wants as strings.

use std::fmt::Display;

use serde::ser::{Error as _, Impossible, Serialize, Serializer};

use super::serializer::Writer;
use super::{Step, Stop};

pub(crate) struct Key<'w, 'o>(pub(crate) &'w mut Writer<'o>);

impl Key<'_, '_> {
    fn quoted(self, scalar: impl Serialize) -> Step {
        self.0.out.push(b'"');
        scalar.serialize(&mut *self.0)?;
        self.0.out.push(b'"');
        Ok(())
    }
}

fn refuse<T>() -> Step<T> {
    Err(Stop::custom("a map key must be a string, a finite number or a boolean"))
}

macro_rules! quoted {
    ($($method:ident($scalar:ty))*) => {$(
        fn $method(self, value: $scalar) -> Step {
            self.quoted(value)
        }
    )*};
}

macro_rules! refused {
    ($($method:ident($($argument:ty),*) -> $ok:ty;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Step<$ok> {
            refuse()
        }
    )*};
}

type Never = Impossible<(), Stop>;

impl Serializer for Key<'_, '_> {
    type Ok = ();
    type Error = Stop;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStruct = Never;
    type SerializeStructVariant = Never;

    quoted! {
        serialize_bool(bool)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
    }

    refused! {
        serialize_bytes(&[u8]) -> ();
        serialize_none() -> ();
        serialize_unit() -> ();
        serialize_unit_struct(&'static str) -> ();
        serialize_seq(Option<usize>) -> Never;
        serialize_tuple(usize) -> Never;
        serialize_tuple_struct(&'static str, usize) -> Never;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Never;
        serialize_map(Option<usize>) -> Never;
        serialize_struct(&'static str, usize) -> Never;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Never;
    }

    fn serialize_f32(self, value: f32) -> Step {
        if value.is_finite() { self.quoted(value) } else { refuse() }
    }

    fn serialize_f64(self, value: f64) -> Step {
        if value.is_finite() { self.quoted(value) } else { refuse() }
    }

    fn serialize_char(self, value: char) -> Step {
        self.0.serialize_char(value)
    }

    fn serialize_str(self, text: &str) -> Step {
        self.0.serialize_str(text)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Step {
        self.0.collect_str(value)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Step {
        self.0.serialize_str(variant)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Step {
        self.0.unwrap(|writer| value.serialize(Key(writer)))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Step {
        self.serialize_some(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Step {
        refuse()
    }
}
