//! The benchmark's server on turbomcp, set up for speed.

use std::sync::LazyLock;

use fixture::peer::{self, Output};
use serde_json::json;
use turbomcp::http::{HttpConfig, router};
use turbomcp::neutral::*;
use turbomcp::prelude::*;

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    Vec::from_iter(peer::TOOLS.iter().map(|tool| {
        let mut listed = Tool::new(&tool.name, tool.input.clone().into()).with_description(tool.description);
        listed.output_schema = tool.output.clone().map(Into::into);
        listed
    }))
});

#[derive(Clone)]
struct Site;

impl McpServerCore for Site {
    fn server_info(&self) -> turbomcp::Implementation {
        turbomcp::Implementation::new("bench", "1.0.0")
    }
}

impl WithTools for Site {
    // By default a call lists every tool to find its own, and validates against both of its schemas.
    async fn lookup_tool(&self, _: &ListToolsContext, name: String) -> McpResult<Option<Tool>> {
        Ok((peer::tool(&name).is_some() || name == "job").then(|| Tool::new(name, json!({}))))
    }

    async fn list_tools(&self, _: &ListToolsContext, _: ListParams) -> McpResult<ListToolsResult> {
        Ok(ListToolsResult::new(TOOLS.clone()))
    }

    async fn call_tool(&self, context: &CallToolContext, call: CallToolParams) -> McpResult<CallToolResult> {
        let Some(tool) = peer::tool(&call.name) else {
            context.progress.report(1.0, Some(2.0), None).await;
            return Ok(CallToolResult::text("done"));
        };
        Ok(match tool.call(call.arguments) {
            Output::Text(text) => CallToolResult::text(text),
            Output::Png(data) => CallToolResult::new(vec![Content::image(data, "image/png")]),
            Output::Refusal(text) => CallToolResult::error(text),
            Output::Structured(value, text) => {
                let mut result = CallToolResult::text(text);
                result.structured_content = Some(value);
                result
            }
        })
    }
}

impl WithResources for Site {
    async fn list_resources(
        &self,
        _: &ListResourcesContext,
        _: ListParams,
    ) -> McpResult<ListResourcesResult> {
        Ok(ListResourcesResult::new(Vec::new()))
    }

    async fn read_resource(
        &self,
        _: &ReadResourceContext,
        read: ReadResourceParams,
    ) -> McpResult<ReadResourceResult> {
        let text = peer::read(&read.uri).ok_or_else(|| McpError::invalid_params("Not found"))?;
        Ok(ReadResourceResult::text(read.uri, text))
    }
}

impl WithPrompts for Site {
    async fn list_prompts(&self, _: &ListPromptsContext, _: ListParams) -> McpResult<ListPromptsResult> {
        Ok(ListPromptsResult::new(vec![Prompt::new("brief")]))
    }

    async fn get_prompt(&self, _: &GetPromptContext, get: GetPromptParams) -> McpResult<GetPromptResult> {
        let text = fixture::brief(&get.arguments["topic"], &get.arguments["audience"]);
        Ok(GetPromptResult::new(vec![PromptMessage::user_text(text)]))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = ServerBuilder::new(Site).with_tools().with_resources().with_prompts().build();
    if fixture::flag("stdio") {
        return Ok(serve_stdio(turbomcp::LegacySessionAdapter::new(server)).await?);
    }
    Ok(fixture::serve(router(server, HttpConfig::new().path("/"))).await?)
}
