//! An MCP endpoint on axum, which mounts it as the tower service that it is.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::map_request_with_state;
use clap::Parser;
use frameworks::{Login, Options};
use mcp_transport_http::McpHttp;
use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let (server, mcp) = frameworks::endpoint()?;
    serve(options.bind().await?, mcp, options.login(), frameworks::stopped(server)).await
}

pub(crate) async fn serve(
    listener: TcpListener,
    mcp: McpHttp,
    login: Login,
    stopped: impl Future<Output = ()> + Send + 'static,
) -> anyhow::Result<()> {
    let app = Router::new()
        .route_service(mcp.metadata_path(), mcp.metadata())
        .nest_service("/mcp", mcp)
        .layer(map_request_with_state(login, authenticate));
    Ok(axum::serve(listener, app).with_graceful_shutdown(stopped).await?)
}

async fn authenticate(State(login): State<Login>, mut request: Request) -> Result<Request, StatusCode> {
    let user = login.user(request.headers().get("authorization")).map_err(|_| StatusCode::UNAUTHORIZED)?;
    if let Some(user) = user {
        request.extensions_mut().insert(user);
    }
    Ok(request)
}
