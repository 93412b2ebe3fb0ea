//! An MCP endpoint on Poem, through Poem's feature `tower-compat`.

use clap::Parser;
use frameworks::{Login, Options};
use mcp_transport_http::McpHttp;
use poem::endpoint::TowerCompatExt;
use poem::http::StatusCode;
use poem::listener::TcpAcceptor;
use poem::{EndpointExt, Request, Route, Server};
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
    let app = Route::new()
        .at(mcp.metadata_path(), mcp.metadata().compat())
        .nest("/mcp", mcp.compat())
        .before(move |request| authenticate(login.clone(), request));
    let server = Server::new_with_acceptor(TcpAcceptor::from_tokio(listener)?);
    Ok(server.run_with_graceful_shutdown(app, stopped, None).await?)
}

async fn authenticate(login: Login, mut request: Request) -> poem::Result<Request> {
    let user = login.user(request.headers().get("authorization")).map_err(|_| StatusCode::UNAUTHORIZED)?;
    if let Some(user) = user {
        request.set_data(user);
    }
    Ok(request)
}
