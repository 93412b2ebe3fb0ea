//! A Rust type as a form: a flat object of the few kinds of field that clients can show.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::AskError;
use crate::Revision;
use crate::arguments::{Param, SchemaFn, Signature, deserialize_flattened, generator};
use crate::json::Json;

pub(super) struct Form {
    pub(super) schema: Value,
    signature: Signature,
}

impl Form {
    pub(super) fn new(derive: SchemaFn, revision: Revision) -> Result<Self, String> {
        let mut whole = Param::new("form", "", Some(derive));
        whole.flatten(true);
        let signature = Signature::new(vec![whole]).map_err(|_| "A form must be a plain struct.")?;
        let derived = derive(&mut generator()).to_value();
        let mut schema = signature.schema.clone();
        for (name, field) in schema["properties"].as_object_mut().into_iter().flatten() {
            let derived = without_null(&derived["properties"][name]);
            match field["type"].as_str() {
                Some("string" | "number" | "integer" | "boolean") => {
                    title_options(field, derived, "oneOf", revision)
                }
                Some("array") if field["items"]["enum"].is_array() && revision.has_titled_options() => {
                    title_options(&mut field["items"], &derived["items"], "anyOf", revision);
                }
                Some("array") if field["items"]["enum"].is_array() => {
                    return Err(format!("MCP {revision} cannot show a choice of several, as `{name}` is."));
                }
                _ => {
                    return Err(format!(
                        "The field `{name}` is not a string, a number, a boolean or an enum."
                    ));
                }
            }
            if !matches!(field["format"].as_str(), Some("email" | "uri" | "date" | "date-time")) {
                field.as_object_mut().and_then(|field| field.remove("format"));
            }
        }
        Ok(Self { schema, signature })
    }

    /// An answer is checked and repaired as arguments are.
    pub(super) fn read<T: DeserializeOwned>(&self, content: &Value) -> Result<T, AskError> {
        let mut fields = if content.is_null() { Json::EMPTY_OBJECT } else { Json::from(content) };
        let read = self.signature.accept(&mut fields, &[], 2).and_then(|()| deserialize_flattened(&fields));
        read.map_err(|fault| AskError::Invalid(fault.to_string()))
    }
}

/// The schema of `T`, given that of `T` or `Option<T>`.
fn without_null(schema: &Value) -> &Value {
    if schema["anyOf"][1]["type"] == "null" { &schema["anyOf"][0] } else { schema }
}

/// Shows an enum's variants by their titles, where each has one.
fn title_options(field: &mut Value, derived: &Value, keyword: &str, revision: Revision) {
    let titled = |variant: &Value| Some((variant.get("const")?.clone(), variant.get("title")?.clone()));
    let variants =
        derived["oneOf"].as_array().and_then(|all| all.iter().map(titled).collect::<Option<Vec<_>>>());
    let (Some(variants), Some(field)) = (variants, field.as_object_mut()) else { return };
    if revision.has_titled_options() {
        field.remove("enum");
        let options = variants.into_iter().map(|(value, title)| json!({ "const": value, "title": title }));
        field.insert(keyword.into(), options.collect());
    } else {
        field.insert("enumNames".into(), variants.into_iter().map(|(_, title)| title).collect());
    }
}
