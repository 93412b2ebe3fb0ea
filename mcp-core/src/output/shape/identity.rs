//! Decides which rules an object falls under.
//!
//! The evidence is the type that the parent declared, the name that the value gave to serde and, when those
//! disagree or there is no name, the object's keys.

use super::declared::Declared;
use super::name::Name;
use super::outline::Form;
use super::rule::Rule;

/// How sure it is that an object is, or flattens, a rule's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Unlike,
    /// Nothing rules it out. Fields that the rule hides or transforms by name are hidden or transformed.
    Possible,
    /// It has the type's name or keys. The whole rule applies to the fields that the type is known to have.
    Likely,
    /// It was declared as the type, or any key could be the type's. The whole rule applies to every field.
    Certain,
}

#[derive(Clone, Copy)]
pub(super) struct Match<'r> {
    pub(super) rule: &'r Rule,
    /// For keys that are the fields of some struct.
    pub(super) fields: Likeness,
    /// For keys that are data, as those of a `serde_json::Value` are.
    pub(super) entries: Likeness,
    /// The object's keys can tell more.
    pub(super) undecided: bool,
    /// How many of the fields that the rule expects have yet to show, if the object is held to them.
    pub(super) awaited: u32,
    /// A field has gone out that the rule's list lacks.
    pub(super) sent_unlisted: bool,
}

/// What a value told serde that it is.
#[derive(Clone, Copy)]
pub(super) enum Claim {
    Struct(&'static str),
    Map,
    /// A newtype, tuple or variant, which has a name and no keys.
    Wrapper(&'static str),
    /// It has not been asked yet.
    Nothing,
}

/// The keys of one object. `None` is a key that no rule knows.
#[derive(Default)]
pub(super) struct Keys {
    pub(super) fields: Vec<Option<Name>>,
    pub(super) entries: Vec<Option<Name>>,
}

impl<'r> Match<'r> {
    pub(super) fn sure(rule: &'r Rule, likeness: Likeness) -> Self {
        Self { rule, fields: likeness, entries: likeness, undecided: false, awaited: 0, sent_unlisted: false }
    }

    pub(super) fn doubtful(rule: &'r Rule) -> Self {
        Self { undecided: rule.outline.is_some(), ..Self::sure(rule, Likeness::Possible) }
    }

    pub(super) fn of(rule: &'r Rule, declared: Declared, claim: Claim) -> Option<Self> {
        let audited = |found| Self { awaited: rule.expected().count() as u32, ..found };
        if declared.path == rule.target.path {
            return Some(audited(Self::sure(rule, Likeness::Certain)));
        }
        let doubtful = Self::doubtful(rule);
        match claim {
            Claim::Nothing => (rule.is_blind() && declared.is_json()).then_some(doubtful),
            Claim::Wrapper(name) | Claim::Struct(name) if rule.answers_to(name) => {
                // A namesake from another module looks just like a transparent wrapper, but for its keys.
                let has_keys = doubtful.undecided && matches!(claim, Claim::Struct(_));
                let found = if has_keys { doubtful } else { Self::sure(rule, Likeness::Likely) };
                // Without a schema, this may be the only chance to check the mixin's names.
                // The name of a struct variant says nothing of its type.
                let is_own = name != declared.ident() && declared.ident() != "__AdjacentlyTagged";
                let telling = rule.schema.is_none() && is_own && !declared.is_buffered();
                Some(if telling { audited(found) } else { found })
            }
            Claim::Wrapper(_) => None,
            // Otherwise the name is that of something inside the declared type, or a rename.
            Claim::Struct(name) => (name != declared.ident()).then_some(doubtful),
            Claim::Map if declared.is_collection() && !declared.holds_anything() => None,
            Claim::Map if declared.is_collection() || declared.is_json() => {
                Some(Self { undecided: doubtful.undecided && rule.needs_likeness(), ..doubtful })
            }
            Claim::Map => Some(doubtful),
        }
    }

    pub(super) fn decide(&mut self, keys: &Keys) {
        if !std::mem::take(&mut self.undecided) {
            return;
        }
        let forms = self.rule.forms();
        let any = |test: fn(&Form, &[Option<Name>]) -> bool, keys| forms.iter().any(|form| test(form, keys));
        if self.rule.claims_all(&keys.fields) || self.rule.claims_all(&keys.entries) {
            (self.fields, self.entries) = (Likeness::Certain, Likeness::Certain);
            return;
        }
        // A type that is only a map has no fields to look for.
        let fits = any(Form::fits, &keys.fields)
            || (forms.is_empty() && self.rule.is_open())
            || self.rule.has_unforeseen(&keys.fields);
        self.fields = if fits { Likeness::Likely } else { Likeness::Unlike };
        self.entries =
            if fits || any(Form::resembles, &keys.entries) { Likeness::Likely } else { Likeness::Possible };
    }
}
