//! A Rust type as a form that a client of each revision can show.

use std::fmt::Debug;
use std::marker::PhantomData;

use mcp_core::{AskError, McpContext, Revision, mcp_provider};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{accept, call};
use crate::wire::{Client, assert_has};

struct Asks<T>(PhantomData<fn() -> T>);

#[mcp_provider]
impl<T: DeserializeOwned + JsonSchema + Debug> Asks<T> {
    #[mcp_tool]
    async fn ask(&self, context: &McpContext) -> Result<String, AskError> {
        context.form::<T>("form", "Fill this in").await.map(|form| format!("{form:?}"))
    }
}

/// The schema that is shown, if any, and the tool's text.
async fn fill<T: DeserializeOwned + JsonSchema + Debug + 'static>(
    revision: Revision,
    content: Value,
) -> (Value, String) {
    let client = Client::of(Asks::<T>(PhantomData)).speaking(revision);
    let (questions, text) = call(&client, "ask", &[accept(content)]).await;
    (json!(questions)[0]["params"]["requestedSchema"].clone(), text)
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Size {
    #[schemars(title = "Small")]
    S,
    #[schemars(title = "Large")]
    L,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Color {
    Red,
    Blue,
}

#[tokio::test]
async fn fields_keep_their_docs_defaults_and_constraints() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[expect(dead_code, reason = "they are read through `Debug`")]
    struct Order {
        /// Where the receipt goes.
        #[schemars(email)]
        email: String,
        #[schemars(range(min = 1, max = 5))]
        count: u8,
        #[serde(default)]
        gift: bool,
        color: Option<Color>,
        address: Option<std::net::Ipv4Addr>,
    }

    for &revision in &Revision::ALL[..3] {
        let content = json!({ "email": "a@example.com", "count": 2.0, "color": "red", "address": null });
        let (schema, text) = fill::<Order>(revision, content).await;
        assert_eq!(
            schema["properties"],
            json!({
                "email": { "type": "string", "format": "email", "description": "Where the receipt goes." },
                "count": { "type": "integer", "minimum": 1, "maximum": 5 },
                "gift": { "type": "boolean", "default": false },
                "color": { "type": "string", "enum": ["Red", "Blue"] },
                "address": { "type": "string" },
            })
        );
        assert_eq!(schema["required"].as_array().unwrap().len(), 2);
        assert_has(&text, &["count: 2, gift: false, color: Some(Red), address: None"]);
    }
}

#[tokio::test]
async fn options_have_titles_in_the_way_of_their_revision() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[expect(dead_code, reason = "it is read through `Debug`")]
    struct Pick<T> {
        pick: T,
    }

    let options = json!([{ "const": "S", "title": "Small" }, { "const": "L", "title": "Large" }]);
    for &revision in &Revision::ALL[..2] {
        let (schema, text) = fill::<Pick<Option<Size>>>(revision, json!({ "pick": "L" })).await;
        assert_eq!((&schema["properties"]["pick"]["oneOf"], &*text), (&options, "Pick { pick: Some(L) }"));
        let (schema, text) = fill::<Pick<Vec<Size>>>(revision, json!({ "pick": ["S"] })).await;
        assert_eq!(
            (&schema["properties"]["pick"]["items"]["anyOf"], &*text),
            (&options, "Pick { pick: [S] }")
        );
    }
    let (schema, _) = fill::<Pick<Size>>(Revision::V2025_06_18, json!({ "pick": "L" })).await;
    let field = &schema["properties"]["pick"];
    assert_eq!((&field["enum"], &field["enumNames"]), (&json!(["S", "L"]), &json!(["Small", "Large"])));

    for ((schema, text), cause) in [
        (fill::<Pick<Vec<Size>>>(Revision::V2025_06_18, json!({})).await, "cannot show a choice of several"),
        (fill::<Pick<Vec<String>>>(Revision::ALL[0], json!({})).await, "`pick` is not a string"),
        (fill::<Pick<Pick<u8>>>(Revision::ALL[0], json!({})).await, "`pick` is not a string"),
        (fill::<String>(Revision::ALL[0], json!({})).await, "plain struct"),
    ] {
        assert_eq!(schema, Value::Null);
        assert_has(&text, &[cause]);
    }
}
