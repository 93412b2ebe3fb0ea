//! Tests across the crates, through their public API. They share one binary, which keeps the build short.

mod log;
mod wire;

mod callers;
mod http;
mod manual;
mod origin;
mod protocol;
mod shaping;
mod test_client;
