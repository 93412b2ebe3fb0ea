//! What every kind of item says about itself.

use serde::Serialize;
use serde_json::Value;

use crate::Revision;

/// An image by which a client may show a server or an item. A bare URL converts into one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[must_use]
pub struct Icon {
    src: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    mime_type: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sizes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    theme: Option<&'static str>,
}

impl Icon {
    /// An icon at an `https:` or `data:` URL.
    pub fn new(url: impl Into<String>) -> Self {
        Self { src: url.into(), mime_type: None, sizes: Vec::new(), theme: None }
    }

    /// Its type, such as `image/png`.
    pub fn mime_type(self, mime_type: impl Into<String>) -> Self {
        Self { mime_type: Some(mime_type.into()), ..self }
    }

    /// Adds a size at which it can be shown, such as `48x48` or `any`.
    pub fn size(mut self, size: impl Into<String>) -> Self {
        self.sizes.push(size.into());
        self
    }

    /// Says that it is made for a dark background, or else for a light one.
    pub fn on_dark(self, dark: bool) -> Self {
        Self { theme: Some(if dark { "dark" } else { "light" }), ..self }
    }
}

impl<T: Into<String>> From<T> for Icon {
    fn from(url: T) -> Self {
        Self::new(url)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct About {
    pub(crate) name: String,
    pub(crate) title: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) icons: Vec<Icon>,
    pub(crate) meta: Option<Value>,
}

/// The fields of [`About`] that a revision has, followed by those of the item's own kind.
#[derive(Serialize)]
pub(crate) struct Listing<'a, T> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(flatten)]
    own: T,
    #[serde(skip_serializing_if = "<[Icon]>::is_empty")]
    icons: &'a [Icon],
    #[serde(skip_serializing_if = "Option::is_none")]
    _meta: Option<&'a Value>,
}

impl About {
    pub(crate) fn listing<T>(&self, revision: Revision, own: T) -> Listing<'_, T> {
        Listing {
            name: &self.name,
            title: self.title.as_deref().filter(|_| revision.has_titles()),
            description: self.description.as_deref(),
            own,
            icons: if revision.has_icons() { &self.icons } else { &[] },
            _meta: self.meta.as_ref(),
        }
    }
}
