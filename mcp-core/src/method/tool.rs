//! A method as a tool.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::{Method, Spec};
use crate::envelope::to_json;
use crate::gate::{Gate, Gated};
use crate::output::OutputSchema;
use crate::revision::Prepared;
use crate::server::Settings;

pub(crate) struct Tool {
    pub(crate) method: Arc<Method>,
    /// Its entry in `tools/list`.
    pub(crate) listing: Prepared,
    /// Its schema has the result under `result`, even when that is an object.
    pub(crate) always_wraps: bool,
    gate: Gate,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    input_schema: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_schema: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    annotations: Option<Annotations<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Annotations<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    read_only_hint: bool,
    destructive_hint: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    idempotent_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open_world_hint: Option<bool>,
}

impl Tool {
    pub(crate) fn new(mut spec: Spec, settings: &Settings) -> Result<Self, String> {
        spec.ensure_portable_name()?;
        if spec.destructive == Some(true) && !spec.write {
            return Err("it cannot be both read-only and destructive".to_owned());
        }
        let method = spec.take_method()?;
        let output = spec.returns.map(|derive| OutputSchema::new(derive, settings)).transpose()?.flatten();
        let listing = Prepared::new(|revision| {
            to_json(&Listing {
                name: &spec.name,
                title: spec.title.as_deref().filter(|_| revision.has_titles()),
                description: spec.description.as_deref(),
                input_schema: &method.signature.schema,
                output_schema: output
                    .as_ref()
                    .map(|o| &o.schema)
                    .filter(|_| revision.has_structured_content()),
                annotations: revision.has_tool_annotations().then(|| Annotations {
                    title: spec.title.as_deref(),
                    read_only_hint: !spec.write,
                    destructive_hint: spec.destructive.unwrap_or(spec.write),
                    idempotent_hint: spec.idempotent,
                    open_world_hint: spec.open_world,
                }),
            })
        });
        let always_wraps = output.is_some_and(|output| output.wraps);
        Ok(Self { method: Arc::new(method), listing, always_wraps, gate: spec.gate })
    }
}

impl Gated for Tool {
    fn key(&self) -> &str {
        &self.method.name
    }

    fn gate(&self) -> &Gate {
        &self.gate
    }
}
