//! serde's side of the shaper. Its generic methods only forward.

use std::fmt::Display;

use serde::{Serialize, Serializer};

use super::identity::Claim;
use super::list::List;
use super::object::Object;
use super::shaper::{Outcome, Shaper, Source};
use crate::output::media::Medium;
use crate::output::writer::{Step, Stop, refuse_err};

impl Shaper<'_, '_> {
    fn newtype(&mut self, name: &'static str, value: &dyn Source) -> Step<Outcome> {
        let mark = self.writer.out.len();
        let outcome = self.wrapper(name, &mut |shaper| shaper.unwrap(value))?;
        if let Some(medium) = Medium::named(name).filter(|_| outcome == Outcome::Written) {
            self.restyle(mark, medium)?;
        }
        Ok(outcome)
    }

    fn newtype_variant(&mut self, name: &'static str, variant: &str, value: &dyn Source) -> Step<Outcome> {
        refuse_err(name, variant)?;
        self.wrapper(name, &mut |shaper| {
            let mark = shaper.writer.out.len();
            shaper.writer.open_variant(variant)?;
            if shaper.value(value)? == Outcome::Omitted {
                shaper.writer.out.truncate(mark + 1);
            }
            shaper.writer.close(b'}');
            Ok(Outcome::Written)
        })
    }
}

macro_rules! unshaped {
    ($($method:ident($($value:ident: $kind:ty)?))*) => {$(
        fn $method(self, $($value: $kind)?) -> Step<Outcome> {
            self.writer.$method($($value)?).map(|()| Outcome::Written)
        }
    )*};
}

impl<'s, 'r, 'o> Serializer for &'s mut Shaper<'r, 'o> {
    type Ok = Outcome;
    type Error = Stop;
    type SerializeSeq = List<'s, 'r, 'o>;
    type SerializeTuple = List<'s, 'r, 'o>;
    type SerializeTupleStruct = List<'s, 'r, 'o>;
    type SerializeTupleVariant = List<'s, 'r, 'o>;
    type SerializeMap = Object<'s, 'r, 'o>;
    type SerializeStruct = Object<'s, 'r, 'o>;
    type SerializeStructVariant = Object<'s, 'r, 'o>;

    unshaped! {
        serialize_i8(value: i8) serialize_i16(value: i16) serialize_i32(value: i32) serialize_i64(value: i64)
        serialize_u8(value: u8) serialize_u16(value: u16) serialize_u32(value: u32) serialize_u64(value: u64)
        serialize_i128(value: i128) serialize_u128(value: u128)
        serialize_f32(value: f32) serialize_f64(value: f64)
        serialize_bool(value: bool) serialize_char(value: char)
        serialize_str(value: &str) serialize_bytes(value: &[u8])
        serialize_none() serialize_unit()
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Step<Outcome> {
        self.writer.collect_str(value).map(|()| Outcome::Written)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Step<Outcome> {
        self.unwrap(&value)
    }

    fn serialize_unit_struct(self, name: &'static str) -> Step<Outcome> {
        self.wrapper(name, &mut |shaper| shaper.serialize_unit())
    }

    fn serialize_unit_variant(self, name: &'static str, _: u32, variant: &'static str) -> Step<Outcome> {
        if !self.rules.screens_values {
            return self.serialize_str(variant);
        }
        self.wrapper(name, &mut |shaper| shaper.serialize_str(variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Step<Outcome> {
        self.newtype(name, &value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Step<Outcome> {
        self.newtype_variant(name, variant, &value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Step<List<'s, 'r, 'o>> {
        List::sequence(self)
    }

    fn serialize_tuple(self, _: usize) -> Step<List<'s, 'r, 'o>> {
        List::tuple(self, None, None)
    }

    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Step<List<'s, 'r, 'o>> {
        List::tuple(self, Some(name), None)
    }

    fn serialize_tuple_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Step<List<'s, 'r, 'o>> {
        List::tuple(self, Some(name), Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Step<Object<'s, 'r, 'o>> {
        Object::open(self, Claim::Map, None)
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Step<Object<'s, 'r, 'o>> {
        Object::open(self, Claim::Struct(name), None)
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Step<Object<'s, 'r, 'o>> {
        Object::open(self, Claim::Struct(name), Some(variant))
    }
}
