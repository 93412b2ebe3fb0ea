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
    /// The keys under which adjacently tagged variants hold their content.
    pub(super) contents: Vec<String>,
    /// It may flatten a generic argument, so that other instantiations have other fields.
    pub(super) flattens_argument: bool,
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
        let obscured =
            target.nominal_arguments().any(|argument| definitions.get_mut(argument.ident()).is_none());
        if obscured {
            outline.forms.iter_mut().for_each(|form| form.required.clear());
        }
        Self { flattens_argument: obscured || target.has_anonymous_argument(), ..outline }
    }

    /// The outline of a type without a schema, before its fields are listed.
    pub(super) fn blank(target: Declared) -> Self {
        let flattens_argument =
            target.nominal_arguments().next().is_some() || target.has_anonymous_argument();
        Self { flattens_argument, ..Self::default() }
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
        let branches = |keyword| elements(schema, keyword);
        for branch in branches("allOf").chain(branches("anyOf")) {
            self.read(branch, names);
        }
        for variant in branches("oneOf") {
            let tagged = payload(variant);
            self.variants.extend(tagged.map(|(tag, _)| tag.clone()));
            self.read(tagged.map_or(variant, |(_, held)| held), names);
        }
        let variants = || branches("oneOf").chain(branches("anyOf"));
        if let Some(content) = content_key(variants()) {
            // Read apart, since the type itself is neither open nor featureless, whatever it holds.
            let mut held = Self::default();
            variants().for_each(|variant| held.read(&variant["properties"][content], names));
            self.forms.append(&mut held.forms);
            self.variants.append(&mut held.variants);
            self.contents.extend(held.contents.into_iter().chain([content.clone()]));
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

/// What a schema lists under `keyword`, if anything.
pub(super) fn elements<'s>(schema: &'s Value, keyword: &str) -> std::slice::Iter<'s, Value> {
    schema[keyword].as_array().map_or(&[][..], Vec::as_slice).iter()
}

/// An externally tagged variant's name, and what it holds.
fn payload(variant: &Value) -> Option<(&String, &Value)> {
    let properties = variant["properties"].as_object()?;
    properties.iter().next().filter(|_| properties.len() == 1 && variant["additionalProperties"] == false)
}

/// The one key that tagged variants have besides their tag. An internally tagged enum can have the same
/// schema, and then has the same JSON too.
fn content_key<'s>(variants: impl Iterator<Item = &'s Value>) -> Option<&'s String> {
    let beside_tag = |variant: &'s Value| {
        let (tag, properties) = (variant["required"][0].as_str()?, variant["properties"].as_object()?);
        properties.get(tag)?.get("const")?;
        Some(properties.keys().filter(move |key| *key != tag))
    };
    let mut keys = variants.filter_map(beside_tag).flatten();
    keys.next().filter(|first| keys.all(|key| key == *first))
}

impl Form {
    /// Whether `keys` include the required fields, or all fields if none is required.
    pub(super) fn is_within(&self, keys: &[Option<Name>]) -> bool {
        let telling = if self.required.is_empty() { &self.fields } else { &self.required };
        !telling.is_empty() && telling.iter().all(|&name| keys.contains(&Some(name)))
    }

    /// How many of the required fields are not among `keys`.
    fn missing(&self, keys: &[Option<Name>]) -> usize {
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
