//! What one result has shown so far, so that its thousandth row costs no more than it would without rules.
//!
//! Names are compared by address. Equal names at two addresses are only worked out twice.

use std::ptr;

use super::declared::Declared;
use super::identity::{Claim, Match};
use super::member::{Dropped, Member};
use super::rule::Rules;

#[derive(Default)]
pub(super) struct Memo<'r> {
    kinds: Vec<Kind<'r>>,
}

/// A declared type together with what its value claimed to be.
pub(super) struct Kind<'r> {
    declared: &'static str,
    claim: Claim,
    pub(super) matches: Vec<Match<'r>>,
    /// It has come up before. Shortcuts would not pay for a lone object.
    pub(super) recurs: bool,
    pub(super) shortcuts: Vec<Shortcut>,
}

/// What becomes of one field of a struct.
pub(super) struct Shortcut {
    pub(super) key: &'static str,
    pub(super) declared: &'static str,
    /// The field as the audit is to count it, if it must.
    pub(super) noticed: Option<Member>,
    pub(super) fate: Result<Label, Dropped>,
}

/// A field's `"name":`, in an array that is copied without a call.
pub(super) struct Label {
    bytes: [u8; 32],
    length: usize,
}

impl<'r> Memo<'r> {
    /// The index of a kind.
    #[inline]
    pub(super) fn find(&mut self, rules: &'r Rules, declared: &'static str, claim: Claim) -> usize {
        let same = |kind: &Kind<'_>| {
            ptr::eq(kind.declared, declared)
                && match (kind.claim, claim) {
                    (Claim::Struct(one), Claim::Struct(other))
                    | (Claim::Wrapper(one), Claim::Wrapper(other)) => ptr::eq(one, other),
                    (Claim::Map, Claim::Map) | (Claim::Nothing, Claim::Nothing) => true,
                    _ => false,
                }
        };
        let Some(index) = self.kinds.iter().position(same) else { return self.add(rules, declared, claim) };
        self.kinds[index].recurs = true;
        index
    }

    #[cold]
    fn add(&mut self, rules: &'r Rules, declared: &'static str, claim: Claim) -> usize {
        let parsed = std::cell::LazyCell::new(|| Declared::parse(declared));
        let matches = rules.all.iter().filter_map(|rule| Match::of(rule, *parsed, claim)).collect();
        self.kinds.push(Kind { declared, claim, matches, recurs: false, shortcuts: Vec::new() });
        self.kinds.len() - 1
    }

    #[inline]
    pub(super) fn kind(&mut self, index: usize) -> &mut Kind<'r> {
        &mut self.kinds[index]
    }
}

impl Kind<'_> {
    /// Finds a field's shortcut. Fields mostly come in the same order, so `next` is tried first.
    #[inline]
    pub(super) fn shortcut(&self, next: &mut usize, key: &str, declared: &str) -> Option<&Shortcut> {
        let same = |shortcut: &Shortcut| ptr::eq(shortcut.key, key) && ptr::eq(shortcut.declared, declared);
        if !self.shortcuts.get(*next).is_some_and(same) {
            *next = self.shortcuts.iter().position(same)?;
        }
        *next += 1;
        self.shortcuts.get(*next - 1)
    }
}

impl Label {
    /// `None` if `json` is too long.
    pub(super) fn new(json: &[u8]) -> Option<Self> {
        let mut bytes = [0; 32];
        bytes.get_mut(..json.len())?.copy_from_slice(json);
        Some(Self { bytes, length: json.len() })
    }

    #[inline]
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.length;
        out.extend_from_slice(&self.bytes);
        out.truncate(end);
    }
}
