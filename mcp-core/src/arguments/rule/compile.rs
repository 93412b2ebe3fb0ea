//! Turns a schema into rules, or names the keyword that they could not enforce.

use std::collections::HashMap;
use std::ops::{Bound, RangeInclusive};

use regex_lite::Regex;
use serde_json::{Map, Value};

use super::{Kinds, Number, Property, Rule, RuleId, Rules};
use crate::arguments::portable::{NULLABLE, merge};
use crate::json::Json;

type Object = Map<String, Value>;

/// Keywords that constrain a value in ways that the rules do not cover.
const UNENFORCED: [&str; 10] = [
    "if",
    "oneOf",
    "contains",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "additionalItems",
    "unevaluatedItems",
    "$dynamicRef",
    "$recursiveRef",
];
/// Merging is exact for what schemars derives, but not for every schema that can be written.
const DERIVED_ONLY: [&str; 2] = ["allOf", "unevaluatedProperties"];
const ANNOTATIONS: [&str; 8] =
    ["title", "description", "default", "examples", "deprecated", "$comment", "$schema", "$defs"];

/// The document that a schema belongs to.
#[derive(Clone, Copy)]
pub(in crate::arguments) struct Source<'a> {
    /// What `$ref` points into.
    pub(in crate::arguments) root: &'a Value,
    /// A struct refuses keys that it does not name. A hand-written schema says for itself.
    pub(in crate::arguments) derived: bool,
}

impl Rules {
    pub(in crate::arguments) fn new() -> Self {
        Self(vec![Rule::any()])
    }

    pub(in crate::arguments) fn compile(
        &mut self,
        schema: &Value,
        source: Source<'_>,
    ) -> Result<RuleId, String> {
        Compiler { rules: self, source, referenced: HashMap::new() }.compile(schema)
    }

    /// The rule for an object that has just these properties.
    pub(in crate::arguments) fn object(&mut self, properties: Vec<Property>) -> RuleId {
        let mut rule = Rule { kinds: Kinds::OBJECT, additional: None, ..Rule::any() };
        rule.set_properties(properties);
        self.push(rule)
    }

    fn push(&mut self, rule: Rule) -> RuleId {
        self.0.push(rule);
        RuleId(self.0.len() - 1)
    }
}

impl Rule {
    fn set_properties(&mut self, mut properties: Vec<Property>) {
        properties.sort_by(|a, b| Property::order(&a.name).cmp(&Property::order(&b.name)));
        self.required_count = properties.iter().filter(|property| property.required).count();
        self.properties = properties;
    }
}

struct Compiler<'a> {
    rules: &'a mut Rules,
    source: Source<'a>,
    /// The rule of each schema that has a `$ref`, by its text, so that recursion ends.
    referenced: HashMap<String, RuleId>,
}

