//! Mixins, links, the mapper and the backstops, as a client meets them.

use std::error::Error;
use std::io::{Read, Seek};

use mcp_core::shape::{LinkResolver, Mapped, Mapper, Recipient};
use mcp_core::testing::TestClient;
use mcp_core::{CallerContext, Limits, Mixin, Revision, Server, ServerBuilder, mcp_provider};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize, JsonSchema)]
struct Article {
    body: &'static str,
    internal_notes: &'static str,
}

const ARTICLE: Article = Article { body: r#"<a href="doc:7">next</a>"#, internal_notes: "EDITORS-ONLY" };

#[derive(Serialize, JsonSchema)]
struct Token(&'static str);

struct News;

#[mcp_provider]
impl News {
    #[mcp_tool]
    fn one(&self) -> Article {
        ARTICLE
    }

    #[mcp_tool]
    async fn many(&self, count: usize) -> Vec<&Article> {
        vec![&ARTICLE; count]
    }

    #[mcp_tool]
    fn untyped(&self) -> Value {
        json!({ "first": ARTICLE })
    }
}

fn news() -> ServerBuilder {
    Server::builder("news", "1")
        .provider(News)
        .mixin(Mixin::<Article>::new().hide_unless("internal_notes", "editor"))
}

fn client(server: ServerBuilder) -> TestClient {
    TestClient::new(&server.build().unwrap())
}

#[tokio::test]
async fn a_field_is_in_neither_copy_nor_the_schema_without_its_role() {
    for &revision in Revision::ALL.iter() {
        let visitor = client(news()).revision(revision);
        let editor = visitor.clone().caller(CallerContext::authenticated("e").with_roles(["editor"]));
        assert!(!json!(visitor.tools().await.unwrap()).to_string().contains("internal_notes"));
        for (tool, arguments) in [("one", json!({})), ("many", json!({ "count": 2 })), ("untyped", json!({}))]
        {
            let reply = visitor.call(tool, arguments.clone()).await.unwrap().raw().to_string();
            assert!(reply.contains("next") && !reply.contains("EDITORS-ONLY"), "{reply}");
            assert!(editor.call(tool, arguments).await.unwrap().text().contains("EDITORS-ONLY"));
        }
    }
}

#[tokio::test]
async fn the_log_names_each_dropped_field_and_its_rule() {
    let mut log = tempfile::tempfile().unwrap();
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_ansi(false);
    // With a single subscriber, tracing would cache "disabled" when another test's thread logs first.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let _scope = tracing::subscriber::set_default(subscriber.with_writer(log.try_clone().unwrap()).finish());
    client(news()).call("one", json!({})).await.unwrap();

    let mut text = String::new();
    log.rewind().and_then(|()| log.read_to_string(&mut text)).unwrap();
    let line = r#"dropped a field field="internal_notes" mixin="suite::shaping::Article" rule="hide_unless""#;
    assert!(text.contains(line) && !text.contains("EDITORS-ONLY"), "{text}");
}

#[test]
fn build_names_each_mixin_that_cannot_be_upheld() {
    let refusal = |server: ServerBuilder| server.build().unwrap_err().to_string();
    let misspelt = refusal(news().mixin(Mixin::<Article>::new().hide("bdy")));
    assert!(misspelt.contains("Mixin<suite::shaping::Article> names `bdy`"), "{misspelt}");
    let blind = refusal(news().mixin(Mixin::<Token>::new().omit()));
    assert!(blind.contains("tool `untyped`") && !blind.contains("tool `one`"), "{blind}");
    let emptied = refusal(news().mixin(Mixin::<Article>::new().omit()));
    assert!(emptied.contains("tool `one`: a mixin omits the whole result"), "{emptied}");
}

#[tokio::test]
async fn links_can_follow_the_channel_of_the_request() {
    #[derive(Clone)]
    struct Channel(&'static str);
    struct Links;
    impl LinkResolver for Links {
        fn resolve(&self, link: &str, recipient: Recipient<'_>) -> Option<String> {
            Some(format!("/{}/{}", recipient.extension::<Channel>()?.0, link.strip_prefix("doc:")?))
        }
    }
    let server = news().mixin(Mixin::<Article>::new().rich_text("body")).link_resolver(Links);
    let client =
        client(server.rich_text_as_markdown().public_url("https://example.com/mcp")).extension(Channel("fr"));
    assert_eq!(
        client.call("one", json!({})).await.unwrap().json(),
        json!({ "body": "[next](https://example.com/fr/7)" })
    );
}

struct Envelope;

impl Mapper for Envelope {
    fn map(&self, value: Value, _: Recipient<'_>) -> Result<Mapped, Box<dyn Error>> {
        Ok(Mapped::Json(json!({ "data": value })))
    }

    fn schema(&self, schema: Value) -> Option<Value> {
        Some(json!({ "type": "object", "properties": { "data": schema }, "required": ["data"] }))
    }
}

#[tokio::test]
async fn a_mapper_renders_the_shaped_value_and_its_schema() {
    let client = client(news().mapper(Envelope));
    let result = client.call("many", json!({ "count": 1 })).await.unwrap();
    assert_eq!(result.json(), json!({ "data": [{ "body": ARTICLE.body }] }));
    let tools = client.tools().await.unwrap();
    assert!(tools.iter().all(|tool| tool["outputSchema"]["required"] == json!(["data"])));
}

#[tokio::test]
async fn a_mapper_may_give_text_and_its_errors_are_masked() {
    struct Counting;
    impl Mapper for Counting {
        fn map(&self, value: Value, _: Recipient<'_>) -> Result<Mapped, Box<dyn Error>> {
            Ok(Mapped::Text(format!("{} rows", value.as_array().ok_or("SECRET-CAUSE")?.len())))
        }
    }
    let client = client(news().mapper(Counting));
    assert_eq!(client.call("many", json!({ "count": 3 })).await.unwrap().text(), "3 rows");
    let failed = client.call("one", json!({})).await.unwrap();
    assert!(failed.is_error() && !failed.text().contains("SECRET-CAUSE"));
}

#[tokio::test]
async fn the_size_limit_counts_what_goes_out() {
    let limits = Limits::default().result_bytes(json!([{ "body": ARTICLE.body }]).to_string().len());
    let (plain, mapped) =
        (client(news().limits(limits.clone())), client(news().limits(limits).mapper(Envelope)));
    assert!(!plain.call("many", json!({ "count": 1 })).await.unwrap().is_error());
    for (client, count) in [(plain, 2), (mapped, 1)] {
        let refused = client.call("many", json!({ "count": count })).await.unwrap();
        assert!(refused.is_error() && refused.text().contains("Ask for less"), "{}", refused.text());
    }
}
