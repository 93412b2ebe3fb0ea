//! A host's own rendering of every result.

use std::error::Error;

use serde_json::Value;

use super::Recipient;

/// Renders every JSON result in the host's own way: in an envelope, say, or as YAML.
///
/// It runs after the mixins, so it never sees a hidden field, and what it returns is held to the same
/// limits. Strings, content blocks and errors do not pass through it.
///
/// ```
/// use mcp_core::shape::{Mapped, Mapper, Recipient};
/// use mcp_core::Server;
/// use serde_json::{Value, json};
///
/// struct Envelope;
///
/// impl Mapper for Envelope {
///     fn map(&self, value: Value, _: Recipient<'_>) -> Result<Mapped, Box<dyn std::error::Error>> {
///         Ok(Mapped::Json(json!({ "data": value })))
///     }
///
///     fn schema(&self, schema: Value) -> Option<Value> {
///         Some(json!({ "type": "object", "properties": { "data": schema }, "required": ["data"] }))
///     }
/// }
///
/// Server::builder("my-site", "1.0.0").mapper(Envelope).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Mapper: Send + Sync + 'static {
    /// Renders one shaped value.
    ///
    /// # Errors
    ///
    /// An error goes to the log, and the client gets a reference to it.
    fn map(&self, value: Value, recipient: Recipient<'_>) -> Result<Mapped, Box<dyn Error>>;

    /// The schema of what [`map`](Self::map) makes of values with this `schema`. By default there is none,
    /// and tools have no `outputSchema`. Give one only if `map` always returns [`Mapped::Json`].
    fn schema(&self, schema: Value) -> Option<Value> {
        let _ = schema;
        None
    }
}

/// What a [`Mapper`] makes of a value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Mapped {
    /// Goes out as any JSON result does: as text, and as structured content.
    Json(Value),
    /// Goes out as text alone.
    Text(String),
}
