//! A small documentation site: Markdown files in SQLite, two channels, HTML pages and a bearer-token login.
//!
//! Only the [`mcp`] module speaks MCP. The rest borrows just Inlay's roots and its types for rich text.

mod auth;
mod channel;
mod document;
pub mod folder;
mod links;
mod markdown;
pub mod mcp;
mod pages;
mod search;
pub mod store;
pub mod watch;

use std::sync::Arc;

use axum::{Router, middleware};
use mcp_core::Server;

pub use crate::{channel::Channel, document::Document};

/// The whole site: each channel's pages and its `/mcp`, behind the same auth middleware.
pub fn app(channels: &[(Arc<Channel>, Server)], admin_token: &str) -> anyhow::Result<Router> {
    let mut app = Router::new();
    for (channel, server) in channels {
        let routes = pages::router(channel.clone()).nest_service("/mcp", mcp::endpoint(server.clone())?);
        app = match channel.mount {
            "" => app.merge(routes),
            mount => app.nest(mount, routes.layer(middleware::from_fn(auth::require_admin))),
        };
    }
    Ok(app.layer(middleware::from_fn_with_state(Arc::from(admin_token), auth::authenticate)))
}
