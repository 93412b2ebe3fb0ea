//! MCP Apps: tools that name a view.

use mcp_core::mcp_provider;
use serde_json::json;

use crate::wire::{Client, assert_has, server, user};

struct Chart {
    view: &'static str,
    tool_role: Option<&'static str>,
    view_role: Option<&'static str>,
}

const OPEN: Chart = Chart { view: "ui://site/chart", tool_role: None, view_role: None };

#[mcp_provider]
impl Chart {
    #[mcp_tool(ui = self.view, required_role = self.tool_role, meta = json!({ "ui": { "visibility": ["model"] } }))]
    fn visits(&self) -> [u32; 2] {
        [3, 5]
    }

    #[mcp_resource(uri = "ui://site/chart", required_role = self.view_role, meta = json!({ "ui": { "prefersBorder": true } }))]
    fn chart(&self) -> &str {
        "<!doctype html>"
    }
}

#[tokio::test]
async fn a_tool_names_its_view_and_its_result_stays_plain() {
    for client in Client::of(OPEN).eras() {
        let ui = json!({ "resourceUri": "ui://site/chart", "visibility": ["model"] });
        assert_eq!(
            client.tool("visits").await["_meta"],
            json!({ "ui": ui, "ui/resourceUri": "ui://site/chart" })
        );
        assert_eq!(client.call("visits", json!({})).await.value(), json!({ "result": [3, 5] }));

        let view = client.request("resources/read", json!({ "uri": "ui://site/chart" })).await.result();
        let expected = json!({
            "uri": "ui://site/chart",
            "mimeType": "text/html;profile=mcp-app",
            "text": "<!doctype html>",
            "_meta": { "ui": { "prefersBorder": true } },
        });
        assert_eq!(view["contents"], json!([expected]));
    }
}

#[tokio::test]
async fn the_extension_is_advertised_to_those_who_see_such_a_tool() {
    let client = Client::of(Chart { tool_role: Some("admin"), view_role: Some("admin"), ..OPEN });
    let offered = async |client: Client| {
        client.request("server/discover", json!({})).await.body.contains("io.modelcontextprotocol/ui")
    };
    assert!(offered(client.caller(user("root", &["admin"]))).await);
    assert!(!offered(client).await);
}

#[test]
fn a_view_that_a_caller_of_the_tool_could_not_read_fails_the_build() {
    let problem = |chart| server(chart).build().unwrap_err().to_string();
    assert_has(
        &problem(Chart { view: "ui://site/typo", ..OPEN }),
        &["`visits`", "ui://site/typo", "not a resource"],
    );
    assert_has(&problem(Chart { view: "https://example.com", ..OPEN }), &["must start with `ui://`"]);
    assert_has(&problem(Chart { view_role: Some("admin"), ..OPEN }), &["stricter gate"]);
}
