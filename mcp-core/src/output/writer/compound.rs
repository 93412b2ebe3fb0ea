//! The inside of an array or object.

use serde::ser::{
    Serialize, SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant, SerializeTuple,
    SerializeTupleStruct, SerializeTupleVariant,
};

use super::key::with_key;
use super::serializer::Writer;
use super::{Step, Stop};

pub(crate) struct Compound<'w, 'o> {
    writer: &'w mut Writer<'o>,
}

impl<'w, 'o> Compound<'w, 'o> {
    #[inline]
    pub(super) fn new(writer: &'w mut Writer<'o>) -> Self {
        Self { writer }
    }

    #[inline]
    fn next(&mut self) -> Step {
        self.writer.next()
    }

    fn field(&mut self, name: &str) -> Step {
        if self.writer.verbatim { Ok(()) } else { self.writer.field(name) }
    }

    #[inline]
    fn close(self, brackets: &[u8]) -> Step {
        if !std::mem::take(&mut self.writer.verbatim) {
            brackets.iter().for_each(|&bracket| self.writer.close(bracket));
        }
        Ok(())
    }
}

macro_rules! compounds {
    ($($kind:ident::$method:ident($($name:ident)?) opens with $open:ident, ends with $brackets:literal;)*) => {$(
        impl $kind for Compound<'_, '_> {
            type Ok = ();
            type Error = Stop;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Step {
                self.$open($($name)?)?;
                value.serialize(&mut *self.writer)
            }

            #[inline]
            fn end(self) -> Step {
                self.close($brackets)
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() opens with next, ends with b"]";
    SerializeTuple::serialize_element() opens with next, ends with b"]";
    SerializeTupleStruct::serialize_field() opens with next, ends with b"]";
    SerializeTupleVariant::serialize_field() opens with next, ends with b"]}";
    SerializeStruct::serialize_field(name) opens with field, ends with b"}";
    SerializeStructVariant::serialize_field(name) opens with field, ends with b"}}";
}

impl SerializeMap for Compound<'_, '_> {
    type Ok = ();
    type Error = Stop;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Step {
        with_key(key, |key| self.writer.field(key))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Step {
        value.serialize(&mut *self.writer)
    }

    #[inline]
    fn end(self) -> Step {
        self.close(b"}")
    }
}
