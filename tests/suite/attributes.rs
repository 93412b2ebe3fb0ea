//! What the keys of `#[mcp_tool]` and `#[mcp_param]` declare, and what `build` refuses.

use mcp_core::{Limits, Provider, mcp_provider};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::protocol::Echo;
use crate::wire::{Client, assert_has, server};

const SUMMARY: &str = "From a constant.";

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Paging {
    /// Where to start.
    offset: u8,
    #[serde(default)]
    reverse: bool,
}

struct Declared;

#[mcp_provider]
impl Declared {
    /// First line.
    ///
    /// Second paragraph.
    ///
    /// # Examples
    ///
    /// Not for a model.
    #[mcp_tool]
    fn documented(&self) {}

    /// Overridden.
    #[mcp_tool(name = "re-named_2", title = "A title", description = SUMMARY, idempotent, open_world = false)]
    fn described(&self) {}

    #[mcp_tool(read_only = false)]
    fn delete_page(&self) {}

    #[mcp_tool(read_only = false, destructive = false)]
    fn add_page(&self) {}

    #[mcp_tool(read_only = true)]
    fn last_update(&self) {}

    #[mcp_tool]
    fn params(
        &self,
        /// Words to find.
        #[mcp_param(name = "q")]
        query: &str,
        #[mcp_param(description = SUMMARY, default = 10, min = 1, max = 50)] limit: u32,
        #[mcp_param(default = "en")] language: Option<&str>,
        #[mcp_param(default = 2)] depth: Option<u8>,
        #[mcp_param(required = false)] tags: Vec<String>,
        #[mcp_param(required)] exact: Option<bool>,
    ) -> String {
        format!("{query} {limit} {language:?} {depth:?} {tags:?} {exact:?}")
    }

    #[mcp_tool]
    fn paged(&self, query: &str, #[mcp_param(flatten)] paging: &Paging) -> String {
        format!("{query} {} {}", paging.offset, paging.reverse)
    }
}

#[tokio::test]
async fn a_tool_is_described_by_its_keys_or_else_its_doc_comment() {
    let client = Client::of(Declared);
    assert_eq!(client.tool("documented").await["description"], "First line.\n\nSecond paragraph.");
    let described = client.tool("re-named_2").await;
    assert_eq!((&described["title"], &described["description"]), (&json!("A title"), &json!(SUMMARY)));
    let hints = &described["annotations"];
    assert_eq!((&hints["idempotentHint"], &hints["openWorldHint"]), (&json!(true), &json!(false)));
    assert_eq!(client.call("described", json!({})).await.error()["message"], "Unknown tool: described");
}

#[tokio::test]
async fn a_tool_reads_unless_stated_and_a_write_destroys_unless_stated() {
    for (tool, read_only, destructive) in [
        ("documented", true, false),
        ("last_update", true, false),
        ("delete_page", false, true),
        ("add_page", false, false),
    ] {
        let hints = &Client::of(Declared).tool(tool).await["annotations"];
        assert_eq!(*hints, json!({ "readOnlyHint": read_only, "destructiveHint": destructive }), "{tool}");
    }
}

#[tokio::test]
async fn parameters_are_advertised_as_declared() {
    let schema = Client::of(Declared).tool("params").await["inputSchema"].take();
    assert_eq!(schema["required"], json!(["q", "exact"]));
    assert_eq!(schema["properties"]["q"], json!({ "type": "string", "description": "Words to find." }));
    assert_eq!(
        schema["properties"]["limit"],
        json!({ "type": "integer", "description": SUMMARY, "default": 10, "minimum": 1, "maximum": 50 })
    );
}