impl Compiler<'_> {
    fn compile(&mut self, schema: &Value) -> Result<RuleId, String> {
        let object = match schema {
            Value::Bool(true) => return Ok(RuleId::ANY),
            Value::Bool(false) => return Ok(self.rules.push(Rule { kinds: Kinds::NONE, ..Rule::any() })),
            Value::Object(object) => object,
            other => return Err(format!("{other} is not a schema")),
        };
        let key = object.contains_key("$ref").then(|| schema.to_string());
        if let Some(id) = key.as_ref().and_then(|key| self.referenced.get(key)) {
            return Ok(*id);
        }
        let id = self.rules.push(Rule::any());
        self.referenced.extend(key.map(|key| (key, id)));
        self.rules.0[id.0] = self.rule(self.expand(object.clone())?)?;
        Ok(id)
    }

    /// Merges in what `$ref` and `allOf` stand for, until a union is reached.
    fn expand(&self, mut schema: Object) -> Result<Object, String> {
        for _ in 0..64 {
            self.ensure_enforceable(&schema)?;
            let part = if let Some(reference) = schema.remove("$ref") {
                let pointer = reference.as_str().and_then(|uri| uri.strip_prefix('#'));
                let pointer =
                    pointer.map(|text| percent_encoding::percent_decode_str(text).decode_utf8_lossy());
                let target = pointer.and_then(|pointer| self.source.root.pointer(&pointer));
                target.ok_or_else(|| format!("the reference {reference} cannot be followed"))?.clone()
            } else if schema.contains_key("anyOf") {
                return Ok(schema);
            } else if let Some(part) =
                schema.get_mut("allOf").and_then(Value::as_array_mut).and_then(Vec::pop)
            {
                part
            } else {
                return Ok(schema);
            };
            merge(&mut schema, into_object(part)?);
        }
        Err("its references go round in a circle".to_owned())
    }

    fn ensure_enforceable(&self, schema: &Object) -> Result<(), String> {
        let derived = self.source.derived;
        let unenforced = UNENFORCED.into_iter().chain(DERIVED_ONLY.into_iter().filter(|_| !derived));
        let constraints = schema.keys().filter(|keyword| !ANNOTATIONS.contains(&keyword.as_str())).count();
        let must_stand_alone = ["$ref", "anyOf"].into_iter().filter(|_| !derived && constraints > 1);
        match unenforced.chain(must_stand_alone).find(|keyword| schema.contains_key(*keyword)) {
            Some(keyword) => Err(format!("`{keyword}` cannot be enforced here")),
            None => Ok(()),
        }
    }

    fn rule(&mut self, mut schema: Object) -> Result<Rule, String> {
        let null = if schema.remove(NULLABLE).is_some() { Kinds::NULL } else { Kinds::NONE };
        let mut rule = Rule::any();
        if let Some(branches) = schema.remove("anyOf") {
            rule.kinds = null;
            for branch in branches.as_array().ok_or("`anyOf` must be an array")? {
                let mut whole = into_object(branch.clone())?;
                merge(&mut whole, schema.clone());
                rule.branches.push(self.compile(&whole.into())?);
            }
            return Ok(rule);
        }
        rule.choices = choices(&schema)?;
        if let Some(not) = schema.get("not") {
            // Only a list of values, which is how a `NonZeroI32` leaves out zero.
            let listed = not.as_object().filter(|not| not.len() == 1).map(choices).transpose()?;
            rule.excluded = listed.flatten().ok_or("`not` cannot be enforced here")?;
        }
        rule.kinds = kinds(&schema, rule.choices.as_deref())?.with(null);
        number_constraints(&mut rule, &schema)?;
        rule.length = range(&schema, "minLength", "maxLength")?;
        rule.pattern = schema.get("pattern").map(|pattern| regex(pattern.as_str())).transpose()?;
        rule.formatted = schema.contains_key("format");
        self.list_constraints(&mut rule, &schema)?;
        self.object_constraints(&mut rule, &schema)?;
        Ok(rule)
    }

    fn optional(&mut self, schema: Option<&Value>) -> Result<RuleId, String> {
        schema.map_or(Ok(RuleId::ANY), |schema| self.compile(schema))
    }

    fn list_constraints(&mut self, rule: &mut Rule, schema: &Object) -> Result<(), String> {
        rule.item_count = range(schema, "minItems", "maxItems")?;
        rule.unique = schema.get("uniqueItems").is_some_and(|unique| *unique == true);
        rule.items = self.optional(schema.get("items"))?;
        for item in list(schema, "prefixItems")?.unwrap_or_default() {
            rule.tuple.push(self.compile(item)?);
        }
        Ok(())
    }

    fn object_constraints(&mut self, rule: &mut Rule, schema: &Object) -> Result<(), String> {
        let named = |keyword| schema.get(keyword).and_then(Value::as_object).into_iter().flatten();
        rule.property_count = range(schema, "minProperties", "maxProperties")?;
        rule.keys = self.optional(schema.get("propertyNames"))?;
        for (pattern, property) in named("patternProperties") {
            rule.pattern_properties.push((regex(Some(pattern))?, self.compile(property)?));
        }
        rule.additional = match schema.get("additionalProperties").or(schema.get("unevaluatedProperties")) {
            Some(Value::Bool(false)) => None,
            None if self.source.derived && schema.contains_key("properties") => None,
            other => Some(self.optional(other)?),
        };
        let required = list(schema, "required")?.unwrap_or_default();
        let mut properties = Vec::new();
        for (name, property) in named("properties") {
            let required = required.iter().any(|required| required == name);
            properties.push(Property { name: name.clone(), rule: self.compile(property)?, required });
        }
        for name in required.iter().filter_map(Value::as_str) {
            if !properties.iter().any(|property| property.name == name) {
                let rule = rule.additional.ok_or_else(|| format!("`{name}` is required but not allowed"))?;
                properties.push(Property { name: name.to_owned(), rule, required: true });
            }
        }
        rule.set_properties(properties);
        Ok(())
    }
}

