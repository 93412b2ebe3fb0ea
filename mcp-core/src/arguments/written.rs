//! Enforces hand-written schemas, or refuses them.
//!
//! Our own rules come first, since they repair as well as check. The `jsonschema` feature takes the rest.

use serde_json::Value;

use super::Fault;
use super::rule::{RuleId, Rules, Source};
use crate::json::Json;

#[cfg(feature = "jsonschema")]
#[derive(Debug)]
pub(super) struct Validator(jsonschema::Validator);

#[cfg(not(feature = "jsonschema"))]
#[derive(Debug)]
pub(super) enum Validator {}

pub(super) fn compile(
    rules: &mut Rules,
    schema: &Value,
    root: &Value,
) -> Result<(RuleId, Option<Validator>), String> {
    if let Some(dialect) = schema.get("$schema").filter(|uri| !uri.to_string().contains("//json-schema.org/"))
    {
        return Err(format!("the dialect {dialect} is not one of JSON Schema's own"));
    }
    match rules.compile(schema, Source { root, derived: false }) {
        Ok(rule) => Ok((rule, None)),
        Err(problem) => Ok((RuleId::ANY, Some(Validator::new(schema, &problem)?))),
    }
}

#[cfg(feature = "jsonschema")]
impl Validator {
    fn new(schema: &Value, _: &str) -> Result<Self, String> {
        // Offline, even where another crate of the host turns on the fetching of remote references.
        let validator = jsonschema::options().offline().build(schema);
        validator.map(Self).map_err(|error| format!("its schema is invalid: {error}"))
    }

    pub(super) fn check(&self, value: &Json<'_>) -> Result<(), Fault> {
        self.0.validate(&value.to_value()).map_err(|error| {
            let path: Vec<_> = error.instance_path().iter().collect();
            path.iter().rfold(Fault::new(error.masked()), |fault, step| match step {
                jsonschema::paths::LocationSegment::Property(key) => fault.under_key(key),
                jsonschema::paths::LocationSegment::Index(index) => fault.under_index(*index),
            })
        })
    }
}

#[cfg(not(feature = "jsonschema"))]
impl Validator {
    fn new(_: &Value, problem: &str) -> Result<Self, String> {
        Err(format!("{problem}. The `jsonschema` feature enforces any valid schema"))
    }

    pub(super) fn check(&self, _: &Json<'_>) -> Result<(), Fault> {
        match *self {}
    }
}
