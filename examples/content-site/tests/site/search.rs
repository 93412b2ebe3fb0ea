//! Any text is a query.

use content_site::Channel;

fn channel() -> Channel {
    crate::channel_of(&[
        ("cells.md", "# Cells\n\nA `RefCell<T>` checks borrows, and so does a bare Mutex<T>."),
        ("logic.md", "# Logic\n\nUse AND, OR and NOT. Don't mix them with **cells**."),
        ("menu.md", "# Menu\n\nCrème brûlée, [by the spoon](https://example.com/hidden)."),
    ])
}

fn paths(channel: &Channel, query: &str) -> Vec<String> {
    let hits = channel.search(query, 10).unwrap_or_else(|error| panic!("{query:?}: {error}"));
    hits.into_iter().map(|hit| hit.path).collect()
}

#[test]
fn operators_and_punctuation_are_plain_text() {
    let channel = channel();
    for (query, expected) in [
        ("RefCell<T>", &["cells.md"][..]),
        ("Mutex<T>", &["cells.md"]),
        ("NOT", &["logic.md"]),
        ("don't", &["logic.md"]),
        ("\"borrows", &["cells.md"]),
        ("-borrows \"", &["cells.md"]),
        ("borrows\0", &["cells.md"]),
        ("title:menu", &[]),
        ("bor*", &[]),
        ("\"", &[]),
        ("'", &[]),
        ("", &[]),
    ] {
        assert_eq!(paths(&channel, query), expected, "{query:?}");
    }
}

#[test]
fn no_mix_of_syntax_is_an_error_or_hides_a_word() {
    let channel = channel();
    let pieces =
        ["\"", "'", "(", ")", "*", "^", ":", "-", "+", "{", "\\", "\0", " ", "NEAR", "\u{301}", "字"];
    for a in pieces {
        for b in pieces {
            for c in pieces {
                let query = format!("{a}{b}{c} spoon");
                assert_eq!(paths(&channel, &query), ["menu.md"], "{query:?}");
            }
        }
    }
}

#[test]
fn case_accents_and_endings_do_not_matter() {
    let channel = channel();
    for query in ["CREME", "cre\u{300}me", "spoons"] {
        assert_eq!(paths(&channel, query), ["menu.md"], "{query:?}");
    }
}

#[test]
fn all_words_match_if_they_can_and_otherwise_any() {
    let channel = channel();
    assert_eq!(paths(&channel, "cells mix"), ["logic.md"]);
    assert_eq!(paths(&channel, "where is my spoon?"), ["menu.md"]);
}

#[test]
fn a_title_outranks_repeats_in_the_text() {
    let channel =
        crate::channel_of(&[("a.md", "# Drinks\n\nTea, tea, tea."), ("b.md", "# Tea\n\nA hot drink.")]);
    assert_eq!(paths(&channel, "tea"), ["b.md", "a.md"]);
    assert_eq!(channel.search("tea", 1).unwrap().len(), 1);
}

#[test]
fn a_snippet_is_the_passage_with_most_of_the_words() {
    let filler = "word ".repeat(100);
    let text = format!("needle needle needle {filler}\n\nthe *[needle](target)*\nand thread\n\n{filler}");
    let snippet = &crate::channel_of(&[("long.md", &text)]).search("thread needle", 1).unwrap()[0].snippet;
    assert!(snippet.starts_with("…word") && snippet.ends_with("word…"), "{snippet}");
    assert!(snippet.contains("the needle and thread") && snippet.len() < 250, "{snippet}");
}
