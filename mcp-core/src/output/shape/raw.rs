//! JSON text from a `RawValue`, shaped like any other untyped JSON with its order and numbers kept.

use std::any::type_name;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde::ser::Error as _;
use serde_json::value::RawValue;

use super::identity::Claim;
use super::list::List;
use super::object::Object;
use super::shaper::{Outcome, Shaper, Source};
use crate::output::writer::{Step, Stop};

impl Shaper<'_, '_> {
    /// Copies the JSON text that `text` serializes to.
    pub(super) fn verbatim(&mut self, text: &dyn Source) -> Step {
        self.writer.verbatim = true;
        let outcome = text.feed(self);
        self.writer.verbatim = false;
        outcome.map(drop)
    }

    pub(super) fn raw_value(&mut self, text: &dyn Source) -> Step {
        let mark = self.writer.out.len();
        // This also checks the depth, which bounds how often the text is scanned below.
        self.verbatim(text)?;
        if self.rules.is_empty() {
            return Ok(());
        }
        let json = self.writer.out.split_off(mark);
        self.value_or_null(&Untyped(serde_json::from_slice(&json).map_err(Stop::custom)?))
    }
}

struct Untyped<'j>(&'j RawValue);

impl Source for Untyped<'_> {
    fn declared(&self) -> &'static str {
        type_name::<RawValue>()
    }

    fn feed(&self, shaper: &mut Shaper<'_, '_>) -> Step<Outcome> {
        shaper.declared = self.declared();
        let json = self.0.get();
        if json.starts_with('{') {
            let mut object = Object::open(shaper, Claim::Map, None)?;
            for (key, value) in self.0.deserialize_map(Entries).map_err(Stop::custom)? {
                object.key(&key, true)?;
                object.entry_value(&Untyped(value))?;
            }
            object.close()
        } else if json.starts_with('[') {
            let members: Vec<&RawValue> = serde_json::from_str(json).map_err(Stop::custom)?;
            let mut list = List::sequence(shaper)?;
            members.into_iter().try_for_each(|member| list.member(&Untyped(member)))?;
            list.close()
        } else {
            shaper.writer.put(json).map(|()| Outcome::Written)
        }
    }
}

struct Entries;

impl<'j> Visitor<'j> for Entries {
    type Value = Vec<(String, &'j RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'j>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
