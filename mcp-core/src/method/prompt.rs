//! A method as a prompt.

use std::sync::Arc;

use serde_json::json;

use super::spec::ensure_portable;
use super::{Method, Spec};
use crate::envelope::to_json;
use crate::gate::{Gate, Gated};
use crate::revision::Prepared;

pub(crate) struct Prompt {
    pub(crate) method: Arc<Method>,
    pub(crate) description: Option<String>,
    pub(crate) listing: Prepared,
    gate: Gate,
}

impl Prompt {
    pub(crate) fn new(mut spec: Spec) -> Result<Self, String> {
        let name = spec.about.name.clone();
        ensure_portable(&name)?;
        let method = spec.take_method(&name, "prompts/get")?;
        // In the order of their declaration, since slash commands take them by position.
        let arguments = method.signature.names.iter().map(|name| {
            let mut argument = json!({ "name": name, "required": method.signature.requires(name) });
            if let Some(description) = method.signature.schema["properties"][name].get("description") {
                argument["description"] = description.clone();
            }
            argument
        });
        let own = json!({ "arguments": arguments.collect::<Vec<_>>() });
        let listing = Prepared::new(|revision| to_json(&spec.about.listing(revision, &own)));
        Ok(Self { method: Arc::new(method), description: spec.about.description, listing, gate: spec.gate })
    }
}

impl Gated for Prompt {
    fn key(&self) -> &str {
        &self.method.name
    }

    fn gate(&self) -> &Gate {
        &self.gate
    }
}
