//! The `outputSchema` of a tool.

use serde_json::{Map, Value, json};

use super::inline::is_untyped;
use crate::arguments::{SchemaFn, is_numeric_format, visit_schemas};
use crate::server::Settings;

pub(crate) struct OutputSchema {
    pub(crate) schema: Value,
    /// The value is not always an object, so it always goes out under `result`.
    pub(crate) wraps: bool,
}

impl OutputSchema {
    /// `None` for a type that could be anything, such as `Value`.
    ///
    /// # Errors
    ///
    /// If a mixin could not be upheld in such a result.
    pub(crate) fn new(derive: SchemaFn, settings: &Settings) -> Result<Option<Self>, String> {
        let shaping = &settings.shaping;
        let (schema, definitions) = shaping.rules.schema(derive, &shaping.media)?;
        let schema = match &shaping.mapper {
            Some(mapper) => mapper.schema(schema),
            None => Some(schema),
        };
        let Some(mut schema) = schema.filter(|schema| !is_untyped(schema)) else { return Ok(None) };
        let wraps = !is_object(&schema);
        if wraps {
            schema = json!({ "properties": { "result": schema }, "required": ["result"] });
        }
        schema["type"] = "object".into();
        if !definitions.is_empty() {
            schema["$defs"] = definitions.into();
        }
        visit_schemas(&mut schema, &mut drop_numeric_format);
        Ok(Some(Self { schema, wraps }))
    }
}

fn is_object(schema: &Value) -> bool {
    let all_objects = |keyword: &str| schema[keyword].as_array().is_some_and(|all| all.iter().all(is_object));
    schema["type"] == "object" || all_objects("oneOf") || all_objects("anyOf")
}

/// Strict validators reject formats that they do not know.
fn drop_numeric_format(schema: &mut Map<String, Value>) {
    let Some(format) = schema.get("format").and_then(Value::as_str).filter(|f| is_numeric_format(f)) else {
        return;
    };
    // JSON has no NaN or infinity, so serde writes null. A client would reject that after the call ran.
    if matches!(format, "float" | "double") {
        schema.insert("type".into(), json!(["number", "null"]));
    }
    schema.remove("format");
}
