//! The benchmark's server on tower-mcp, set up for speed.

use std::collections::HashMap;

use fixture::peer::{self, Output};
use serde_json::Value;
use tower_mcp::extract::Context;
use tower_mcp::*;

fn tool(tool: &'static peer::Tool) -> Tool {
    let mut builder =
        ToolBuilder::new(&tool.name).description(tool.description).input_schema(tool.input.clone().into());
    if let Some(output) = tool.output.clone() {
        builder = builder.output_schema(output.into());
    }
    let handler = move |arguments: Value| async move {
        Ok(match tool.call(arguments) {
            Output::Text(text) => CallToolResult::text(text),
            Output::Png(data) => CallToolResult::image(data, "image/png"),
            Output::Refusal(text) => CallToolResult::error(text),
            Output::Structured(value, text) => {
                CallToolResult { structured_content: Some(value), ..CallToolResult::text(text) }
            }
        })
    };
    builder.handler(handler).build()
}

fn router() -> McpRouter {
    // One template for every collection, since it would try 1,000 in turn.
    let documents = ResourceTemplateBuilder::new("site://{+path}").name("documents").handler(
        |uri: String, _| async move {
            let text = peer::read(&uri).ok_or_else(|| Error::tool("Not found"))?;
            Ok(ReadResourceResult::text(uri, text))
        },
    );
    let brief = PromptBuilder::new("brief").handler(|arguments: HashMap<String, String>| async move {
        Ok(GetPromptResult::user_message(fixture::brief(&arguments["topic"], &arguments["audience"])))
    });
    let job = ToolBuilder::new("job").extractor_handler((), |context: Context| async move {
        context.report_progress(1.0, Some(2.0), None).await;
        Ok(CallToolResult::text("done"))
    });
    McpRouter::new()
        .server_info("bench", "1.0.0")
        .tools(peer::TOOLS.iter().map(tool))
        .tool_if(fixture::flag("jobs"), job.build())
        .resource_template(documents)
        .prompt(brief.build())
}

#[tokio::main]
async fn main() -> std::result::Result<(), BoxError> {
    if fixture::flag("stdio") {
        return Ok(StdioTransport::new(router()).run().await?);
    }
    let mcp = HttpTransport::new(router()).disable_origin_validation().disable_host_validation();
    Ok(fixture::serve(mcp.stamp_server_info(false).into_router()).await?)
}
