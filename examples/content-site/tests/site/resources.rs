//! Documents as resources and in a prompt, and the completion of their paths.

use serde_json::{Value, json};

use crate::client_of;

#[tokio::test]
async fn the_list_leads_page_by_page_to_every_document() {
    let paths: Vec<String> = (100..620).map(|n| format!("café & co/50%25 off? #{n}.md")).collect();
    let client = client_of(&paths.iter().map(|path| (path.as_str(), path.as_str())).collect::<Vec<_>>());

    let (mut expected, mut params, mut pages) = (paths.iter(), Some(json!({})), 0);
    while let Some(request) = params {
        let page = client.request("resources/list", request).await.unwrap();
        let resources = page["resources"].as_array().unwrap().iter();
        for resource in resources.filter(|resource| resource["mimeType"] == "text/markdown") {
            let read = client.request("resources/read", json!({ "uri": resource["uri"] })).await.unwrap();
            assert_eq!(read["contents"][0]["text"], **expected.next().unwrap());
        }
        params = page.get("nextCursor").map(|cursor| json!({ "cursor": cursor }));
        pages += 1;
    }
    assert!(expected.next().is_none() && pages > 1);
}

#[tokio::test]
async fn the_prompt_embeds_a_document_or_says_that_there_is_none() {
    let client = client_of(&[("a b.md", "Text")]);
    let get = |path| {
        client.request("prompts/get", json!({ "name": "summarize_document", "arguments": { "path": path } }))
    };
    assert_eq!(
        get("a b.md").await.unwrap()["messages"][0]["content"]["resource"],
        json!({ "uri": "site://docs/a%20b.md", "mimeType": "text/markdown", "text": "Text" })
    );
    let refusal = get("missing.md").await.unwrap_err().to_string();
    assert!(refusal.contains("No document at \"missing.md\""), "{refusal}");
}

#[tokio::test]
async fn paths_are_completed() {
    let client = client_of(&[("a/one.md", ""), ("a/two.md", ""), ("b.md", "")]);
    for reference in [
        json!({ "type": "ref/prompt", "name": "summarize_document" }),
        json!({ "type": "ref/resource", "uri": "site://docs/{+path}" }),
    ] {
        for (typed, paths) in [("a/", &["a/one.md", "a/two.md"][..]), ("b", &["b.md"]), ("%", &[])] {
            let params = json!({ "ref": reference, "argument": { "name": "path", "value": typed } });
            let reply = client.request("completion/complete", params).await.unwrap();
            assert_eq!(reply["completion"]["values"], Value::from(paths), "{typed}");
        }
    }
}
