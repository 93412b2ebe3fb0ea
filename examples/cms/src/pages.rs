//! Pages: drafted, published and deleted.

use mcp_core::{McpContext, Server, ToolError, mcp_provider};
use rusqlite::Row;
use schemars::JsonSchema;
use serde::Serialize;

use crate::database::Database;
use crate::{compatibility, scope};

/// Lower-case words with hyphens between them, which need no escaping in a URI.
pub(crate) const SLUG: &str = "^[a-z0-9]+(-[a-z0-9]+)*$";

pub(crate) struct Pages(pub(crate) Database);

#[derive(Serialize, JsonSchema)]
struct Summary {
    slug: String,
    title: String,
    /// `draft`, `published`, or `changed` if the draft differs from what is published.
    status: String,
}

#[derive(Serialize, JsonSchema)]
struct Page {
    #[serde(flatten)]
    summary: Summary,
    /// The draft, in Markdown.
    body: String,
}

#[derive(Serialize, JsonSchema)]
struct Listing {
    pages: Vec<Summary>,
    /// If there are more pages, give this as `after`.
    next: Option<String>,
}

#[mcp_provider(domain = "content", resource = "page", required_scope = scope::CONTENT_READ)]
impl Pages {
    /// List the pages, in the order of their slugs.
    #[mcp_tool(verb = "list", snapshot)]
    async fn list(
        &self,
        /// The `next` of the list before.
        after: Option<String>,
        #[mcp_param(default = 50, min = 1, max = 200)] limit: u16,
    ) -> anyhow::Result<Listing> {
        let sql = "SELECT slug, title, status FROM pages WHERE slug > ? ORDER BY slug LIMIT ?";
        let mut pages = self.0.query(sql, (after.unwrap_or_default(), limit + 1), summary).await?;
        let has_more = pages.len() > usize::from(limit);
        pages.truncate(limit.into());
        let next = pages.last().filter(|_| has_more).map(|last| last.slug.clone());
        Ok(Listing { pages, next })
    }

    /// Get a page's draft.
    #[mcp_tool(verb = "get", alias = "get_page")]
    async fn get(&self, slug: &str) -> Result<Page, ToolError> {
        let sql = "SELECT * FROM pages WHERE slug = ?";
        self.0.query(sql, [slug.to_owned()], page).await?.pop().ok_or_else(no_such_page)
    }

    /// Create a page, or replace its draft. What is published stays as it is.
    #[mcp_tool(verb = "draft", read_only = false, idempotent, required_scope = scope::CONTENT_WRITE)]
    async fn draft(
        &self,
        /// The page's name in URLs, such as `about-us`.
        #[mcp_param(pattern = SLUG, max_length = 100)]
        slug: String,
        #[mcp_param(min_length = 1, max_length = 200)] title: String,
        /// Markdown.
        #[mcp_param(sensitive, max_length = 100_000)]
        body: String,
    ) -> Result<Summary, ToolError> {
        let sql = "INSERT INTO pages (slug, title, body) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET title = ?2, body = ?3 RETURNING slug, title, status";
        self.0.query(sql, [slug, title, body], summary).await?.pop().ok_or_else(no_such_page)
    }

    /// Publish a page's draft.
    #[mcp_tool(verb = "publish", read_only = false, idempotent, required_scope = scope::CONTENT_PUBLISH)]
    async fn publish(&self, slug: &str, #[mcp_param(inject)] server: &Server) -> Result<Summary, ToolError> {
        let sql = "UPDATE pages SET published_title = title, published_body = body WHERE slug = ?
                   RETURNING slug, title, status";
        let published =
            self.0.query(sql, [slug.to_owned()], summary).await?.pop().ok_or_else(no_such_page)?;
        announce(server, slug);
        Ok(published)
    }

    /// Delete a page for good, once the user has confirmed it.
    #[mcp_tool(verb = "delete", read_only = false, required_scope = scope::CONTENT_PUBLISH)]
    async fn delete(
        &self,
        slug: &str,
        context: &McpContext,
        #[mcp_param(inject)] server: &Server,
    ) -> Result<(), ToolError> {
        let title = self.get(slug).await?.summary.title;
        context.confirm("delete", &format!("Delete the page {title:?} ({slug}) for good?")).await?;
        self.0.run("DELETE FROM pages WHERE slug = ?", [slug.to_owned()]).await?;
        announce(server, slug);
        Ok(())
    }

    /// A page as it is published.
    #[mcp_resource(uri = "cms://pages/{slug}", mime_type = "text/markdown")]
    async fn published_page(&self, slug: String) -> anyhow::Result<Option<String>> {
        let sql = "SELECT '# ' || published_title || char(10, 10) || published_body FROM pages
                   WHERE slug = ? AND status != 'draft'";
        Ok(self.0.query(sql, [slug], |row| row.get(0)).await?.pop())
    }
}

fn announce(server: &Server, slug: &str) {
    server.resource_updated(format!("cms://pages/{slug}"));
    server.resource_updated(compatibility::CONFIGURED);
}

fn no_such_page() -> ToolError {
    ToolError::new("There is no page with this slug. List the pages to see those that exist.")
        .code("not_found")
}

fn summary(row: &Row<'_>) -> rusqlite::Result<Summary> {
    Ok(Summary { slug: row.get("slug")?, title: row.get("title")?, status: row.get("status")? })
}

fn page(row: &Row<'_>) -> rusqlite::Result<Page> {
    Ok(Page { summary: summary(row)?, body: row.get("body")? })
}
