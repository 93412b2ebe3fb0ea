//! Tests across the crates, through their public API. They share one binary, which keeps the build short.

mod log;
mod wire;

mod apps;
mod arguments;
mod attributes;
mod auth;
mod callers;
mod cancellation;
mod failures;
mod governed;
mod http;
mod limits;
mod manual;
mod mistakes;
mod origin;
mod protocol;
mod results;
mod shaping;
mod signatures;
mod tasks;
#[cfg(feature = "telemetry")]
mod telemetry;
mod test_client;
mod tool_search;
