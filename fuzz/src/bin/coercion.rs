//! Any text, as a tool's arguments.
//!
//! What reaches the method keeps every constraint, and differs from what was sent only by the documented
//! repairs. Sent again in its clean form, it arrives unchanged. A refusal is short, and is never a panic.
#![no_main]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use fuzz::{anonymous, ask, message, server, text};
use mcp_core::{Server, mcp_provider};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Each field is optional and has a short name, so that the fuzzer finds its way in.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Node {
    #[schemars(range(min = -5, max = 500))]
    i: Option<i32>,
    u: Option<u64>,
    f: Option<f64>,
    b: Option<bool>,
    #[schemars(length(max = 6))]
    s: Option<String>,
    e: Option<Colour>,
    t: Option<Shape>,
    x: Option<Either>,
    p: Option<(u8, String)>,
    q: Option<BTreeSet<i8>>,
    m: Option<BTreeMap<String, u8>>,
    #[schemars(length(max = 3))]
    l: Option<Vec<Node>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Colour {
    Red,
    Blue,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "k")]
enum Shape {
    Dot,
    Ring { r: u8 },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Either {
    Number(u8),
    Flag(bool),
    Many(Vec<Either>),
}

impl Node {
    fn is_valid(&self) -> bool {
        self.i.is_none_or(|i| (-5..=500).contains(&i))
            && self.s.as_ref().is_none_or(|s| s.chars().count() <= 6)
            && self.l.as_ref().is_none_or(|l| l.len() <= 3 && l.iter().all(Self::is_valid))
    }
}

struct Echo;

#[mcp_provider]
impl Echo {
    #[mcp_tool]
    fn echo(&self, it: Node) -> Node {
        it
    }
}

static SERVER: LazyLock<Server> = LazyLock::new(|| server(Echo).build().unwrap());

/// Whether `got` says all that `sent` did, and no more.
fn means(sent: &Value, got: &Value) -> bool {
    match (sent, got) {
        (Value::String(sent), Value::Null) => sent.is_empty() || sent.trim() == "null",
        (Value::String(sent), Value::String(got)) => {
            sent == got
                || (["Red", "Blue", "Dot", "Ring"].contains(&&**got) && sent.eq_ignore_ascii_case(got))
        }
        (Value::String(sent), Value::Bool(got)) => sent.trim().eq_ignore_ascii_case(&got.to_string()),
        (Value::String(sent), Value::Number(got)) if sent.parse::<i128>().is_ok() => {
            sent.parse::<f64>().ok() == got.as_f64() && (got.is_f64() || sent.parse().ok() == got.as_i128())
        }
        (Value::String(sent), _) => serde_json::from_str(sent).is_ok_and(|sent| means(&sent, got)),
        (Value::Number(sent), Value::String(got)) => !sent.is_f64() && sent.to_string() == *got,
        (Value::Number(sent), Value::Number(got)) if sent.is_f64() || got.is_f64() => {
            sent.as_f64() == got.as_f64()
        }
        // A set comes back sorted.
        (Value::Array(sent), Value::Array(got)) => {
            sent.len() == got.len() && sent.iter().all(|sent| got.iter().any(|got| means(sent, got)))
        }
        (Value::Object(sent), Value::Object(got)) => {
            sent.iter().all(|(key, sent)| got.get(key).is_some_and(|got| means(sent, got)))
                && got.iter().all(|(key, got)| got.is_null() || sent.contains_key(key))
        }
        _ => sent == got,
    }
}

fn call(it: &str) -> Value {
    let params = json!({ "name": "echo", "arguments": format!(r#"{{"it":{it}}}"#) });
    ask(&SERVER, anonymous(&message("tools/call", params)))
}

libfuzzer_sys::fuzz_target!(|it: &str| {
    let Ok(sent) = serde_json::from_str::<Value>(it) else { return };
    let reply = call(it);
    let Some(got) = text(&reply) else {
        let refusal = reply["result"]["content"][0]["text"].as_str().unwrap_or_default();
        assert!(refusal.starts_with("Invalid argument") || reply["error"]["code"] == -32602, "{reply}");
        return assert!(refusal.len() < 4096, "{refusal}");
    };
    assert!(serde_json::from_str::<Node>(got).unwrap().is_valid(), "let in {got}");
    assert!(means(&sent, &serde_json::from_str(got).unwrap()), "{sent} became {got}");
    assert_eq!(text(&call(got)), Some(got));
});
