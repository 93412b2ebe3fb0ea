//! Inlay's server on the framework that the option `on` names, with Redis if the option `redis` is given.
//!
//! With the option `bare`, the framework's own handler stands in its place: that reads each request's body,
//! and answers with the bytes from standard input.

mod frameworks;

use anyhow::{Result, bail};
use fixture::{flag, option};
use mcp_core::store::RedisStore;
use mcp_transport_http::{Jwt, McpHttp};

use frameworks::Endpoint;

/// The issuer's keys are served from this process, on loopback.
async fn behind_jwt() -> Result<McpHttp> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let jwt = Jwt::new("https://login.example.com").jwks_url(format!("http://{}/", listener.local_addr()?));
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(fixture::KEYS)).into_future());
    let server = inlay_server::server().public_url("https://www.example.com/mcp").build()?;
    Ok(McpHttp::builder(server).jwt(jwt).require_authentication().build()?)
}

#[tokio::main]
async fn main() -> Result<()> {
    let endpoint = if flag("bare") {
        Endpoint::Bare(std::io::read_to_string(std::io::stdin())?.leak())
    } else if flag("jwt") {
        Endpoint::Mcp(behind_jwt().await?)
    } else {
        let mut server = inlay_server::server();
        if let Some(url) = option::<String>("redis") {
            server = server.store(RedisStore::connect(url).await.map_err(anyhow::Error::msg)?);
        }
        Endpoint::Mcp(inlay_server::endpoint(server.build()?)?)
    };
    match option::<String>("on").as_deref() {
        Some("actix-web") => frameworks::actix(endpoint).await,
        Some("axum") => frameworks::axum(endpoint).await,
        Some("hyper") => frameworks::hyper(endpoint).await,
        Some("poem") => frameworks::poem(endpoint).await,
        Some("rocket") => frameworks::rocket(endpoint).await,
        Some("salvo") => frameworks::salvo(endpoint).await,
        Some("warp") => frameworks::warp(endpoint).await,
        other => bail!("no such framework: {other:?}"),
    }
}
