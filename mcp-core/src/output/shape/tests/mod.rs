mod clauses;
mod generics;
mod identity;
mod media;
mod misnamed;
mod nesting;
mod omit;
mod variants;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Draft, Mixin, Rules, Shaper};
use crate::CallerContext;
use crate::output::writer::{Bounds, WriteError};
use crate::output::{Recipient, Shaping};

const SECRET: &str = "EDITORS-ONLY";

#[derive(Clone, Serialize, JsonSchema)]
struct Article {
    id: u32,
    title: String,
    internal_notes: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<String>,
}

fn article() -> Article {
    Article { id: 1, title: "News".into(), internal_notes: SECRET.into(), email: None }
}

/// Shares two field names with [`Article`].
#[derive(Clone, Serialize, JsonSchema)]
struct Ticket {
    id: u32,
    internal_notes: &'static str,
}

const TICKET: Ticket = Ticket { id: 2, internal_notes: "for everyone" };

#[derive(Serialize, JsonSchema)]
struct Flat<T> {
    score: u8,
    #[serde(flatten)]
    inner: T,
}

fn flat<T>(inner: T) -> Flat<T> {
    Flat { score: 9, inner }
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind")]
enum Tagged<T> {
    Item(T),
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Untagged<T> {
    Item(T),
}

#[derive(Default)]
struct Site {
    shaping: Shaping,
    caller: CallerContext,
}

fn site<T>(mixin: Mixin<T>) -> Site {
    Site::with(vec![mixin.into_draft()])
}

fn refusal<T>(mixin: Mixin<T>) -> String {
    Rules::compile(vec![mixin.into_draft()]).err().expect("the mixin was accepted").join("\n")
}

impl Site {
    fn with(drafts: Vec<Draft>) -> Self {
        let mut site = Self::default();
        site.shaping.rules = Rules::compile(drafts).unwrap();
        site
    }

    fn text(&self, value: &impl Serialize) -> Result<String, WriteError> {
        let (mut out, bounds) = (Vec::new(), Bounds { depth: 64, bytes: 1 << 20 });
        let recipient = Recipient { caller: &self.caller, extensions: &http::Extensions::new() };
        Shaper::write(&mut out, value, bounds, &self.shaping, recipient)?;
        Ok(String::from_utf8(out).unwrap())
    }

    fn json(&self, value: &impl Serialize) -> Value {
        serde_json::from_str(&self.text(value).unwrap()).unwrap()
    }

    fn schema<T: JsonSchema>(&self) -> Value {
        let (mut schema, definitions) =
            self.shaping.rules.schema(SchemaGenerator::subschema_for::<T>, &self.shaping.media).unwrap();
        if !definitions.is_empty() {
            schema["$defs"] = json!(definitions);
        }
        schema
    }

    /// The shaped value, after checking it against the shaped schema.
    #[track_caller]
    fn checked<T: Serialize + JsonSchema>(&self, value: &T) -> Value {
        let (json, schema) = (self.json(value), self.schema::<T>());
        assert!(jsonschema::is_valid(&schema, &json), "{json} does not fit {schema}");
        assert!(!schema.to_string().contains("inlay"), "a mark is left in {schema}");
        json
    }
}
