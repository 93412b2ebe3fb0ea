//! Give an existing Rust service a Model Context Protocol endpoint.
