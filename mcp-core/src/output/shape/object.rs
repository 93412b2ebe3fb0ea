//! Structs and maps on their way through the shaper.

use std::any::type_name;

use serde::ser::{Error as _, Serialize, SerializeMap, SerializeStruct, SerializeStructVariant};

use super::identity::Claim;
use super::member::Member;
use super::memo::{Label, Shortcut};
use super::shaper::{Outcome, Shaper, Source, unsteady};
use super::variant::{Holder, is_adjacent_tag};
use crate::json::{NUMBER_TOKEN, RAW_TOKEN};
use crate::output::writer::{Step, Stop, refuse_err, with_key};

pub(crate) struct Object<'s, 'r, 'o> {
    shaper: &'s mut Shaper<'r, 'o>,
    pass: Pass,
    is_variant: bool,
    /// No rule applies to it, and none could omit one of its values.
    direct: bool,
    /// Where this object's rules start in the shaper's matches.
    start: usize,
    /// Where the memo keeps the shortcuts for its fields, and which one is likely to be next.
    kind: Option<usize>,
    next_shortcut: usize,
    /// It is an adjacently tagged enum, whose content is audited in its place.
    is_envelope: bool,
    /// After a probe, how many of the keys that it read have yet to show.
    unread: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// No rule applies.
    Plain,
    Shaped,
    /// Reads the keys alone, to decide which rules apply.
    Probe,
    Omitted,
    /// The one field is JSON text.
    RawValue,
    RawNumber,
}

/// How a struct's field goes on.
#[derive(Clone, Copy)]
enum Route {
    /// Its key is written from this position on, and its value is to follow.
    Write(usize),
    Skip,
    Decide,
}

