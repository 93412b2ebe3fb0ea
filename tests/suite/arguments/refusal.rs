//! Each advertised constraint is enforced, and a refusal tells the model how to put it right.

use mcp_core::mcp_provider;
use serde::Deserialize;
use serde_json::{Value, json};

use super::fixtures::{Everything, Line, Stage};
use super::taking;
use crate::protocol::Echo;
use crate::wire::{Client, assert_has, server};

#[tokio::test]
async fn a_refusal_gives_the_path_and_what_was_expected() {
    let fine = json!({ "sku": "A", "quantity": 1 });
    for (line, message) in [
        (json!({ "sku": "A", "quantity": 100 }), ".quantity`: expected at least 1 and at most 99, got 100."),
        (json!({ "sku": "A", "quantity": "many" }), r#".quantity`: expected an integer, got "many"."#),
        (
            json!({ "sku": "a", "quantity": 1 }),
            r#".sku`: expected a string that matches `^[A-Z]+$`, got "a"."#,
        ),
        (json!({ "sku": "ABCDE", "quantity": 1 }), ".sku`: expected at most 4 characters, got 5."),
        (json!({}), ".sku`: missing, expected a string. `quantity` is missing too."),
        (json!(7), "`: expected an object, got 7."),
    ] {
        let reply = taking::<Everything>().send(json!({ "lines": [fine, line] })).await;
        assert_eq!(reply.refusal(), format!("Invalid argument `it.lines[1]{message}"));
    }
    taking::<Stage>().refuses(r#""gone""#, &[r#"one of "in_review", "draft", "live", got "gone""#]).await;
}

#[tokio::test]
async fn an_unknown_name_is_refused_with_the_nearest() {
    let client = Client::of(Echo);
    assert_has(
        &client.call("echo", json!({ "txet": "a" })).await.refusal(),
        &["`txet`", "Did you mean `text`?"],
    );
    assert_has(&client.call("echo", json!({})).await.refusal(), &["`text`: missing"]);
    assert_has(&client.call("count", json!({ "all": null })).await.refusal(), &["`all`: unknown name"]);
    let typo = json!({ "sku": "A", "quantity": 1, "Gifts": true });
    taking::<Line>().refuses(typo, &["`it.Gifts`", "Did you mean `gift`?"]).await;
}

#[tokio::test]
async fn a_struct_without_fields_takes_no_key() {
    #[derive(Debug, Deserialize, schemars::JsonSchema)]
    struct Empty {}

    taking::<Empty>().refuses(json!({ "all": true }), &["`it.all`: unknown name"]).await;
}

#[tokio::test]
async fn a_repeated_key_is_refused_at_any_depth() {
    taking::<u8>().refuses(r#"1,"\u0069t":2"#, &["`it`: given more than once"]).await;
    taking::<Value>().refuses(r#"[{"a":1,"a":1}]"#, &["`it[0].a`: given more than once"]).await;
    let wide: String = (0..40).map(|n| format!(r#""k{n}":0,"#)).collect();
    taking::<Value>().refuses(format!(r#"{{{wide}"k7":1}}"#), &["`it.k7`"]).await;
}

#[tokio::test]
async fn keys_that_clients_add_are_ignored_at_the_top_alone() {
    let added = json!({ "text": "a", "toolCallId": "c", "wait_for_previous": true, "random_string": "" });
    assert_eq!(Client::of(Echo).call("echo", added.clone()).await.text(), "a");
    taking::<Line>().refuses(json!({ "sku": "A", "quantity": 1, "toolCallId": "c" }), &["toolCallId"]).await;

    let client = Client::new(server(Echo).ignored_arguments(["trace", "text"]));
    assert_eq!(client.call("echo", json!({ "text": "a", "trace": 1 })).await.text(), "a");
    assert_has(&client.call("echo", added).await.refusal(), &["unknown name"]);
}

#[tokio::test]
async fn a_number_must_fit_its_type() {
    taking::<u32>().refuses(-1, &["at least 0"]).await.refuses(1u64 << 32, &["at most 4294967295"]).await;
    taking::<i64>().refuses(u64::MAX, &["at most 9223372036854775807"]).await;
    taking::<u64>().refuses("18446744073709551616", &["`it`"]).await;
    taking::<f32>().refuses("1e39", &["at most"]).await;
}

#[tokio::test]
async fn a_refusal_stays_short_whatever_was_sent() {
    let long = "é".repeat(100_000);
    assert!(taking::<u8>().send(json!(long)).await.refusal().len() < 500);
    assert!(taking::<Line>().send(json!({ &long: 1 })).await.refusal().len() < 500);
}

#[tokio::test]
async fn a_type_may_refuse_a_value_itself() {
    taking::<Vec<std::net::IpAddr>>().refuses(r#"["::1","home"]"#, &["`it[1]`", "invalid IP address"]).await;
}

/// Stands for another crate's type, which has no `JsonSchema`.
#[derive(Debug, Deserialize)]
struct Foreign(Value);

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its checks are tested")]
enum Either {
    Count(u8),
    All(bool),
}

struct Constrained;

#[mcp_provider]
impl Constrained {
    #[mcp_tool]
    fn declared(
        &self,
        #[mcp_param(min = -0.5, max = 0.1)] _ratio: Option<f32>,
        #[mcp_param(min_length = 2, max_length = 3, pattern = r"^\S+$")] _word: Option<&str>,
        #[mcp_param(min_length = 1, max_length = 2)] _tags: Option<&[String]>,
        #[mcp_param(max_length = 1)] _labels: Option<std::collections::HashMap<String, u8>>,
        #[mcp_param(min = 5, max = 9)] _either: Option<Either>,
    ) -> &'static str {
        "ran"
    }

    #[mcp_tool]
    fn written(&self, #[mcp_param(schema = written_schema())] it: Foreign) -> String {
        it.0.to_string()
    }
}

fn written_schema() -> Value {
    json!({
        "type": ["object", "null"],
        "properties": {
            "step": { "type": "number", "multipleOf": 0.1, "exclusiveMinimum": 0, "format": "double" },
            "scale": { "enum": [1, 2.5] },
        },
        "patternProperties": { "^x-": { "type": "boolean" } },
        "propertyNames": { "maxLength": 5 },
    })
}

#[tokio::test]
async fn declared_constraints_hold_up_to_their_edges() {
    let client = Client::of(Constrained);
    for (name, fitting, unfit) in [
        ("ratio", json!([-0.5, 0.1]), json!([-0.6, 0.11])),
        ("word", json!(["ab", "🎉🎉🎉"]), json!(["🎉", "abcd", "a b"])),
        ("tags", json!([["a"], ["a", "b"]]), json!([[], ["a", "b", "c"]])),
        ("labels", json!([{}, { "a": 1 }]), json!([{ "a": 1, "b": 2 }])),
    ] {
        for value in fitting.as_array().unwrap() {
            assert_eq!(client.call("declared", json!({ name: value })).await.text(), "ran");
        }
        for value in unfit.as_array().unwrap() {
            assert_has(&client.call("declared", json!({ name: value })).await.refusal(), &[name]);
        }
    }
}

#[tokio::test]
async fn a_bound_on_a_union_holds_for_its_numbers() {
    let client = Client::of(Constrained);
    assert_eq!(client.call("declared", json!({ "either": 5 })).await.text(), "ran");
    for number in [4, 10] {
        assert_has(&client.call("declared", json!({ "either": number })).await.refusal(), &["at least 5"]);
    }
}

#[tokio::test]
async fn a_hand_written_schema_is_listed_unchanged_and_enforced() {
    let client = Client::of(Constrained);
    assert_eq!(client.tool("written").await["inputSchema"]["properties"]["it"], written_schema());
    for fitting in
        [json!({ "step": 0.3 }), json!({ "scale": 1.0 }), json!({ "x-a": true }), json!({ "more": 1 })]
    {
        assert_eq!(client.call("written", json!({ "it": fitting })).await.value(), fitting);
    }
    for (key, value) in [("step", 0.35), ("step", 0.0), ("scale", 2.0), ("x-a", 1.0), ("longer", 1.0)] {
        assert_has(&client.call("written", json!({ "it": { key: value } })).await.refusal(), &[key]);
    }
}
