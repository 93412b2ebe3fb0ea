//! What the macros' output calls. None of it is public API: it changes with the macros, in any release.

pub use std::boxed::Box;
pub use std::sync::Arc;

pub use crate::arguments::Param;
pub use crate::method::{Body, Call, Registry, Spec, must_be_send};
pub use crate::output::{kinds, probe};
