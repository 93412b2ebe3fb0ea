//! A private note for each user, who signs in at your OAuth authorization server.

use std::collections::HashMap;

use anyhow::Context;
use axum::Router;
use clap::Parser;
use mcp_core::{CallerContext, Server, mcp_provider};
use mcp_transport_http::{Jwt, McpHttp};
use tokio::net::TcpListener;
use tokio::sync::Mutex;

/// Serve an MCP endpoint at /mcp to those who hold an issuer's JWT access token.
#[derive(Parser)]
struct Options {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000")]
    listen: String,

    /// The authorization server, exactly as its tokens name it in `iss`
    #[arg(long, value_name = "URL")]
    issuer: String,

    /// Where clients reach the endpoint, and so the tokens' audience [default: http://ADDR/mcp]
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,

    /// Scopes that a client asks for when it signs in; it steps up for the others
    #[arg(long, value_name = "SCOPE", num_args = 1.., default_values = ["notes.read", "notes.write"])]
    initial_scopes: Vec<String>,
}

#[derive(Default)]
struct Notes(Mutex<HashMap<String, String>>);

#[mcp_provider(authenticated)]
impl Notes {
    /// Read your note.
    #[mcp_tool(required_scope = "notes.read")]
    async fn read_note(&self, caller: &CallerContext) -> String {
        let notes = self.0.lock().await;
        notes.get(owner(caller)).cloned().unwrap_or_else(|| format!("{} has no note yet", owner(caller)))
    }

    /// Replace your note.
    #[mcp_tool(required_scope = "notes.write", read_only = false)]
    async fn write_note(&self, #[mcp_param(max_length = 10_000)] text: String, caller: &CallerContext) {
        self.0.lock().await.insert(owner(caller).to_owned(), text);
    }
}

fn owner(caller: &CallerContext) -> &str {
    caller.principal().expect("the provider admits only signed-in callers")
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();

    let listener = TcpListener::bind(&options.listen)
        .await
        .with_context(|| format!("cannot listen on {}; choose an address with --listen", options.listen))?;
    let url = options.public_url.unwrap_or(format!("http://{}/mcp", listener.local_addr()?));

    let server = Server::builder("notes", "1.0.0").public_url(&url).provider(Notes::default()).build()?;
    let mcp = McpHttp::builder(server)
        .jwt(Jwt::new(options.issuer))
        .initial_scopes(options.initial_scopes)
        .explorer()
        .build()?;
    let app = Router::new().route_service(mcp.metadata_path(), mcp.metadata()).nest_service("/mcp", mcp);

    println!("MCP: {url}");
    Ok(axum::serve(listener, app).await?)
}
