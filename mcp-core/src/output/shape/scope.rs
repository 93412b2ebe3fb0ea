//! The rules in force for the value that is being written: its own, and those that it inherits.

use serde::ser::Error as _;

use super::identity::{Claim, Likeness, Match};
use super::rule::{Keeps, Rule};
use super::shaper::{Outcome, Shaper, Source};
use crate::output::writer::{Step, Stop};

const SHORT_RESULT: usize = 512;

impl Shaper<'_, '_> {
    /// Whether a value is omitted by its declared type alone.
    pub(super) fn screens_out(&mut self, declared: &'static str) -> Step<bool> {
        let kind = self.memo.find(self.rules, declared, Claim::Nothing);
        for found in &self.memo.kind(kind).matches {
            if found.fields != Likeness::Certain {
                return Err(Stop::custom(found.rule.blindness()));
            } else if found.rule.keeps == Keeps::Nothing {
                log_omitted(found.rule);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the rules that the value being fed falls under to those that it inherits, and tells where in
    /// `matches` they all start. If they depend on nothing but its kind, and that recurs, it tells that too.
    #[inline]
    pub(super) fn identify(&mut self, claim: Claim) -> (usize, Option<usize>) {
        let inherited = std::mem::take(&mut self.inherited);
        let start = self.matches.len() - inherited;
        // Without rules the memo only saves time, which it cannot do in a short result.
        if self.probed.is_some() || (self.rules.is_empty() && self.writer.out.len() < SHORT_RESULT) {
            return (start, None);
        }
        let index = self.memo.find(self.rules, self.declared, claim);
        let kind = self.memo.kind(index);
        for found in &kind.matches {
            match self.matches[start..][..inherited]
                .iter_mut()
                .find(|held| std::ptr::eq(held.rule, found.rule))
            {
                Some(held) if held.fields <= found.fields => *held = *found,
                Some(_) => {}
                None => self.matches.push(*found),
            }
        }
        (start, (inherited == 0 && kind.recurs).then_some(index))
    }

    /// Whether the value that calls itself `name`, and has the matches from `start` on, is omitted whole.
    pub(super) fn omits(&self, start: usize, name: &str) -> bool {
        let omits = |found: &&Match<'_>| {
            found.rule.keeps == Keeps::Nothing
                && found.fields >= Likeness::Likely
                && found.rule.answers_to(name)
        };
        self.rules.screens_values
            && self.matches[start..].iter().find(omits).map(|found| log_omitted(found.rule)).is_some()
    }

    /// Runs `write` for a newtype, tuple or variant called `name`, unless it is omitted. What it holds
    /// inherits its rules.
    pub(super) fn wrapper(
        &mut self,
        name: &'static str,
        write: &mut dyn FnMut(&mut Self) -> Step<Outcome>,
    ) -> Step<Outcome> {
        if self.rules.is_empty() {
            return write(self);
        }
        let (start, _) = self.identify(Claim::Wrapper(name));
        self.inherited = self.matches.len() - start;
        let outcome = if self.omits(start, name) { Outcome::Omitted } else { write(self)? };
        self.inherited = 0;
        self.matches.truncate(start);
        Ok(outcome)
    }

    /// Writes a value, and then lets go of the rules that a variant passed to it.
    #[inline]
    pub(super) fn inheriting_value(&mut self, value: &dyn Source) -> Step<Outcome> {
        let own = self.matches.len() - self.inherited;
        let outcome = self.value(value)?;
        self.inherited = 0;
        self.matches.truncate(own);
        Ok(outcome)
    }

    /// Ends what a list has inherited, since rules do not reach its members.
    pub(super) fn disinherit(&mut self) -> Step {
        let inherited = std::mem::take(&mut self.inherited);
        self.audit(self.matches.len() - inherited)
    }
}

fn log_omitted(rule: &Rule) {
    tracing::debug!(mixin = rule.target.path, rule = "omit", "dropped a value");
}
