//! An MCP endpoint on actix-web, with the feature `actix`.

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::error::ErrorUnauthorized;
use actix_web::middleware::{Next, from_fn};
use actix_web::web::ThinData;
use actix_web::{App, HttpMessage, HttpServer};
use clap::Parser;
use frameworks::{Login, Options, User};
use mcp_transport_http::McpHttp;
use mcp_transport_http::mount::ActixMount;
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
    let app = move || {
        App::new()
            .app_data(ThinData(login.clone()))
            .wrap(from_fn(authenticate))
            .service(ActixMount::new(mcp.clone()).extension::<User>().at("/mcp"))
            .service(ActixMount::new(mcp.metadata()).at(mcp.metadata_path()))
    };
    // By default, actix-web takes a client that has hung up for one that has only stopped sending.
    let server = HttpServer::new(app).h1_allow_half_closed(false).shutdown_signal(stopped);
    Ok(server.listen(listener.into_std()?)?.run().await?)
}

async fn authenticate(
    login: ThinData<Login>,
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let user =
        login.user(request.headers().get("authorization")).map_err(|_| ErrorUnauthorized("Wrong token"))?;
    if let Some(user) = user {
        request.extensions_mut().insert(user);
    }
    next.call(request).await
}
