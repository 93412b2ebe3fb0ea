//! Drives one value through the rules and into the writer.

use std::any::type_name;

use serde::ser::{Error as _, Serialize};
use serde_json::Value;

use super::identity::{Keys, Match};
use super::member::{Member, Plan};
use super::memo::Memo;
use super::rule::{NOTHING_LEFT, Rules};
use crate::output::media::{Media, Medium};
use crate::output::writer::{Bounds, Step, Stop, WriteError, Writer};
use crate::output::{Recipient, Shaping};

/// A serializable value with its type erased, so that the logic here is compiled once.
pub(crate) trait Source {
    fn declared(&self) -> &'static str;
    fn feed(&self, shaper: &mut Shaper<'_, '_>) -> Step<Outcome>;
}

impl<T: Serialize> Source for T {
    fn declared(&self) -> &'static str {
        type_name::<T>()
    }

    #[inline]
    fn feed(&self, shaper: &mut Shaper<'_, '_>) -> Step<Outcome> {
        shaper.declared = type_name::<T>();
        self.serialize(shaper)
    }
}

/// It is as wide as a pointer, so that a `Step<Outcome>` is returned in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub(crate) enum Outcome {
    Written,
    /// Nothing was written, and the parent is to take back the key or comma.
    Omitted,
    /// Only the object's keys were read. It is to be fed again, now that its type is decided.
    Probed,
}

pub(crate) struct Shaper<'r, 'o> {
    pub(super) writer: Writer<'o>,
    pub(super) rules: &'r Rules,
    pub(super) media: &'r Media,
    pub(super) recipient: Recipient<'r>,
    /// The type of the value that is being fed.
    pub(super) declared: &'static str,
    pub(super) memo: Memo<'r>,
    /// The rules of each open object, outermost first.
    pub(super) matches: Vec<Match<'r>>,
    /// How many of the last matches come from the newtypes or variants around the value that is being fed.
    pub(super) inherited: usize,
    pub(super) keys: Keys,
    /// Between an object's two passes, the number of keys that the first one read.
    pub(super) probed: Option<usize>,
    /// The map entry whose key is written: where it starts, and what is to become of it.
    pub(super) entry: Option<(usize, Member, Plan<'r>)>,
    /// How often a medium has been rendered.
    pub(super) restyled: usize,
}

impl<'r, 'o> Shaper<'r, 'o> {
    /// Appends `value` to `out`, as `recipient` may see it. After an error, `out` is as it was.
    pub(crate) fn write(
        out: &'o mut Vec<u8>,
        value: &dyn Source,
        bounds: Bounds,
        shaping: &'r Shaping,
        recipient: Recipient<'r>,
    ) -> Result<(), WriteError> {
        let mut shaper = Self {
            writer: Writer::new(out, bounds),
            rules: &shaping.rules,
            media: &shaping.media,
            recipient,
            declared: "",
            memo: Memo::default(),
            matches: Vec::new(),
            inherited: 0,
            keys: Keys::default(),
            probed: None,
            entry: None,
            restyled: 0,
        };
        let outcome = shaper.value(value).and_then(|outcome| match outcome {
            Outcome::Omitted => Err(Stop::custom(NOTHING_LEFT)),
            _ => Ok(()),
        });
        shaper.writer.finish(outcome)
    }

    #[inline]
    pub(super) fn value(&mut self, value: &dyn Source) -> Step<Outcome> {
        if self.rules.screens_values && self.screens_out(value.declared())? {
            return Ok(Outcome::Omitted);
        }
        match value.feed(self)? {
            Outcome::Probed => self.second_pass(value),
            outcome => Ok(outcome),
        }
    }

    /// Writes a member that starts at `mark` and needs no screening. This alone is compiled for each type:
    /// it is the path of nearly every field, and an indirect call would show.
    #[inline]
    pub(super) fn member(&mut self, mark: usize, value: &impl Source) -> Step {
        match value.feed(self)? {
            Outcome::Written => Ok(()),
            outcome => self.unwritten_member(mark, outcome, value),
        }
    }

    #[inline(never)]
    fn unwritten_member(&mut self, mark: usize, outcome: Outcome, value: &dyn Source) -> Step {
        if outcome == Outcome::Omitted || self.second_pass(value)? == Outcome::Omitted {
            self.writer.out.truncate(mark);
        }
        Ok(())
    }

    /// For a place that cannot be left out.
    pub(super) fn value_or_null(&mut self, value: &dyn Source) -> Step {
        if self.value(value)? == Outcome::Omitted { self.writer.put("null") } else { Ok(()) }
    }

    #[inline(never)]
    fn second_pass(&mut self, value: &dyn Source) -> Step<Outcome> {
        let outcome = value.feed(self)?;
        if self.probed.is_some() { Err(unsteady(value.declared())) } else { Ok(outcome) }
    }

    /// Writes what a newtype or `Some` holds.
    pub(super) fn unwrap(&mut self, value: &dyn Source) -> Step<Outcome> {
        self.writer.enter_wrapper()?;
        let outcome = self.value(value)?;
        self.writer.leave_wrapper();
        Ok(outcome)
    }

    /// Replaces the JSON written since `mark` with its rendering as `medium`.
    pub(super) fn restyle(&mut self, mark: usize, medium: Medium) -> Step {
        if !self.media.changes(medium) {
            return Ok(());
        }
        self.restyled += 1;
        let mut value: Value = serde_json::from_slice(&self.writer.out[mark..]).map_err(Stop::custom)?;
        self.media.render(medium, &mut value, self.recipient).map_err(Stop::custom)?;
        self.writer.out.truncate(mark);
        value.serialize(&mut self.writer)
    }
}

pub(super) fn unsteady(declared: &str) -> Stop {
    Stop::custom(format_args!(
        "`{declared}` was read twice to tell which mixins apply, and did not stay the same"
    ))
}
