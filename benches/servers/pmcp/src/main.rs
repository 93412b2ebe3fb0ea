//! The benchmark's server on pmcp, set up for speed.

use std::collections::HashMap;
use std::sync::Arc;

use fixture::peer::{self, Output};
use pmcp::server::axum_router::{RouterConfig, concurrent_router_with_config};
use pmcp::server::streamable_http_server::StreamableHttpServerConfig;
use pmcp::server::tower_layers::{AllowedOrigins, SecurityHeadersLayer};
use pmcp::types::{CallToolResult, Content, GetPromptResult, ListResourcesResult, PromptMessage};
use pmcp::types::{ProtocolVersion, ReadResourceResult, ToolInfo};
use pmcp::{Error, PromptHandler, RequestHandlerExtra as Extra, ResourceHandler, Result, Server};
use pmcp::{ToolHandler, ToolOutput, async_trait};
use serde_json::Value;

struct Tool(&'static peer::Tool);

#[async_trait]
impl ToolHandler for Tool {
    fn metadata(&self) -> Option<ToolInfo> {
        let mut info =
            ToolInfo::new(&self.0.name, Some(self.0.description.into()), self.0.input.clone().into());
        info.output_schema = self.0.output.clone().map(Value::from);
        Some(info)
    }

    async fn handle(&self, _: Value, _: Extra) -> Result<Value> {
        Err(Error::internal("the server calls `handle_output`"))
    }

    async fn handle_output(&self, arguments: Value, _: Extra) -> Result<ToolOutput> {
        Ok(ToolOutput::Result(match self.0.call(arguments) {
            Output::Text(text) => CallToolResult::new(vec![Content::text(text)]),
            Output::Png(data) => CallToolResult::new(vec![Content::image(data, "image/png")]),
            Output::Refusal(text) => CallToolResult::error(vec![Content::text(text)]),
            Output::Structured(value, text) => {
                CallToolResult::new(vec![Content::text(text)]).with_structured_content(value)
            }
        }))
    }
}

struct Site;

#[async_trait]
impl ResourceHandler for Site {
    async fn read(&self, uri: &str, _: Extra) -> Result<ReadResourceResult> {
        let text = peer::read(uri).ok_or_else(|| Error::validation("Not found"))?;
        Ok(ReadResourceResult::new(vec![Content::resource_with_text(uri, text, "text/markdown")]))
    }

    async fn list(&self, _: Option<String>, _: Extra) -> Result<ListResourcesResult> {
        Ok(ListResourcesResult::new(Vec::new()))
    }
}

#[async_trait]
impl PromptHandler for Site {
    async fn handle(&self, arguments: HashMap<String, String>, _: Extra) -> Result<GetPromptResult> {
        let text = fixture::brief(&arguments["topic"], &arguments["audience"]);
        Ok(GetPromptResult::new(vec![PromptMessage::user(Content::text(text))], None))
    }
}

#[tokio::main]
async fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let revisions = ["2025-11-25", "2026-07-28"].map(|revision| ProtocolVersion(revision.into()));
    let server = Server::builder().name("bench").version("1.0.0").with_supported_protocol_versions(revisions);
    let server = peer::TOOLS.iter().fold(server, |server, tool| server.tool(&tool.name, Tool(tool)));
    let server = server.resources(Site).prompt("brief", Site).build()?;
    if fixture::flag("stdio") {
        return Ok(server.run_stdio().await?);
    }
    let config = RouterConfig {
        allowed_origins: Some(AllowedOrigins::any()),
        security_headers: SecurityHeadersLayer::new()
            .without_cache_control()
            .without_x_content_type_options()
            .without_x_frame_options(),
        server_config: StreamableHttpServerConfig::stateless(),
    };
    Ok(fixture::serve(concurrent_router_with_config(Arc::new(server), config)).await?)
}
