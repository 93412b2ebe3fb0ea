//! What a client gets of a document.

use mcp_core::{CallerContext, testing::TestClient};
use serde_json::{Value, json};

use crate::client_of;

async fn get(client: &TestClient, path: &str) -> Value {
    client.call("get_document", json!({ "path": path })).await.unwrap().json()
}

#[tokio::test]
async fn editorial_notes_are_for_the_admin_alone() {
    let visitor = client_of(&[("a.md", "---\neditorial_notes: Ask legal\n---\nText")]);
    let url = "https://example.com/docs/a.md";
    let public =
        json!({ "id": 1, "path": "a.md", "title": "a.md", "url": url, "image": null, "body": "Text" });
    assert_eq!(get(&visitor, "a.md").await, public);
    for (method, params) in [
        ("tools/list", json!({})),
        ("tools/call", json!({ "name": "get_document_by_id", "arguments": { "id": 1 } })),
        ("tools/call", json!({ "name": "search_documents", "arguments": { "query": "legal" } })),
        ("resources/read", json!({ "uri": "site://docs/a.md" })),
        ("prompts/get", json!({ "name": "summarize_document", "arguments": { "path": "a.md" } })),
    ] {
        let reply = visitor.request(method, params).await.unwrap().to_string();
        assert!(!reply.contains("legal") && !reply.contains("editorial"), "{reply}");
    }

    let admin = visitor.caller(CallerContext::authenticated("admin").with_roles(["admin"]));
    assert_eq!(get(&admin, "a.md").await["editorial_notes"], "Ask legal");
}

#[tokio::test]
async fn links_and_images_work_away_from_the_site() {
    for (written, sent) in [
        ("[a](b.md#top)", "[a](https://example.com/docs/c%23/b.md#top)"),
        ("[a](../caf%C3%A9.md)", "[a](https://example.com/docs/caf%C3%A9.md)"),
        ("![a](<./img/b c.png>)", "![a](https://example.com/docs/c%23/img/b%20c.png)"),
        ("[a](/search?q=b)", "[a](https://example.com/search?q=b)"),
        ("[a](https://example.org/b)", "[a](https://example.org/b)"),
        ("<a@example.org>", "[a@example.org](mailto:a@example.org)"),
        ("[a](#top)", "[a](#top)"),
        ("[a](../../site-internal/b.md)", "[a](<>)"),
    ] {
        let client = client_of(&[("c#/a.md", &format!("---\nimage: ../cover.png\n---\n{written}"))]);
        let document = get(&client, "c#/a.md").await;
        assert_eq!(document["body"], sent);
        assert_eq!(document["image"]["url"], "https://example.com/docs/cover.png");
    }
}

#[tokio::test]
async fn a_path_is_found_as_it_is_listed_and_as_people_write_it() {
    let client = client_of(&[("a b/c.md", ""), ("x%20y.md", ""), ("x y.md", "")]);
    for (sent, found) in [
        ("./a b//c.md", "a b/c.md"),
        ("a%20b\\c.md", "a b/c.md"),
        ("x%20y.md", "x%20y.md"),
        ("x y.md", "x y.md"),
    ] {
        assert_eq!(get(&client, sent).await["path"], found);
    }
}

#[tokio::test]
async fn markdown_comes_back_with_its_meaning() {
    let text = "# Plan\n\n~~Monday~~ Friday\n\n- [x] Write\n- [ ] Test\n\n```rust\nlet a = 1 < 2;\n```";
    assert_eq!(get(&client_of(&[("a.md", text)]), "a.md").await["body"], text);
}
