//! The benchmark's server on Inlay, over axum or stdio.

use mcp_core::CallerContext;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = inlay_server::server().build()?;
    if fixture::flag("stdio") {
        return Ok(server.stdio(CallerContext::anonymous()).serve().await?);
    }
    Ok(fixture::serve(axum::Router::new().route_service("/", inlay_server::endpoint(server)?)).await?)
}
