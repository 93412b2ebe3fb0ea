//! A small documentation site: Markdown files in SQLite, HTML pages and a bearer-token login.
//!
//! Only the [`mcp`] module knows about MCP. The rest is the service as it was before.

mod auth;
mod document;
pub mod folder;
mod markdown;
pub mod mcp;
mod pages;
mod search;
pub mod store;

use std::sync::Arc;

use axum::{Router, middleware};

pub use crate::document::Document;
use crate::store::Store;

/// The whole site: its pages and `/mcp`, behind the same auth middleware.
pub fn app(store: Arc<Store>, admin_token: &str) -> anyhow::Result<Router> {
    Ok(pages::router(store.clone())
        .nest_service("/mcp", mcp::endpoint(store)?)
        .layer(middleware::from_fn_with_state(Arc::from(admin_token), auth::authenticate)))
}
