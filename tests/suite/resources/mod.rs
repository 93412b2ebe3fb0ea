//! Resources: what a read gives, and who may have it.

mod listing;
mod templates;

use std::time::Duration;

use mcp_core::{CallerContext, Content, Limits, Mixin, ToolError, mcp_provider};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::wire::{Client, HANDSHAKE, Reply, assert_has, server, user};

#[derive(Serialize, JsonSchema)]
struct Article {
    title: &'static str,
    notes: &'static str,
}

struct Library;

#[mcp_provider]
impl Library {
    #[mcp_resource(uri = "site://pages/{+path}", mime_type = "text/markdown")]
    fn page(&self, path: &str) -> Option<String> {
        (path != "missing").then(|| format!("page:{path}"))
    }

    #[mcp_resource(uri = "site://pages/staff/{name}", required_role = "admin")]
    fn staff(&self, name: &str) -> String {
        format!("staff:{name}")
    }

    #[mcp_resource(uri = "site://orders/{id}{?lines,note}")]
    async fn order(
        &self,
        id: u32,
        #[mcp_param(default = 5, max = 9)] lines: u8,
        note: Option<&str>,
    ) -> Result<Option<Value>, ToolError> {
        match id {
            0 => Ok(None),
            1 => Err(ToolError::new("Order 1 is archived.")),
            2 => Err(std::io::Error::other("SECRET-PASSWORD").into()),
            3 => panic!("SECRET-PASSWORD"),
            _ => Ok(Some(json!({ "id": id, "lines": lines, "note": note }))),
        }
    }

    #[mcp_resource(uri = "site://logo", mime_type = "image/png")]
    fn logo(&self) -> &[u8] {
        b"\x89PNG"
    }

    #[mcp_resource(uri = "site://bytes/{count}", blocking)]
    fn bytes(&self, count: usize) -> Option<Vec<u8>> {
        Some(vec![0; count])
    }

    #[mcp_resource(uri = "site://folder")]
    fn folder(&self) -> Vec<Content> {
        vec![
            Content::text("index"),
            Content::resource("site://a", "A", "text/html"),
            Content::blob("site://b", vec![1], "font/woff"),
        ]
    }

    #[mcp_resource(uri = "site://articles", ttl = "2m", public_cache)]
    fn articles(&self) -> Vec<Article> {
        vec![Article { title: "Spring", notes: "EDITORS-ONLY" }]
    }

    #[mcp_resource(uri = "site://settings", required_role = "admin", ttl = Duration::from_secs(1))]
    fn settings(&self, caller: &CallerContext) -> String {
        format!("for {}", caller.principal().unwrap())
    }

    #[mcp_resource(uri = "site://guide", required_scope = "design.read")]
    fn guide(&self) -> &'static str {
        "# Guide"
    }

    #[mcp_resource(uri = "site://slow", timeout = "1s")]
    async fn slow(&self) -> String {
        std::future::pending().await
    }
}

async fn read(client: &Client, uri: &str) -> Reply {
    client.request("resources/read", json!({ "uri": uri })).await
}

