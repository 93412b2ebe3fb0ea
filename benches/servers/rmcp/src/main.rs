//! The benchmark's tools on rmcp, the official SDK, set up for speed.

use std::sync::{Arc, LazyLock};

use axum::Router;
use fixture::{Page, Sum};
use rmcp::handler::server::{router::tool::ToolRouter, wrapper::Parameters};
use rmcp::model::{CacheScope, ListToolsResult, PaginatedRequestParams, Tool};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, Json, RoleServer, ServerHandler, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Add {
    a: i64,
    b: i64,
}

#[derive(Deserialize, JsonSchema)]
struct Articles {
    limit: usize,
}

#[derive(Deserialize, JsonSchema)]
struct Echo {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words to look for.
    query: String,
    /// The most results to return.
    limit: Option<u32>,
}

struct Site;

#[tool_router]
impl Site {
    /// Add two numbers.
    #[tool]
    fn add(&self, Parameters(Add { a, b }): Parameters<Add>) -> Json<Sum> {
        Json(Sum { sum: a + b })
    }

    /// List the newest articles.
    #[tool]
    fn articles(&self, Parameters(Articles { limit }): Parameters<Articles>) -> Json<Page> {
        Json(fixture::page(limit))
    }

    /// Return the text unchanged.
    #[tool]
    fn echo(&self, Parameters(Echo { text }): Parameters<Echo>) -> String {
        text
    }
}

macro_rules! searches {
    ($($name:ident)*) => {
        #[tool_router(router = search_router)]
        impl Site {$(
            /// Search one kind of record by keyword and return the best matches first.
            #[tool]
            fn $name(&self, Parameters(Search { query, limit }): Parameters<Search>) -> String {
                format!("{}: {query} {limit:?}", stringify!($name))
            }
        )*}
    };
}
fixture::with_searches!(searches);

// By default the router is built again for every request.
static ROUTER: LazyLock<ToolRouter<Site>> = LazyLock::new(|| Site::tool_router() + Site::search_router());
static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| ROUTER.list_all());

#[tool_handler(router = ROUTER)]
impl ServerHandler for Site {
    // The generated method sorts the tools for every request.
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.clone()).with_ttl_ms(0).with_cache_scope(CacheScope::Public))
    }
}

fn main() -> std::io::Result<()> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let mcp = StreamableHttpService::new(|| Ok(Site), Arc::new(NeverSessionManager::default()), config);
    fixture::serve(Router::new().route_service("/mcp", mcp))
}
