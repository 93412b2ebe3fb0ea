//! An MCP endpoint on Salvo, with the feature `salvo`.

use clap::Parser;
use frameworks::{Login, Options, User};
use mcp_transport_http::McpHttp;
use mcp_transport_http::mount::SalvoMount;
use salvo::conn::tcp::TcpAcceptor;
use salvo::prelude::{Depot, Request, Router, Server, StatusError, handler};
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
    let router = Router::with_hoop(Authenticate(login))
        .push(Router::with_path(mcp.metadata_path()).goal(SalvoMount::new(mcp.metadata())))
        .push(Router::with_path("mcp").goal(SalvoMount::new(mcp).extension::<User>()));
    let server = Server::new(TcpAcceptor::try_from(listener)?);
    let handle = server.handle();
    tokio::spawn(async move {
        stopped.await;
        handle.stop_graceful(None);
    });
    Ok(server.try_serve(router).await?)
}

struct Authenticate(Login);

#[handler]
impl Authenticate {
    async fn handle(&self, request: &mut Request, depot: &mut Depot) -> Result<(), StatusError> {
        let user =
            self.0.user(request.headers().get("authorization")).map_err(|_| StatusError::unauthorized())?;
        if let Some(user) = user {
            depot.insert_typed(user);
        }
        Ok(())
    }
}
