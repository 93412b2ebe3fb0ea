//! Reading paths: those that a client sends, and those that the host has stored.

use std::borrow::Cow;

use percent_encoding::{percent_decode, percent_decode_str};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// The names along `path`, with either kind of slash between them.
pub(super) fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split(SEPARATORS).filter(|segment| !matches!(*segment, "" | "."))
}

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(SEPARATORS)
}

pub(super) fn decode(path: &str) -> Option<Cow<'_, str>> {
    percent_decode_str(path).decode_utf8().ok()
}

/// Applies each `..`. One that would climb above the start refuses the path even if it comes back down,
/// or a client could learn the root's name by guessing it.
pub(super) fn descend<'p>(segments: impl Iterator<Item = &'p str>) -> Option<Vec<&'p str>> {
    let mut names = Vec::new();
    for segment in segments {
        match segment {
            ".." => drop(names.pop()?),
            name if is_plain(name) => names.push(name),
            _ => return None,
        }
    }
    Some(names)
}

/// Whether `name` is one step down, and stays so in a store or proxy that decodes it again.
pub(super) fn is_plain(name: &str) -> bool {
    let decoded: Cow<'_, [u8]> = percent_decode_str(name).into();
    let only_dots = decoded.iter().all(|byte| matches!(byte, b'.' | b' '));
    let splits = decoded.iter().any(|byte| matches!(byte, b'/' | b'\\' | 0));
    let decodes_again = percent_decode(&decoded).count() < decoded.len();
    !(only_dots || splits || decodes_again)
}
