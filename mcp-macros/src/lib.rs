//! The attribute macros of Inlay.
