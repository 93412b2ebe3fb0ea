//! Lists of resources, from the catalog and from providers' own data.

use mcp_core::{CallerContext, Resource, ResourcePage, mcp_provider};
use serde_json::{Value, json};

use crate::events::each;
use crate::wire::{Client, server, user};

const PAGE: u32 = 1000;

struct Archive {
    documents: u32,
}

#[mcp_provider]
impl Archive {
    #[mcp_resource(uri = "a://one")]
    #[mcp_resource(uri = "a://two")]
    #[mcp_resource(uri = "a://three")]
    fn fixed(&self) {}

    #[mcp_resource(uri = "a://docs/{id}", mime_type = "text/html", list = documents)]
    fn document(&self, id: u32) -> String {
        id.to_string()
    }

    async fn documents(&self, cursor: Option<u32>) -> ResourcePage {
        let first = cursor.unwrap_or(0).min(self.documents);
        let end = (first + PAGE).min(self.documents);
        let page = (first..end).map(|id| Resource::new(format!("a://docs/{id}"), id.to_string()));
        ResourcePage::new(page, (end < self.documents).then(|| end.to_string()))
    }

    #[mcp_resource(uri = "a://drafts/{name}", required_role = "editor", list = Self::drafts)]
    fn draft(&self, name: String) -> String {
        name
    }

    /// Its cursor has the character that ours is cut at.
    fn drafts(&self, cursor: Option<&str>, caller: &CallerContext) -> Result<ResourcePage, std::io::Error> {
        let name = cursor.or(caller.principal()).unwrap();
        let draft = Resource::new(format!("a://drafts/{name}"), name).mime_type("text/csv").size(3);
        Ok(ResourcePage::new([draft], cursor.is_none().then(|| "x:y".to_owned())))
    }
}

/// The URIs on each page.
async fn pages(client: &Client) -> Vec<Vec<String>> {
    let (mut pages, mut cursor) = (Vec::new(), Value::Null);
    while pages.is_empty() || !cursor.is_null() {
        let mut page = client.request("resources/list", json!({ "cursor": cursor })).await.result();
        pages.push(each(page["resources"].as_array().unwrap(), "/uri"));
        cursor = page["nextCursor"].take();
    }
    pages
}

#[tokio::test]
async fn a_hundred_thousand_documents_come_a_page_at_a_time() {
    for client in Client::of(Archive { documents: 100_000 }).eras() {
        let pages = pages(&client).await;
        assert_eq!((pages.len(), pages.iter().map(Vec::len).max()), (100, Some(1003)));
        assert!(pages.into_iter().flatten().skip(3).eq((0..100_000).map(|id| format!("a://docs/{id}"))));
    }
}

#[tokio::test]
async fn fixed_resources_come_first_and_then_each_list_that_the_caller_may_see() {
    for client in Client::new(server(Archive { documents: 1 }).page_size(2)).eras() {
        assert_eq!(pages(&client).await, [["a://one", "a://two"], ["a://three", "a://docs/0"]]);
        assert_eq!(
            pages(&client.caller(user("ada", &["editor"]))).await,
            [
                &["a://one", "a://two"][..],
                &["a://three", "a://docs/0", "a://drafts/ada"],
                &["a://drafts/x:y"]
            ]
        );
    }
}

#[tokio::test]
async fn an_entry_has_its_templates_type_unless_it_has_its_own() {
    for client in Client::of(Archive { documents: 1 }).caller(user("ada", &["editor"])).eras() {
        let list = client.request("resources/list", json!({})).await.result();
        assert_eq!(
            list["resources"][3],
            json!({ "uri": "a://docs/0", "name": "0", "mimeType": "text/html" })
        );
        assert_eq!(
            list["resources"][4],
            json!({ "uri": "a://drafts/ada", "name": "ada", "mimeType": "text/csv", "size": 3 })
        );
        let templates = client.request("resources/templates/list", json!({})).await.result();
        let templates = each(templates["resourceTemplates"].as_array().unwrap(), "/uriTemplate");
        assert_eq!(templates, ["a://docs/{id}", "a://drafts/{name}"]);
    }
}

#[tokio::test]
async fn a_made_up_cursor_is_refused_and_reaches_no_hidden_list() {
    for client in Client::of(Archive { documents: 1 }).eras() {
        for cursor in
            [json!("nonsense"), json!("1:x:y"), json!("-1:0"), json!("0:many"), json!("2"), json!(7)]
        {
            let reply = client.request("resources/list", json!({ "cursor": cursor })).await;
            assert_eq!(reply.codes(), (200, -32602), "{cursor}");
        }
    }
}
