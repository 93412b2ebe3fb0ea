//! Makes an output schema describe the shaped value.
//!
//! A schema shows a named type by its definition, but a flattened one only by its properties. Where that
//! leaves doubt about what the shaper will do, the schema admits both outcomes.

mod omission;
mod property;

use std::cell::RefCell;

use serde_json::{Map, Value, json};

use self::property::Property;
use super::rule::{Keeps, NOTHING_LEFT, Rule, Rules};
use crate::arguments::{SchemaFn, merge, visit_schemas};
use crate::output::inline::{Definitions, is_untyped};
use crate::output::media::Media;

type Node = Map<String, Value>;

/// Marks a definition with the index of its rule, so that it is still known once it is inlined.
const MARK: &str = "x-inlay-mixin";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    /// It is the rule's type.
    Is,
    /// It has all the fields of the type, so it flattens it or is a lookalike.
    Holds,
    /// The shaper may take it for the type.
    Near,
}

impl Rules {
    /// The schema of what goes out for a value with the schema `root`, and the definitions that it needs.
    pub(crate) fn schema(&self, root: SchemaFn, media: &Media) -> Result<(Value, Node), String> {
        let mut definitions = Definitions::new();
        let root = definitions.add(root);
        let marked = self.all.iter().enumerate().map(|(at, rule)| rule.mark(at, &mut definitions)).collect();
        let mut root = definitions.inline(root);
        if let Some(blind) = self.all.iter().find(|rule| rule.is_blind())
            && any_node(&mut root, |node| is_untyped(&Value::Object(node.clone())))
        {
            return Err(blind.blindness());
        }
        let buffered = any_node(&mut root, flattens_an_enum);
        let editor = Editor { rules: self, media, marked, buffered, transforming: RefCell::default() };
        if editor.is_omitted(&root) {
            return Err(NOTHING_LEFT.into());
        }
        editor.edit(&mut definitions, &mut root);
        let needed =
            definitions.needed_by(&mut root, &mut |definitions, schema| editor.edit(definitions, schema));
        Ok((root, needed))
    }
}

fn any_node(schema: &mut Value, test: fn(&Node) -> bool) -> bool {
    let mut found = false;
    visit_schemas(schema, &mut |node| found |= test(node));
    found
}

fn or_null(schema: Value) -> Value {
    json!({ "anyOf": [schema, { "type": "null" }] })
}

fn flattens_an_enum(node: &Node) -> bool {
    node.contains_key("type") && ["oneOf", "anyOf", "allOf"].iter().any(|keyword| node.contains_key(*keyword))
}

impl Rule {
    /// Marks the type's definition, and tells whether it has one.
    fn mark(&self, index: usize, definitions: &mut Definitions) -> bool {
        let name = self.schema.and_then(|schema| Definitions::name_of(&definitions.add(schema)));
        let Some(definition) = name.and_then(|name| definitions.get_mut(&name)) else { return false };
        if self.keeps == Keeps::Nothing || !definition.is_object() {
            *definition = json!({ "type": "null" });
        }
        definition[MARK] = index.into();
        true
    }
}

struct Editor<'r> {
    rules: &'r Rules,
    media: &'r Media,
    /// For each rule, whether its type can be found by its mark.
    marked: Vec<bool>,
    /// serde buffers what a flattened variant holds, after which any map in it counts as untyped.
    buffered: bool,
    /// The outputs of the transforms that are being described, one of which may return its own type.
    transforming: RefCell<Vec<Value>>,
}

impl Editor<'_> {
    fn edit(&self, definitions: &mut Definitions, schema: &mut Value) {
        if !self.rules.is_empty() {
            self.edit_fields(definitions, schema);
            visit_schemas(schema, &mut relax);
        }
        visit_schemas(schema, &mut |node| self.media.describe(node));
    }

    fn edit_fields(&self, definitions: &mut Definitions, schema: &mut Value) {
        visit_schemas(schema, &mut |node| self.edit_omissions(node));
        visit_schemas(schema, &mut |node| self.edit_object(definitions, node));
    }

    fn relation(&self, index: usize, node: &Node) -> Option<Relation> {
        let rule = &self.rules.all[index];
        if node.get(MARK).is_some_and(|mark| mark == index) {
            return Some(Relation::Is);
        }
        let keys: Vec<_> =
            node.get("properties")?.as_object()?.keys().map(|key| self.rules.names.find(key)).collect();
        if rule.forms().iter().any(|form| form.is_within(&keys)) {
            Some(Relation::Holds)
        } else {
            let near = self.buffered
                || rule.forms().is_empty()
                || rule.trims_held_argument()
                || rule.has_unforeseen(&keys)
                || rule.forms().iter().any(|form| form.nearly_fits(&keys));
            near.then_some(Relation::Near)
        }
    }

    fn edit_object(&self, definitions: &mut Definitions, node: &mut Node) {
        let relations: Vec<_> = (0..self.rules.all.len()).map(|index| self.relation(index, node)).collect();
        let Some(Value::Object(properties)) = node.get_mut("properties").map(Value::take) else { return };
        let mut required =
            node.get_mut("required").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
        let (mut shaped, mut has_strays) = (Node::new(), false);
        for (key, schema) in properties {
            let name = self.rules.names.find(&key);
            let mut property = Property { key: key.clone(), schema, required: true, dropped: false };
            for (rule, relation) in self.rules.all.iter().zip(&relations) {
                if let Some(relation) = *relation {
                    let field = name.and_then(|name| rule.field(name));
                    has_strays |= field.is_some_and(|field| field.rename.is_some());
                    property
                        .apply(rule, field, relation, &mut |schema| self.transformed(definitions, schema));
                }
            }
            if let Some(at) = required.iter().position(|name| *name == key) {
                required[at] = if property.required && !property.dropped {
                    property.key.clone().into()
                } else {
                    Value::Null
                };
            }
            has_strays |= property.dropped;
            if !property.dropped {
                // A rename can collide with a field of the type that this one is flattened into.
                let schema = shaped.remove(&property.key).map_or(property.schema, |_| json!({}));
                shaped.insert(property.key, schema);
            }
        }
        if has_strays {
            // A field that goes out under a name which is not listed would be held to a flattened map's type.
            node.retain(|keyword, _| !matches!(&**keyword, "additionalProperties" | "unevaluatedProperties"));
        }
        required.retain(Value::is_string);
        node.insert("properties".into(), shaped.into());
        node.insert("required".into(), required.into());
    }

    /// The schema of what a transform returns, which is shaped in its turn.
    fn transformed(&self, definitions: &mut Definitions, schema: SchemaFn) -> Value {
        let reference = definitions.add(schema);
        if self.transforming.borrow().contains(&reference) {
            return json!({});
        }
        let mut schema = definitions.inline(reference.clone());
        self.transforming.borrow_mut().push(reference);
        self.admit_null_if_omitted(&mut schema);
        self.edit_fields(definitions, &mut schema);
        self.transforming.borrow_mut().pop();
        schema
    }
}

/// Removes what shaping may have made untrue, and sample values, which may show a hidden field.
fn relax(node: &mut Node) {
    node.retain(|keyword, value| match keyword.as_str() {
        MARK => false,
        "additionalProperties" | "unevaluatedProperties" => *value != false,
        "required" => value.as_array().is_some_and(|names| !names.is_empty()),
        "default" | "examples" => !value.to_string().contains("\":"),
        _ => true,
    });
    // Variants that differed by a hidden field now look the same.
    if let Some(variants) = node.remove("oneOf") {
        merge(node, Node::from_iter([("anyOf".to_owned(), variants)]));
    }
}
