//! All of a method's parameters: the schema that clients see, and the rules behind it.

use serde_json::{Map, Value, json};

use super::check::Checker;
use super::portable::{self, NULLABLE};
use super::rule::{Property, RuleId, Rules, Source};
use super::written::{self, Validator};
use super::{Fault, Param, header};
use crate::json::Json;

#[derive(Debug)]
pub(crate) struct Signature {
    /// The `inputSchema`.
    pub(crate) schema: Value,
    /// The arguments that clients repeat in a header: their path, and the header's own name.
    pub(crate) mirrored: Vec<(Vec<String>, String)>,
    rules: Rules,
    root: RuleId,
    defaults: Vec<(String, Json<'static>)>,
    /// In the order of their declaration.
    pub(crate) names: Vec<String>,
    sensitive: Vec<String>,
    /// For hand-written schemas that the rules cannot cover: of one argument, or of them all.
    validators: Vec<(Option<String>, Validator)>,
}

/// One top-level argument. A flattened parameter has several.
struct Argument {
    name: String,
    schema: Value,
    required: bool,
    derived: bool,
    default: Option<Value>,
    sensitive: bool,
}

impl Signature {
    pub(crate) fn new(params: Vec<Param>) -> Result<Self, String> {
        let mut generator = portable::generator();
        let mut arguments = Vec::new();
        for param in params {
            let name = param.name;
            let declared = declare(param, &mut generator);
            arguments.extend(declared.map_err(|problem| format!("parameter `{name}`: {problem}"))?);
        }
        let mut schema = json!({ "$defs": generator.take_definitions(false) });
        portable::simplify(&mut schema);

        let (mut rules, mut validators) = (Rules::new(), Vec::new());
        let (mut properties, mut defaults) = (Vec::<Property>::new(), Vec::new());
        for argument in &arguments {
            let name = &argument.name;
            if properties.iter().any(|property| property.name == *name) {
                return Err(format!("two parameters are named `{name}`"));
            }
            let compiled = match argument.derived {
                true => rules
                    .compile(&argument.schema, Source { root: &schema, derived: true })
                    .map(|r| (r, None)),
                false => written::compile(&mut rules, &argument.schema, &schema),
            };
            let (rule, validator) = compiled.map_err(|why| format!("parameter `{name}`: {why}"))?;
            validators.extend(validator.map(|validator| (Some(name.clone()), validator)));
            if let Some(mut default) = argument.default.as_ref().map(Json::from) {
                let checked = Checker::new(&rules, usize::MAX).check(rule, &mut default);
                checked.map_err(|fault| format!("its default does not fit. {}", fault.under_key(name)))?;
                defaults.push((name.clone(), default));
            }
            properties.push(Property { name: name.clone(), rule, required: argument.required });
        }
        let root = rules.object(properties);
        let names = arguments.iter().map(|argument| argument.name.clone()).collect();
        let sensitive =
            arguments.iter().filter(|argument| argument.sensitive).map(|a| a.name.clone()).collect();
        let schema = advertise(schema, arguments);
        let mirrored = header::mirrored(&schema)?;
        Ok(Self { schema, mirrored, rules, root, defaults, names, sensitive, validators })
    }

    /// For a tool whose whole schema is hand-written. Its parameters only read from what that admits.
    pub(crate) fn written(schema: Value, params: &[Param]) -> Result<Self, String> {
        if schema["type"] != "object" {
            return Err(r#"its `input_schema` must have "type": "object""#.to_owned());
        }
        let names: Vec<_> =
            schema["properties"].as_object().into_iter().flatten().map(|(n, _)| n.clone()).collect();
        let mut sensitive = Vec::new();
        for param in params {
            if param.keywords.keys().any(|keyword| keyword != "description") || param.written.is_some() {
                return Err(format!("parameter `{}`: its constraints belong in `input_schema`", param.name));
            }
            if !param.flatten && !names.iter().any(|name| name == param.name) {
                return Err(format!("parameter `{}`: `input_schema` has no such property", param.name));
            }
            sensitive.extend(
                names.iter().filter(|n| param.sensitive && (param.flatten || *n == param.name)).cloned(),
            );
        }
        let mut rules = Rules::new();
        let (root, validator) = written::compile(&mut rules, &schema, &schema)?;
        let validators = Vec::from_iter(validator.map(|validator| (None, validator)));
        let mirrored = header::mirrored(&schema)?;
        Ok(Self { schema, mirrored, rules, root, defaults: Vec::new(), names, sensitive, validators })
    }

    /// The schema with its properties in the order of their declaration, which is how a reader expects them.
    pub(crate) fn ordered_schema(&self) -> Json<'static> {
        let mut schema = Json::from(&self.schema);
        if let Json::Object(keywords) = &mut schema
            && let Some((_, Json::Object(properties))) =
                keywords.iter_mut().find(|(key, _)| key == "properties")
        {
            properties.sort_by_cached_key(|(key, _)| self.names.iter().position(|name| name == key));
        }
        schema
    }

    pub(crate) fn requires(&self, name: &str) -> bool {
        self.rules[self.root].property(name).is_some_and(|property| property.required)
    }

    pub(crate) fn has_secrets(&self) -> bool {
        !self.sensitive.is_empty()
    }

