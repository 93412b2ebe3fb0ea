//! Mixins: rules about a type's fields, applied while a result is written.
//!
//! `compile` turns each [`Mixin`] into a `rule`. The `shaper` walks a value, asks `identity` which rules each
//! `object` falls under, and keeps those in `scope`. What they leave of each `member` goes to the writer,
//! with a `memo` of what was decided. `schema` makes the same changes to an output schema.

mod compile;
mod declared;
mod identity;
mod list;
mod member;
mod memo;
mod misnamed;
mod mixin;
mod name;
mod object;
mod outline;
mod raw;
mod rule;
mod schema;
mod scope;
mod serializer;
mod shaper;
#[cfg(test)]
mod tests;
mod variant;

pub(crate) use mixin::Draft;
pub use mixin::Mixin;
pub(crate) use rule::Rules;
pub(crate) use shaper::{Shaper, Source};