fn into_object(schema: Value) -> Result<Object, String> {
    match schema {
        Value::Object(object) => Ok(object),
        Value::Bool(true) => Ok(Object::new()),
        other => Err(format!("{other} cannot be combined with another schema")),
    }
}

fn list<'a>(schema: &'a Object, keyword: &str) -> Result<Option<&'a [Value]>, String> {
    let values = schema.get(keyword).map(|values| values.as_array().map(Vec::as_slice));
    values.map(|values| values.ok_or_else(|| format!("`{keyword}` must be an array"))).transpose()
}

fn choices(schema: &Object) -> Result<Option<Vec<Json<'static>>>, String> {
    let choices = schema.get("const").map(std::slice::from_ref).or(list(schema, "enum")?);
    Ok(choices.map(|choices| choices.iter().map(Json::from).collect()))
}

fn kinds(schema: &Object, choices: Option<&[Json<'_>]>) -> Result<Kinds, String> {
    let names = match (schema.get("type"), choices) {
        (Some(Value::Array(names)), _) => names.as_slice(),
        (Some(name), _) => std::slice::from_ref(name),
        (None, Some(choices)) => return Ok(choices.iter().map(Kinds::of).fold(Kinds::NONE, Kinds::with)),
        (None, None) => return Ok(Kinds::ALL),
    };
    let kinds = names.iter().try_fold(Kinds::NONE, |kinds, name| {
        let named = Kinds::NAMED.iter().find(|(_, known, _)| name == known);
        named.map(|(kind, ..)| kinds.with(*kind)).ok_or_else(|| format!("{name} is not a type"))
    })?;
    // Null is admitted by its kind alone, so it must also be among the choices.
    let null_excluded = choices.is_some_and(|choices| !choices.contains(&Json::Null));
    Ok(if null_excluded { Kinds(kinds.0 & !Kinds::NULL.0) } else { kinds })
}

fn number_constraints(rule: &mut Rule, schema: &Object) -> Result<(), String> {
    let number = |keyword| {
        let value = schema.get(keyword).map(|value| Number::of(&value.into()));
        value.map(|value| value.ok_or_else(|| format!("`{keyword}` must be a number"))).transpose()
    };
    let format = schema.get("format").and_then(Value::as_str);
    rule.binary = matches!(format, Some("float" | "double"));
    let (least, most) = format.and_then(type_range).unzip();
    let tighter = |inclusive: Option<Number>, exclusive, wins: fn(&Number, &Number) -> bool| match inclusive {
        Some(bound) if Option::is_none_or(exclusive, |other| wins(&bound, &other)) => Bound::Included(bound),
        _ => exclusive.map_or(Bound::Unbounded, Bound::Excluded),
    };
    rule.minimum = tighter(number("minimum")?.or(least), number("exclusiveMinimum")?, Number::gt);
    rule.maximum = tighter(number("maximum")?.or(most), number("exclusiveMaximum")?, Number::lt);
    rule.multiple_of = number("multipleOf")?;
    Ok(())
}

/// The range of a number type for which schemars states only a format.
fn type_range(format: &str) -> Option<(Number, Number)> {
    let (least, most) = match format {
        "float" => return Some((Number::Float(f32::MIN.into()), Number::Float(f32::MAX.into()))),
        "int32" => (i32::MIN.into(), i32::MAX.into()),
        "int64" | "int" => (i64::MIN.into(), i64::MAX.into()),
        "uint32" => (0, u32::MAX.into()),
        "uint64" | "uint" => (0, u64::MAX.into()),
        _ => return None,
    };
    Some((Number::Integer(least), Number::Integer(most)))
}

fn range(schema: &Object, least: &str, most: &str) -> Result<RangeInclusive<usize>, String> {
    let count = |keyword, otherwise| {
        let count = schema.get(keyword).map_or(Some(otherwise), |count| count.as_u64()?.try_into().ok());
        count.ok_or_else(|| format!("`{keyword}` must be a count"))
    };
    Ok(count(least, 0)?..=count(most, usize::MAX)?)
}

fn regex(pattern: Option<&str>) -> Result<Regex, String> {
    let pattern = pattern.ok_or("`pattern` must be a string")?;
    Regex::new(pattern).map_err(|error| format!("the pattern `{pattern}` cannot be enforced: {error}"))
}
