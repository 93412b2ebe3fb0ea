//! Tests across the crates, through their public API. They share one binary, which keeps the build short.

mod backend;
mod events;
mod log;
mod wire;

mod apps;
mod arguments;
mod asking;
mod attributes;
mod auth;
mod callers;
mod cancellation;
mod changes;
mod descriptions;
mod explorer;
mod failures;
mod governed;
mod hidden;
mod hostile;
mod http;
mod limits;
mod manual;
mod mistakes;
mod origin;
mod progress;
mod prompts;
mod protocol;
mod replicas;
mod resources;
mod results;
mod shaping;
mod shutdown;
mod signatures;
mod stdio;
mod tasks;
#[cfg(feature = "telemetry")]
mod telemetry;
mod test_client;
mod tool_search;
mod written_schemas;
