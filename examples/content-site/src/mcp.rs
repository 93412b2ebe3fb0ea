//! All that the site needs to serve MCP: what a channel offers, what clients may see, and who is calling.

use std::sync::Arc;

use axum::http::request::Parts;
use mcp_core::{CallerContext, Content, Mixin, Resource, ResourcePage, Server, ToolError, mcp_provider};
use mcp_transport_http::McpHttp;

use crate::{
    Channel, Document,
    auth::User,
    folder::Change,
    links,
    store::{Hit, Listing, MAX_QUERY_LENGTH, Stats},
};

const MARKDOWN: &str = "text/markdown";
const RESULTS_VIEW: &str = "ui://content-site/results";

#[mcp_provider]
impl Channel {
    /// Search the site's documents. Returns the best matches first, each with a snippet and the
    /// path to pass to `get_document`.
    #[mcp_tool(blocking, ui = RESULTS_VIEW)]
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
        self.by_path(path)?.ok_or_else(|| {
            ToolError::new(format!(
                "No document at {path:?}. Find paths with search_documents or list_documents."
            ))
        })
    }

    /// Read one whole document as Markdown, by its id.
    #[mcp_tool(blocking)]
    fn get_document_by_id(
        &self,
        /// An id from `search_documents` or `list_documents`.
        id: i64,
    ) -> Result<Document, ToolError> {
        self.by_id(id)?.ok_or_else(|| {
            ToolError::new(format!(
                "No document has the id {id}. Find ids with search_documents or list_documents."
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

    /// A document's Markdown, as it was written.
    #[mcp_resource(uri = "site://docs/{+path}", mime_type = MARKDOWN, list = resources, blocking)]
    fn document(&self, #[mcp_param(complete = paths)] path: &str) -> rusqlite::Result<Option<String>> {
        Ok(self.by_path(path)?.map(|document| document.markdown))
    }

    /// The page in which a host shows the results of a search.
    #[mcp_resource(uri = RESULTS_VIEW)]
    fn results_view(&self) -> &str {
        include_str!("results.html")
    }

    /// Summarize one document.
    #[mcp_prompt(blocking)]
    fn summarize_document(
        &self,
        /// The document's path, such as `guides/setup.md`.
        #[mcp_param(complete = paths)]
        path: &str,
    ) -> Result<Vec<Content>, ToolError> {
        let document = self.get_document(path)?;
        Ok(vec![
            Content::resource(uri(&document.path), document.markdown, MARKDOWN),
            Content::text("Summarize the document above in a few sentences, for someone new to its subject."),
        ])
    }

    fn resources(&self, cursor: Option<&str>) -> rusqlite::Result<ResourcePage> {
        let Listing { documents, next_cursor } = self.list(cursor, 500)?;
        let resources =
            documents.into_iter().map(|each| Resource::new(uri(&each.path), each.path).title(each.title));
        Ok(ResourcePage::new(resources, next_cursor))
    }

    fn paths(&self, typed: &str) -> rusqlite::Result<Vec<String>> {
        // A reply holds 100, and one more tells the client that there are others.
        Ok(self.starting_with(typed, 101)?.into_iter().map(|document| document.path).collect())
    }
}

fn uri(path: &str) -> String {
    format!("site://docs/{}", links::encode(path))
}

/// One channel's server, with no transport. Links lead to the site at `origin` or, without one, to the files.
pub fn server(channel: Arc<Channel>, origin: Option<&str>) -> anyhow::Result<Server> {
    let mut builder = Server::builder("content-site", env!("CARGO_PKG_VERSION"));
    let base = match origin {
        Some(origin) => {
            builder = builder.public_url(format!("{origin}{}/mcp", channel.mount));
            format!("{origin}{}/docs", channel.mount)
        }
        None => format!("file://{}", links::encode(&channel.folder().to_string_lossy())),
    };
    let root = channel.root.clone();
    Ok(builder
        .provider(channel)
        .mixin(
            Mixin::<Document>::new()
                .hide("location")
                .hide("markdown")
                .hide_unless("editorial_notes", "admin"),
        )
        .link_resolver(move |link: &str| links::served(link, &root, &base))
        .rich_text_as_markdown()
        .change_notifications()
        .build()?)
}

/// Tells the server's listeners of documents that came, went or were edited.
pub fn announce(server: &Server, changes: &[Change]) {
    for change in changes {
        server.resource_updated(uri(&change.path));
    }
    if let Some(change) = changes.iter().find(|change| change.in_list) {
        server.resource_list_changed(uri(&change.path));
    }
}

/// The service to mount at `/mcp`.
pub(crate) fn endpoint(server: Server) -> anyhow::Result<McpHttp> {
    Ok(McpHttp::builder(server).caller_from(caller).explorer().build()?)
}

/// The site's middleware has already checked the token; this only passes on its verdict.
fn caller(request: &Parts) -> CallerContext {
    match request.extensions.get::<User>() {
        Some(user) => CallerContext::authenticated(user.name).with_roles([user.role]),
        None => CallerContext::anonymous(),
    }
}
