//! The benchmark's server on rmcp, the official SDK, set up for speed.

use std::sync::{Arc, LazyLock};

use axum::Router;
use fixture::peer::{self, Output};
use rmcp::model::*;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService, stdio};
use rmcp::{RoleServer, ServerHandler, ServiceExt};

type Context = rmcp::service::RequestContext<RoleServer>;
type Reply<T> = Result<T, ErrorData>;

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    Vec::from_iter(peer::TOOLS.iter().map(|tool| {
        let mut listed = Tool::new(tool.name.as_str(), tool.description, tool.input.clone());
        listed.output_schema = tool.output.clone().map(Arc::new);
        listed
    }))
});

struct Site;

impl ServerHandler for Site {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder().enable_prompts().enable_resources().enable_tools().build(),
        )
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Reply<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(TOOLS.clone()).with_ttl_ms(0).with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Reply<CallToolResponse> {
        let output = match peer::tool(&request.name) {
            Some(tool) => tool.call(request.arguments),
            None if request.name == "job" => job(context).await,
            None => return Err(ErrorData::invalid_params(format!("Unknown tool: {}", request.name), None)),
        };
        let result = match output {
            Output::Text(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Output::Png(data) => CallToolResult::success(vec![ContentBlock::image(data, "image/png")]),
            Output::Refusal(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
            Output::Structured(value, text) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
                result.structured_content = Some(value);
                result
            }
        };
        Ok(result.into())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Reply<ReadResourceResponse> {
        let text = peer::read(&request.uri).ok_or_else(|| ErrorData::invalid_params("Not found", None))?;
        Ok(ReadResourceResult::new(vec![ResourceContents::text(text, request.uri)]).into())
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Reply<GetPromptResponse> {
        let arguments = request.arguments.unwrap_or_default();
        let text = fixture::brief(
            arguments["topic"].as_str().unwrap_or_default(),
            arguments["audience"].as_str().unwrap_or_default(),
        );
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }
}

async fn job(context: Context) -> Output {
    if let Some(token) = context.meta.get_progress_token() {
        let _ =
            context.peer.notify_progress(ProgressNotificationParam::new(token, 1.0).with_total(2.0)).await;
    }
    Output::Text("done".to_owned())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    if fixture::flag("stdio") {
        Site.serve(stdio()).await?.waiting().await?;
        return Ok(());
    }
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let mcp = StreamableHttpService::new(|| Ok(Site), Arc::new(NeverSessionManager::default()), config);
    Ok(fixture::serve(Router::new().route_service("/", mcp)).await?)
}
