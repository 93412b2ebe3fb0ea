//! Tools whose whole schema is hand-written. CI runs these with the `jsonschema` feature and without.

use mcp_core::{Server, mcp_provider};
use serde_json::{Value, json};

use crate::wire::{Client, assert_has, server};

struct Query(Value);

#[mcp_provider]
impl Query {
    #[mcp_tool(input_schema = self.0.clone())]
    fn query(&self, #[mcp_param(flatten)] arguments: Value) -> Value {
        arguments
    }
}

#[tokio::test]
async fn common_keywords_pass_through_unchanged_and_are_enforced_with_repairs() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": { "year": { "$ref": "#/$defs/year" }, "tags": { "type": "array", "uniqueItems": true } },
        "$defs": { "year": { "type": "integer", "minimum": 1990 } },
        "required": ["year"],
        "additionalProperties": false,
    });
    for client in Client::of(Query(schema.clone())).eras() {
        assert_eq!(client.tool("query").await["inputSchema"], schema);
        let repaired = client.call("query", json!({ "year": "2001", "toolCallId": "c" })).await;
        assert_eq!(repaired.value(), json!({ "year": 2001 }));
        for (arguments, path) in [
            (json!({}), "`year`"),
            (json!({ "year": 1989 }), "`year`"),
            (json!({ "year": 1990, "tags": [1, 1] }), "`tags[1]`"),
            (json!({ "year": 1990, "tag": [] }), "Did you mean `tags`?"),
        ] {
            assert_has(&client.call("query", arguments).await.refusal(), &[path]);
        }
    }
}

#[tokio::test]
async fn any_other_keyword_is_enforced_or_its_tool_is_refused() {
    let at = |schema| json!({ "properties": { "a/b": { "items": schema } } });
    for (mut schema, good, bad, cause) in [
        (
            json!({ "oneOf": [{ "required": ["a"] }, { "required": ["b"] }] }),
            json!({ "a": 1 }),
            json!({ "a": 1, "b": 1 }),
            "oneOf",
        ),
        (
            json!({ "if": { "required": ["a"] }, "then": { "required": ["b"] } }),
            json!({}),
            json!({ "a": 1 }),
            "required",
        ),
        (json!({ "dependentRequired": { "a": ["b"] } }), json!({ "b": 1 }), json!({ "a": 1 }), "required"),
        (
            at(json!({ "contains": { "const": 1 } })),
            json!({ "a/b": [[1]] }),
            json!({ "a/b": [[1], [2]] }),
            "`a/b[1]`",
        ),
    ] {
        schema["type"] = "object".into();
        // Another package of the workspace may have turned the feature on, so only its presence is certain.
        if let Err(error) = Server::builder("t", "1").build().unwrap().add(Query(schema.clone()))
            && !cfg!(feature = "jsonschema")
        {
            assert_has(&error.to_string(), &["tool `query`", "cannot be enforced", "`jsonschema` feature"]);
            continue;
        }
        for client in Client::of(Query(schema)).eras() {
            assert_eq!(client.call("query", good.clone()).await.value(), good);
            assert_has(&client.call("query", bad.clone()).await.refusal(), &[cause]);
        }
    }
}

#[test]
fn a_schema_that_is_invalid_or_lies_elsewhere_is_always_refused() {
    for schema in [
        json!(true),
        json!("object"),
        json!({ "type": "array" }),
        json!({ "type": "object", "properties": { "a": { "type": "text" } } }),
        json!({ "type": "object", "properties": { "a": { "minimum": "one" } } }),
        json!({ "type": "object", "properties": { "a": { "$ref": "#/$defs/missing" } } }),
        json!({ "type": "object", "properties": { "a": { "$ref": "urn:example:elsewhere" } } }),
    ] {
        let error = server(Query(schema.clone())).build().expect_err(&schema.to_string());
        assert_has(&error.to_string(), &["tool `query`"]);
    }
}

#[test]
fn parameters_only_read_from_the_schema() {
    struct Mismatched;

    #[mcp_provider]
    impl Mismatched {
        #[mcp_tool(input_schema = json!({ "type": "object" }))]
        fn absent(&self, _year: u16) {}

        #[mcp_tool(input_schema = json!({ "type": "object", "properties": { "year": {} } }))]
        fn constrained(&self, #[mcp_param(min = 1990)] _year: u16) {}
    }

    let error = server(Mismatched).build().unwrap_err().to_string();
    assert_has(&error, &["has no such property", "constraints belong in `input_schema`"]);
}

#[test]
fn a_dialect_that_we_do_not_know_is_refused() {
    let schema = json!({ "$schema": "https://www.example.com/dialect", "type": "object" });
    assert_has(&server(Query(schema)).build().unwrap_err().to_string(), &["https://www.example.com/dialect"]);
}
