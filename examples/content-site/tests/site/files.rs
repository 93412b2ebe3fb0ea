//! Files as people save them.

use std::{fs, path::Path};

use content_site::{Document, folder, store::Store};
use tempfile::TempDir;

fn parse(text: &str) -> Document {
    Document::parse("page.md", text.as_bytes()).unwrap()
}

fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (path, bytes) in files {
        let file = root.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }
    root
}

/// The paths that were loaded, and a line for each file that was skipped.
fn load(root: &Path) -> (Vec<String>, Vec<String>) {
    let store = Store::new().unwrap();
    let skipped = folder::load(root, &store).unwrap();
    let line = |skipped: folder::Skipped| {
        format!("{}: {}", skipped.file.strip_prefix(root).unwrap().display(), skipped.reason)
    };
    let documents = store.list(None, 100).unwrap().documents;
    (documents.into_iter().map(|document| document.path).collect(), skipped.into_iter().map(line).collect())
}

#[test]
fn front_matter_line_ends_and_byte_order_marks_give_the_same_document() {
    let expected =
        Document { path: "page.md".into(), title: "Café".into(), markdown: "One\n\nTwo\n".into() };
    for matter in [
        "---\ntitle: Café\ntags: [a, b]\n---\n",
        "\n--- \n\ntitle: \"Café\" # quoted\n---  \n\n",
        "---\nTitle: >\n  Café\n---\n",
        "+++\ntitle = 'Café'\ndate = 2024-05-01\n[extra]\ntitle = 'Other'\n+++\n",
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = format!("{matter}One\n\nTwo\n").replace('\n', line_end);
            let marked = format!("\u{feff}{text}");
            let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for bytes in [text.as_bytes(), marked.as_bytes(), &utf16] {
                assert_eq!(Document::parse("page.md", bytes).unwrap(), expected, "{bytes:?}");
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
        ("README.MD", b""),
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
    let store = crate::store_of(&[("cafe\u{301}.md", "")]);
    for path in ["cafe\u{301}.md", "caf\u{e9}.md"] {
        assert_eq!(store.get(path).unwrap().unwrap().path, "caf\u{e9}.md");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_rest_load() {
    let root = folder_of(&[
        ("good.md", b"Fine"),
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

    let (root, outside) = (folder_of(&[]), folder_of(&[("private.md", b"Private")]));
    symlink(outside.path().join("private.md"), root.path().join("file.md")).unwrap();
    symlink(outside.path(), root.path().join("folder")).unwrap();
    let (loaded, skipped) = load(root.path());
    assert_eq!(loaded, [""; 0]);
    assert_eq!(skipped.len(), 2);
    assert!(skipped.iter().all(|line| line.contains("symbolic links")), "{skipped:?}");
}
