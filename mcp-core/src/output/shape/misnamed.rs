//! Checks a value against its mixin's names, which `build()` can do only as far as a schema tells the truth.
//!
//! A value that lacks a guarded field may be sending it under another name.

use serde::ser::Error as _;

use super::identity::Match;
use super::member::Member;
use super::shaper::Shaper;
use crate::output::writer::{Step, Stop};

impl Shaper<'_, '_> {
    /// Counts a key for the matches from `start` on, and tells whether it could matter to one.
    #[inline]
    pub(super) fn notice(&mut self, start: usize, member: Member) -> bool {
        let mut matters = false;
        for found in &mut self.matches[start..] {
            let field = member.name.and_then(|name| found.rule.field(name));
            if field.is_some_and(|field| field.expected) {
                found.awaited = found.awaited.saturating_sub(1);
                matters = true;
            } else if found.rule.is_listed_by_hand()
                && !member.is_entry
                && !field.is_some_and(|field| field.known)
                && found.rule.keeps(field)
            {
                found.sent_unlisted = true;
                matters = true;
            }
        }
        matters
    }

    /// Fails if the value with the matches from `start` on has ended without a field that one guards.
    #[inline]
    pub(super) fn audit(&self, start: usize) -> Step {
        // A list of fields allows any to be absent, as long as the list accounts for the others.
        let misnamed = |found: &&Match<'_>| {
            found.awaited > 0 && (found.sent_unlisted || !found.rule.is_listed_by_hand())
        };
        self.matches[start..].iter().find(misnamed).map_or(Ok(()), |found| Err(self.misnamed(found)))
    }

    #[cold]
    fn misnamed(&self, found: &Match<'_>) -> Stop {
        let guarded: Vec<_> = found.rule.expected().map(|name| self.rules.names.spelling(name)).collect();
        Stop::custom(format_args!(
            "Mixin<{}> guards [{}], but a value lacks one of these and may send it under another name. \
             Name each field as it is in JSON. If the names are right and only some values have them, \
             list all of the type's fields with `.fields([..])`",
            found.rule.target.path,
            guarded.join(", ")
        ))
    }
}
