//! Map keys, which JSON wants as strings.

use serde::ser::{Error as _, Impossible, Serialize, Serializer};

use super::{Step, Stop, WriteError};

/// Passes the text of a map key, of whatever type, to `take`.
#[inline]
pub(crate) fn with_key<T: Serialize + ?Sized>(key: &T, take: impl FnOnce(&str) -> Step) -> Step {
    key.serialize(Key { take, wrappers_left: 32 })
}

struct Key<F> {
    take: F,
    /// Ends a cycle of newtypes.
    wrappers_left: u8,
}

fn refuse<T>() -> Step<T> {
    Err(Stop::custom("a map key must be a string, a finite number or a boolean"))
}

macro_rules! integers {
    ($($method:ident($scalar:ty))*) => {$(
        fn $method(self, value: $scalar) -> Step {
            (self.take)(itoa::Buffer::new().format(value))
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

impl<F: FnOnce(&str) -> Step> Serializer for Key<F> {
    type Ok = ();
    type Error = Stop;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStruct = Never;
    type SerializeStructVariant = Never;

    integers! {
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

    fn serialize_bool(self, value: bool) -> Step {
        (self.take)(if value { "true" } else { "false" })
    }

    fn serialize_f32(self, value: f32) -> Step {
        if value.is_finite() { (self.take)(zmij::Buffer::new().format_finite(value)) } else { refuse() }
    }

    fn serialize_f64(self, value: f64) -> Step {
        if value.is_finite() { (self.take)(zmij::Buffer::new().format_finite(value)) } else { refuse() }
    }

    fn serialize_char(self, value: char) -> Step {
        (self.take)(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Step {
        (self.take)(text)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Step {
        (self.take)(variant)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Step {
        let wrappers_left = self.wrappers_left.checked_sub(1).ok_or(WriteError::TooDeep)?;
        value.serialize(Self { wrappers_left, ..self })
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
