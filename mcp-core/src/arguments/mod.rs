//! From what a client sent to a method's parameters.
//!
//! At build time a [`Signature`] turns the parameters' schemas into the one that clients see and into the
//! rules that enforce it. At call time the rules check the arguments and repair them in place, and each
//! parameter is then deserialized from the tree.

mod check;
mod coerce;
mod deserialize;
mod fault;
mod header;
mod param;
mod portable;
mod rule;
mod signature;
mod union;
mod written;

pub(crate) use deserialize::{deserialize_flattened, deserialize_named};
pub(crate) use fault::Fault;
pub use param::Param;
pub(crate) use portable::{SchemaFn, generator, is_numeric_format, merge, visit_schemas};
pub(crate) use signature::Signature;
