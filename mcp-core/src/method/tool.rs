//! A method as a tool.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::spec::ensure_portable;
use super::{About, Method, Spec};
use crate::Revision;
use crate::envelope::to_json;
use crate::gate::{Gate, Gated};
use crate::json::Json;
use crate::output::OutputSchema;
use crate::revision::Prepared;
use crate::search::{Placement, words};
use crate::server::Settings;

pub(crate) struct Tool {
    pub(crate) method: Arc<Method>,
    pub(crate) about: About,
    pub(crate) action: Action,
    pub(crate) placement: Placement,
    /// The URI of the resource that renders its result.
    pub(crate) ui: Option<String>,
    /// Its schema has the result under `result`, even when that is an object.
    pub(crate) always_wraps: bool,
    listing: Prepared,
    gate: Gate,
}

/// A tool's place in a governed catalog, as the manifest shows it.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Action {
    pub(super) domain: Option<String>,
    pub(super) resource: Option<String>,
    pub(super) verb: Option<String>,
    pub(super) class: Option<String>,
    required_scopes: Vec<String>,
    pub(crate) snapshot: bool,
    #[serde(skip)]
    pub(super) aliases: Vec<String>,
}

impl Action {
    /// `domain_resource_verb` in snake case, if there is a verb.
    fn name(&self) -> Option<String> {
        self.verb.as_ref()?;
        let parts = [&self.domain, &self.resource, &self.verb].into_iter().flatten();
        Some(parts.flat_map(|part| words(part)).collect::<Vec<_>>().join("_"))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Definition<'a> {
    input_schema: &'a Json<'a>,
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
        let name = spec.action.name().unwrap_or_else(|| spec.about.name.clone());
        ensure_portable(&name)?;
        let method = spec.name(&name).take_method(&name, "tools/call")?;
        if spec.destructive == Some(true) && !spec.write {
            return Err("it cannot be both read-only and destructive".to_owned());
        }
        if spec.action.snapshot
            && (spec.write || method.signature.names.iter().any(|n| method.signature.requires(n)))
        {
            return Err("a `snapshot` action must be read-only, and need no arguments".to_owned());
        }
        spec.action.required_scopes.clone_from(&spec.gate.scopes);

        if let Some(uri) = &spec.ui {
            let meta = spec.about.meta.get_or_insert_default();
            if meta.get("ui").is_some_and(|ui| !ui.is_object()) {
                return Err("`ui` in its `meta` must be an object".to_owned());
            }
            meta["ui"]["resourceUri"] = uri.as_str().into();
            // Where hosts looked before the extension was final.
            meta["ui/resourceUri"] = uri.as_str().into();
        }

        let input_schema = method.signature.ordered_schema();
        let output = spec.returns.map(|derive| OutputSchema::new(derive, settings)).transpose()?.flatten();
        let listing = Prepared::new(|revision| {
            let definition = Definition {
                input_schema: &input_schema,
                output_schema: output
                    .as_ref()
                    .map(|o| &o.schema)
                    .filter(|_| revision.has_structured_content()),
                annotations: revision.has_tool_annotations().then(|| Annotations {
                    title: spec.about.title.as_deref(),
                    read_only_hint: !spec.write,
                    destructive_hint: spec.destructive.unwrap_or(spec.write),
                    idempotent_hint: spec.idempotent,
                    open_world_hint: spec.open_world,
                }),
            };
            to_json(&spec.about.listing(revision, definition))
        });
        let always_wraps = output.is_some_and(|output| output.wraps);
        let Spec { about, action, placement, ui, gate, .. } = spec;
        Ok(Self { method: Arc::new(method), about, action, placement, ui, always_wraps, listing, gate })
    }

    /// Its entry in `tools/list`.
    pub(crate) fn listing(&self, revision: Revision) -> &str {
        self.listing.get(revision)
    }
}

impl Gated for Tool {
    fn key(&self) -> &str {
        &self.method.name
    }

    fn aliases(&self) -> &[String] {
        &self.action.aliases
    }

    fn gate(&self) -> &Gate {
        &self.gate
    }
}
