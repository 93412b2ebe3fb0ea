//! Derived input schemas keep to what every client accepts.

use serde_json::{Value, json};

use super::fixtures::{Everything, Stage, Tree};
use super::taking;
use crate::protocol::Echo;
use crate::wire::Client;

fn subschemas(schema: &Value) -> Vec<&Value> {
    let named = ["properties", "$defs"].into_iter().filter_map(|key| schema.get(key)?.as_object());
    let listed = ["anyOf", "allOf", "prefixItems"].into_iter().filter_map(|key| schema.get(key)?.as_array());
    let single = ["items", "additionalProperties"].into_iter().filter_map(|key| schema.get(key));
    let children = named.flat_map(|named| named.values()).chain(listed.flatten()).chain(single);
    children.flat_map(subschemas).chain([schema]).collect()
}

#[tokio::test]
async fn no_part_of_a_schema_would_make_a_client_drop_the_tool() {
    let schema = taking::<(Everything, Vec<Value>, Option<Value>, f32, u64)>().input_schema().await;
    jsonschema::meta::validate(&schema).unwrap();
    assert!(!schema.to_string().contains("null"), "{schema}");
    let parts = subschemas(&schema);
    assert!(parts.len() > 100);
    for part in parts {
        assert!(part.is_object() && !part["type"].is_array(), "{part}");
        assert!(part["type"] != "array" || part["items"].is_object(), "{part}");
        for keyword in ["$schema", "format", "oneOf", "const"] {
            assert!(part.get(keyword).is_none(), "{part}");
        }
    }
}

#[tokio::test]
async fn the_root_is_an_object_with_properties_even_if_there_are_none() {
    let schema = &Client::of(Echo).tool("count").await["inputSchema"];
    assert_eq!(*schema, json!({ "type": "object", "properties": {} }));
}

#[tokio::test]
async fn optional_means_not_required() {
    let properties = json!({ "it": { "type": "array", "items": { "type": "string" } } });
    let optional = taking::<Option<Vec<String>>>().input_schema().await;
    assert_eq!(optional, json!({ "type": "object", "properties": properties }));
    let required = taking::<Vec<String>>().input_schema().await;
    assert_eq!(required, json!({ "type": "object", "properties": properties, "required": ["it"] }));
}

#[tokio::test]
async fn an_enum_is_a_list_of_strings_that_keeps_its_docs() {
    let expected = json!({
        "type": "string",
        "enum": ["in_review", "draft", "live"],
        "description": "- draft: Not yet public.\n- live: On the site.",
    });
    assert_eq!(taking::<Stage>().schema().await, expected);
    assert_eq!(taking::<Option<Stage>>().schema().await, expected);
}

#[tokio::test]
async fn only_recursion_needs_a_reference() {
    let schema = taking::<Everything>().input_schema().await;
    let mut defined: Vec<_> = schema["$defs"].as_object().unwrap().keys().collect();
    defined.sort();
    assert_eq!(defined, ["Filter", "Tree"]);
    assert_eq!(taking::<Tree>().schema().await["properties"]["next"], json!({ "$ref": "#/$defs/Tree" }));
}

#[tokio::test]
async fn a_field_may_be_named_like_a_keyword() {
    #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
    #[expect(dead_code, reason = "only its schema is read")]
    struct Keywords {
        r#const: bool,
        default: bool,
        format: bool,
        not: bool,
    }
    let boolean = json!({ "type": "boolean" });
    let expected = json!({ "const": boolean, "default": boolean, "format": boolean, "not": boolean });
    assert_eq!(taking::<Keywords>().schema().await["properties"], expected);
}
