//! Rewrites derived schemas into the subset of JSON Schema that every client accepts.
//!
//! [`simplify`] keeps all that the rules need. [`advertise`] then drops what only they need.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

pub(crate) type SchemaFn = fn(&mut SchemaGenerator) -> Schema;

/// Marks, between the two steps, a schema whose type takes null.
pub(super) const NULLABLE: &str = "x-inlay-nullable";

type Object = Map<String, Value>;

/// A generator of input schemas, which inlines everything but recursion.
pub(crate) fn generator() -> SchemaGenerator {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    settings.into_generator()
}

/// Calls `visit` on each schema in `schema`, innermost first. A `true` schema becomes `{}` on the way.
pub(crate) fn visit_schemas(schema: &mut Value, visit: &mut dyn FnMut(&mut Object)) {
    if *schema == true {
        *schema = json!({});
    }
    let Value::Object(schema) = schema else { return };
    for (keyword, value) in schema.iter_mut() {
        match (keyword.as_str(), value) {
            ("properties" | "patternProperties" | "$defs", Value::Object(named)) => {
                named.values_mut().for_each(|schema| visit_schemas(schema, visit));
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(listed)) => {
                listed.iter_mut().for_each(|schema| visit_schemas(schema, visit));
            }
            (
                "items" | "additionalProperties" | "unevaluatedProperties" | "propertyNames" | "not",
                schema,
            ) => {
                visit_schemas(schema, visit);
            }
            _ => {}
        }
    }
    visit(schema);
}

/// Whether a `format` is one of the names that schemars gives to Rust's number types.
pub(crate) fn is_numeric_format(format: &str) -> bool {
    let width = format.strip_prefix("uint").or_else(|| format.strip_prefix("int"));
    matches!(format, "float" | "double") || width.is_some_and(|bits| bits.bytes().all(|b| b.is_ascii_digit()))
}

pub(super) fn simplify(schema: &mut Value) {
    visit_schemas(schema, &mut |schema| {
        // The variants of an enum exclude each other anyway, and more clients know `anyOf`.
        if !schema.contains_key("anyOf")
            && let Some(branches) = schema.remove("oneOf")
        {
            schema.insert("anyOf".into(), branches);
        }
        lift_null(schema);
        fold_unit_variants(schema);
        unwrap_only_branch(schema);
        if let Some(constant) = schema.remove("const") {
            schema.insert("enum".into(), json!([constant]));
        }
    });
}

pub(super) fn advertise(schema: &mut Value) {
    visit_schemas(schema, &mut |schema| {
        schema.retain(|keyword, value| match keyword.as_str() {
            NULLABLE | "$schema" => false,
            "format" => !value.as_str().is_some_and(is_numeric_format),
            // Unknown keys are refused whether or not the schema says so.
            "additionalProperties" | "unevaluatedProperties" => *value != false,
            "default" | "examples" => without_nulls(value),
            _ => true,
        });
        if schema.get("type").is_some_and(|kind| kind == "array") && !schema.contains_key("items") {
            schema.insert("items".into(), any_tuple_item(schema));
        }
    });
}

/// Replaces each way of saying "or null" with the one marker.
fn lift_null(schema: &mut Object) {
    let mut nullable = false;
    let mut remove = |keyword: &str, is_null: fn(&Value) -> bool| {
        if let Some(Value::Array(values)) = schema.get_mut(keyword)
            && !values.iter().all(is_null)
        {
            nullable |= values.iter().any(is_null);
            values.retain(|value| !is_null(value));
        }
    };
    remove("type", |kind| kind == "null");
    remove("enum", Value::is_null);
    remove("anyOf", |branch| branch["type"] == "null");
    if let Some([kind]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        schema.insert("type".into(), kind.clone());
    }
    if nullable {
        schema.insert(NULLABLE.into(), true.into());
    }
}

/// Turns documented variants, which come as one branch each, into one string `enum` that lists their docs.
fn fold_unit_variants(schema: &mut Object) {
    let Some(Value::Array(branches)) = schema.get_mut("anyOf") else { return };
    let is_unit = |branch: &mut Value| branch["type"] == "string" && branch["enum"].is_array();
    let (mut names, mut docs) = (Vec::new(), Vec::new());
    for branch in branches.extract_if(.., is_unit) {
        let variants = branch["enum"].as_array().into_iter().flatten();
        let doc = [&branch["title"], &branch["description"]].map(Value::as_str).into_iter().flatten();
        let doc = doc.collect::<Vec<_>>().join(" ");
        match variants.clone().filter_map(Value::as_str).collect::<Vec<_>>().as_slice() {
            _ if doc.is_empty() => {}
            [name] => docs.push(format!("- {name}: {doc}")),
            // A whole enum, as in an `Option`, whose variants are folded already.
            _ => docs.push(doc),
        }
        names.extend(variants.cloned());
    }
    if !names.is_empty() {
        let mut folded = json!({ "type": "string", "enum": names });
        if !docs.is_empty() {
            folded["description"] = docs.join("\n").into();
        }
        branches.insert(0, folded);
    }
}

fn unwrap_only_branch(schema: &mut Object) {
    let Some([Value::Object(branch)]) = schema.get("anyOf").and_then(Value::as_array).map(Vec::as_slice)
    else {
        return;
    };
    let branch = branch.clone();
    schema.remove("anyOf");
    merge(schema, branch);
}

/// Adds `other` to `schema`, so that a value must fit both.
pub(crate) fn merge(schema: &mut Object, other: Object) {
    for (keyword, value) in other {
        match (keyword.as_str(), schema.get_mut(&keyword), value) {
            (_, None, value) => drop(schema.insert(keyword, value)),
            ("properties", Some(Value::Object(ours)), Value::Object(theirs)) => ours.extend(theirs),
            ("required" | "allOf", Some(Value::Array(ours)), Value::Array(theirs)) => ours.extend(theirs),
            ("description", Some(Value::String(ours)), Value::String(theirs)) if *ours != theirs => {
                *ours = format!("{ours}\n{theirs}");
            }
            ("minimum" | "minLength" | "minItems", Some(ours), theirs) if theirs.as_f64() > ours.as_f64() => {
                *ours = theirs;
            }
            ("maximum" | "maxLength" | "maxItems", Some(ours), theirs) if theirs.as_f64() < ours.as_f64() => {
                *ours = theirs;
            }
            ("anyOf" | "$ref", Some(_), value) => {
                merge(schema, Object::from_iter([("allOf".to_owned(), json!([{ keyword: value }]))]));
            }
            _ => {}
        }
    }
}

/// Strips nulls from a sample value, and tells whether anything is left.
fn without_nulls(value: &mut Value) -> bool {
    match value {
        Value::Object(fields) => fields.retain(|_, field| without_nulls(field)),
        Value::Array(items) => items.retain_mut(without_nulls),
        _ => {}
    }
    !value.is_null()
}

/// An `items` that admits every member of a tuple, for clients that do not know `prefixItems`.
fn any_tuple_item(schema: &Object) -> Value {
    let mut distinct = Vec::new();
    for item in schema.get("prefixItems").and_then(Value::as_array).into_iter().flatten() {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    match distinct.as_slice() {
        [] => json!({}),
        [only] => (*only).clone(),
        _ => json!({ "anyOf": distinct }),
    }
}
