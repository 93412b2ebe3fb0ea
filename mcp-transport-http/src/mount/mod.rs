//! Adapters for the frameworks that cannot mount a tower service whole, each behind the feature of its name.
//!
//! axum, hyper, Poem and AWS Lambda need none. An adapter only converts requests and responses. Where a
//! framework keeps per-request values in a place of its own, the adapter's `extension` method names those
//! that [`caller_from`](crate::McpHttpBuilder::caller_from) and `#[mcp_param(inject)]` should see.

#[cfg(feature = "actix")]
mod actix;
mod convert;
#[cfg(feature = "rocket")]
mod rocket;
#[cfg(feature = "salvo")]
mod salvo;
#[cfg(feature = "warp")]
mod warp;

#[cfg(feature = "actix")]
pub use self::actix::ActixMount;
#[cfg(feature = "rocket")]
pub use self::rocket::RocketMount;
#[cfg(feature = "salvo")]
pub use self::salvo::SalvoMount;
#[cfg(feature = "warp")]
pub use self::warp::WarpMount;
