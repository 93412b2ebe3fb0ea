//! Something for each part of the explorer to show.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

use mcp_core::{AskError, Content, LogLevel, McpContext, ToolError, mcp_provider};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const SQUARE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="48" height="48">
<script>parent.document.title = "ran"</script><rect width="48" height="48" fill="teal"/></svg>"#;

#[derive(Deserialize, Serialize, JsonSchema)]
struct Order {
    id: u64,
    /// What to send.
    lines: Vec<Line>,
    payment: Payment,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Vec<Extra>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Line {
    product: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    substitute: Option<Box<Line>>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Payment {
    Cash,
    Invoice { days: u8 },
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Extra {
    Wrapping,
    Insurance,
}

#[derive(Deserialize, JsonSchema)]
struct Reason {
    /// The customer will read this.
    reason: String,
}

#[derive(Default)]
pub(crate) struct Shop {
    cancelled: AtomicU32,
}

#[mcp_provider]
impl Shop {
    /// Repeat a text. <script>document.title = "ran"</script>
    #[mcp_tool]
    fn echo(&self, #[mcp_param(header = "Text")] text: String) -> String {
        text
    }

    /// Check an order, and return it as it was understood.
    #[mcp_tool]
    fn check_order(&self, #[mcp_param(flatten)] order: Order) -> Order {
        order
    }

    /// Refund an order, after asking why.
    #[mcp_tool(read_only = false)]
    async fn refund(&self, order: u32, context: &McpContext) -> Result<String, AskError> {
        let Reason { reason } = context.form("reason", "Why is it <b>refunded</b>?").await?;
        Ok(format!("Refunded {order}: {reason}"))
    }

    /// Count the stock until cancelled.
    #[mcp_tool(read_only = false, destructive = false)]
    async fn count_stock(&self, context: &McpContext) {
        context.log(LogLevel::Warning, "Shelf <i>3</i> is empty");
        context.progress(3, 10, "Counting");
        context.cancelled().await;
        self.cancelled.fetch_add(1, Ordering::Relaxed);
    }

    /// Tell how many counts were cancelled.
    #[mcp_tool]
    fn cancelled_counts(&self) -> String {
        self.cancelled.load(Ordering::Relaxed).to_string()
    }

    /// Close the books, as a task.
    #[mcp_tool(task_only, read_only = false)]
    async fn close_books(&self, context: &McpContext) -> Result<&str, AskError> {
        context.confirm("sure", "Close the books?").await.map(|()| "Closed")
    }

    /// Send the user to a page.
    #[mcp_tool]
    async fn visit(&self, url: &str, context: &McpContext) -> Result<(), AskError> {
        context.open_url("page", "Open this page.", url).await
    }

    /// Return content of every kind.
    #[mcp_tool]
    fn brochure(&self) -> Vec<Content> {
        vec![
            Content::text("<h1>Spring</h1>"),
            Content::image(SQUARE, "image/svg+xml"),
            Content::audio("RIFF", "audio/wav"),
            Content::link("shop://products/tea", "Tea"),
            Content::resource("shop://terms", "<p>No returns</p>", "text/html"),
            Content::blob("shop://prices", "12345", "application/pdf"),
        ]
    }

    /// Report the takings.
    #[mcp_tool(required_role = "admin")]
    fn takings(&self, day: &str) -> Result<&str, ToolError> {
        if day == "Sunday" { Err(ToolError::new("The shop was closed.")) } else { Ok("120 euros") }
    }

    /// When the shop is open.
    #[mcp_resource(uri = "shop://hours")]
    fn hours(&self) -> &str {
        "Nine to five"
    }

    /// One product.
    #[mcp_resource(uri = "shop://products/{name}")]
    fn product(&self, name: &str) -> String {
        format!("All about {name}")
    }

    /// Write to a customer.
    #[mcp_prompt]
    fn apology(&self, customer: &str) -> String {
        format!("Apologise to {customer}.")
    }
}
