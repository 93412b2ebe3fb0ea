//! Files as people save them.

use std::{fs, path::Path};

use content_site::{Channel, Document};
use mcp_core::confine::ContentRoot;

use crate::folder_of;

fn parse(bytes: impl AsRef<[u8]>) -> Document {
    Document::parse(&ContentRoot::new("/site"), "page.md", bytes.as_ref()).unwrap()
}

fn paths(channel: &Channel) -> Vec<String> {
    channel.list(None, 100).unwrap().documents.into_iter().map(|document| document.path).collect()
}

/// The paths that were loaded, and a line for each file that was skipped.
fn load(root: &Path) -> (Vec<String>, Vec<String>) {
    let channel = Channel::public(root).unwrap();
    let skipped = crate::load(&channel, "").skipped;
    let lines =
        skipped.iter().map(|(file, reason)| format!("{}: {reason}", file.file_name().unwrap().display()));
    (paths(&channel), lines.collect())
}

#[test]
fn front_matter_line_ends_and_byte_order_marks_give_the_same_document() {
    let expected = Document { title: "Café".into(), ..parse("One\n\nTwo\n") };
    assert_eq!(expected.markdown, "One\n\nTwo\n");
    for matter in [
        "---\ntitle: Café\ntags: [a, b]\n---\n",
        "\n--- \n\ntitle: \"Café\" # quoted\n---  \n\n",
        "---\nTitle: >\n  Café\n---\n",
        "+++\ntitle = 'Café'\ndate = 2024-05-01\n[image]\ntitle = 'Other'\n+++\n",
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = format!("{matter}One\n\nTwo\n").replace('\n', line_end);
            let marked = format!("\u{feff}{text}");
            let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for bytes in [text.as_bytes(), marked.as_bytes(), &utf16] {
                assert_eq!(parse(bytes), expected, "{bytes:?}");
            }
        }
    }
}

#[test]
fn the_title_is_from_front_matter_then_a_heading_then_the_path() {
    for (text, title) in [
        ("---\ntitle: Matter\n---\n# Heading", "Matter"),
        ("---\ntitle: 1.10\n---\n", "1.10"),
        ("---\ntitle:\n---\n# Heading", "Heading"),
        ("---\n---\n# Heading", "Heading"),
        ("```sh\n# comment\n```\n\nThe *real* `Cell<T>`\n===", "The real Cell<T>"),
        ("# Crate <sup>[![Build status](badge.svg)](ci)</sup>", "Crate"),
        ("## Only a section", "page.md"),
        ("", "page.md"),
    ] {
        assert_eq!(parse(text).title, title, "{text:?}");
    }
}

#[test]
fn a_rule_is_not_front_matter() {
    for text in ["---\n\nText\n", "Text\n\n---\ntitle: no\n---\n", "-----\ntitle: no\n-----\n"] {
        assert_eq!(parse(text).markdown, text);
    }
}

#[test]
fn a_folder_gives_its_visible_markdown_files() {
    let root = folder_of(&[
        ("README.MD", &b""[..]),
        ("guides/first steps.markdown", b""),
        ("folder.md/inside.md", b""),
        ("logo.png", b"\x89PNG"),
        (".git/notes.md", b""),
        ("._README.md", b"\0\x05"),
    ]);
    let (loaded, skipped) = load(root.path());
    assert_eq!(loaded, ["README.MD", "folder.md/inside.md", "guides/first steps.markdown"]);
    assert_eq!(skipped, [""; 0]);
}

#[test]
fn an_accent_in_a_name_is_found_however_it_is_spelt() {
    let channel = crate::channel_of(&[("cafe\u{301}.md", "")]);
    for path in ["cafe\u{301}.md", "caf\u{e9}.md"] {
        assert_eq!(channel.by_path(path).unwrap().unwrap().path, "caf\u{e9}.md");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_rest_load() {
    let root = folder_of(&[
        ("good.md", &b"Fine"[..]),
        ("latin1.md", b"caf\xe9"),
        ("nul.md", b"H\0i\0"),
        ("toml.md", b"+++\ndraft = true\ntitle = unquoted\n+++\n"),
        ("yaml.md", b"---\ndraft: true\ntitle: one: two\n---\n"),
    ]);
    let (loaded, skipped) = load(root.path());
    assert_eq!(loaded, ["good.md"]);
    let [latin1, nul, toml, yaml] = &skipped[..] else { panic!("{skipped:?}") };
    assert!(latin1.starts_with("latin1.md: not UTF-8"), "{latin1}");
    assert!(nul.starts_with("nul.md: has NUL bytes"), "{nul}");
    assert!(toml.starts_with("toml.md: invalid TOML") && toml.contains("line 3"), "{toml}");
    assert!(yaml.starts_with("yaml.md: invalid YAML") && yaml.contains("line 3"), "{yaml}");
}

#[cfg(unix)]
#[test]
fn links_out_of_the_folder_are_named_and_not_followed() {
    use std::os::unix::fs::symlink;

    let (root, outside) = (tempfile::tempdir().unwrap(), folder_of(&[("private.md", b"Private")]));
    symlink(outside.path().join("private.md"), root.path().join("file.md")).unwrap();
    symlink(outside.path(), root.path().join("folder")).unwrap();
    let (loaded, skipped) = load(root.path());
    assert_eq!(loaded, [""; 0]);
    assert_eq!(skipped.len(), 2);
    assert!(skipped.iter().all(|line| line.contains("symbolic links")), "{skipped:?}");
}

#[test]
fn a_reload_reports_what_changed_in_its_place_and_nothing_else() {
    let root = folder_of(&[
        ("a/same.md", ""),
        ("a/text.md", "old"),
        ("a/title.md", ""),
        ("a/z/gone.md", "lost"),
        ("ab.md", ""),
    ]);
    let channel = Channel::public(root.path()).unwrap();
    crate::load(&channel, "");
    let id = channel.by_path("a/text.md").unwrap().unwrap().id;
    for (path, text) in
        [("a/text.md", "fresh"), ("a/title.md", "# New"), ("a/new.md", ""), ("ab.md", "# Not yet")]
    {
        fs::write(root.path().join(path), text).unwrap();
    }
    fs::remove_dir_all(root.path().join("a/z")).unwrap();

    let reload = |place| {
        let changes = crate::load(&channel, place).changes;
        changes.iter().map(|change| format!("{} {}", change.path, change.in_list)).collect::<Vec<_>>()
    };
    assert_eq!(reload("a/text.md"), ["a/text.md false"]);
    assert_eq!(reload("a"), ["a/new.md true", "a/title.md true", "a/z/gone.md true"]);
    assert_eq!(paths(&channel), ["a/new.md", "a/same.md", "a/text.md", "a/title.md", "ab.md"]);
    assert_eq!(channel.search("fresh", 10).unwrap()[0].id, id);
    assert!(channel.search("old lost", 10).unwrap().is_empty());
}
