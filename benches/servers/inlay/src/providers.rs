//! The benchmark's tools, resources and prompt, written as a host would write them.

use fixture::{Article, Line, Node, Page, Quote, Record, Sum, company::Definition};
use mcp_core::{Content, McpContext, mcp_provider};
use serde_json::Value;

pub struct Site;

#[mcp_provider]
impl Site {
    /// Add two numbers.
    #[mcp_tool(read_only = true)]
    fn add(&self, a: i64, b: i64) -> Sum {
        Sum { sum: a + b }
    }

    /// List the newest articles.
    #[mcp_tool]
    async fn articles(&self, #[mcp_param(default = 10, max = 50)] limit: usize) -> Page<Article> {
        fixture::articles(limit)
    }

    /// Return the text unchanged.
    #[mcp_tool]
    fn echo(&self, text: String) -> String {
        text
    }

    /// Return the text in a record.
    #[mcp_tool]
    async fn quote(&self, text: String) -> Quote {
        Quote { text }
    }

    /// List the latest readings.
    #[mcp_tool]
    fn series(&self, limit: usize) -> Page<f64> {
        fixture::series(limit)
    }

    /// Add many numbers.
    #[mcp_tool]
    fn total(&self, values: &[f64]) -> Sum {
        fixture::total(values)
    }

    /// List the stock.
    #[mcp_tool]
    async fn records(&self, limit: usize) -> Page<Record> {
        fixture::records(limit)
    }

    /// Return the outline unchanged.
    #[mcp_tool]
    fn mirror(&self, tree: Node) -> Node {
        tree
    }

    /// Check an order.
    #[mcp_tool]
    async fn order(&self, #[mcp_param(min_length = 1, max_length = 500)] lines: Vec<Line>) -> Sum {
        fixture::checksum(&lines)
    }

    /// Show a picture.
    #[mcp_tool]
    fn image(&self, _text: &str) -> Content {
        Content::image(fixture::image(), "image/png")
    }

    /// Ask for a brief.
    #[mcp_prompt]
    fn brief(&self, topic: &str, audience: &str) -> String {
        fixture::brief(topic, audience)
    }
}

pub struct Search {
    pub name: String,
    pub role: Option<String>,
    pub write: bool,
}

#[mcp_provider]
impl Search {
    /// Search one kind of record by keyword and return the best matches first.
    #[mcp_tool(name = &self.name, required_role = &self.role, read_only = !self.write)]
    async fn search(
        &self,
        #[mcp_param(description = "Words to look for.")] query: &str,
        #[mcp_param(description = "The most results to return.")] limit: Option<u32>,
    ) -> String {
        fixture::found(query, limit)
    }
}

/// The documents whose URIs start with this.
pub struct Collection(pub String);

#[mcp_provider]
impl Collection {
    /// One document.
    #[mcp_resource(uri = format!("{}{{id}}", self.0), name = &self.0, mime_type = "text/markdown")]
    async fn document(&self, id: u32) -> String {
        fixture::document(id)
    }
}

pub struct Jobs;

#[mcp_provider]
impl Jobs {
    /// Report progress once.
    #[mcp_tool]
    async fn job(&self, context: &McpContext) -> &'static str {
        context.progress(1, 2, "");
        "done"
    }
}

/// One of the company's tools, which are there to be found.
pub struct Listed(pub Definition);

#[mcp_provider]
impl Listed {
    #[mcp_tool(name = &self.0.name, description = &self.0.description, input_schema = self.0.input.clone(), read_only = false)]
    fn run(&self, #[mcp_param(flatten)] arguments: Value) -> String {
        arguments.to_string()
    }
}
