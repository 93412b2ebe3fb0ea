//! What a method returns, as each revision carries it.

use std::borrow::Cow;

use mcp_core::{Content, Revision, mcp_provider};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::wire::Client;

#[derive(Serialize, JsonSchema)]
struct Page {
    id: u64,
    subtitle: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(rename(serialize = "rank"))]
    score: f64,
    children: Vec<Page>,
}

#[derive(Serialize)]
struct Schemaless {
    up: bool,
}

type Aliased<T> = std::io::Result<T>;

struct Returns(Page);

#[mcp_provider]
impl Returns {
    #[mcp_tool]
    fn text(&self) -> Aliased<Cow<'_, str>> {
        Ok(r#"{"looks":"like JSON"}"#.into())
    }

    #[mcp_tool]
    fn nothing(&self) -> Aliased<()> {
        Ok(())
    }

    #[mcp_tool]
    async fn object(&self) -> Aliased<&Page> {
        Ok(&self.0)
    }

    #[mcp_tool]
    fn list(&self) -> Vec<&Page> {
        vec![&self.0]
    }

    #[mcp_tool]
    fn optional(&self, found: bool) -> Option<&Page> {
        found.then_some(&self.0)
    }

    #[mcp_tool]
    fn not_a_number(&self) -> f64 {
        f64::NAN
    }

    #[mcp_tool]
    fn schemaless(&self) -> Schemaless {
        Schemaless { up: true }
    }

    #[mcp_tool]
    fn untyped(&self, it: Value) -> Value {
        it
    }

    #[mcp_tool]
    fn blocks(&self) -> Vec<Content> {
        vec![
            Content::text("a"),
            Content::image(vec![0xff, 0xd8], "image/jpeg"),
            Content::audio(&b"RIFF"[..], "audio/wav"),
            Content::link("site://a", "A"),
            Content::resource("site://b", "# B", "text/markdown"),
            Content::blob("site://c", vec![1, 2, 3], "application/pdf"),
        ]
    }
}

fn client() -> Client {
    Client::of(Returns(Page { id: u64::MAX, subtitle: None, tags: vec![], score: 0.5, children: vec![] }))
}

#[tokio::test]
async fn text_and_nothing_go_out_as_content_alone() {
    let text = json!([{ "type": "text", "text": r#"{"looks":"like JSON"}"# }]);
    for (tool, content) in [("text", text), ("nothing", json!([]))] {
        let result = client().call(tool, json!({})).await.result();
        assert_eq!((&result["content"], result.get("structuredContent")), (&content, None));
    }
    for tool in ["text", "nothing", "blocks"] {
        assert!(client().tool(tool).await.get("outputSchema").is_none());
    }
}

#[tokio::test]
async fn a_value_is_compact_text_and_structure_that_fits_its_schema() {
    let page = r#"{"id":18446744073709551615,"subtitle":null,"rank":0.5,"children":[]}"#;
    for (tool, arguments, text) in [
        ("object", json!({}), page.to_owned()),
        ("list", json!({}), format!(r#"{{"result":[{page}]}}"#)),
        ("optional", json!({ "found": true }), format!(r#"{{"result":{page}}}"#)),
        ("optional", json!({ "found": false }), r#"{"result":null}"#.to_owned()),
        ("not_a_number", json!({}), r#"{"result":null}"#.to_owned()),
    ] {
        for &revision in Revision::ALL {
            assert_eq!(client().speaking(revision).call(tool, arguments.clone()).await.text(), text);
        }
        let (reply, schema) =
            (client().call(tool, arguments).await, client().tool(tool).await["outputSchema"].take());
        assert_eq!(reply.result()["structuredContent"], reply.value());
        assert_eq!(schema["type"], "object");
        jsonschema::validate(&schema, &reply.value()).unwrap();
        assert!(!jsonschema::is_valid(&schema, &json!({})));
    }
}

#[tokio::test]
async fn a_value_needs_no_schema() {
    for (tool, arguments, expected) in [
        ("schemaless", json!({}), json!({ "up": true })),
        ("untyped", json!({ "it": { "a": [1.5, null] } }), json!({ "a": [1.5, null] })),
        ("untyped", json!({ "it": "{" }), json!({ "result": "{" })),
    ] {
        assert_eq!(client().call(tool, arguments).await.result()["structuredContent"], expected);
        assert!(client().tool(tool).await.get("outputSchema").is_none());
    }
}

#[tokio::test]
async fn a_block_that_a_revision_lacks_becomes_text() {
    for &revision in Revision::ALL {
        let mut expected = json!([
            { "type": "text", "text": "a" },
            { "type": "image", "mimeType": "image/jpeg", "data": "/9g=" },
            { "type": "audio", "mimeType": "audio/wav", "data": "UklGRg==" },
            { "type": "resource_link", "uri": "site://a", "name": "A" },
            { "type": "resource", "resource": { "uri": "site://b", "mimeType": "text/markdown", "text": "# B" } },
            { "type": "resource", "resource": { "uri": "site://c", "mimeType": "application/pdf", "blob": "AQID" } },
        ]);
        if revision < Revision::V2025_06_18 {
            expected[3] = json!({ "type": "text", "text": "A: site://a" });
        }
        if revision < Revision::V2025_03_26 {
            expected[2] =
                json!({ "type": "text", "text": "[Audio (audio/wav), which MCP 2024-11-05 cannot carry]" });
        }
        assert_eq!(client().speaking(revision).call("blocks", json!({})).await.result()["content"], expected);
    }
}
