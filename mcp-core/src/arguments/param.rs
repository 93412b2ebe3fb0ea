//! One parameter, as `#[mcp_param]` declares it.

use serde::Serialize;
use serde_json::{Map, Value};

use super::SchemaFn;
use crate::method::doc_text;

/// Each public method is the attribute key of the same name.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Param {
    pub(super) name: &'static str,
    pub(super) derived: Option<SchemaFn>,
    pub(super) written: Option<Value>,
    pub(super) required: bool,
    pub(super) flatten: bool,
    pub(super) sensitive: bool,
    /// Keywords to add to the schema. Lengths are named for strings until the type is known.
    pub(super) keywords: Map<String, Value>,
    pub(super) unserializable: Option<String>,
}

impl Param {
    pub(crate) fn new(name: &'static str, type_name: &str, derived: Option<SchemaFn>) -> Self {
        Self { name, derived, required: super::deserialize::option_of(type_name).is_none(), ..<_>::default() }
    }

    fn keyword(&mut self, keyword: &str, value: impl Serialize) -> &mut Self {
        // Through text, so that the `f32` 0.1 stays 0.1.
        match serde_json::to_string(&value).and_then(|text| serde_json::from_str(&text)) {
            Ok(value) => drop(self.keywords.insert(keyword.to_owned(), value)),
            Err(error) => self.unserializable = Some(format!("its {keyword} is not JSON: {error}")),
        }
        self
    }

    pub fn doc(&mut self, comment: &str) -> &mut Self {
        self.description(doc_text(comment))
    }

    pub fn description(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.keyword("description", text.as_ref())
    }

    pub fn required(&mut self, required: bool) -> &mut Self {
        self.required = required;
        self
    }

    pub fn default(&mut self, value: impl Serialize) -> &mut Self {
        self.required(false).keyword("default", value)
    }

    pub fn min(&mut self, value: impl Serialize) -> &mut Self {
        self.keyword("minimum", value)
    }

    pub fn max(&mut self, value: impl Serialize) -> &mut Self {
        self.keyword("maximum", value)
    }

    pub fn min_length(&mut self, length: usize) -> &mut Self {
        self.keyword("minLength", length)
    }

    pub fn max_length(&mut self, length: usize) -> &mut Self {
        self.keyword("maxLength", length)
    }

    pub fn pattern(&mut self, pattern: impl AsRef<str>) -> &mut Self {
        self.keyword("pattern", pattern.as_ref())
    }

    pub fn header(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.keyword("x-mcp-header", name.as_ref())
    }

    pub fn schema(&mut self, schema: impl Into<Value>) -> &mut Self {
        self.written = Some(schema.into());
        self
    }

    pub fn sensitive(&mut self, sensitive: bool) -> &mut Self {
        self.sensitive = sensitive;
        self
    }

    pub fn flatten(&mut self, flatten: bool) -> &mut Self {
        self.flatten = flatten;
        self
    }
}
