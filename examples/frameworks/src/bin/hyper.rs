//! An MCP endpoint on hyper, with no framework around it.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use clap::Parser;
use frameworks::{Login, Options, WrongToken};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use mcp_transport_http::{McpBody, McpHttp};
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
    let service = service_fn(move |request| {
        let (mcp, login) = (mcp.clone(), login.clone());
        async move { Ok::<_, Infallible>(route(&mcp, &login, request).await) }
    });
    let (connections, mut stopped) = (GracefulShutdown::new(), pin!(stopped));
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stopped => break,
        };
        let Ok((socket, _)) = accepted else {
            // Out of file descriptors, most likely, until a connection closes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .serve_connection(TokioIo::new(socket), service.clone());
        tokio::spawn(connections.watch(connection));
    }
    drop(listener);
    connections.shutdown().await;
    Ok(())
}

async fn route(mcp: &McpHttp, login: &Login, mut request: Request<Incoming>) -> Response<McpBody> {
    match login.user(request.headers().get("authorization")) {
        Ok(Some(user)) => drop(request.extensions_mut().insert(user)),
        Ok(None) => {}
        Err(WrongToken) => return empty(StatusCode::UNAUTHORIZED),
    }
    match request.uri().path() {
        "/mcp" | "/mcp/" => mcp.handle(request).await,
        path if path == mcp.metadata_path() => mcp.metadata().handle(request).await,
        _ => empty(StatusCode::NOT_FOUND),
    }
}

fn empty(status: StatusCode) -> Response<McpBody> {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}
