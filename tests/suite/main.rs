//! Tests across the crates, through their public API. They share one binary, which keeps the build short.

mod shaping;
