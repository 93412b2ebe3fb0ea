//! Carries an enum's rule to what its variant holds, where serde passes that on as a mere member.
//!
//! That happens to a flattened enum, whose variant becomes a key, and to an adjacently tagged one.

use super::identity::{Likeness, Match};
use super::rule::Keeps;
use super::shaper::Shaper;

/// What the object around a member shows of being an enum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Struct,
    /// Something may be flattened into it.
    Map,
    /// A struct whose last field was the tag of an adjacently tagged enum.
    Envelope,
}

/// Whether `declared` is the type as which serde's derive passes an adjacent tag.
pub(super) fn is_adjacent_tag(declared: &str) -> bool {
    declared.ends_with("::AdjacentlyTaggedEnumVariant")
}

impl Shaper<'_, '_> {
    /// Has the value of the field `key` inherit each rule from `start` on whose variant could hold it.
    pub(super) fn inherit_from_variant(&mut self, start: usize, holder: Holder, key: &str) {
        for at in start..self.matches.len() {
            if let Some(inherited) = self.matches[at].passed_to(holder, key) {
                self.matches.push(inherited);
                self.inherited += 1;
            }
        }
    }
}

impl Match<'_> {
    fn passed_to(self, holder: Holder, key: &str) -> Option<Self> {
        let rule = self.rule;
        let Some(outline) = rule.outline.as_ref().filter(|_| rule.schema.is_some()) else {
            return match holder {
                Holder::Envelope => Some(Self { sent_unlisted: false, ..self }),
                // Nothing tells a variant from a field, so only what keeps a secret is passed on.
                Holder::Map if self.fields != Likeness::Certain => Some(Self::sure(
                    rule,
                    if rule.keeps == Keeps::All { Likeness::Possible } else { Likeness::Likely },
                )),
                _ => None,
            };
        };
        let is_variant = holder == Holder::Map && outline.variants.iter().any(|variant| variant == key);
        let is_declared = holder == Holder::Envelope && self.fields == Likeness::Certain;
        if !is_variant && !outline.contents.iter().any(|content| content == key) {
            None
        } else if is_declared
            || (rule.trims_held_argument() && (is_variant || self.fields >= Likeness::Likely))
        {
            Some(Self::sure(rule, Likeness::Certain))
        } else if is_variant {
            Some(Self::sure(rule, Likeness::Likely))
        } else {
            // A content key such as `data` is too common to be proof.
            Some(Self::doubtful(rule))
        }
    }
}
