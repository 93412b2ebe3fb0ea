//! The two ends of a full-text search: a person's query going in, and a snippet coming out.

use std::{cmp::Reverse, collections::BTreeSet};

/// What the index is asked to put in front of each match.
pub(crate) const MARK: &str = "\u{1}";

const SNIPPET_WORDS: usize = 40;
const WORDS_BEFORE_MATCH: usize = 10;

/// Each distinct word as an FTS5 string, so that nothing in a query is read as FTS5 syntax.
pub(crate) fn quoted_words(query: &str) -> Vec<String> {
    let words: BTreeSet<String> = query
        .split(|c: char| c.is_whitespace() || c.is_control())
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
        .filter(|word| !word.is_empty())
        .collect();
    words.iter().map(|word| format!("\"{}\"", word.replace('"', "\"\""))).collect()
}

/// The first passage of `marked` with the most distinct matches.
///
/// FTS5's own `snippet()` is quadratic in the matches: common words in a long changelog take seconds.
pub(crate) fn snippet(marked: &str) -> String {
    let words: Vec<&str> =
        marked.split_inclusive(|c: char| !c.is_alphanumeric() && !MARK.contains(c)).collect();
    let passage = |start: usize| &words[start..words.len().min(start + SNIPPET_WORDS)];
    let distinct_matches = |start: usize| {
        let matches = passage(start).iter().filter_map(|word| word.strip_prefix(MARK));
        matches
            .map(|word| word.trim_end_matches(|c: char| !c.is_alphanumeric()))
            .collect::<BTreeSet<_>>()
            .len()
    };
    let start = (0..words.len())
        .filter(|&index| words[index].starts_with(MARK))
        .map(|index| index.saturating_sub(WORDS_BEFORE_MATCH))
        .min_by_key(|&start| Reverse(distinct_matches(start)))
        .unwrap_or(0);

    let before = if start > 0 { "…" } else { "" };
    let after = if start + SNIPPET_WORDS < words.len() { "…" } else { "" };
    format!("{before}{}{after}", passage(start).concat().replace(MARK, "").trim())
}
