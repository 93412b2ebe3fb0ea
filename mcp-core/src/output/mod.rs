//! From what a method returns to what a client gets.

mod content;
#[doc(hidden)]
pub mod probe;
mod render;
mod schema;
mod writer;

pub use content::Content;
pub(crate) use content::write_text_block;
pub(crate) use schema::OutputSchema;
pub(crate) use writer::write_str;

/// What a method returned, free of its type and its borrows.
#[derive(Debug)]
#[doc(hidden)]
pub enum Output {
    Text(String),
    Content(Vec<Content>),
    /// Compact JSON.
    Json(String),
}
