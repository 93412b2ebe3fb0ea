//! How much callers may use.

mod limits;
mod quota;

pub use limits::Limits;
pub(crate) use quota::{Permit, Quota};
