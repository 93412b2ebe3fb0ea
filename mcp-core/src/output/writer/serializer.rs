//! The serializer. Its generic methods only forward, so each user type adds little code.

use std::fmt::{self, Display, Write as _};

use serde::ser::{Error as _, Serialize, Serializer};

use super::compound::Compound;
use super::string::{PIECE, extend_str, pieces, write_str};
use super::{Bounds, Step, Stop, WriteError};
use crate::json::{NUMBER_TOKEN, RAW_TOKEN};

/// Newtypes and `Some` open no bracket, yet a cycle can run through them alone. They have an allowance
/// of their own: this many for each level of depth.
const WRAPPERS_PER_LEVEL: usize = 8;

pub(crate) struct Writer<'o> {
    pub(crate) out: &'o mut Vec<u8>,
    start: usize,
    end: usize,
    levels_left: usize,
    wrappers_left: usize,
    /// The next string is JSON text, from a `RawValue` or a number of arbitrary precision.
    pub(crate) verbatim: bool,
}

impl<'o> Writer<'o> {
    pub(crate) fn new(out: &'o mut Vec<u8>, bounds: Bounds) -> Self {
        Self {
            start: out.len(),
            end: out.len().saturating_add(bounds.bytes),
            out,
            levels_left: bounds.depth,
            wrappers_left: bounds.depth.saturating_add(1).saturating_mul(WRAPPERS_PER_LEVEL),
            verbatim: false,
        }
    }

    pub(crate) fn finish(self, outcome: Step) -> Result<(), WriteError> {
        outcome.and_then(|()| self.room_for(0)).map_err(|stop| {
            self.out.truncate(self.start);
            *stop.0
        })
    }

    #[inline]
    pub(crate) fn room_for(&self, bytes: usize) -> Step {
        if self.out.len() + bytes > self.end { Err(WriteError::TooLarge.into()) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn put(&mut self, text: &str) -> Step {
        self.out.extend_from_slice(text.as_bytes());
        Ok(())
    }

    #[inline]
    pub(crate) fn open(&mut self, bracket: u8) -> Step {
        spend(&mut self.levels_left)?;
        self.out.push(bracket);
        Ok(())
    }

    /// Writes `{"variant":`.
    pub(crate) fn open_variant(&mut self, variant: &str) -> Step {
        self.open(b'{')?;
        self.field(variant)
    }

    #[inline]
    pub(crate) fn close(&mut self, bracket: u8) {
        self.levels_left += 1;
        self.out.push(bracket);
    }

    /// Steps into a newtype or `Some`.
    #[inline]
    pub(crate) fn enter_wrapper(&mut self) -> Step {
        spend(&mut self.wrappers_left)
    }

    #[inline]
    pub(crate) fn leave_wrapper(&mut self) {
        self.wrappers_left += 1;
    }

    /// Starts a member of an array or object. Every member passes through here, so this check ends an
    /// endless iterator.
    #[inline]
    pub(crate) fn next(&mut self) -> Step {
        self.separate();
        self.room_for(0)
    }

    #[inline]
    pub(crate) fn separate(&mut self) {
        if !matches!(self.out.last(), Some(b'[' | b'{')) {
            self.out.push(b',');
        }
    }

    /// Starts a member of an object, up to its colon.
    #[inline]
    pub(crate) fn field(&mut self, name: &str) -> Step {
        self.separate();
        self.room_for(name.len())?;
        write_str(self.out, name);
        self.put(":")
    }

    /// Adds `text` to the string just written, and stops within one piece of the size bound.
    fn extend_str(&mut self, text: &str) -> Step {
        self.room_for(text.len())?;
        self.out.reserve(text.len());
        pieces(text).try_for_each(|piece| {
            extend_str(self.out, piece);
            self.room_for(0)
        })
    }

    fn display(&mut self, value: &dyn Display) -> Step {
        struct Sink<'w, 'o>(&'w mut Writer<'o>, Step);

        impl fmt::Write for Sink<'_, '_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                if self.1.is_ok() {
                    self.1 = self.0.extend_str(text);
                }
                self.1.as_ref().map_or(Err(fmt::Error), |()| Ok(()))
            }
        }

        self.put("\"\"")?;
        let mut sink = Sink(self, Ok(()));
        let formatted = write!(sink, "{value}");
        sink.1.and(formatted.map_err(Stop::custom))
    }

