//! What the rules do to one member of an object.

use serde::ser::Error as _;

use super::identity::{Likeness, Match};
use super::name::Name;
use super::rule::{FieldRule, Keeps};
use super::shaper::{Outcome, Shaper, Source};
use crate::CallerContext;
use crate::output::writer::{Step, Stop};

/// A member's key, as far as the rules know it.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) name: Option<Name>,
    /// The key is data, and not the field of some struct.
    pub(super) is_entry: bool,
}

/// How a member goes out that is not dropped.
#[derive(Clone, Copy, Default)]
pub(super) struct Plan<'r> {
    pub(super) rename: Option<&'r str>,
    pub(super) converted: bool,
}

/// The rule that drops a member.
#[derive(Clone, Copy)]
pub(super) struct Dropped {
    mixin: &'static str,
    clause: &'static str,
}

impl Dropped {
    #[inline(never)]
    pub(super) fn log(self, field: &str) {
        tracing::debug!(field, mixin = self.mixin, rule = self.clause, "dropped a field");
    }
}

impl<'r> Match<'r> {
    #[inline]
    fn on(&self, member: Member) -> (Likeness, Option<&'r FieldRule>) {
        let likeness = if member.is_entry { self.entries } else { self.fields };
        (
            likeness,
            member.name.filter(|_| likeness != Likeness::Unlike).and_then(|name| self.rule.field(name)),
        )
    }

    /// The name of the clause that drops `member`, if one does.
    #[inline]
    fn drops(&self, member: Member, caller: &CallerContext) -> Option<&'static str> {
        let (likeness, field) = self.on(member);
        match field {
            Some(field) if field.hidden => Some("hide"),
            Some(FieldRule { roles, .. })
                if !roles.is_empty() && !roles.iter().any(|role| caller.has_role(role)) =>
            {
                Some("hide_unless")
            }
            _ if likeness < Likeness::Likely || self.rule.keeps(field) => None,
            // Any other key may belong to the type that this one is flattened into.
            _ => (likeness == Likeness::Certain
                || field.is_some_and(|field| field.known)
                || (member.is_entry && self.rule.is_open()))
            .then_some(if self.rule.keeps == Keeps::Only { "only" } else { "omit" }),
        }
    }
}

impl<'r> Shaper<'r, '_> {
    /// Applies the matches from `start` on to `member`.
    #[inline]
    pub(super) fn plan(&self, start: usize, member: Member) -> Result<Plan<'r>, Dropped> {
        let mut plan = Plan::default();
        for found in &self.matches[start..] {
            if let Some(clause) = found.drops(member, self.recipient.caller) {
                return Err(Dropped { mixin: found.rule.target.path, clause });
            }
            if let (likeness, Some(field)) = found.on(member) {
                plan.converted |= !field.transforms.is_empty();
                if likeness >= Likeness::Likely {
                    plan.rename = plan.rename.or(field.rename.as_deref());
                    plan.converted |= field.medium.is_some();
                }
            }
        }
        Ok(plan)
    }

    /// Writes the value of the map entry whose key was the last, unless that was dropped.
    pub(super) fn entry_value(&mut self, start: usize, value: &dyn Source) -> Step {
        let Some((mark, member, plan)) = self.entry.take() else { return Ok(()) };
        self.planned(start, mark, member, plan, value)
    }

    /// Writes the value of a member that starts at `mark`, or takes back its key.
    #[inline]
    pub(super) fn planned(
        &mut self,
        start: usize,
        mark: usize,
        member: Member,
        plan: Plan<'_>,
        value: &dyn Source,
    ) -> Step {
        let outcome = if plan.converted {
            self.converted(start, member, value)?
        } else {
            self.inheriting_value(value)?
        };
        if outcome == Outcome::Omitted {
            self.writer.out.truncate(mark);
        }
        Ok(())
    }

    /// Writes a member's value, and then replaces it with what each transform makes of it.
    fn converted(&mut self, start: usize, member: Member, value: &dyn Source) -> Step<Outcome> {
        let (mark, restyled, mut medium) = (self.writer.out.len(), self.restyled, None);
        if self.inheriting_value(value)? == Outcome::Omitted {
            return Ok(Outcome::Omitted);
        }
        for at in start..self.matches.len() {
            let found = self.matches[at];
            let ((likeness, Some(field)), Some(name)) = (found.on(member), member.name) else { continue };
            medium = medium.or(field.medium.filter(|_| likeness >= Likeness::Likely));
            let (mixin, key) = (found.rule.target.path, self.rules.names.spelling(name));
            for transform in &field.transforms {
                let json = &self.writer.out[mark..];
                match (transform.apply)(json) {
                    Some(replacement) => {
                        self.writer.out.truncate(mark);
                        self.value_or_null(&*replacement)?;
                    }
                    None if json == b"null" => {}
                    None if likeness == Likeness::Certain => {
                        return Err(Stop::custom(format_args!(
                            "the transform of `{key}` in Mixin<{mixin}> does not take the field's `{}`",
                            value.declared()
                        )));
                    }
                    None => {
                        Dropped { mixin, clause: "transform" }.log(key);
                        return Ok(Outcome::Omitted);
                    }
                }
            }
        }
        // A field whose own type is a medium is rendered already.
        medium.filter(|_| self.restyled == restyled).map_or(Ok(()), |medium| self.restyle(mark, medium))?;
        Ok(Outcome::Written)
    }
}
