//! The manifest and the snapshot.

use std::sync::Arc;

use mcp_core::action::BuiltIn;
use mcp_core::{CallerContext, Limits, RateLimit, ServerBuilder, ToolError, mcp_provider};
use serde_json::{Value, json};

use super::sink::Sink;
use super::{Cms, document, read, routes, server, with_scopes};
use crate::wire::assert_has;

const MANIFEST: &str = "cms://manifest";
const SNAPSHOT: &str = "cms://snapshot";

struct Health;

#[mcp_provider]
impl Health {
    #[mcp_tool(snapshot)]
    fn motto(&self) -> &str {
        "Say \"hi\""
    }

    #[mcp_tool(snapshot, required_role = "operator")]
    fn queue(&self) -> Result<u8, ToolError> {
        Err(ToolError::new("The queue is down"))
    }

    #[mcp_tool(snapshot, required_role = "operator")]
    fn disk(&self) -> u8 {
        panic!("/secret/path")
    }

    #[mcp_tool(snapshot, internal)]
    fn unexposed(&self) {}

    #[mcp_tool(snapshot, class = "identity")]
    fn users(&self) {}
}

fn described() -> ServerBuilder {
    server(&Cms::new())
        .provider(Health)
        .provider(BuiltIn::manifest(MANIFEST).authenticated())
        .provider(BuiltIn::snapshot(SNAPSHOT).required_scope("design.read"))
}

#[tokio::test]
async fn the_manifest_has_the_callers_tools_with_their_metadata() {
    let (_, admin) = routes(described());
    for client in [admin.caller(with_scopes("ada", &["content.read"])), admin] {
        let Value::Array(actions) = document(&client, MANIFEST).await["actions"].take() else {
            panic!("no list")
        };
        let names: Vec<_> = actions.iter().map(|action| action["name"].as_str().unwrap()).collect();
        assert_eq!(names, client.tool_names().await);

        let mut expected = client.tool("content_page_list").await;
        let metadata = json!({
            "domain": "content", "resource": "page", "verb": "list", "class": null,
            "requiredScopes": ["content.read"], "snapshot": true,
        });
        expected.as_object_mut().unwrap().extend(metadata.as_object().unwrap().clone());
        assert_eq!(actions[1], expected);
    }
}

#[tokio::test]
async fn each_has_the_gate_that_the_host_gave_it() {
    let (_, client) =
        routes(described().provider(BuiltIn::manifest("cms://staff").required_role("a").required_role("b")));
    let cases = [
        (CallerContext::anonymous(), [false, false, false]),
        (with_scopes("ada", &[]).with_roles(["b"]), [true, false, true]),
        (with_scopes("ada", &["admin"]), [true, true, false]),
    ];
    for (caller, allowed) in cases {
        for (uri, allowed) in [MANIFEST, SNAPSHOT, "cms://staff"].into_iter().zip(allowed) {
            let reply = read(&client.caller(caller.clone()), uri).await.message();
            assert_eq!(
                reply["result"]["contents"][0]["mimeType"] == "application/json",
                allowed,
                "{uri}: {caller:?}"
            );
        }
    }
}

#[tokio::test]
async fn the_snapshot_has_only_what_the_caller_could_call() {
    let (_, admin) = routes(described());
    let parts = json!({ "content_page_list": ["home", "about"], "motto": "Say \"hi\"" });
    assert_eq!(document(&admin, SNAPSHOT).await, json!({ "parts": parts, "errors": {} }));
    let designer = admin.caller(with_scopes("ada", &["design.read"]));
    assert_eq!(
        document(&designer, SNAPSHOT).await,
        json!({ "parts": { "motto": "Say \"hi\"" }, "errors": {} })
    );
}

#[tokio::test]
async fn a_part_that_fails_is_reported_beside_the_rest() {
    let operator =
        routes(described()).1.caller(with_scopes("ada", &["design.read"]).with_roles(["operator"]));
    let snapshot = document(&operator, SNAPSHOT).await;
    assert_eq!(snapshot["parts"], json!({ "motto": "Say \"hi\"" }));
    assert_eq!(snapshot["errors"]["queue"], "The queue is down");
    assert!(snapshot["errors"]["disk"].as_str().unwrap().starts_with("An internal error"), "{snapshot}");
}

#[tokio::test]
async fn each_part_is_budgeted_and_audited() {
    let sink = Sink::new();
    let (_, admin) = routes(described().rate_limit(RateLimit::per_hour(2)).audit(Arc::clone(&sink)));
    assert_has(document(&admin, SNAPSHOT).await["errors"]["motto"].as_str().unwrap(), &["Rate limit"]);
    assert_eq!(
        Vec::from_iter(sink.take().iter().map(|record| format!(
            "{} {}",
            record.name,
            record.outcome.as_str()
        ))),
        ["content_page_list succeeded", "motto rate_limited", "cms://snapshot succeeded"]
    );
}

struct Part {
    name: &'static str,
    bytes: usize,
    read_only: bool,
}

#[mcp_provider]
impl Part {
    #[mcp_tool(name = self.name, read_only = self.read_only, snapshot)]
    fn part(&self) -> String {
        "x".repeat(self.bytes)
    }
}

#[tokio::test]
async fn a_part_for_which_there_is_no_room_does_not_fail_the_whole() {
    let mut server =
        crate::wire::server(BuiltIn::snapshot(SNAPSHOT)).limits(Limits::new().result_bytes(1000));
    for (name, bytes) in [("first", 600), ("second", 600), ("third", 370)] {
        server = server.provider(Part { name, bytes, read_only: true });
    }
    let snapshot = document(&routes(server).1, SNAPSHOT).await;
    assert_eq!(Vec::from_iter(snapshot["parts"].as_object().unwrap().keys()), ["first", "third"]);
    assert_has(snapshot["errors"]["second"].as_str().unwrap(), &["1000 bytes"]);
}

#[test]
fn a_snapshot_action_cannot_write_or_need_arguments() {
    struct Needy;

    #[mcp_provider]
    impl Needy {
        #[mcp_tool(snapshot)]
        fn needy(&self, id: u8) -> u8 {
            id
        }
    }

    let writer = Part { name: "writer", bytes: 0, read_only: false };
    let error = crate::wire::server(Needy).provider(writer).build().unwrap_err();
    assert_has(&error.to_string(), &["`needy`: a `snapshot` action", "`writer`: a `snapshot` action"]);
}
