//! Any bytes, as a message.
//!
//! A reply is one line of JSON-RPC. What is not JSON is a parse error, and what is JSON is not. Each request
//! gets one reply, in order and under its own id. A method runs only for a request that names it, within the
//! depth limit, and gets the value that serde_json reads.
#![no_main]

use std::collections::HashMap;
use std::sync::LazyLock;

use fuzz::{anonymous, depth, send, server, text};
use mcp_core::{Limits, Server, mcp_provider};
use serde_json::Value;
use serde_json::value::RawValue;

const DEPTH: usize = 8;

struct Echo;

#[mcp_provider]
impl Echo {
    #[mcp_tool]
    fn echo(&self, it: Value) -> String {
        it.to_string()
    }
}

static SERVER: LazyLock<Server> =
    LazyLock::new(|| server(Echo).limits(Limits::new().depth(DEPTH).batch(4)).build().unwrap());

/// Checks the shape of one reply. Its id is null if it is one that `Value` cannot hold, such as `1e999`.
fn read(reply: &RawValue) -> Value {
    let parts: HashMap<String, &RawValue> = serde_json::from_str(reply.get()).expect("an object");
    let parsed =
        parts.iter().map(|(key, part)| (key, serde_json::from_str(part.get()).unwrap_or(Value::Null)));
    let reply: Value = parsed.collect();
    assert!(parts.len() == 2 + usize::from(parts.contains_key("id")) && reply["jsonrpc"] == "2.0", "{reply}");
    assert!(parts.get("id").is_none_or(|id| id.get() != "null"), "{reply}");
    let failed = reply["error"]["code"].is_i64() && reply["error"]["message"].is_string();
    assert!(reply["result"].is_object() || failed, "{reply}");
    reply
}

fn check_result(request: &Value, reply: &Value) {
    assert!(request["jsonrpc"] == "2.0" && depth(request) <= DEPTH, "served {request}");
    if let Some(echoed) = text(reply) {
        assert!(request["method"] == "tools/call" && request["params"]["name"] == "echo");
        let arguments = &request["params"]["arguments"];
        let unwrapped = arguments.as_str().map(|json| serde_json::from_str::<Value>(json).unwrap());
        assert_eq!(echoed, unwrapped.as_ref().unwrap_or(arguments)["it"].to_string());
    }
}

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let reply = send(&SERVER, anonymous(body));
    let json = reply.json().unwrap_or("[]");
    assert!(!json.contains(['\n', '\r']), "a line break would end an event: {json}");
    let raw = serde_json::from_str(json).unwrap_or_else(|_| vec![serde_json::from_str(json).expect("JSON")]);
    let replies: Vec<_> = raw.into_iter().map(read).collect();

    let sent = str::from_utf8(body).map(|text| text.strip_prefix('\u{feff}').unwrap_or(text));
    let sent = sent.unwrap_or_default().trim_ascii_start();
    if serde_json::from_str::<&RawValue>(sent).is_err() {
        return assert!(reply.status == 400 && replies.len() == 1, "took what is not JSON: {json}");
    }
    // `Value` gives such keys a meaning of its own, so it is no judge of them.
    let Some(sent) = serde_json::from_str::<Value>(sent).ok().filter(|_| !sent.contains("::")) else {
        return;
    };
    assert!(replies.iter().all(|reply| reply["error"]["code"] != -32700), "refused JSON: {json}");
    if sent.is_array() && !json.starts_with('[') {
        return assert_eq!(replies[0]["error"]["code"], -32600);
    }

    let messages = sent.as_array().map_or(std::slice::from_ref(&sent), Vec::as_slice);
    let is_request = |message: &&Value| {
        message["method"].is_string() && (message["id"].is_string() || message["id"].is_number())
    };
    let requests: Vec<_> = messages.iter().filter(is_request).collect();
    assert!((requests.len()..=messages.len()).contains(&replies.len()), "{json}");
    let mut unanswered = requests.iter();
    for reply in replies.iter().filter(|reply| reply["error"]["code"] != -32600) {
        let answered: Vec<_> = requests.iter().filter(|request| request["id"] == reply["id"]).collect();
        assert!(unanswered.any(|request| request["id"] == reply["id"]), "nobody asked for {reply}");
        if let ([request], true) = (answered.as_slice(), reply["result"].is_object()) {
            check_result(request, reply);
        }
    }
});
