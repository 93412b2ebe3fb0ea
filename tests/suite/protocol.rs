//! JSON-RPC, and the negotiation of revisions.

use mcp_core::{Revision, mcp_provider};
use serde_json::{Value, json};

use crate::log::logged;
use crate::wire::{Client, HANDSHAKE, STATELESS, assert_has, server, user};

pub struct Echo;

#[mcp_provider]
impl Echo {
    /// Repeat the text.
    #[mcp_tool(title = "Echo")]
    fn echo(&self, text: &str) -> String {
        text.to_owned()
    }

    #[mcp_tool]
    fn count(&self) -> u8 {
        tracing::info!("counting");
        3
    }
}

/// Names no revision, and so is taken for a client of 2025-03-26.
fn bare() -> Client {
    Client::of(Echo).speaking(Revision::V2025_03_26)
}

#[tokio::test]
async fn initialize_agrees_to_each_revision_with_a_handshake() {
    for &revision in Revision::ALL.iter().filter(|revision| **revision <= HANDSHAKE) {
        let result = Client::of(Echo).speaking(revision).initialize().await.result();
        assert_eq!(result["protocolVersion"], revision.as_str());
        assert_eq!(result["serverInfo"], json!({ "name": "test", "version": "1.2.3" }));
        assert!(result["capabilities"]["tools"].is_object());
    }
}

#[tokio::test]
async fn initialize_offers_the_last_handshake_for_any_other_revision() {
    for offer in [json!("2026-07-28"), json!("2040-01-01"), json!("1.0"), json!(7), Value::Null] {
        let reply = bare().request("initialize", json!({ "protocolVersion": offer })).await;
        assert_eq!(reply.result()["protocolVersion"], "2025-11-25");
    }
}

