//! The manual's snippets are doctests of `tests/src/lib.rs`, which must therefore list their pages.

use std::fs;
use std::path::Path;

#[test]
fn every_page_with_a_rust_snippet_is_compiled() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let docs = fs::read_dir(root.join("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    // The frameworks are heavy, so the page that needs them is compiled by their example.
    let lists = concat!(include_str!("../src/lib.rs"), include_str!("../../examples/frameworks/src/lib.rs"));
    let unlisted = docs.chain(["README.md".to_owned()]).filter(|page| {
        fs::read_to_string(root.join(page)).is_ok_and(|text| text.contains("```rust"))
            && !lists.contains(&format!("../../{page}\""))
    });
    assert_eq!(unlisted.collect::<Vec<_>>(), [""; 0], "add these pages to tests/src/lib.rs");
}

#[test]
fn every_test_that_the_security_page_names_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let page = include_str!("../../docs/security.md");
    let guarantees = page.split("\n## ").find(|section| section.starts_with("Guarantees")).unwrap();
    let rows = guarantees.lines().filter_map(|row| row.strip_suffix(" |")?.rsplit_once(" | "));
    for (promise, tests) in rows.filter(|(_, tests)| *tests != "Tests") {
        assert!(tests.starts_with('`'), "no test holds {promise}");
        for test in tests.split('`').skip(1).step_by(2) {
            let (module, name) = test.rsplit_once("::").unwrap();
            let module = module.replace("::", "/");
            let files = ["tests/suite/*.rs", "tests/suite/*/mod.rs", "mcp-core/src/*.rs"];
            let source =
                files.iter().find_map(|file| fs::read_to_string(root.join(file.replace('*', &module))).ok());
            assert!(
                source.is_some_and(|source| source.contains(&format!("fn {name}() {{"))),
                "{test} is gone"
            );
        }
    }
}
