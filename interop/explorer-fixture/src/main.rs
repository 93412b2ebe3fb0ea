//! One shop on three endpoints, for `checks/explorer.test.ts`.

mod shop;

use axum::Router;
use clap::Parser;
use mcp_core::{CallerContext, Revision, Server, ServerBuilder};
use mcp_transport_http::{BearerTokens, McpHttp, McpHttpBuilder, Sessions};
use tokio::net::TcpListener;

#[derive(Parser)]
struct Options {
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000")]
    listen: String,
}

fn server() -> ServerBuilder {
    let instructions = "Orders and stock. <img src=x onerror=\"document.title='ran'\">";
    Server::builder("shop", "1.0.0").instructions(instructions).provider(shop::Shop::default())
}

fn endpoint(server: ServerBuilder) -> anyhow::Result<McpHttpBuilder> {
    let admin = CallerContext::authenticated("admin").with_roles(["admin"]);
    let tokens = BearerTokens::new().token("admin-token", admin);
    Ok(McpHttp::builder(server.build()?).authenticator(tokens).explorer())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let listener = TcpListener::bind(Options::parse().listen).await?;
    let open = endpoint(server())?.allow_anonymous();
    let older = endpoint(server().revisions([Revision::V2025_06_18]))?.sessions(Sessions::Required);
    let private = endpoint(server().page_size(1))?.require_authentication();
    let app = Router::new()
        .nest_service("/mcp", open.build()?)
        .nest_service("/older", older.allow_anonymous().build()?)
        .route_service("/private/v1/mcp", private.build()?);
    println!("MCP: http://{}/mcp", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
