//! Streamable HTTP for Inlay.