#[tokio::test]
async fn what_is_left_out_gets_its_default() {
    let client = Client::of(Declared);
    let defaults = r#"a 10 Some("en") Some(2) [] Some(true)"#;
    assert_eq!(client.call("params", json!({ "q": "a", "exact": true })).await.text(), defaults);
    for nothing in [Value::Null, json!(""), json!("null")] {
        let sent = json!({ "q": "a", "exact": true, "limit": nothing, "depth": nothing, "tags": nothing });
        assert_eq!(client.call("params", sent).await.text(), defaults);
    }
    let given = json!({ "q": "a", "limit": 1, "language": "fr", "depth": 0, "tags": ["t"], "exact": false });
    assert_eq!(client.call("params", given).await.text(), r#"a 1 Some("fr") Some(0) ["t"] Some(false)"#);
    for without in [json!({ "q": "a" }), json!({ "q": "a", "exact": null })] {
        assert_has(&client.call("params", without).await.refusal(), &["`exact`"]);
    }
}

#[tokio::test]
async fn a_flattened_struct_lends_its_fields() {
    let client = Client::of(Declared);
    let schema = client.tool("paged").await["inputSchema"].take();
    assert_eq!(schema["required"], json!(["query", "offset"]));
    assert_eq!(schema["properties"]["offset"]["description"], "Where to start.");
    assert_eq!(
        client.call("paged", json!({ "query": "a", "offset": "5", "reverse": null })).await.text(),
        "a 5 false"
    );
    assert_has(&client.call("paged", json!({ "query": "a", "ofset": 5 })).await.refusal(), &["`offset`?"]);
}

struct Unfit;

#[mcp_provider]
impl Unfit {
    #[mcp_tool(name = "news.search")]
    fn dotted(&self) {}

    #[mcp_tool(name = "x".repeat(65), read_only)]
    fn long(&self) {}

    #[mcp_tool]
    fn bad_default(&self, #[mcp_param(default = 0, min = 1)] _it: u8) {}

    #[mcp_tool]
    fn bad_pattern(&self, #[mcp_param(pattern = "(?=a)")] _it: &str) {}

    #[mcp_tool]
    fn bad_bound(&self, #[mcp_param(max = 5)] _it: &str) {}

    #[mcp_tool]
    fn bad_schema(&self, #[mcp_param(schema = json!({ "type": "text" }))] _it: Value) {}

    #[mcp_tool]
    fn bad_header(&self, #[mcp_param(header = "Ratio")] _it: f64) {}

    #[mcp_tool]
    fn bad_flatten(&self, #[mcp_param(flatten)] _it: Vec<u8>) {}

    #[mcp_tool]
    fn clash(&self, _offset: u8, #[mcp_param(flatten)] _paging: Paging) {}
}

fn problems(provider: impl Provider) -> String {
    server(Echo).provider(provider).build().unwrap_err().to_string()
}

#[test]
fn build_names_every_offender() {
    assert_has(&problems(Echo), &["`echo` is defined more than once", "`count` is defined more than once"]);
    let problems = problems(Unfit);
    for (tool, cause) in [
        ("news.search", "1 to 64"),
        (&*"x".repeat(65), "1 to 64"),
        ("bad_default", "at least 1"),
        ("bad_pattern", "cannot be enforced"),
        ("bad_bound", "max_length"),
        ("bad_schema", r#""text""#),
        ("bad_header", "a string, an integer or a boolean"),
        ("bad_flatten", "plain struct"),
        ("clash", "two parameters are named `offset`"),
    ] {
        assert_has(problems.lines().find(|line| line.contains(tool)).expect(tool), &[cause]);
    }
}

#[test]
fn build_refuses_settings_that_cannot_work() {
    let builder = server(Echo).revisions([]).public_url("example.com").limits(Limits::new().depth(1000));
    assert_has(&builder.build().unwrap_err().to_string(), &["`revisions`", "`public_url`", "depth"]);
}

struct Demanding;

#[mcp_provider]
impl Demanding {
    #[mcp_tool]
    fn demanding(&self, #[mcp_param(schema = json!({ "contains": { "type": "string" } }))] _it: Value) {}
}

/// Which of the two depends on the `jsonschema` feature.
#[tokio::test]
async fn a_keyword_beyond_the_built_in_rules_is_refused_or_enforced_but_never_ignored() {
    if let Err(error) = server(Demanding).build() {
        return assert_has(&error.to_string(), &["`contains` cannot be enforced", "`jsonschema` feature"]);
    }
    let client = Client::of(Demanding);
    assert_eq!(client.call("demanding", json!({ "it": ["a"] })).await.result()["content"], json!([]));
    assert_has(&client.call("demanding", json!({ "it": [1] })).await.refusal(), &["`it`"]);
}
