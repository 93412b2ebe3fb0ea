//! Every feature of the protocol, under the names that the official conformance suite calls.
//!
//! The suite fixes the names and most of the texts. `interop/run conformance` runs it.

mod changes;
mod forms;
mod prompts;
mod questions;
mod resources;
mod tasks;
mod tools;

use anyhow::Context;
use axum::Router;
use clap::Parser;
use mcp_core::{CallerContext, Server};
use mcp_transport_http::{McpHttp, Sessions};
use tokio::net::TcpListener;

/// A PNG of one red pixel.
const PIXEL: &[u8] = include_bytes!("pixel.png");

/// Serve the fixtures of the MCP conformance suite at /mcp.
#[derive(Parser)]
struct Options {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000")]
    listen: String,

    /// Make clients before 2026-07-28 keep a session, which they can end with DELETE
    #[arg(long)]
    require_sessions: bool,

    /// Serve one client on standard input and output instead
    #[arg(long, conflicts_with_all = ["listen", "require_sessions"])]
    stdio: bool,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();

    let server = Server::builder("conformance-server", env!("CARGO_PKG_VERSION"))
        .provider(tools::Tools)
        .provider(resources::Resources)
        .provider(prompts::Prompts)
        .provider(questions::Questions)
        .provider(tasks::Tasks)
        .provider(changes::Changes::default())
        .change_notifications()
        .build()?;
    if options.stdio {
        return Ok(server.stdio(CallerContext::anonymous()).serve().await?);
    }

    let sessions = if options.require_sessions { Sessions::Required } else { Sessions::Optional };
    let app = Router::new().nest_service("/mcp", McpHttp::builder(server).sessions(sessions).build()?);
    let listener = TcpListener::bind(&options.listen)
        .await
        .with_context(|| format!("cannot listen on {}; choose an address with --listen", options.listen))?;
    println!("MCP: http://{}/mcp", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
