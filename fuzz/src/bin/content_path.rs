//! Any text, as a path and as the name of a child root.
//!
//! What resolves lies inside the root, and stays there in a store that decodes it any number of times and
//! takes either slash. Encoded, it resolves to itself.
#![no_main]

use mcp_core::confine::ContentRoot;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};

const ROOT: &str = "/content/site";

/// The names that a careless store would end up with.
fn visited(path: &[u8]) -> Vec<&[u8]> {
    let mut names = Vec::new();
    for name in path.split(|byte| matches!(byte, b'/' | b'\\')) {
        match name {
            b"" | b"." => {}
            // Windows ignores spaces at the end of a name.
            [b'.', b'.', rest @ ..] if rest.iter().all(|byte| *byte == b' ') => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names
}

fn assert_inside(path: &str, steps: impl Fn(usize) -> bool) {
    let mut bytes = path.as_bytes().to_vec();
    for _ in 0..6 {
        let names = visited(&bytes);
        assert!(names.starts_with(&visited(ROOT.as_bytes())) && steps(names.len() - 2), "{path:?} leaves");
        assert!(!bytes.contains(&0), "{path:?} has NUL");
        bytes = percent_decode(&bytes).collect();
    }
}

libfuzzer_sys::fuzz_target!(|sent: &str| {
    let root = ContentRoot::new(ROOT);
    if let Some(stored) = root.resolve(sent) {
        assert_inside(&stored, |_| true);
        let encoded = utf8_percent_encode(root.relative(&stored).unwrap(), NON_ALPHANUMERIC).to_string();
        assert_eq!(root.resolve(&encoded), Some(stored));
    }
    if let Some(child) = root.child(sent) {
        assert_inside(child.path(), |steps| steps == 1);
        assert!(root.contains(child.path()) && !child.contains(ROOT));
    }
});
