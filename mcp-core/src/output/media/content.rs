//! The types that mark a string as rich text, a file or an image.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};

use super::{MARK, Medium};

macro_rules! media {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        ///
        /// To any other serializer, `json!` included, it is just its string.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub String);

        impl<T: Into<String>> From<T> for $name {
            fn from(text: T) -> Self {
                Self(text.into())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_newtype_struct(Medium::$name.tag(), &self.0)
            }
        }

        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", MARK: Medium::$name.tag() })
            }
        }
    )*};
}

media! {
    /// HTML. It goes out as it is, unless the server has a link resolver or asks for Markdown, both of which
    /// come with the feature `html`.
    ///
    /// ```
    /// use mcp_core::shape::{Image, RichText};
    ///
    /// #[derive(serde::Serialize, schemars::JsonSchema)]
    /// struct Page {
    ///     body: RichText,
    ///     cover: Option<Image>,
    /// }
    ///
    /// let page = Page { body: "<p>Hello</p>".into(), cover: Some("/img/cover.png".into()) };
    /// ```
    RichText

    /// The path or URL of a file. It goes out as one link, resolved against the server's public URL.
    Asset

    /// The path or URL of an image. It goes out as an [`Asset`] does, or, if the server has a link resolver,
    /// as `{"url": …, "variants": {…}}`.
    Image
}
