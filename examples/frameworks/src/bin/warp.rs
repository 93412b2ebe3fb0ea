//! An MCP endpoint on warp, with the feature `warp`.

use std::future::ready;

use clap::Parser;
use frameworks::{Login, Options};
use mcp_transport_http::McpHttp;
use mcp_transport_http::mount::WarpMount;
use tokio::net::TcpListener;
use warp::http::StatusCode;
use warp::{Filter, Rejection};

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
    let user = warp::header::optional("authorization").and_then(move |header: Option<String>| {
        ready(login.user(header).map_err(|_| warp::reject::custom(Unauthorized)))
    });
    let metadata = warp::path!(".well-known" / "oauth-protected-resource" / ..)
        .and(WarpMount::new(mcp.metadata()).filter());
    let routes = warp::path!("mcp").and(WarpMount::new(mcp).extension(user).filter()).or(metadata);
    warp::serve(routes.recover(refuse)).incoming(listener).graceful(stopped).run().await;
    Ok(())
}

#[derive(Debug)]
struct Unauthorized;

impl warp::reject::Reject for Unauthorized {}

async fn refuse(rejection: Rejection) -> Result<StatusCode, Rejection> {
    match rejection.find() {
        Some(Unauthorized) => Ok(StatusCode::UNAUTHORIZED),
        None => Err(rejection),
    }
}