    /// The arguments as an audit record may have them. Where some are sensitive, undeclared ones could be too.
    pub(crate) fn without_secrets(&self, arguments: &Json<'_>) -> Value {
        let declared = |key: &str| !self.has_secrets() || self.names.iter().any(|name| name == key);
        let public = |key: &str| declared(key) && !self.sensitive.iter().any(|name| name == key);
        let entries = arguments.entries().iter().filter(|(key, _)| public(key));
        entries.map(|(key, value)| (key.to_string(), value.to_value())).collect::<Map<_, _>>().into()
    }

    /// Checks and repairs an object of arguments, and fills in defaults.
    pub(crate) fn accept(
        &self,
        arguments: &mut Json<'_>,
        ignored: &[String],
        depth: usize,
    ) -> Result<(), Fault> {
        if let Json::Object(entries) = arguments {
            let declared = |key: &str| self.names.iter().any(|name| name == key);
            entries.retain(|(key, value)| {
                let defaulted = *value == Json::Null && self.defaults.iter().any(|(name, _)| name == key);
                !defaulted && (!ignored.iter().any(|name| name == key) || declared(key))
            });
        }
        Checker::new(&self.rules, depth).check(self.root, arguments)?;
        for (name, validator) in &self.validators {
            match name {
                None => validator.check(arguments)?,
                Some(name) => {
                    let checked = arguments.entry(name).map_or(Ok(()), |value| validator.check(value));
                    checked.map_err(|fault| fault.under_key(name))?;
                }
            }
        }
        if let Json::Object(entries) = arguments {
            for (name, default) in &self.defaults {
                if !entries.iter().any(|(key, _)| key == name) {
                    entries.push((name.clone().into(), default.clone()));
                }
            }
        }
        Ok(())
    }
}

fn declare(param: Param, generator: &mut schemars::SchemaGenerator) -> Result<Vec<Argument>, String> {
    if let Some(problem) = param.unserializable {
        return Err(problem);
    }
    let derived = param.written.is_none();
    let mut schema = match (param.written, param.derived) {
        (Some(written), _) => written,
        (None, Some(derive)) => derive(generator).to_value(),
        (None, None) => return Err("its type has no schema".to_owned()),
    };
    if derived {
        portable::simplify(&mut schema);
    }
    if param.flatten {
        return flatten(schema, derived, param.sensitive);
    }
    let default = param.keywords.get("default").cloned();
    let object = schema.as_object_mut().ok_or("its schema is not an object")?;
    if param.required || default.as_ref().is_some_and(|default| !default.is_null()) {
        object.remove(NULLABLE);
    }
    add_keywords(object, param.keywords)?;
    Ok(vec![Argument {
        name: param.name.to_owned(),
        schema,
        required: param.required,
        derived,
        default,
        sensitive: param.sensitive,
    }])
}

fn add_keywords(schema: &mut Map<String, Value>, keywords: Map<String, Value>) -> Result<(), String> {
    let kind = schema.get("type").and_then(Value::as_str).map(str::to_owned);
    for (keyword, mut value) in keywords {
        let keyword = match (keyword.as_str(), kind.as_deref()) {
            ("minLength", Some("array")) => "minItems",
            ("maxLength", Some("array")) => "maxItems",
            ("minLength", Some("object")) => "minProperties",
            ("maxLength", Some("object")) => "maxProperties",
            ("minimum" | "maximum", Some("string" | "array" | "object" | "boolean")) => {
                return Err("`min` and `max` are for numbers: use `min_length` and `max_length`".to_owned());
            }
            ("minLength" | "maxLength", Some("integer" | "number" | "boolean")) => {
                return Err("lengths are for strings, lists and maps: use `min` and `max`".to_owned());
            }
            ("pattern", Some(kind)) if kind != "string" => return Err("`pattern` is for strings".to_owned()),
            (keyword, _) => keyword,
        };
        // The type's own docs stay, since they explain its variants.
        if let ("description", Value::String(ours), Some(Value::String(theirs))) =
            (keyword, &mut value, schema.get(keyword))
        {
            *ours = format!("{ours}\n{theirs}");
        }
        schema.insert(keyword.to_owned(), value);
    }
    Ok(())
}

fn flatten(schema: Value, derived: bool, sensitive: bool) -> Result<Vec<Argument>, String> {
    let open = |keyword| schema.get(keyword).is_some_and(|value| *value != false);
    let plain =
        !["anyOf", "allOf", "additionalProperties", "patternProperties", NULLABLE].into_iter().any(open);
    let fields =
        schema["properties"].as_object().filter(|_| plain).ok_or("`flatten` needs a plain struct")?;
    let required =
        |name: &String| schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == name));
    let argument = |(name, schema): (&String, &Value)| Argument {
        name: name.clone(),
        schema: schema.clone(),
        required: required(name),
        derived,
        default: None,
        sensitive,
    };
    Ok(fields.iter().map(argument).collect())
}

fn advertise(mut definitions: Value, arguments: Vec<Argument>) -> Value {
    let required: Vec<_> =
        arguments.iter().filter(|argument| argument.required).map(|a| a.name.clone()).collect();
    let properties = arguments.into_iter().map(|mut argument| {
        if argument.derived {
            portable::advertise(&mut argument.schema);
        }
        (argument.name, argument.schema)
    });
    let mut schema = json!({ "type": "object", "properties": properties.collect::<Map<_, _>>() });
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    portable::advertise(&mut definitions);
    if definitions["$defs"] != json!({}) {
        schema["$defs"] = definitions["$defs"].take();
    }
    schema
}
