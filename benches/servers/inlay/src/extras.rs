//! What the rows that have no peer need.

use std::sync::LazyLock;

use fixture::Record;
use mcp_core::action::{Hook, Invocation, Proceed, Ran};
use mcp_core::{AskError, McpContext, ToolError, async_trait, mcp_provider};
use serde::Serialize;
use serde_json::{Value, json};

pub struct Permissive;

#[async_trait]
impl Hook for Permissive {
    async fn around(&self, _: &Invocation<'_>, proceed: Proceed<'_>) -> Result<Ran, ToolError> {
        proceed.run().await
    }
}

#[derive(Serialize)]
struct Flattened {
    #[serde(flatten)]
    record: &'static Record,
}

#[derive(Serialize)]
struct Rows<T: 'static> {
    items: &'static [T],
}

pub struct Extras;

#[mcp_provider]
impl Extras {
    #[mcp_tool]
    fn flattened(&self, limit: usize) -> Rows<Flattened> {
        static ALL: LazyLock<Vec<Flattened>> = LazyLock::new(|| {
            fixture::records(1000).items.iter().map(|record| Flattened { record }).collect()
        });
        Rows { items: &ALL[..limit] }
    }

    #[mcp_tool]
    fn untyped(&self, limit: usize) -> Rows<Value> {
        static ALL: LazyLock<Vec<Value>> =
            LazyLock::new(|| fixture::records(1000).items.iter().map(|record| json!(record)).collect());
        Rows { items: &ALL[..limit] }
    }

    #[mcp_tool]
    async fn confirmed(&self, context: &McpContext) -> Result<(), AskError> {
        context.confirm("sure", "Cancel the evening sailing?").await
    }

    #[mcp_tool(task)]
    async fn later(&self) -> &'static str {
        "done"
    }

    #[mcp_prompt]
    fn notice(&self, #[mcp_param(complete = topics)] topic: String) -> String {
        topic
    }

    fn topics(&self, typed: &str) -> Vec<&'static str> {
        ["ferry", "fog", "freight", "harbour", "pier"]
            .into_iter()
            .filter(|topic| topic.starts_with(typed))
            .collect()
    }
}
