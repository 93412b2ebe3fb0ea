//! Output schemas are generated with a definition for each named type, which is how a mixin finds its type,
//! and are then inlined, which is how clients want them.

use percent_encoding::percent_decode_str;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::arguments::{SchemaFn, merge, visit_schemas};

pub(super) struct Definitions(SchemaGenerator);

impl Definitions {
    pub(super) fn new() -> Self {
        Self(SchemaSettings::draft2020_12().for_serialize().into_generator())
    }

    /// A type's schema, which is a reference if the type has a name. One type always gets the same one.
    pub(super) fn add(&mut self, schema: SchemaFn) -> Value {
        schema(&mut self.0).to_value()
    }

    /// The name of the definition that `schema` refers to.
    pub(super) fn name_of(schema: &Value) -> Option<String> {
        definition_name(schema.get("$ref")?)
    }

    pub(super) fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.0.definitions_mut().get_mut(name)
    }

    /// Replaces each reference with its definition, but for one that would recur.
    pub(super) fn inline(&self, mut schema: Value) -> Value {
        self.expand(&mut schema, &mut Vec::new());
        schema
    }

    fn expand(&self, schema: &mut Value, enclosing: &mut Vec<String>) {
        visit_schemas(schema, &mut |node| {
            let Some(name) = node.get("$ref").and_then(definition_name) else { return };
            let Some(definition) = self.0.definitions().get(&name).filter(|_| !enclosing.contains(&name))
            else {
                return;
            };
            let mut definition = definition.clone();
            enclosing.push(name);
            self.expand(&mut definition, enclosing);
            enclosing.pop();
            if let Value::Object(definition) = definition {
                node.remove("$ref");
                merge(node, definition);
            }
        });
    }

    /// The definitions that `schema` still refers to, each inlined and passed through `finish`. Only these
    /// are sent, so a type that a hidden field alone refers to is not revealed.
    pub(super) fn needed_by(
        &mut self,
        schema: &mut Value,
        finish: &mut dyn FnMut(&mut Self, &mut Value),
    ) -> Map<String, Value> {
        let (mut needed, mut wanted) = (Map::new(), references(schema));
        while let Some(name) = wanted.pop() {
            let Some(definition) = self.0.definitions().get(&name).filter(|_| !needed.contains_key(&name))
            else {
                continue;
            };
            let mut definition = definition.clone();
            self.expand(&mut definition, &mut vec![name.clone()]);
            finish(self, &mut definition);
            wanted.extend(references(&mut definition));
            needed.insert(name, definition);
        }
        needed
    }
}

/// Whether a schema admits any JSON, as that of `serde_json::Value` does.
pub(super) fn is_untyped(schema: &Value) -> bool {
    let telling = ["type", "$ref", "allOf", "anyOf", "oneOf", "enum", "const"];
    *schema != false && telling.iter().all(|keyword| schema.get(keyword).is_none())
}

fn references(schema: &mut Value) -> Vec<String> {
    let mut names = Vec::new();
    visit_schemas(schema, &mut |node| names.extend(node.get("$ref").and_then(definition_name)));
    names
}

fn definition_name(reference: &Value) -> Option<String> {
    let pointer = percent_decode_str(reference.as_str()?.strip_prefix("#/$defs/")?).decode_utf8().ok()?;
    Some(pointer.replace("~1", "/").replace("~0", "~"))
}
