//! Rich text, files and images: strings whose rendering the server chooses.

mod content;
#[cfg(feature = "html")]
mod html;
mod link;

use std::error::Error;

use http::Uri;
use serde_json::{Map, Value, json};

pub use self::content::{Asset, Image, RichText};
#[cfg(feature = "html")]
pub use self::html::LinkResolver;
use super::Recipient;

type Failure = Box<dyn Error + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    RichText,
    Asset,
    Image,
}

/// The schema keyword that holds a medium's tag until the schema is finished.
const MARK: &str = "$comment";

impl Medium {
    /// The newtype name under which it reaches a serializer, and its mark in a schema.
    const fn tag(self) -> &'static str {
        match self {
            Self::RichText => "$inlay::RichText",
            Self::Asset => "$inlay::Asset",
            Self::Image => "$inlay::Image",
        }
    }

    #[inline]
    pub(super) fn named(tag: &str) -> Option<Self> {
        [Self::RichText, Self::Asset, Self::Image].into_iter().find(|medium| medium.tag() == tag)
    }

    /// Marks the schema of a string as that of this medium.
    pub(super) fn mark(self, node: &mut Map<String, Value>) {
        if kinds(node).any(|kind| kind == "string") {
            node.retain(|keyword, _| matches!(keyword.as_str(), "type" | "description"));
            node.insert(MARK.into(), self.tag().into());
        }
    }
}

fn kinds(node: &Map<String, Value>) -> impl Iterator<Item = &Value> {
    node.get("type")
        .into_iter()
        .flat_map(|kind| kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice))
}

/// How a server renders each medium.
#[derive(Default)]
pub(crate) struct Media {
    /// The public URL, against whose origin links resolve.
    pub(super) site: Option<Uri>,
    #[cfg(feature = "html")]
    pub(crate) html: html::Html,
}

impl Media {
    pub(super) fn changes(&self, medium: Medium) -> bool {
        #[cfg(feature = "html")]
        if self.html.changes(medium) {
            return true;
        }
        medium != Medium::RichText
    }

    /// Renders a string, or the strings of a list or map.
    #[cfg_attr(not(feature = "html"), allow(clippy::only_used_in_recursion))]
    pub(super) fn render(
        &self,
        medium: Medium,
        value: &mut Value,
        recipient: Recipient<'_>,
    ) -> Result<(), Failure> {
        match value {
            Value::Array(members) => {
                members.iter_mut().try_for_each(|member| self.render(medium, member, recipient))?
            }
            Value::Object(members) => {
                members.values_mut().try_for_each(|member| self.render(medium, member, recipient))?
            }
            #[cfg(feature = "html")]
            Value::String(text) if self.html.changes(medium) => {
                *value = self.html.render(medium, text, self.site.as_ref(), recipient)?;
            }
            Value::String(text) => *text = link::absolute(self.site.as_ref(), text),
            _ => {}
        }
        Ok(())
    }

    /// Replaces a medium's mark with a description of what goes out.
    pub(super) fn describe(&self, node: &mut Map<String, Value>) {
        let Some(medium) = node.get(MARK).and_then(Value::as_str).and_then(Medium::named) else { return };
        node.remove(MARK);
        if medium == Medium::RichText {
            node.insert("contentMediaType".into(), json!("text/html"));
        }
        #[cfg(feature = "html")]
        self.html.describe(medium, node);
    }
}