    /// Copies JSON text that serde_json has validated, without the space between its tokens.
    fn compact(&mut self, json: &str) -> Step {
        let mut rest = json.as_bytes();
        while let Some(&byte) = rest.first() {
            let mut token = 1;
            match byte {
                b' ' | b'\t' | b'\n' | b'\r' => {}
                b'[' | b'{' => self.open(byte)?,
                b']' | b'}' => self.close(byte),
                b'"' => {
                    token = string_len(rest);
                    self.room_for(token)?;
                    self.out.extend_from_slice(&rest[..token]);
                }
                _ => self.out.push(byte),
            }
            self.room_for(0)?;
            rest = &rest[token..];
        }
        Ok(())
    }
}

#[inline]
fn spend(allowance: &mut usize) -> Step {
    *allowance = allowance.checked_sub(1).ok_or(WriteError::TooDeep)?;
    Ok(())
}

/// The length of the JSON string that `json` starts with, quotes included.
fn string_len(json: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = json.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    json.len()
}

macro_rules! integers {
    ($($method:ident($integer:ty))*) => {$(
        fn $method(self, value: $integer) -> Step {
            self.put(itoa::Buffer::new().format(value))
        }
    )*};
}

macro_rules! floats {
    ($($method:ident($float:ty))*) => {$(
        fn $method(self, value: $float) -> Step {
            if value.is_finite() { self.put(zmij::Buffer::new().format_finite(value)) } else { self.put("null") }
        }
    )*};
}

impl<'w, 'o> Serializer for &'w mut Writer<'o> {
    type Ok = ();
    type Error = Stop;
    type SerializeSeq = Compound<'w, 'o>;
    type SerializeTuple = Compound<'w, 'o>;
    type SerializeTupleStruct = Compound<'w, 'o>;
    type SerializeTupleVariant = Compound<'w, 'o>;
    type SerializeMap = Compound<'w, 'o>;
    type SerializeStruct = Compound<'w, 'o>;
    type SerializeStructVariant = Compound<'w, 'o>;

    integers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
    }
    floats! { serialize_f32(f32) serialize_f64(f64) }

    fn serialize_bool(self, value: bool) -> Step {
        if value { self.put("true") } else { self.put("false") }
    }

    fn serialize_char(self, value: char) -> Step {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Step {
        if self.verbatim {
            self.compact(text)
        } else if text.len() <= PIECE {
            write_str(self.out, text);
            Ok(())
        } else {
            self.put("\"\"")?;
            self.extend_str(text)
        }
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Step {
        self.display(&value)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Step {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Step {
        self.put("null")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Step {
        self.enter_wrapper()?;
        value.serialize(&mut *self)?;
        self.leave_wrapper();
        Ok(())
    }

    fn serialize_unit(self) -> Step {
        self.put("null")
    }

    fn serialize_unit_struct(self, _: &'static str) -> Step {
        self.put("null")
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Step {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Step {
        self.serialize_some(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Step {
        refuse_err(name, variant)?;
        self.open_variant(variant)?;
        value.serialize(&mut *self)?;
        self.close(b'}');
        Ok(())
    }

    fn serialize_seq(self, _: Option<usize>) -> Step<Compound<'w, 'o>> {
        self.open(b'[')?;
        Ok(Compound::new(self))
    }

    fn serialize_tuple(self, _: usize) -> Step<Compound<'w, 'o>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Step<Compound<'w, 'o>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Step<Compound<'w, 'o>> {
        self.open_variant(variant)?;
        self.serialize_seq(None)
    }

    fn serialize_map(self, _: Option<usize>) -> Step<Compound<'w, 'o>> {
        self.open(b'{')?;
        Ok(Compound::new(self))
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Step<Compound<'w, 'o>> {
        if name == RAW_TOKEN || name == NUMBER_TOKEN {
            self.verbatim = true;
            return Ok(Compound::new(self));
        }
        self.serialize_map(None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Step<Compound<'w, 'o>> {
        self.open_variant(variant)?;
        self.serialize_map(None)
    }
}

/// An error may hold secrets, and a client would take `{"Err": …}` for a success.
pub(crate) fn refuse_err(name: &str, variant: &str) -> Step {
    if name == "Result" && variant == "Err" { Err(Stop::custom("the value holds an `Err`")) } else { Ok(()) }
}
