//! Requests that are made to cost the server, or other callers, far more than they cost their sender.

use std::time::Duration;

use mcp_core::{Limits, McpContext, mcp_provider};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::wire::{Client, HANDSHAKE, assert_has, server};

#[derive(Default)]
struct Host {
    connection: Mutex<()>,
}

#[mcp_provider]
impl Host {
    #[mcp_tool]
    fn echo(&self, it: Value) -> String {
        it.to_string()
    }

    #[mcp_tool]
    async fn export(&self, context: &McpContext) -> &str {
        let _connection = self.connection.lock().await;
        context.progress(1, 2, "");
        tokio::time::sleep(Duration::from_secs(1)).await;
        "done"
    }
}

/// `Value` parses the text under this key afresh, so layers of it have no depth limit and overflow the stack.
#[tokio::test]
async fn json_cannot_be_smuggled_past_the_depth_limit() {
    const KEY: &str = "$serde_json::private::RawValue";
    let client = Client::of(Host::default());
    let deep = "[".repeat(100) + &"]".repeat(100);
    for it in [json!({ KEY: deep }), json!([{ "#": 1, KEY: deep }])] {
        let refused = client.call("echo", json!({ "it": it })).await;
        assert_eq!(refused.codes(), (400, -32600));
        assert_has(&refused.body, &["$serde_json::private::"]);
        let in_a_string = json!({ "it": it }).to_string();
        assert_eq!(client.call("echo", in_a_string.into()).await.codes(), (200, -32602));
    }
    assert_eq!(client.call("echo", json!({ "it": KEY })).await.value(), KEY);
}

/// The id is a key in the store, which bounds how many keys there are but not how long each is.
#[tokio::test]
async fn a_padded_session_id_is_no_session() {
    let client = Client::new(server(Host::default()).limits(Limits::new().sessions(2))).speaking(HANDSHAKE);
    let issued = client.initialize().await.header("mcp-session-id").unwrap().to_owned();
    let store = async |id: &str| {
        client.header("mcp-session-id", id).request("logging/setLevel", json!({ "level": "debug" })).await
    };
    store(&issued.replacen('.', &format!(".{}", "0".repeat(10_000)), 1)).await;
    // Anonymous callers have one place between them.
    assert_eq!(store(&issued).await.result(), json!({}));
}

#[tokio::test(start_paused = true)]
async fn a_progress_token_is_short_since_each_report_repeats_it() {
    for client in Client::of(Host::default()).eras() {
        let export = async |length: usize| {
            let meta = json!({ "progressToken": "t".repeat(length) });
            client.request("tools/call", json!({ "name": "export", "_meta": meta })).await
        };
        assert_has(&export(254).await.body, &["notifications/progress", "done"]);
        assert_has(&export(255).await.error().to_string(), &["progressToken", "256 bytes"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_stops_reading_does_not_stop_its_method() {
    for client in Client::of(Host::default()).eras() {
        let params = json!({ "name": "export", "_meta": { "progressToken": 1 } });
        let _unread = client.open(client.message("tools/call", params)).await;
        let next = tokio::time::timeout(Duration::from_secs(60), client.call("export", json!({}))).await;
        assert_eq!(next.expect("the first call still holds the connection").text(), "done");
    }
}
