//! Two channels in one store, and what keeps them apart.

use std::sync::Arc;

use content_site::Channel;
use mcp_core::{Server, testing::TestClient};
use serde_json::json;
use tempfile::TempDir;

use crate::pages::get_as;

/// The public channel and the internal one.
fn channels() -> (TempDir, [(Arc<Channel>, Server); 2]) {
    let folder = crate::folder_of(&[
        ("public/news.md", "---\neditorial_notes: secret\n---\nA plan"),
        ("public/50%25 off.png", "picture"),
        ("public/.drafts/logo.png", "secret"),
        ("public/notes.txt", "secret"),
        ("staff/secret.md", "A secret plan"),
        ("staff/chart.png", "secret"),
    ]);
    let public = Channel::public(&folder.path().join("public")).unwrap();
    let internal = public.internal(&folder.path().join("staff")).unwrap();
    let channels = [public, internal].map(|channel| {
        crate::load(&channel, "");
        crate::serve(channel)
    });
    (folder, channels)
}

#[tokio::test]
async fn another_channels_document_is_as_one_that_does_not_exist() {
    let (_folder, channels) = channels();
    let [public, internal] = channels.map(|(_, server)| TestClient::new(&server));
    let secret = internal.call("get_document", json!({ "path": "secret.md" })).await.unwrap().json();
    assert_eq!(secret["url"], "https://example.com/internal/docs/secret.md");

    let by_id = public.call("get_document_by_id", json!({ "id": secret["id"] })).await.unwrap();
    assert!(by_id.is_error() && by_id.text().starts_with("No document has the id"));
    for path in [
        "secret.md",
        "-internal/secret.md",
        "/site-internal/secret.md",
        "../site-internal/secret.md",
        "%2e%2e/site-internal/secret.md",
        "..\\site-internal\\secret.md",
    ] {
        let by_path = public.call("get_document", json!({ "path": path })).await.unwrap();
        assert!(by_path.is_error() && by_path.text().starts_with("No document at"), "{path}");
        let read = public.request("resources/read", json!({ "uri": format!("site://docs/{path}") })).await;
        assert!(read.unwrap_err().to_string().contains("not found"), "{path}");
    }
}

#[tokio::test]
async fn lists_searches_and_completions_stay_in_their_channel() {
    let (_folder, channels) = channels();
    let prompt = json!({ "type": "ref/prompt", "name": "summarize_document" });
    for ((_, server), (own, other)) in
        channels.iter().zip([("news.md", "secret.md"), ("secret.md", "news.md")])
    {
        for (method, params) in [
            ("tools/call", json!({ "name": "list_documents", "arguments": { "cursor": "../" } })),
            ("tools/call", json!({ "name": "search_documents", "arguments": { "query": "plan" } })),
            ("resources/list", json!({})),
            ("completion/complete", json!({ "ref": prompt, "argument": { "name": "path", "value": "" } })),
        ] {
            let reply = TestClient::new(server).request(method, params).await.unwrap().to_string();
            assert!(reply.contains(own) && !reply.contains(other), "{reply}");
        }
    }
}

#[tokio::test]
async fn all_of_the_internal_channel_needs_the_admin() {
    let (_folder, channels) = channels();
    let site = content_site::app(&channels, "s3cret").unwrap();
    for uri in
        ["/internal", "/internal/search?q=plan", "/internal/docs/secret.md", "/internal/docs/chart.png"]
    {
        assert_eq!(get_as(&site, uri, None).await.0, 401, "{uri}");
        let (status, page) = get_as(&site, uri, Some("Bearer s3cret")).await;
        assert!(status == 200 && page.contains("secret"), "{uri}: {page}");
    }
    for uri in ["/internal/mcp", "/internal/docs/missing.md"] {
        assert_eq!(get_as(&site, uri, None).await.0, 401, "{uri}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_folders_own_visible_images_are_served() {
    let (folder, channels) = channels();
    for (target, link) in [("../staff/chart.png", "public/out.png"), ("news.md", "public/source.png")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let site = content_site::app(&channels, "s3cret").unwrap();
    assert_eq!(get_as(&site, "/docs/50%2525%20off.png", None).await.1, "picture");
    for path in [
        "../staff/chart.png",
        "%2e%2e/staff/chart.png",
        "out.png",
        "source.png",
        ".drafts/logo.png",
        "notes.txt",
    ] {
        assert_eq!(get_as(&site, &format!("/docs/{path}"), None).await.0, 404, "{path}");
    }
}

#[test]
fn an_internal_folder_inside_the_public_one_is_refused() {
    let folder = crate::folder_of(&[("staff/secret.md", "")]);
    let refusal = Channel::public(folder.path()).unwrap().internal(&folder.path().join("staff")).unwrap_err();
    assert!(refusal.to_string().contains("inside the public folder"), "{refusal}");
}
