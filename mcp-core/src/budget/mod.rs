//! How much callers may use.

mod limits;
mod quota;
mod rate;

pub use limits::Limits;
pub(crate) use quota::{Permit, Quota};
pub use rate::RateLimit;
