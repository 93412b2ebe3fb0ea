//! Room in a schema for the values that `omit` drops.

use serde_json::Value;

use super::{Editor, MARK, Node, or_null};
use crate::output::shape::outline::elements;
use crate::output::shape::rule::Keeps;

impl Editor<'_> {
    pub(super) fn edit_omissions(&self, node: &mut Node) {
        let mut optional = Vec::new();
        if let Some(Value::Object(properties)) = node.get_mut("properties") {
            optional.extend(
                properties
                    .iter()
                    .filter(|(_, schema)| self.may_be_omitted(schema))
                    .map(|(key, _)| key.clone()),
            );
            properties.retain(|_, schema| !self.is_omitted(schema));
        }
        if let Some(Value::Array(required)) = node.get_mut("required") {
            required.retain(|key| !optional.iter().any(|optional| key == optional));
        }
        if let Some(Value::Array(members)) = node.get_mut("prefixItems") {
            members.iter_mut().for_each(|member| self.admit_null_if_omitted(member));
        }
        if node.get("items").is_some_and(|items| self.may_be_omitted(items))
            && node.remove("minItems").is_some()
        {
            // An array of fixed length is a tuple to serde.
            self.admit_null_if_omitted(&mut node["items"]);
        }
    }

    pub(super) fn admit_null_if_omitted(&self, schema: &mut Value) {
        if self.may_be_omitted(schema) && schema["type"] != "null" {
            *schema = or_null(schema.take());
        }
    }

    pub(super) fn is_omitted(&self, schema: &Value) -> bool {
        let omits = |index: u64| self.rules.all[index as usize].keeps == Keeps::Nothing;
        match elements(schema, "anyOf").as_slice() {
            [some, none] if none["type"] == "null" && self.is_omitted(some) => true,
            _ => schema[MARK].as_u64().is_some_and(omits),
        }
    }

    fn may_be_omitted(&self, schema: &Value) -> bool {
        let Some(node) = schema.as_object() else { return false };
        let mut omitting = self.rules.all.iter().enumerate().filter(|(_, rule)| rule.keeps == Keeps::Nothing);
        let mut branches = ["anyOf", "oneOf", "allOf"].iter().flat_map(|keyword| elements(schema, keyword));
        omitting.any(|(index, _)| {
            !self.marked[index] || node.contains_key("$ref") || self.relation(index, node).is_some()
        }) || branches.any(|branch| self.may_be_omitted(branch))
    }
}
