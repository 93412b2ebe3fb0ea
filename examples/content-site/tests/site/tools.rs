//! The MCP tools, through Inlay's test client.

use mcp_core::{CallerContext, Revision, testing::TestClient};
use serde_json::{Value, json};

fn visitor() -> TestClient {
    crate::client_of(&[
        ("a.md", "---\ntitle: Cells\n---\nA `RefCell<T>` is a cell."),
        ("b.md", "Another cell."),
        ("c/d é.md", ""),
        ("e.md", ""),
    ])
}

async fn tool_names(client: &TestClient) -> Vec<String> {
    let tools = client.tools().await.unwrap();
    let mut names: Vec<String> = tools.iter().map(|tool| tool["name"].as_str().unwrap().into()).collect();
    names.sort();
    names
}

#[tokio::test]
async fn a_search_leads_to_a_document_in_every_revision() {
    for &revision in Revision::ALL.iter() {
        let client = visitor().revision(revision);
        let found = client.call("search_documents", json!({ "query": "cell", "limit": 1 })).await.unwrap();
        let hit = json!({ "id": 1, "path": "a.md", "title": "Cells", "url": "https://example.com/docs/a.md",
            "snippet": "A RefCell<T> is a cell." });
        assert_eq!(found.json(), json!({ "result": [hit] }));

        let document = client.call("get_document", json!({ "path": hit["path"] })).await.unwrap();
        assert_eq!(document.json()["body"], "A `RefCell<T>` is a cell.");
        let by_id = client.call("get_document_by_id", json!({ "id": hit["id"] })).await.unwrap();
        assert_eq!(by_id.json(), document.json());
    }
}

#[tokio::test]
async fn pages_of_any_size_give_each_document_once() {
    let client = visitor();
    for limit in 1..=5 {
        let (mut paths, mut cursor) = (Vec::new(), Value::Null);
        for _ in 0..4_usize.div_ceil(limit) {
            let arguments = json!({ "cursor": cursor, "limit": limit });
            let page = client.call("list_documents", arguments).await.unwrap().json();
            paths.extend(page["documents"].as_array().unwrap().iter().map(|item| item["path"].clone()));
            cursor = page["next_cursor"].clone();
        }
        assert_eq!(paths, ["a.md", "b.md", "c/d é.md", "e.md"], "limit {limit}");
        assert_eq!(cursor, Value::Null, "limit {limit}");
    }
}

#[tokio::test]
async fn a_mistake_is_explained_to_the_model() {
    let client = visitor();
    for (tool, arguments, cause) in [
        ("get_document", json!({ "path": "../Cargo.toml" }), "No document at \"../Cargo.toml\""),
        ("search_documents", json!({ "query": "a".repeat(201) }), "200"),
        ("search_documents", json!({ "query": "cell", "limit": 51 }), "50"),
        ("list_documents", json!({ "limit": 0 }), "limit"),
    ] {
        let result = client.call(tool, arguments).await.unwrap();
        assert!(result.is_error() && result.text().contains(cause), "{}", result.text());
    }
}

#[tokio::test]
async fn only_the_admin_role_has_admin_info() {
    let editor = visitor().caller(CallerContext::authenticated("editor").with_roles(["editor"]));
    for client in [visitor(), editor] {
        assert_eq!(
            tool_names(&client).await,
            ["get_document", "get_document_by_id", "list_documents", "search_documents"]
        );
        let refusal = client.call("admin_info", json!({})).await.unwrap_err();
        assert_eq!(refusal.to_string(), "Unknown tool: admin_info (-32602)");
    }

    let admin = visitor().caller(CallerContext::authenticated("admin").with_roles(["admin"]));
    assert!(tool_names(&admin).await.contains(&"admin_info".to_owned()));
    assert_eq!(admin.call("admin_info", json!({})).await.unwrap().json()["documents"], 4);
}