impl<'s, 'r, 'o> Object<'s, 'r, 'o> {
    #[inline]
    pub(super) fn open(shaper: &'s mut Shaper<'r, 'o>, claim: Claim, variant: Option<&str>) -> Step<Self> {
        let (pass, (start, kind)) = match claim {
            Claim::Struct(RAW_TOKEN) => (Pass::RawValue, (shaper.matches.len(), None)),
            Claim::Struct(NUMBER_TOKEN) => (Pass::RawNumber, (shaper.matches.len(), None)),
            _ => (Pass::Plain, shaper.identify(claim)),
        };
        let (unread, is_variant) = (shaper.probed.take(), variant.is_some());
        let mut object = Self {
            shaper,
            pass,
            is_variant,
            direct: false,
            start,
            kind,
            next_shortcut: 0,
            is_envelope: false,
            unread,
        };
        if start < object.shaper.matches.len() {
            object.choose_pass(claim);
        }
        object.direct = object.pass == Pass::Plain && !object.shaper.rules.screens_values;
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
            Pass::Probe
        } else if matches!(claim, Claim::Struct(name) if self.shaper.omits(self.start, name)) {
            Pass::Omitted
        } else {
            Pass::Shaped
        };
    }

    fn shortcut(&mut self, key: &'static str, declared: &'static str) -> Route {
        let Shaper { memo, writer, .. } = &mut *self.shaper;
        let shortcut =
            self.kind.and_then(|kind| memo.kind(kind).shortcut(&mut self.next_shortcut, key, declared));
        let Some(shortcut) = shortcut else { return Route::Decide };
        let noticed = shortcut.noticed;
        let route = match &shortcut.fate {
            Ok(label) => {
                let mark = writer.out.len();
                writer.separate();
                label.write(writer.out);
                Route::Write(mark)
            }
            Err(dropped) => {
                dropped.log(key);
                Route::Skip
            }
        };
        if let Some(member) = noticed {
            self.shaper.notice(self.start, member);
        }
        route
    }

    fn field(&mut self, key: &'static str, declared: &'static str, value: &dyn Source) -> Step {
        let name = match self.pass {
            Pass::Plain => None,
            Pass::Shaped => self.shaper.rules.names.find(key),
            Pass::Probe => {
                self.shaper.keys.fields.push(self.shaper.rules.names.find(key));
                return Ok(());
            }
            Pass::Omitted => return Ok(()),
            Pass::RawValue => return self.shaper.raw_value(value),
            Pass::RawNumber => return self.shaper.verbatim(value),
        };
        let member = Member { name, is_entry: false };
        let noticed = self.tally(member).then_some(member);
        let holder = if self.is_envelope { Holder::Envelope } else { Holder::Struct };
        if self.pass == Pass::Shaped && is_adjacent_tag(declared) {
            (self.is_envelope, self.kind) = (true, None);
        }
        let fate = match self.shaper.plan(self.start, member) {
            Ok(plan) => {
                let mark = self.shaper.writer.out.len();
                self.shaper.writer.field(plan.rename.unwrap_or(key))?;
                self.shaper.inherit_from_variant(self.start, holder, key);
                let written = &self.shaper.writer.out[mark..];
                let label = self
                    .kind
                    .filter(|_| !plan.converted && self.shaper.inherited == 0)
                    .and_then(|_| Label::new(written.strip_prefix(b",").unwrap_or(written)));
                self.shaper.planned(self.start, mark, member, plan, value)?;
                // A value that was omitted must be screened again.
                label.filter(|_| self.shaper.writer.out.len() > mark).map(Ok)
            }
            Err(dropped) => {
                dropped.log(key);
                Some(Err(dropped))
            }
        };
        if let (Some(kind), Some(fate)) = (self.kind, fate) {
            self.shaper.memo.kind(kind).shortcuts.push(Shortcut { key, declared, noticed, fate });
        }
        Ok(())
    }

    /// Counts a key, and tells whether it matters to the audit.
    #[inline]
    fn tally(&mut self, member: Member) -> bool {
        if let Some(unread) = &mut self.unread {
            *unread = unread.wrapping_sub(1);
        }
        self.shaper.notice(self.start, member)
    }

    fn skip(&mut self, key: &str) {
        if self.pass == Pass::Shaped
            && self.shaper.matches[self.start..].iter().any(|found| found.awaited > 0)
        {
            self.shaper
                .notice(self.start, Member { name: self.shaper.rules.names.find(key), is_entry: false });
        }
    }

    /// Starts a map's entry. `is_entry` is false for a key that is the field of some struct.
    pub(super) fn key(&mut self, key: &str, is_entry: bool) -> Step {
        if !is_entry && key == "Err" {
            // All that is left of a flattened `Result`.
            return refuse_err("Result", key);
        }
        let shaper = &mut *self.shaper;
        if self.direct {
            return shaper.writer.field(key);
        } else if key == RAW_TOKEN {
            return Err(Stop::custom("a `RawValue` cannot be flattened or tagged"));
        }
        let member = Member { name: shaper.rules.names.find(key), is_entry };
        if self.pass == Pass::Probe {
            let keys = if is_entry { &mut shaper.keys.entries } else { &mut shaper.keys.fields };
            keys.push(member.name);
            return shaper.writer.room_for(keys.len());
        }
        self.tally(member);
        let shaper = &mut *self.shaper;
        match shaper.plan(self.start, member) {
            Ok(plan) => {
                shaper.entry = Some((shaper.writer.out.len(), member, plan));
                shaper.writer.field(plan.rename.unwrap_or(key))?;
                if !is_entry {
                    shaper.inherit_from_variant(self.start, Holder::Map, key);
                }
            }
            Err(dropped) => dropped.log(key),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn entry_value(&mut self, value: &impl Source) -> Step {
        if self.direct {
            self.shaper.member(self.shaper.writer.out.len(), value)
        } else {
            self.shaper.entry_value(self.start, value)
        }
    }

    pub(super) fn close(self) -> Step<Outcome> {
        let shaper = self.shaper;
        let outcome = match self.pass {
            Pass::Plain | Pass::Shaped => {
                // Shortcuts leave the size bound to this.
                shaper.writer.room_for(0)?;
                shaper.writer.close(b'}');
                if self.is_variant {
                    shaper.writer.close(b'}');
                }
                if self.unread.is_some_and(|unread| unread != 0) {
                    return Err(unsteady("a map"));
                }
                if !self.is_envelope {
                    shaper.audit(self.start)?;
                }
                Outcome::Written
            }
            Pass::Probe => {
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

impl SerializeMap for Object<'_, '_, '_> {
    type Ok = Outcome;
    type Error = Stop;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Step {
        // Only serde's derive and hand-written impls pass a bare `str`. A collection passes a reference.
        with_key(key, |key| self.key(key, type_name::<T>() != type_name::<str>()))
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
                match self.shortcut(key, type_name::<T>()) {
                    Route::Write(mark) => self.shaper.member(mark, &value),
                    Route::Skip => Ok(()),
                    Route::Decide => self.field(key, type_name::<T>(), &value),
                }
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
