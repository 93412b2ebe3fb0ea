//! All that the site needs to serve MCP: four tools, and who is calling.

use std::sync::Arc;

use axum::http::request::Parts;
use mcp_core::{CallerContext, Server, ToolError, mcp_provider};
use mcp_transport_http::McpHttp;

use crate::{
    Document,
    auth::User,
    store::{Hit, Listing, MAX_QUERY_LENGTH, Stats, Store},
};

#[mcp_provider]
impl Store {
    /// Search the site's documents. Returns the best matches first, each with a snippet and the
    /// path to pass to `get_document`.
    #[mcp_tool(blocking)]
    fn search_documents(
        &self,
        /// Plain words, with no operators. If no document has all of them, any of them matches.
        #[mcp_param(max_length = MAX_QUERY_LENGTH)]
        query: &str,
        /// The most results to return.
        #[mcp_param(default = 10, min = 1, max = 50)]
        limit: u16,
    ) -> rusqlite::Result<Vec<Hit>> {
        self.search(query, limit)
    }

    /// Read one whole document as Markdown.
    #[mcp_tool(blocking)]
    fn get_document(
        &self,
        /// A path from `search_documents` or `list_documents`, such as `guides/setup.md`.
        path: &str,
    ) -> Result<Document, ToolError> {
        self.get(path)?.ok_or_else(|| {
            ToolError::new(format!(
                "No document at {path:?}. Find paths with search_documents or list_documents."
            ))
        })
    }

    /// List the site's documents in order of path, a page at a time.
    #[mcp_tool(blocking)]
    fn list_documents(
        &self,
        /// The `next_cursor` of the page before. Leave it out for the first page.
        cursor: Option<&str>,
        /// The most documents on a page.
        #[mcp_param(default = 50, min = 1, max = 500)]
        limit: u16,
    ) -> rusqlite::Result<Listing> {
        self.list(cursor, limit)
    }

    /// Report the size of the site and the version of its database.
    #[mcp_tool(blocking, required_role = "admin")]
    fn admin_info(&self) -> rusqlite::Result<Stats> {
        self.stats()
    }
}

/// The tools, with no transport.
pub fn server(store: Arc<Store>) -> anyhow::Result<Server> {
    Ok(Server::builder("content-site", env!("CARGO_PKG_VERSION")).provider(store).build()?)
}

/// The service to mount at `/mcp`.
pub(crate) fn endpoint(store: Arc<Store>) -> anyhow::Result<McpHttp> {
    Ok(McpHttp::builder(server(store)?).caller_from(caller).build()?)
}

/// The site's middleware has already checked the token; this only passes on its verdict.
fn caller(request: &Parts) -> CallerContext {
    match request.extensions.get::<User>() {
        Some(user) => CallerContext::authenticated(user.name).with_roles([user.role]),
        None => CallerContext::anonymous(),
    }
}
