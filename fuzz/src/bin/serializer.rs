//! Any value of serde's data model, as a tool's result.
//!
//! Both copies in the reply are serde_json's bytes. A result is refused exactly when it is past a limit.
#![no_main]

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use arbitrary::Arbitrary;
use fuzz::{anonymous, depth, message, send, server, text};
use mcp_core::{Limits, Server, mcp_provider};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

const BYTES: usize = 16 << 10;
const DEPTH: usize = 12;

#[derive(Arbitrary, Debug, Serialize)]
enum Node {
    Unit,
    Scalars((), bool, char, i8, u64, i128, f32, f64),
    Text(Text),
    Shown(#[serde(serialize_with = "show")] Text, Option<u8>),
    List(Vec<Node>),
    Named(BTreeMap<String, Node>),
    Numbered(BTreeMap<i64, bool>),
    Fields {
        #[serde(rename = "a\"\n")]
        escaped: Option<Box<Node>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        skipped: Vec<u8>,
    },
    #[serde(untagged)]
    Bare(Vec<Node>),
}

/// Pieces with their repeats, so that short input reaches the seams of long text.
#[derive(Arbitrary, Debug)]
struct Text(Vec<(String, u8)>);

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|(piece, times)| f.write_str(&piece.repeat((*times).into())))
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

fn show<S: Serializer>(text: &Text, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(text)
}

#[derive(Serialize)]
struct Root<'a> {
    node: &'a Node,
}

struct Shown;

#[mcp_provider]
impl Shown {
    #[mcp_tool]
    fn show<'a>(&self, #[mcp_param(inject)] node: &'a Arc<Node>) -> Root<'a> {
        Root { node }
    }
}

static SERVER: LazyLock<Server> =
    LazyLock::new(|| server(Shown).limits(Limits::new().result_bytes(BYTES).depth(DEPTH)).build().unwrap());

libfuzzer_sys::fuzz_target!(|node: Node| {
    let expected = serde_json::to_string(&Root { node: &node }).unwrap();
    // `Value` gives such keys a meaning of its own, so it cannot measure them.
    if expected.contains("$serde_json") {
        return;
    }
    let body = message("tools/call", json!({ "name": "show" }));
    let mut incoming = anonymous(&body);
    incoming.revision = Some("2025-11-25");
    incoming.extensions.insert(Arc::new(node));
    let reply = send(&SERVER, incoming);
    let reply = reply.json().unwrap();

    if expected.len() <= BYTES && serde_json::from_str(&expected).is_ok_and(|value| depth(&value) <= DEPTH) {
        let copy = serde_json::to_string(&expected).unwrap();
        assert!(reply.contains(&format!(r#""text":{copy}"#)), "{reply} lacks {copy}");
        assert!(reply.contains(&format!(r#""structuredContent":{expected}"#)), "{reply} lacks {expected}");
    } else {
        assert!(
            text(&serde_json::from_str::<Value>(reply).unwrap()).is_none() && reply.contains("the limit")
        );
    }
});
