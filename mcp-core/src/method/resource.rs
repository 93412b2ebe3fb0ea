//! A method as a resource, or as a template of many.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::template::Template;
use super::{About, Icon, Method, Spec};
use crate::Revision;
use crate::envelope::{Freshness, to_json};
use crate::gate::{Gate, Gated};
use crate::revision::Prepared;

/// The type of an MCP Apps view.
const VIEW_MIME_TYPE: &str = "text/html;profile=mcp-app";

pub(crate) struct ResourceSource {
    pub(crate) method: Arc<Method>,
    pub(crate) template: Template,
    pub(crate) mime_type: Option<String>,
    pub(crate) freshness: Freshness,
    /// The JSON of its `_meta`, which its contents repeat: that is where a host looks for a view's policy.
    pub(crate) meta: Option<String>,
    /// Its entry in `resources/list` or, for a template, in `resources/templates/list`.
    pub(crate) listing: Prepared,
    /// The method that lists a template's resources, a page at a time.
    pub(crate) lister: Option<Arc<Method>>,
    gate: Gate,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    uri: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uri_template: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mime_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
}

impl ResourceSource {
    pub(crate) fn new(mut spec: Spec) -> Result<Self, String> {
        let uri = std::mem::take(&mut spec.uri);
        let template = Template::parse(&uri).map_err(|problem| format!("in `{uri}`, {problem}"))?;
        let method = spec.take_method(&uri, "resources/read")?;
        let params = &method.signature.names;
        if let Some(name) = template.names().find(|name| !params.iter().any(|param| param == name)) {
            return Err(format!("`{uri}` has the variable `{name}`, but the method has no such parameter"));
        }
        if let Some(name) = params.iter().find(|param| !template.names().any(|name| name == *param)) {
            return Err(format!("the method has the parameter `{name}`, but `{uri}` has no such variable"));
        }
        let Gate { authenticated, roles, scopes, .. } = &spec.gate;
        if spec.freshness.public && (*authenticated || !roles.is_empty() || !scopes.is_empty()) {
            return Err("`public_cache` would let a shared cache serve it past its gate".to_owned());
        }
        let lister = spec.lister.take().map(|mut lister| {
            lister.action.class.clone_from(&method.class);
            lister.take_method(&uri, "resources/list")
        });
        let lister = lister.transpose()?;
        if lister
            .as_ref()
            .is_some_and(|lister| lister.signature.names != ["cursor"] || lister.signature.requires("cursor"))
        {
            return Err(
                "its `list` method must take `cursor: Option<&str>`, and no other argument".to_owned()
            );
        }
        if uri.starts_with("ui://") {
            spec.mime_type.get_or_insert_with(|| VIEW_MIME_TYPE.to_owned());
        }
        let fixed = template.is_fixed();
        let location = Location {
            uri: fixed.then_some(&uri),
            uri_template: (!fixed).then_some(&uri),
            mime_type: spec.mime_type.as_deref(),
            size: None,
        };
        let listing = Prepared::new(|revision| to_json(&spec.about.listing(revision, &location)));
        let Spec { mime_type, freshness, gate, about, .. } = spec;
        let meta = about.meta.as_ref().map(to_json);
        Ok(Self {
            method: Arc::new(method),
            template,
            mime_type,
            freshness,
            meta,
            listing,
            lister: lister.map(Arc::new),
            gate,
        })
    }
}

impl Gated for ResourceSource {
    fn key(&self) -> &str {
        &self.method.name
    }

    fn gate(&self) -> &Gate {
        &self.gate
    }
}

/// One entry of a [`ResourcePage`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Resource {
    pub(crate) uri: String,
    about: About,
    mime_type: Option<String>,
    size: Option<u64>,
}

impl Resource {
    /// The resource at `uri`, which must fit the template that it is listed for.
    pub fn new(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            uri: uri.into(),
            about: About { name: name.into(), ..About::default() },
            mime_type: None,
            size: None,
        }
    }

    /// Its name for people.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.about.title = Some(title.into());
        self
    }

    /// What it holds, for a model.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.about.description = Some(description.into());
        self
    }

    /// Its type, where that is not the template's.
    pub fn mime_type(self, mime_type: impl Into<String>) -> Self {
        Self { mime_type: Some(mime_type.into()), ..self }
    }

    /// Its length in bytes.
    pub fn size(self, bytes: u64) -> Self {
        Self { size: Some(bytes), ..self }
    }

    /// Adds an icon.
    pub fn icon(mut self, icon: impl Into<Icon>) -> Self {
        self.about.icons.push(icon.into());
        self
    }

    /// Adds an entry to its `_meta`.
    pub fn meta(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.about.meta.get_or_insert_default()[key] = value.into();
        self
    }

    pub(crate) fn listing(&self, revision: Revision, source: &ResourceSource) -> String {
        let mime_type = self.mime_type.as_deref().or(source.mime_type.as_deref());
        let location = Location { uri: Some(&self.uri), uri_template: None, mime_type, size: self.size };
        to_json(&self.about.listing(revision, location))
    }
}

/// What a template's `list` method returns: some of its resources, and where the rest begin.
///
/// ```
/// use mcp_core::{Resource, ResourcePage, mcp_provider};
///
/// struct Orders;
///
/// #[mcp_provider]
/// impl Orders {
///     #[mcp_resource(uri = "shop://orders/{id}", list = orders)]
///     fn order(&self, id: u32) -> Option<String> {
///         (id < 100_000).then(|| format!("Order {id}"))
///     }
///
///     fn orders(&self, cursor: Option<u32>) -> ResourcePage {
///         let first = cursor.unwrap_or(0).min(100_000);
///         let end = (first + 500).min(100_000);
///         let orders = (first..end).map(|id| Resource::new(format!("shop://orders/{id}"), id.to_string()));
///         ResourcePage::new(orders, (end < 100_000).then(|| end.to_string()))
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ResourcePage {
    pub(crate) resources: Vec<Resource>,
    pub(crate) next: Option<String>,
}

impl ResourcePage {
    /// `next` is the cursor that the method will be given for the next page, or `None` on the last.
    /// A client can read and change a cursor, so treat it as any other argument.
    pub fn new(resources: impl IntoIterator<Item = Resource>, next: Option<String>) -> Self {
        Self { resources: resources.into_iter().collect(), next }
    }

    pub(crate) fn size(&self) -> usize {
        let text = |about: &About| {
            [&about.title, &about.description].into_iter().flatten().map(String::len).sum::<usize>()
        };
        self.resources
            .iter()
            .map(|entry| 32 + entry.uri.len() + entry.about.name.len() + text(&entry.about))
            .sum()
    }
}