#[tokio::test]
async fn each_revision_is_answered_in_its_own_shape() {
    // Annotations, then titles and structure, then result types and cache hints.
    let eras = [[false; 3], [true, false, false], [true, true, false], [true, true, false], [true; 3]];
    for (&revision, [annotated, structured, stateless]) in Revision::ALL.iter().rev().zip(eras) {
        let client = Client::of(Echo).speaking(revision);
        let client = if stateless { client } else { client.connect().await };
        let list = client.request("tools/list", json!({})).await.result();
        let result = client.call("count", json!({})).await.result();
        let has = |value: &Value, key| value.get(key).is_some();
        assert_eq!(has(&list["tools"][0], "annotations"), annotated, "{revision}");
        assert_eq!(has(&list["tools"][0], "title"), structured, "{revision}");
        assert_eq!(has(&list["tools"][1], "outputSchema"), structured, "{revision}");
        assert_eq!(has(&result, "structuredContent"), structured, "{revision}");
        assert_eq!([has(&result, "resultType"), has(&list, "ttlMs")], [stateless; 2], "{revision}");
        assert_eq!(result["content"], json!([{ "type": "text", "text": r#"{"result":3}"# }]));
    }
}

#[tokio::test]
async fn the_revision_comes_from_the_header_then_the_session_then_the_default() {
    let structured = async |client: Client| client.call("count", json!({})).await.body.contains("structured");
    let connected = Client::of(Echo).speaking(HANDSHAKE).connect().await;
    assert!(!structured(connected.header("mcp-protocol-version", "2025-03-26")).await);
    assert!(structured(connected.header("mcp-protocol-version", None)).await);
    assert!(!structured(bare()).await);
}

#[tokio::test]
async fn a_session_outlives_its_server_and_an_unknown_one_is_no_error() {
    let hello = Client::of(Echo).speaking(HANDSHAKE).initialize().await;
    let restarted = bare().header("mcp-session-id", hello.header("mcp-session-id"));
    assert_eq!(restarted.call("count", json!({})).await.result()["structuredContent"]["result"], 3);
    for id in ["5b1c0d1e-7c55-4e0e-a2c1-3f6f0a9b2d44", "", "2025-11-25.zz.0", "é"] {
        assert_eq!(
            bare().header("mcp-session-id", id).call("echo", json!({ "text": "a" })).await.text(),
            "a"
        );
    }
}

#[tokio::test]
async fn no_two_sessions_share_an_id() {
    let client = bare();
    let (first, second) = (client.initialize().await, client.initialize().await);
    assert_ne!(first.header("mcp-session-id").unwrap(), second.header("mcp-session-id").unwrap());
}

#[tokio::test]
async fn discover_lists_the_revisions_that_the_host_allows() {
    let all = Client::of(Echo).request("server/discover", json!({})).await.result();
    assert_eq!(all["supportedVersions"], json!(Revision::ALL));
    assert_eq!(all["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "test");

    let client = Client::new(server(Echo).revisions([Revision::V2025_06_18, STATELESS]));
    let allowed = json!(["2026-07-28", "2025-06-18"]);
    assert_eq!(client.request("server/discover", json!({})).await.result()["supportedVersions"], allowed);
    assert_eq!(client.speaking(HANDSHAKE).initialize().await.result()["protocolVersion"], "2025-06-18");
    let refused = client.speaking(HANDSHAKE).request("tools/list", json!({})).await;
    assert_eq!((refused.codes(), &refused.error()["data"]["supported"]), ((400, -32022), &allowed));
}

#[tokio::test]
async fn an_unknown_revision_is_refused_with_the_known_ones() {
    let params = json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2040-01-01" } });
    let reply = bare().header("mcp-protocol-version", "2040-01-01").request("tools/list", params).await;
    assert_eq!(reply.codes(), (400, -32022));
    assert_eq!(reply.error()["data"], json!({ "supported": Revision::ALL, "requested": "2040-01-01" }));
}

#[tokio::test]
async fn a_stateless_request_must_state_its_terms() {
    let revision = json!({ "io.modelcontextprotocol/protocolVersion": STATELESS });
    for (meta, missing) in [(Value::Null, "protocolVersion"), (revision, "clientCapabilities")] {
        let message =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": { "_meta": meta } });
        let reply = Client::of(Echo).send(message).await;
        assert_eq!(reply.codes(), (400, -32602));
        assert_has(&reply.body, &[missing]);
    }
}

#[tokio::test]
async fn each_era_has_its_own_methods() {
    let [old, new] = Client::of(Echo).eras();
    assert_eq!(old.request("ping", json!({})).await.result(), json!({}));
    for method in ["server/discover", "no/such"] {
        assert_eq!(old.request(method, json!({})).await.codes(), (200, -32601));
    }
    for method in ["initialize", "ping", "no/such"] {
        let reply = new.request(method, json!({})).await;
        assert_eq!((reply.codes(), &reply.message()["id"]), ((404, -32601), &json!(1)));
    }
}

#[tokio::test]
async fn ids_come_back_as_they_were_sent() {
    let ids =
        ["0", "-1", r#""1""#, r#""""#, r#""a\"b""#, "9007199254740993", "1.50", "123456789012345678901234"];
    for id in ids {
        let reply = bare().post(format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"ping"}}"#)).await;
        assert_eq!(reply.body, format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#));
    }
}

#[tokio::test]
async fn malformed_messages_get_errors_that_keep_a_usable_id() {
    let cases: [(&[u8], i64, Value); 10] = [
        (b"", -32700, Value::Null),
        (br#"{"jsonrpc":"2.0","id":1,"#, -32700, Value::Null),
        (br#"{"jsonrpc":"2.0","id":1,"method":"ping"} and more"#, -32700, Value::Null),
        (b"{\"caf\xe9\":1}", -32700, Value::Null),
        (b"true", -32600, Value::Null),
        (b"[]", -32600, Value::Null),
        (br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, -32600, Value::Null),
        (br#"{"jsonrpc":"1.0","id":4,"method":"ping"}"#, -32600, json!(4)),
        (br#"{"jsonrpc":"2.0","id":4,"method":7}"#, -32600, json!(4)),
        (br#"{"jsonrpc":"2.0","id":4,"method":"ping","method":"tools/list"}"#, -32600, json!(4)),
    ];
    for (body, code, id) in cases {
        let reply = bare().post(body).await;
        let id = Some(id).filter(|id| !id.is_null());
        assert_eq!(
            (reply.codes(), reply.message().get("id")),
            ((400, code), id.as_ref()),
            "{}",
            body.escape_ascii()
        );
    }
}

#[tokio::test]
async fn params_of_the_wrong_shape_run_nothing() {
    for params in [
        r#"{"name":5}"#,
        "{}",
        r#"["count",{}]"#,
        r#"{"name":"count","arguments":[]}"#,
        r#"{"name":"count","arguments":"words"}"#,
        r#"{"name":"count","_meta":3}"#,
        r#"{"name":"count","name":"count"}"#,
    ] {
        let message = format!(r#"{{"jsonrpc":"2.0","id":"k","method":"tools/call","params":{params}}}"#);
        let (reply, log) = logged(bare().post(message)).await;
        assert_eq!((reply.codes(), &reply.message()["id"]), ((200, -32602), &json!("k")), "{params}");
        assert!(!log.contains("counting"));
    }
}

#[tokio::test]
async fn notifications_and_answers_are_accepted_in_silence() {
    for client in Client::of(Echo).eras() {
        for method in ["notifications/cancelled", "notifications/unheard_of", "tools/call"] {
            let (reply, log) =
                logged(client.notify(method, json!({ "requestId": 9, "name": "count" }))).await;
            assert_eq!((reply.status, &*reply.body, log.contains("counting")), (202, "", false));
        }
    }
    assert_eq!(bare().send(json!({ "jsonrpc": "2.0", "id": 1, "result": {} })).await.status, 202);
}

#[tokio::test]
async fn nulls_and_fields_of_later_revisions_are_tolerated() {
    for client in Client::of(Echo).eras() {
        let mut message = client.message("tools/list", json!({ "cursor": null, "future": [1] }));
        message["future"] = json!(true);
        let list = client.send(message).await.result();
        assert_eq!((list["tools"].as_array().unwrap().len(), list.get("nextCursor")), (2, None));
        assert_eq!(client.request("tools/list", json!({ "cursor": "made up" })).await.codes(), (200, -32602));
    }
}

#[tokio::test]
async fn a_batch_is_answered_member_by_member() {
    let ping = |id| json!({ "jsonrpc": "2.0", "id": id, "method": "ping" });
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let initialize = json!({ "jsonrpc": "2.0", "id": 2, "method": "initialize" });

    let replies = bare().send(json!([ping(1), notification, 7, initialize, ping(3)])).await.message();
    let summary =
        replies.as_array().unwrap().iter().map(|reply| json!([reply["id"], reply["error"]["code"]]));
    assert_eq!(summary.collect::<Value>(), json!([[1, null], [null, -32600], [2, -32600], [3, null]]));
    assert_eq!(bare().send(json!([notification])).await.status, 202);
    for revision in [Revision::V2025_06_18, HANDSHAKE, STATELESS] {
        assert_eq!(bare().speaking(revision).send(json!([ping(1)])).await.codes(), (400, -32600));
    }
}

#[tokio::test]
async fn a_method_logs_inside_the_span_of_its_request() {
    let client = Client::of(Echo).caller(user("ada", &[]));
    let (_, log) = logged(client.call("count", json!({}))).await;
    assert_has(&log, &["mcp.request", r#""tools/call""#, r#""2026-07-28""#, r#"name="count""#, "counting"]);
}

#[tokio::test]
async fn a_request_that_can_only_be_stateless_is_told_that_its_revision_is_missing() {
    let unstated = |builder| Client::new(builder).speaking(Revision::V2025_03_26);
    let half = json!({ "_meta": { "io.modelcontextprotocol/clientCapabilities": {} } });
    for (client, params) in
        [(unstated(server(Echo)), half), (unstated(server(Echo).revisions([STATELESS])), json!({}))]
    {
        let reply = client.request("tools/list", params).await;
        assert_eq!(reply.codes(), (400, -32602));
        assert_has(&reply.body, &["protocolVersion"]);
    }
}
