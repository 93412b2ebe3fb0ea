//! Any text, as a session id.
//!
//! Where sessions are optional, no id is an error or opens a gate, and only one of the issued length is kept.
//! Where they are required, no id but the issued one is known, and that one only to its principal.
#![no_main]

use std::sync::LazyLock;

use fuzz::{anonymous, ask, message, send, server};
use mcp_core::transport::Incoming;
use mcp_core::{CallerContext, Server, mcp_provider};
use serde_json::{Value, json};

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool(authenticated)]
    fn secret(&self) {}

    #[mcp_resource(uri = "site://news")]
    fn news(&self) -> &str {
        "news"
    }
}

static SERVER: LazyLock<Server> = LazyLock::new(|| server(Site).change_notifications().build().unwrap());

/// A required session of the principal `owner`.
static ISSUED: LazyLock<String> = LazyLock::new(|| {
    let body = message("initialize", json!({ "protocolVersion": "2025-11-25" }));
    let mut incoming = Incoming::new(body.as_bytes(), CallerContext::authenticated("owner"));
    incoming.session_required = true;
    send(&SERVER, incoming).session.unwrap()
});

fn optional(session: &str, method: &str, params: Value) -> Value {
    let body = message(method, params);
    let mut incoming = anonymous(&body);
    incoming.session = Some(session);
    ask(&SERVER, incoming)
}

fn is_known(session: &str, caller: CallerContext) -> bool {
    let body = message("ping", json!({}));
    let mut incoming = Incoming::new(body.as_bytes(), caller);
    (incoming.session, incoming.session_required) = (Some(session), true);
    send(&SERVER, incoming).status == 200
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    // No fuzzer guesses 128 bits, so `*` stands for them.
    let session = input.replacen('*', ISSUED.rsplit('.').next().unwrap(), 1);
    assert_eq!(optional(&session, "tools/list", json!({}))["result"], json!({ "tools": [] }));

    let news = json!({ "uri": "site://news" });
    if optional(&session, "resources/subscribe", news.clone())["result"].is_object() {
        assert!(session.len() <= ISSUED.len() + 1 && !session.contains(':'), "kept {session}");
        optional(&session, "resources/unsubscribe", news);
    }

    assert_eq!(is_known(&session, CallerContext::authenticated("owner")), session == *ISSUED);
    assert!(!is_known(&session, CallerContext::authenticated("other")));
    assert!(!is_known(&session, CallerContext::anonymous()));
});
