//! An export of the pages. It can take long, so it is a task for clients that have them.

use mcp_core::{McpContext, mcp_provider};
use schemars::JsonSchema;
use serde::Serialize;

use crate::database::Database;
use crate::scope;

/// An export stops once it has this much text, which keeps it under the limit on a result.
const PART_BYTES: usize = 2 << 20;

pub(crate) struct Exporter(pub(crate) Database);

#[derive(Default, Serialize, JsonSchema)]
struct Export {
    files: Vec<File>,
    /// If there are more pages, give this as `after`.
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct File {
    name: String,
    markdown: String,
}

#[mcp_provider(domain = "content", resource = "site", required_scope = scope::CONTENT_READ)]
impl Exporter {
    /// Export each page's draft as a Markdown file.
    #[mcp_tool(verb = "export", task)]
    async fn export(
        &self,
        /// The `next` of the export before.
        after: Option<String>,
        context: &McpContext,
    ) -> anyhow::Result<Export> {
        let (mut export, mut bytes, mut after) = (Export::default(), 0, after.unwrap_or_default());
        // A page at a time, so that other calls get their turn at the database.
        while let Some((slug, markdown)) = self.page_after(&after).await? {
            if bytes >= PART_BYTES {
                export.next = Some(after);
                break;
            }
            let name = format!("{slug}.md");
            bytes += name.len() + markdown.len();
            context.progress(export.files.len() as u64 + 1, None, &format!("Exported {name}"));
            export.files.push(File { name, markdown });
            after = slug;
        }
        Ok(export)
    }

    async fn page_after(&self, slug: &str) -> anyhow::Result<Option<(String, String)>> {
        let sql = "SELECT slug, '# ' || title || char(10, 10) || body FROM pages
                   WHERE slug > ? ORDER BY slug LIMIT 1";
        Ok(self.0.query(sql, [slug.to_owned()], |row| row.try_into()).await?.pop())
    }
}
