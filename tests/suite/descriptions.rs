//! What a server says of itself and of its items, in the shape of each revision.

use std::time::Duration;

use mcp_core::{Icon, McpContext, Resource, ResourcePage, Revision, Server, mcp_provider};
use serde_json::{Value, json};

use crate::events::each;
use crate::wire::{Client, STATELESS, server, user};

const ICON: &str = "https://www.example.com/icon.png";
const LISTS: [(&str, &str); 4] = [
    ("tools/list", "tools"),
    ("prompts/list", "prompts"),
    ("resources/list", "resources"),
    ("resources/templates/list", "resourceTemplates"),
];

struct Described;

#[mcp_provider]
impl Described {
    /// Text.
    #[mcp_tool(title = "Title", icons = [ICON], meta = json!({ "example.com/k": 1 }))]
    #[mcp_prompt(title = "Title", icons = [ICON], meta = json!({ "example.com/k": 1 }))]
    #[mcp_resource(uri = "a://fixed", title = "Title", icons = [ICON], meta = json!({ "example.com/k": 1 }))]
    fn item(&self) -> &str {
        ""
    }

    /// Text.
    #[mcp_resource(uri = "a://{id}", list = all, title = "Title", icons = [ICON], meta = json!({ "example.com/k": 1 }))]
    fn template(&self, _id: u8) {}

    fn all(&self, _cursor: Option<&str>) -> ResourcePage {
        let entry = Resource::new("a://1", "one").title("Title").description("Text.");
        ResourcePage::new([entry.icon(ICON).meta("example.com/k", 1)], None)
    }
}

/// One item of each kind, which needs the role of its own name.
struct Gated(&'static str);

#[mcp_provider(required_role = self.0)]
impl Gated {
    #[mcp_tool(name = self.0, read_only)]
    #[mcp_prompt(name = self.0)]
    #[mcp_resource(name = self.0, uri = format!("a://{}", self.0))]
    fn item(&self) -> &str {
        self.0
    }

    #[mcp_resource(name = self.0, uri = format!("a://{}/{{flag}}", self.0))]
    fn template(&self, _flag: bool, _context: &McpContext) {}
}

async fn introduction(client: &Client) -> Value {
    match client.revision {
        STATELESS => client.request("server/discover", json!({})).await.result(),
        _ => client.initialize().await.result(),
    }
}

#[tokio::test]
async fn each_kind_of_item_has_the_fields_that_its_revision_knows() {
    for &revision in Revision::ALL {
        let client = Client::new(server(Described).list_ttl(Duration::from_secs(3))).speaking(revision);
        let since = |first, value| if revision >= first { value } else { Value::Null };
        let mut items = Vec::new();
        for (method, key) in LISTS {
            let mut list = client.request(method, json!({})).await.result();
            assert_eq!(list["ttlMs"], since(STATELESS, json!(3000)));
            assert_eq!(list["cacheScope"], since(STATELESS, json!("private")));
            assert_eq!(list["resultType"], since(STATELESS, json!("complete")));
            items.append(list[key].as_array_mut().unwrap());
        }
        assert_eq!(items.len(), 5);
        for item in items {
            assert_eq!(
                (&item["description"], &item["_meta"]),
                (&json!("Text."), &json!({ "example.com/k": 1 }))
            );
            assert_eq!(item["title"], since(Revision::V2025_06_18, json!("Title")));
            assert_eq!(item["icons"], since(Revision::V2025_11_25, json!([{ "src": ICON }])));
        }
    }
}

#[tokio::test]
async fn the_server_has_instructions_a_title_and_icons() {
    let icon = Icon::new(ICON).mime_type("image/png").size("48x48").on_dark(true);
    let builder = server(Described).title("Test").icon(icon).instructions("Search first.");
    let icons = json!([{ "src": ICON, "mimeType": "image/png", "sizes": ["48x48"], "theme": "dark" }]);
    let places = ["/serverInfo", "/_meta/io.modelcontextprotocol~1serverInfo"];
    for (client, place) in Client::new(builder).eras().iter().zip(places) {
        let result = introduction(client).await;
        assert_eq!(result["instructions"], "Search first.");
        let expected = json!({ "name": "test", "version": "1.2.3", "title": "Test", "icons": icons });
        assert_eq!(result.pointer(place), Some(&expected));
    }
}

#[tokio::test]
async fn capabilities_are_those_that_the_caller_really_has() {
    for client in Client::of(Described).eras() {
        assert_eq!(
            introduction(&client).await["capabilities"],
            json!({ "tools": {}, "resources": {}, "prompts": {} })
        );
    }
    for client in Client::of(Gated("a")).eras() {
        assert_eq!(introduction(&client).await["capabilities"], json!({}));
        assert_eq!(
            introduction(&client.caller(user("ada", &["a"]))).await["capabilities"],
            json!({ "tools": {}, "resources": {}, "prompts": {}, "logging": {}, "completions": {} })
        );
    }
    let changing = json!({ "listChanged": true });
    for client in Client::new(server(Gated("a")).change_notifications()).eras() {
        assert_eq!(
            introduction(&client).await["capabilities"],
            json!({
                "tools": changing,
                "prompts": changing,
                "resources": { "listChanged": true, "subscribe": true },
                "logging": {},
                "completions": {},
            })
        );
    }
}

#[tokio::test]
async fn a_list_that_is_all_hidden_answers_as_one_that_is_not_there() {
    let (hidden, empty) = (Client::of(Gated("a")), Client::new(Server::builder("test", "1.2.3")));
    for (hidden, empty) in hidden.eras().iter().zip(&empty.eras()) {
        for (method, _) in LISTS {
            let (hidden, empty) =
                (hidden.request(method, json!({})).await, empty.request(method, json!({})).await);
            assert_eq!((hidden.status, hidden.body), (empty.status, empty.body));
        }
    }
}

#[tokio::test]
async fn pages_count_only_what_the_caller_sees() {
    let all = || {
        ["a", "b", "c", "d"]
            .into_iter()
            .fold(Server::builder("t", "1"), |all, name| all.provider(Gated(name)))
    };
    let caller = user("ada", &["a", "c", "d"]);
    for client in Client::new(all().page_size(2)).caller(caller.clone()).eras() {
        for (method, key) in LISTS {
            let first = client.request(method, json!({})).await.result();
            assert_eq!(each(first[key].as_array().unwrap(), "/name"), ["a", "c"]);
            let last = client.request(method, json!({ "cursor": first["nextCursor"] })).await.result();
            assert_eq!(each(last[key].as_array().unwrap(), "/name"), ["d"]);
            assert_eq!(last.get("nextCursor"), None);
            assert_eq!(client.request(method, json!({ "cursor": "x" })).await.codes(), (200, -32602));
        }
    }
    assert_eq!(Client::new(all()).caller(caller).tool_names().await, ["a", "c", "d"]);
}
