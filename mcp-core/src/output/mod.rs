//! From what a method returns to what a client gets.

mod content;
mod inline;
#[doc(hidden)]
pub mod kinds;
mod mapper;
mod media;
mod message;
#[doc(hidden)]
pub mod probe;
mod recipient;
mod render;
mod schema;
mod shape;
mod shaping;
mod writer;

pub use content::Content;
pub(crate) use content::{Data, write_resource, write_text_block};
pub use mapper::{Mapped, Mapper};
#[cfg(feature = "html")]
pub use media::LinkResolver;
pub use media::{Asset, Image, RichText};
pub use message::Message;
pub use recipient::Recipient;
pub(crate) use render::plain;
pub(crate) use schema::OutputSchema;
pub use shape::Mixin;
pub(crate) use shaping::Shaping;
pub(crate) use writer::write_str;

/// The most values that a completion may have.
pub(crate) const MOST_SUGGESTIONS: usize = 100;

/// What a method returned, free of its type and its borrows.
#[derive(Debug)]
#[doc(hidden)]
pub enum Output {
    Text(String),
    Content(Vec<Content>),
    /// Compact JSON.
    Json(String),
    Bytes(bytes::Bytes),
    Messages(Vec<Message>),
    Page(crate::ResourcePage),
    Suggestions(Vec<String>),
}
