//! The benchmark's server on rust-mcp-sdk, set up for speed.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::http::{HeaderMap, Method, Uri};
use axum::{Router, body::Body, routing::post};
use fixture::peer::{self, Output};
use rust_mcp_sdk::id_generator::FastIdGenerator;
use rust_mcp_sdk::mcp_http::{DEFAULT_MAX_LISTEN_STREAMS, McpAppState, McpHttpHandler};
use rust_mcp_sdk::mcp_server::{McpServerOptions, ServerHandler, server_runtime};
use rust_mcp_sdk::schema::{schema_utils::CallToolError, *};
use rust_mcp_sdk::{McpServer, RequestContext, ServerDetails, StdioTransport, ToMcpServerHandler};
use serde_json::{from_value, json};

type Runtime = Arc<dyn McpServer>;
type Reply<T = ServerResult, E = RpcError> = std::result::Result<T, E>;

static LIST: LazyLock<ListToolsResult> = LazyLock::new(|| {
    let tools = Vec::from_iter(peer::TOOLS.iter().map(|tool| {
        json!({ "name": tool.name, "description": tool.description, "inputSchema": tool.input, "outputSchema": tool.output })
    }));
    from_value(json!({ "tools": tools, "resultType": "complete", "ttlMs": 0, "cacheScope": "public" }))
        .expect("a list")
});

fn text(text: String) -> ContentBlock {
    TextContent::new(text, None, None).into()
}

struct Site;

#[async_trait::async_trait]
impl ServerHandler for Site {
    async fn handle_list_tools_request(
        &self,
        _: Option<PaginatedRequestParams>,
        _: &RequestContext,
        _: Runtime,
    ) -> Reply<ListToolsResult> {
        Ok(LIST.clone())
    }

    async fn handle_call_tool_request(
        &self,
        call: CallToolRequestParams,
        _: &RequestContext,
        runtime: Runtime,
    ) -> Reply<ServerResult, CallToolError> {
        let output = match peer::tool(&call.name) {
            Some(tool) => tool.call(call.arguments),
            None if call.name == "job" => {
                let _ = runtime.report_progress(call.meta.progress_token, 1.0, Some(2.0), None).await;
                Output::Text("done".into())
            }
            None => return Err(CallToolError::unknown_tool(call.name)),
        };
        let (block, structured_content, is_error) = match output {
            Output::Text(said) => (text(said), None, None),
            Output::Png(data) => (ImageContent::new(data, "image/png".into(), None, None).into(), None, None),
            Output::Refusal(said) => (text(said), None, Some(true)),
            Output::Structured(value, said) => (text(said), Some(value), None),
        };
        Ok(CallToolResult {
            content: vec![block],
            structured_content,
            is_error,
            meta: None,
            result_type: "complete".into(),
        }
        .into())
    }

    async fn handle_read_resource_request(
        &self,
        read: ReadResourceRequestParams,
        _: &RequestContext,
        _: Runtime,
    ) -> Reply {
        let text = peer::read(&read.uri).ok_or_else(RpcError::invalid_params)?;
        let contents = vec![TextResourceContents { uri: read.uri, text, mime_type: None, meta: None }.into()];
        let cache_scope = ReadResourceResultCacheScope::Private;
        Ok(ReadResourceResult {
            contents,
            cache_scope,
            ttl_ms: 0,
            meta: None,
            result_type: "complete".into(),
        }
        .into())
    }

    async fn handle_get_prompt_request(
        &self,
        get: GetPromptRequestParams,
        _: &RequestContext,
        _: Runtime,
    ) -> Reply {
        let arguments = get.arguments.unwrap_or_default();
        let content = text(fixture::brief(&arguments["topic"], &arguments["audience"]));
        let messages = vec![PromptMessage { role: Role::User, content }];
        Ok(GetPromptResult { messages, description: None, meta: None, result_type: "complete".into() }.into())
    }
}

#[tokio::main]
async fn main() -> Reply<(), Box<dyn std::error::Error>> {
    let handler = Site.to_mcp_server_handler();
    let server_details = ServerDetails {
        server_info: from_value(json!({ "name": "bench", "version": "1.0.0" }))?,
        capabilities: from_value(json!({ "tools": {}, "resources": {}, "prompts": {} }))?,
        instructions: None,
        meta: None,
    };
    if fixture::flag("stdio") {
        let transport = StdioTransport::new(Default::default())?;
        let options = McpServerOptions { transport, handler, server_details, message_observer: None };
        return Ok(server_runtime::create_server(options).start().await?);
    }
    let state = Arc::new(McpAppState {
        id_generator: Arc::new(FastIdGenerator::new(None::<&str>)),
        stream_id_gen: Arc::new(FastIdGenerator::new(None::<&str>)),
        server_details: Arc::new(server_details),
        handler,
        ping_interval: Duration::from_secs(12),
        transport_options: Arc::default(),
        enable_json_response: !fixture::flag("jobs"),
        message_observer: None,
        extensions: Arc::default(),
        active_listen_streams: Arc::default(),
        max_listen_streams: DEFAULT_MAX_LISTEN_STREAMS,
    });
    // What its axum crate does, less a query parser and an extension layer.
    let http = Arc::new(McpHttpHandler::new(Vec::new(), None));
    let answer = move |uri: Uri, headers: HeaderMap, body: String| async move {
        let request = McpHttpHandler::create_request(Method::POST, uri, headers, Some(&body));
        let response = http.handle_streamable_http(request, state).await;
        response.map(|response| response.map(Body::new)).map_err(|error| error.to_string())
    };
    Ok(fixture::serve(Router::new().route("/", post(answer))).await?)
}
