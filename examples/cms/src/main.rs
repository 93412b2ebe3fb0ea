//! A small CMS. Its REST API and its MCP endpoint are two ways to the same actions.

mod audit;
mod catalog;
mod compatibility;
mod database;
mod design;
mod export;
mod identity;
mod pages;
mod rest;
mod scope;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use clap::Parser;
use mcp_core::store::RedisStore;
use mcp_core::{RateLimit, Server};
use mcp_transport_http::{McpHttp, Sessions};
use tokio::net::TcpListener;

use crate::database::Database;
use crate::identity::Login;

/// Serve pages and design tokens over REST at /api, and to MCP clients at /mcp.
#[derive(Parser)]
struct Options {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000")]
    listen: String,

    /// SQLite file, which is created if need be; processes may share one
    #[arg(long, value_name = "FILE", default_value = "cms.sqlite")]
    database: PathBuf,

    /// Bearer token of the admin [default: a random one, printed on start]
    #[arg(long, value_name = "TOKEN", env = "CMS_ADMIN_TOKEN", hide_env_values = true)]
    admin_token: Option<String>,

    /// Each token's budget, for REST and MCP together
    #[arg(long, value_name = "N", default_value = "600")]
    calls_per_minute: NonZeroU32,

    /// Secret of 32 bytes or more that signs confirmations; replicas need the same [default: a random one]
    #[arg(long, value_name = "KEY", env = "CMS_SIGNING_KEY", hide_env_values = true)]
    signing_key: Option<String>,

    /// Redis in which replicas share sessions, budgets, tasks and changes, such as redis://127.0.0.1:6379
    #[arg(long, value_name = "URL", env = "CMS_REDIS", hide_env_values = true)]
    redis: Option<String>,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();

    let listener = TcpListener::bind(&options.listen)
        .await
        .with_context(|| format!("cannot listen on {}; choose an address with --listen", options.listen))?;
    let database = Database::open(&options.database)
        .with_context(|| format!("cannot use the database {}", options.database.display()))?;

    let mut server =
        catalog::server(&database).rate_limit(RateLimit::per_minute(options.calls_per_minute.get()));
    if let Some(url) = options.redis {
        let store = RedisStore::builder(url).prefix("cms").connect().await;
        server = server.store(store.context("cannot use the Redis of --redis")?);
        if options.signing_key.is_none() {
            tracing::warn!("without --signing-key, a confirmation fails if it reaches another replica");
        }
    }
    if let Some(key) = options.signing_key {
        server = server.signing_key(key);
    }
    let server = server.build()?;

    let admin_token = match options.admin_token {
        Some(token) => token,
        None => identity::new_secret().inspect(|token| println!("Admin token: {token}"))?,
    };
    let app = app(&server, Login::new(&admin_token, database))?;

    let stop = stop_signal()?;
    let address = listener.local_addr()?;
    println!("REST: http://{address}/api/pages\nMCP:  http://{address}/mcp");
    println!("Both need the header `Authorization: Bearer TOKEN`.");
    let stopped = async move {
        stop.await;
        // This ends the streams, for which axum would wait for ever, and lets writes finish.
        server.shutdown().await;
    };
    Ok(axum::serve(listener, app).with_graceful_shutdown(stopped).await?)
}

fn app(server: &Server, login: Login) -> anyhow::Result<Router> {
    let login = Arc::new(login);
    let mcp = McpHttp::builder(server.clone())
        .authenticator(Arc::clone(&login))
        .require_authentication()
        .sessions(Sessions::Required)
        .explorer()
        .build()?;
    Ok(rest::router(server.clone(), login)
        .nest_service("/mcp", mcp.clone())
        .nest_service("/api/mcp/v1/messages", mcp))
}

/// Ctrl-C, or what a process manager sends.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
