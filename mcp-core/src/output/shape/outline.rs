//! The fields of a mixin's type, by which it is recognized where serde has lost its name.

use serde_json::Value;

use super::declared::Declared;
use super::name::{Name, Names};
use crate::arguments::SchemaFn;
use crate::output::inline::{Definitions, is_untyped};

#[derive(Default)]
pub(super) struct Outline {
    /// One for a struct, and one for each variant of an enum.
    pub(super) forms: Vec<Form>,
    /// It can have fields of any name, through a flattened map.
    pub(super) open: bool,
    /// It can be something other than an object, which leaves nothing to recognize.
    pub(super) featureless: bool,
    /// The name in its schema, which follows serde's `rename`.
    pub(super) title: Option<String>,
    /// The externally tagged variants. Their keys are all that is left of a flattened enum.
    pub(super) variants: Vec<String>,
    /// Listed fields that the schema lacks. It is wrong about them, so any object with one could be the type.
    pub(super) unforeseen: Vec<Name>,
}

pub(super) struct Form {
    pub(super) fields: Vec<Name>,
    /// The fields that are always there, in the order in which they are written.
    pub(super) required: Vec<Name>,
}

impl Outline {
    pub(super) fn of(target: Declared, schema: SchemaFn, names: &mut Names) -> Self {
        let mut definitions = Definitions::new();
        let schema = definitions.add(schema);
        let mut outline = Self { title: Definitions::name_of(&schema), ..Self::default() };
        outline.read(&definitions.inline(schema), names);
        // An argument without a definition may be flattened, and other instantiations lack its fields.
        if target.nominal_arguments().any(|argument| definitions.get_mut(argument.ident()).is_none()) {
            outline.forms.iter_mut().for_each(|form| form.required.clear());
        }
        outline
    }

    /// Adds fields that the user has listed. Any of them may be absent from a value.
    pub(super) fn declare(&mut self, fields: &[Name]) {
        if self.forms.is_empty() {
            self.featureless |= fields.is_empty();
            self.forms.push(Form { fields: Vec::new(), required: Vec::new() });
        } else {
            let known: Vec<_> = self.fields().collect();
            self.unforeseen.extend(fields.iter().filter(|field| !known.contains(field)));
        }
        self.forms.iter_mut().for_each(|form| form.fields.extend(fields));
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = Name> {
        self.forms.iter().flat_map(|form| form.fields.iter().copied())
    }

    fn read(&mut self, schema: &Value, names: &mut Names) {
        let branches = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
        for branch in branches("allOf").chain(branches("anyOf")) {
            self.read(branch, names);
        }
        for variant in branches("oneOf") {
            let tagged = payload(variant);
            self.variants.extend(tagged.map(|(tag, _)| tag.clone()));
            self.read(tagged.map_or(variant, |(_, held)| held), names);
        }
        if let Some(properties) = schema["properties"].as_object() {
            let fields = properties.keys().map(|field| names.add(field)).collect();
            let required =
                branches("required").filter_map(Value::as_str).map(|field| names.add(field)).collect();
            self.forms.push(Form { fields, required });
        }
        let extras = ["additionalProperties", "unevaluatedProperties", "patternProperties"];
        self.open |=
            is_untyped(schema) || extras.iter().any(|extra| schema.get(extra).is_some_and(|to| to != false));
        self.featureless |= schema.get("type").is_some_and(|kind| kind != "object" && kind != "null");
    }
}

/// An externally tagged variant's name, and what it holds.
fn payload(variant: &Value) -> Option<(&String, &Value)> {
    let properties = variant["properties"].as_object()?;
    properties.iter().next().filter(|_| properties.len() == 1 && variant["additionalProperties"] == false)
}

impl Form {
    /// How many of the required fields are not among `keys`.
    pub(super) fn missing(&self, keys: &[Option<Name>]) -> usize {
        self.required.iter().filter(|&&name| !keys.contains(&Some(name))).count()
    }

    /// Whether so few are missing that `#[schemars(rename)]` on a field could be the cause.
    pub(super) fn nearly_fits(&self, keys: &[Option<Name>]) -> bool {
        self.missing(keys) * 3 <= self.required.len()
    }

    /// Whether a struct with these fields, in this order, could be or flatten this form. A missing field
    /// must have one of another name standing in its place.
    pub(super) fn fits(&self, keys: &[Option<Name>]) -> bool {
        let mut rest = keys.iter();
        let in_place = |&name: &Name| match keys.contains(&Some(name)) {
            true => rest.any(|key| *key == Some(name)),
            false => rest.any(|key| key.is_none_or(|key| !self.fields.contains(&key))),
        };
        self.missing(keys) == 0 || (self.nearly_fits(keys) && self.required.iter().all(in_place))
    }

    /// Whether untyped JSON with these keys looks like this form. The method may have edited it.
    pub(super) fn resembles(&self, keys: &[Option<Name>]) -> bool {
        self.missing(keys) * 2 <= self.required.len()
    }
}
