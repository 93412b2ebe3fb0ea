//! What the rules do to one property of a schema.

use serde_json::{Value, json};

use super::{Relation, or_null};
use crate::arguments::{SchemaFn, visit_schemas};
use crate::output::inline::is_untyped;
use crate::output::shape::outline::elements;
use crate::output::shape::rule::{FieldRule, Rule};

pub(super) struct Property {
    pub(super) key: String,
    pub(super) schema: Value,
    /// It stays required if it was.
    pub(super) required: bool,
    pub(super) dropped: bool,
}

impl Property {
    pub(super) fn apply(
        &mut self,
        rule: &Rule,
        field: Option<&FieldRule>,
        relation: Relation,
        transformed: &mut dyn FnMut(SchemaFn) -> Value,
    ) {
        let is_owned = relation == Relation::Is
            || field.is_some_and(|field| field.known)
            || rule.trims_flattened_argument()
            || rule.trims_held_argument();
        let unlisted = is_owned && !rule.keeps(field);
        // Everyone gets the same schema, so it leaves out a field that is only for some.
        if unlisted || field.is_some_and(|field| field.hidden || !field.roles.is_empty()) {
            self.required = false;
            self.dropped |= relation != Relation::Near;
            return;
        }
        let Some(field) = field else { return };
        let original = self.schema.clone();
        if let Some(transform) = field.transforms.last() {
            let output = transformed(transform.schema);
            self.schema = if admits_null(&original) { or_null(output) } else { output };
            self.required &= relation == Relation::Is;
        }
        if let Some(medium) = field.medium {
            visit_schemas(&mut self.schema, &mut |node| medium.mark(node));
        }
        if relation != Relation::Is && self.schema != original {
            self.schema = json!({ "anyOf": [self.schema.take(), original] });
        }
        if let Some(to) = &field.rename {
            self.required &= relation == Relation::Is;
            if relation != Relation::Near {
                self.key.clone_from(to);
            }
        }
    }
}

fn admits_null(schema: &Value) -> bool {
    is_untyped(schema)
        || schema["type"] == "null"
        || elements(schema, "type").any(|kind| kind == "null")
        || elements(schema, "anyOf").chain(elements(schema, "oneOf")).any(admits_null)
}
