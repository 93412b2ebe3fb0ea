//! Structs and maps on their way through the shaper.

use std::any::type_name;
use std::borrow::Cow;

use serde::ser::{Error as _, Serialize, SerializeMap, SerializeStruct, SerializeStructVariant};

use super::identity::{Claim, Likeness};
use super::member::{Member, Plan};
use super::name::Name;
use super::rule::Rule;
use super::shaper::{Outcome, Shaper, Source, unsteady};
use crate::json::NUMBER_TOKEN;
use crate::output::writer::{Key, RAW_VALUE, Step, Stop, refuse_err};

pub(crate) struct Object<'s, 'r, 'o> {
    shaper: &'s mut Shaper<'r, 'o>,
    pass: Pass,
    is_variant: bool,
    /// Where this object's rules start in the shaper's matches.
    start: usize,
    /// The rule of the declared type, and how many of the fields that it guards have yet to show.
    awaited: Option<(&'r Rule, usize)>,
    /// After a probe, how many of the keys that it read have yet to show.
    unread: Option<usize>,
    /// The map entry whose key is written: where it starts, and what is to become of it.
    entry: Option<(usize, Member, Plan<'r>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// No rule applies.
    Plain,
    Shaped,
    /// Reads the keys alone, to decide which rules apply. It holds the length of the output before it.
    Probe(usize),
    Omitted,
    /// The one field is JSON text.
    RawValue,
    RawNumber,
}

impl<'s, 'r, 'o> Object<'s, 'r, 'o> {
    pub(super) fn open(shaper: &'s mut Shaper<'r, 'o>, claim: Claim, variant: Option<&str>) -> Step<Self> {
        let (pass, start) = match claim {
            Claim::Struct(RAW_VALUE) => (Pass::RawValue, shaper.matches.len()),
            Claim::Struct(NUMBER_TOKEN) => (Pass::RawNumber, shaper.matches.len()),
            _ => (Pass::Plain, shaper.identify(claim)),
        };
        let (unread, is_variant) = (shaper.probed.take(), variant.is_some());
        let mut object = Self { shaper, pass, is_variant, start, awaited: None, unread, entry: None };
        if start < object.shaper.matches.len() {
            object.choose_pass(claim);
        }
        if matches!(object.pass, Pass::Plain | Pass::Shaped) {
            variant.map_or(Ok(()), |variant| object.shaper.writer.open_variant(variant))?;
            object.shaper.writer.open(b'{')?;
        }
        Ok(object)
    }

    #[inline]
    fn choose_pass(&mut self, claim: Claim) {
        let matches = &self.shaper.matches[self.start..];
        self.pass = if matches.iter().any(|found| found.undecided) {
            Pass::Probe(self.shaper.writer.out.len())
        } else if matches!(claim, Claim::Struct(name) if self.shaper.omits(self.start, name)) {
            Pass::Omitted
        } else {
            let certain = matches.iter().find(|found| found.fields == Likeness::Certain);
            self.awaited = certain.map(|found| (found.rule, found.rule.expected));
            Pass::Shaped
        };
    }

    fn field(&mut self, key: &'static str, value: &dyn Source) -> Step {
        let mark = self.shaper.writer.out.len();
        match self.pass {
            Pass::Plain => {
                self.shaper.writer.field(key)?;
                self.value(mark, Member::default(), Plan::default(), value)
            }
            Pass::Shaped => {
                let member = Member { name: self.shaper.rules.names.find(key), is_entry: false };
                self.tally(member);
                let Some(plan) = self.shaper.plan(self.start, member, key) else { return Ok(()) };
                self.shaper.writer.field(plan.rename.unwrap_or(key))?;
                self.value(mark, member, plan, value)
            }
            Pass::Probe(_) => {
                self.shaper.keys.fields.push(self.shaper.rules.names.find(key));
                Ok(())
            }
            Pass::Omitted => Ok(()),
            Pass::RawValue => self.shaper.raw_value(value),
            Pass::RawNumber => self.shaper.verbatim(value),
        }
    }

    #[inline]
    fn tally(&mut self, member: Member) {
        if let Some(unread) = &mut self.unread {
            *unread = unread.wrapping_sub(1);
        }
        self.notice(member.name);
    }

    fn skip(&mut self, key: &str) {
        if self.awaited.is_some() {
            self.notice(self.shaper.rules.names.find(key));
        }
    }

    #[inline]
    fn notice(&mut self, name: Option<Name>) {
        if let (Some(name), Some((rule, awaited))) = (name, &mut self.awaited) {
            *awaited = awaited.saturating_sub(rule.field(name).is_some_and(|field| field.expected).into());
        }
    }

    #[inline]
    fn value(&mut self, mark: usize, member: Member, plan: Plan<'_>, value: &dyn Source) -> Step {
        let outcome = if plan.converted {
            self.shaper.converted(self.start, member, value)
        } else {
            self.shaper.value(value)
        };
        if outcome? == Outcome::Omitted {
            self.shaper.writer.out.truncate(mark);
        }
        Ok(())
    }

    /// Reads back the key just written from `key_start` on, which is the only way to learn what a key of any
    /// type says. The entry began at `mark`.
    fn key(&mut self, mark: usize, key_start: usize, is_entry: bool) -> Step {
        let Self { shaper, start, .. } = self;
        let quoted = &shaper.writer.out[key_start..];
        if !is_entry && quoted == b"\"Err\"" {
            // All that is left of a flattened `Result`.
            refuse_err("Result", "Err")?;
        }
        let (mut member, mut plan) = (Member { name: None, is_entry }, Some(Plan::default()));
        if self.pass != Pass::Plain {
            let key = unquote(quoted)?;
            if key == RAW_VALUE {
                return Err(Stop::custom("a `RawValue` cannot be flattened or tagged"));
            }
            member.name = shaper.rules.names.find(&key);
            if let Pass::Probe(_) = self.pass {
                if is_entry { &mut shaper.keys.entries } else { &mut shaper.keys.fields }.push(member.name);
                return Ok(());
            }
            plan = shaper.plan(*start, member, &key);
            self.tally(member);
        }
        self.entry = plan.map(|plan| (mark, member, plan));
        let writer = &mut self.shaper.writer;
        match plan {
            Some(Plan { rename: None, .. }) => writer.put(":"),
            _ => {
                writer.out.truncate(mark);
                plan.and_then(|plan| plan.rename).map_or(Ok(()), |name| writer.field(name))
            }
        }
    }

    pub(super) fn entry_value(&mut self, value: &dyn Source) -> Step {
        self.entry.take().map_or(Ok(()), |(mark, member, plan)| self.value(mark, member, plan, value))
    }

    pub(super) fn close(self) -> Step<Outcome> {
        let shaper = self.shaper;
        let outcome = match self.pass {
            Pass::Plain | Pass::Shaped => {
                shaper.writer.close(b'}');
                if self.is_variant {
                    shaper.writer.close(b'}');
                }
                if self.unread.is_some_and(|unread| unread != 0) {
                    return Err(unsteady("a map"));
                }
                if let Some((rule, 1..)) = self.awaited {
                    rule.report_absent_field(&shaper.rules.names)?;
                }
                Outcome::Written
            }
            Pass::Probe(mark) => {
                shaper.writer.out.truncate(mark);
                shaper.matches[self.start..].iter_mut().for_each(|found| found.decide(&shaper.keys));
                shaper.inherited = shaper.matches.len() - self.start;
                shaper.probed =
                    Some(shaper.keys.fields.drain(..).len() + shaper.keys.entries.drain(..).len());
                return Ok(Outcome::Probed);
            }
            Pass::Omitted => Outcome::Omitted,
            Pass::RawValue | Pass::RawNumber => return Ok(Outcome::Written),
        };
        shaper.matches.truncate(self.start);
        Ok(outcome)
    }
}

fn unquote(json: &[u8]) -> Step<Cow<'_, str>> {
    match json {
        [b'"', plain @ .., b'"'] if !plain.contains(&b'\\') => {
            str::from_utf8(plain).map(Cow::Borrowed).map_err(Stop::custom)
        }
        _ => serde_json::from_slice(json).map(Cow::Owned).map_err(Stop::custom),
    }
}

impl SerializeMap for Object<'_, '_, '_> {
    type Ok = Outcome;
    type Error = Stop;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Step {
        let writer = &mut self.shaper.writer;
        let mark = writer.out.len();
        writer.next()?;
        let key_start = writer.out.len();
        key.serialize(Key(writer))?;
        // Only serde's derive and hand-written impls pass a bare `str`. A collection passes a reference.
        self.key(mark, key_start, type_name::<T>() != type_name::<str>())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Step {
        self.entry_value(&value)
    }

    fn end(self) -> Step<Outcome> {
        self.close()
    }
}

macro_rules! structs {
    ($($kind:ident)*) => {$(
        impl $kind for Object<'_, '_, '_> {
            type Ok = Outcome;
            type Error = Stop;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Step {
                self.field(key, &value)
            }

            fn skip_field(&mut self, key: &'static str) -> Step {
                self.skip(key);
                Ok(())
            }

            fn end(self) -> Step<Outcome> {
                self.close()
            }
        }
    )*};
}

structs! { SerializeStruct SerializeStructVariant }