async fn text(client: &Client, uri: &str) -> String {
    read(client, uri).await.result()["contents"][0]["text"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn text_json_and_bytes_each_have_their_form() {
    let cases = [
        ("site://pages/news/caf%C3%A9%20list", "text/markdown", "text", "page:news/café list"),
        ("site://articles", "application/json", "text", r#"[{"title":"Spring","notes":"EDITORS-ONLY"}]"#),
        ("site://logo", "image/png", "blob", "iVBORw=="),
        ("site://bytes/3", "application/octet-stream", "blob", "AAAA"),
    ];
    for client in Client::of(Library).eras() {
        for (uri, mime_type, key, data) in cases {
            let expected = json!([{ "uri": uri, "mimeType": mime_type, key: data }]);
            assert_eq!(read(&client, uri).await.result()["contents"], expected);
        }
        assert_eq!(
            read(&client, "site://folder").await.result()["contents"],
            json!([
                { "uri": "site://folder", "mimeType": "text/plain", "text": "index" },
                { "uri": "site://a", "mimeType": "text/html", "text": "A" },
                { "uri": "site://b", "mimeType": "font/woff", "blob": "AQ==" },
            ])
        );
    }
}

#[tokio::test]
async fn variables_are_typed_and_those_of_the_query_are_optional() {
    for client in Client::of(Library).eras() {
        for (query, lines, note) in [
            ("", 5, None),
            ("?", 5, None),
            ("?lines=", 5, None),
            ("?lines=7", 7, None),
            ("?note=a+b%2B%26%3D&lines=9", 9, Some("a b+&=")),
        ] {
            let order: Value =
                serde_json::from_str(&text(&client, &format!("site://orders/12{query}")).await).unwrap();
            assert_eq!(order, json!({ "id": 12, "lines": lines, "note": note }), "{query}");
        }
        for (rest, cause) in [
            ("twelve", "`id`"),
            ("12?lines=10", "`lines`"),
            ("12?line=1", "Did you mean `lines`?"),
            ("12?id=13", "more than once"),
        ] {
            let reply = read(&client, &format!("site://orders/{rest}")).await;
            assert_eq!(reply.codes(), (200, -32602));
            assert_has(&reply.body, &[cause]);
        }
    }
}

#[tokio::test]
async fn not_found_has_the_code_of_its_revision() {
    for (client, code) in Client::of(Library).eras().into_iter().zip([-32002, -32602]) {
        for uri in [
            "site://pages/missing",
            "site://orders/0",
            "site://pages/",
            "site://pages/%FF",
            "site://logo/",
            "x",
        ] {
            let reply = read(&client, uri).await;
            assert_eq!((reply.codes(), &reply.error()["data"]), ((200, code), &json!({ "uri": uri })));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn failures_are_errors_and_are_masked_as_those_of_tools() {
    for client in Client::new(server(Library).limits(Limits::new().result_bytes(1000))).eras() {
        for (uri, message) in [
            ("site://orders/1", "Order 1 is archived."),
            ("site://orders/2", "reference"),
            ("site://orders/3", "reference"),
            ("site://slow", "timed out"),
            ("site://bytes/900", "limit of 1000 bytes"),
        ] {
            let reply = read(&client, uri).await;
            assert_eq!(reply.codes(), (200, -32603));
            assert!(reply.body.contains(message) && !reply.body.contains("SECRET"), "{reply:?}");
        }
    }
}

#[tokio::test]
async fn a_gated_resource_answers_as_an_unknown_one() {
    for client in Client::of(Library).eras() {
        let unknown = read(&client, "site://whatever").await;
        for name in ["settings", "guide"] {
            let gated = read(&client, &format!("site://{name}")).await;
            assert_eq!(
                (gated.status, gated.body.replace(name, "whatever")),
                (unknown.status, unknown.body.clone())
            );
            assert!(!client.request("resources/list", json!({})).await.body.contains(name));
        }
        assert!(!client.request("resources/templates/list", json!({})).await.body.contains("staff"));
        assert_eq!(text(&client, "site://pages/staff/ada").await, "page:staff/ada");

        let admin = client.caller(user("root", &["admin"]).with_scopes(["design.read"]));
        assert_eq!(text(&admin, "site://settings").await, "for root");
        assert_eq!(text(&admin, "site://guide").await, "# Guide");
        assert_eq!(text(&admin, "site://pages/staff/ada").await, "staff:ada");
    }
}

async fn hints(client: &Client, uri: &str) -> Value {
    let result = read(client, uri).await.result();
    json!([result["ttlMs"], result["cacheScope"]])
}

#[tokio::test]
async fn a_read_is_private_and_stale_unless_it_says_otherwise() {
    let admin = Client::of(Library).caller(user("root", &["admin"]));
    assert_eq!(hints(&admin, "site://logo").await, json!([0, "private"]));
    assert_eq!(hints(&admin, "site://settings").await, json!([1000, "private"]));
    assert_eq!(hints(&admin, "site://articles").await, json!([120_000, "public"]));
    assert_eq!(hints(&admin.speaking(HANDSHAKE), "site://articles").await, json!([null, null]));
}

#[tokio::test]
async fn json_is_shaped_for_its_caller_and_then_stays_out_of_shared_caches() {
    let visitor = Client::new(server(Library).mixin(Mixin::<Article>::new().hide_unless("notes", "editor")));
    let editor = visitor.caller(user("ada", &["editor"]));
    for (visitor, editor) in visitor.eras().iter().zip(&editor.eras()) {
        assert_eq!(text(visitor, "site://articles").await, r#"[{"title":"Spring"}]"#);
        assert_has(&text(editor, "site://articles").await, &["EDITORS-ONLY"]);
    }
    assert_eq!(hints(&visitor, "site://articles").await, json!([120_000, "public"]));
    assert_eq!(hints(&editor, "site://articles").await, json!([120_000, "private"]));
}

#[test]
fn a_resource_that_cannot_work_is_refused_when_it_is_built() {
    struct Faulty;

    #[mcp_provider]
    impl Faulty {
        #[mcp_resource(uri = "a://gated", authenticated, public_cache)]
        fn gated(&self) {}

        #[mcp_resource(uri = "a://{id}")]
        fn without_the_parameter(&self) {}

        #[mcp_resource(uri = "a://fixed")]
        fn without_the_variable(&self, _id: u32) {}

        #[mcp_resource(uri = "a://twice")]
        #[mcp_resource(uri = "a://twice", name = "again")]
        fn twice(&self) {}

        #[mcp_resource(uri = "a://meta", meta = json!([]))]
        fn meta(&self) {}

        #[mcp_resource(uri = "a://listed/{id}", list = all)]
        fn listed(&self, _id: u32) {}

        fn all(&self) -> mcp_core::ResourcePage {
            mcp_core::ResourcePage::new([], None)
        }
    }

    assert_has(
        &server(Faulty).build().unwrap_err().to_string(),
        &[
            "`gated`: `public_cache`",
            "has the variable `id`, but the method",
            "has the parameter `id`, but `a://fixed`",
            "`a://twice` is defined more than once",
            "`meta` must be a JSON object",
            "must take `cursor",
        ],
    );
}
