//! The MCP endpoint.

use serde_json::{Value, json};

use crate::client::Client;
use crate::program::Site;

const MANIFEST: &str = "cms://system/manifest";
const SNAPSHOT: &str = "cms://system/snapshot";
const CONFIGURED: &str = "cms://system/compatibility/configured";
const DEFAULT: &str = "cms://system/compatibility/default";
const COMPONENTS: &str = "cms://design/components";
const INTERCHANGE: &str = "cms://design/interchange";

fn document(client: &Client, uri: &str) -> Value {
    serde_json::from_str(&client.resource(uri).expect(uri)).unwrap()
}

#[test]
fn an_older_client_shakes_hands_and_may_use_either_path() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    let request = |method, params| json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    let list = request("tools/list", json!({}));
    assert_eq!(admin.send("POST /mcp", list.clone()).json["error"]["data"]["code"], "MCP_SESSION_REQUIRED");

    let info = json!({ "name": "test", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info });
    let opened = admin.send("POST /mcp", request("initialize", hello));
    let session = admin.header("mcp-session-id", opened.headers["mcp-session-id"].to_str().unwrap());
    assert_eq!(session.send("POST /mcp", json!({ "jsonrpc": "2.0", "method": "initialized" })).status, 202);
    for line in ["POST /mcp", "POST /api/mcp/v1/messages"] {
        assert_eq!(session.send(line, list.clone()).json["result"]["tools"][0]["name"], "content_page_list");
    }
}

#[test]
fn tools_follow_scopes_and_not_even_the_admin_gets_tokens_or_audit() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    let designer = admin.grant("designer", &["design.write"]);
    assert_eq!(designer.listed("tools", "name"), ["design_token_list", "design_token_set"]);
    assert_eq!(document(&designer, MANIFEST)["actions"][1]["requiredScopes"][1], "design.write");
    for tool in ["identity_token_create", "identity_token_revoke", "administration_audit_list"] {
        assert_eq!(admin.call(tool, json!({}))["error"]["message"], format!("Unknown tool: {tool}"));
        assert!(!admin.resource(MANIFEST).unwrap().contains(tool));
    }
}

#[test]
fn each_resource_has_its_scope_and_its_type() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    let cases: [(&str, &[&str], &[&str]); 3] = [
        ("nobody", &[], &[MANIFEST, DEFAULT]),
        ("operator", &["administration.read"], &[MANIFEST, SNAPSHOT, CONFIGURED, DEFAULT]),
        ("designer", &["design.read"], &[MANIFEST, DEFAULT, COMPONENTS, INTERCHANGE]),
    ];
    for (name, scopes, visible) in cases {
        let client = admin.grant(name, scopes);
        assert_eq!(client.listed("resources", "uri"), visible);
        for uri in [MANIFEST, SNAPSHOT, CONFIGURED, DEFAULT, COMPONENTS, INTERCHANGE] {
            let read = client.rpc("resources/read", json!({ "uri": uri })).json;
            let mime_type = if uri.contains("design") { "text/markdown" } else { "application/json" };
            let expected = visible.contains(&uri).then_some(mime_type);
            assert_eq!(read["result"]["contents"][0]["mimeType"].as_str(), expected, "{uri} for {name}");
        }
    }
}

#[test]
fn the_default_compatibility_takes_a_site_type() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    assert_eq!(document(&admin, &format!("{DEFAULT}?siteType=BIZ")), document(&admin, DEFAULT));
    assert_eq!(document(&admin, &format!("{DEFAULT}?siteType=shop"))["pages"][1], "terms");
    let unknown = admin.rpc("resources/read", json!({ "uri": format!("{DEFAULT}?siteType=WIKI") })).json;
    assert!(unknown["error"]["message"].as_str().unwrap().contains("BLOG"), "{unknown}");
}

#[test]
fn resources_show_the_live_state_and_subscribers_hear_of_it() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    let mut changes = admin.listen(COMPONENTS);
    admin.call("design_token_set", json!({ "name": "font-body", "value": "Georgia" }));
    assert_eq!(changes.next().unwrap()["params"]["uri"], COMPONENTS);
    admin.draft("home", "");
    admin.call("content_page_publish", json!({ "slug": "home" }));

    assert!(admin.resource(COMPONENTS).unwrap().contains("--font-body: Georgia;"));
    assert!(admin.resource(INTERCHANGE).unwrap().contains(r#""font-body": "Georgia""#));
    assert_eq!(
        document(&admin, CONFIGURED)["missing"][1],
        json!({ "siteType": "BLOG", "pages": ["archive"], "designTokens": ["font-heading"] })
    );
    assert_eq!(document(&admin, SNAPSHOT)["parts"]["content_page_list"]["pages"][0]["status"], "published");
    let operator = admin.grant("operator", &["administration.read", "design.read"]);
    assert_eq!(
        document(&operator, SNAPSHOT)["parts"],
        json!({ "design_token_list": { "tokens": { "font-body": "Georgia" } } })
    );
}

#[test]
fn an_export_is_a_task_where_the_client_has_them_and_comes_in_parts() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    for number in 10..32 {
        admin.draft(&format!("page-{number}"), &"x".repeat(100_000));
    }
    let first = admin.call("content_site_export", json!({}))["result"]["structuredContent"].take();
    assert_eq!((first["files"].as_array().unwrap().len(), &first["next"]), (21, &json!("page-30")));

    let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": tasks });
    let call = json!({ "name": "content_site_export", "arguments": { "after": "page-30" }, "_meta": meta });
    let poll = json!({ "taskId": admin.rpc("tools/call", call).json["result"]["taskId"], "_meta": meta });
    let mut polls = std::iter::repeat_with(|| admin.rpc("tasks/get", poll.clone()).json["result"].take());
    let task = polls.find(|task| task["status"] != "working").unwrap();
    let file = json!({ "name": "page-31.md", "markdown": format!("# Title\n\n{}", "x".repeat(100_000)) });
    assert_eq!(task["result"]["structuredContent"], json!({ "files": [file], "next": null }));
}
