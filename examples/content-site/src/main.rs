//! Serves a folder of Markdown as a site and over MCP.

use std::{path::PathBuf, sync::Arc, time::Instant};

use anyhow::{Context, ensure};
use clap::Parser;
use content_site::{folder, store::Store};
use serde_json::json;
use tokio::net::TcpListener;

/// Serve a folder of Markdown as a site, and to MCP clients at /mcp.
#[derive(Parser)]
struct Options {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000")]
    listen: String,

    /// Folder of Markdown files
    #[arg(long, value_name = "DIR", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs"))]
    content: PathBuf,

    /// Bearer token of the admin [default: a random one, printed on start]
    #[arg(long, value_name = "TOKEN", value_parser = bearer_token)]
    admin_token: Option<String>,
}

fn bearer_token(text: &str) -> anyhow::Result<String> {
    let fits_a_header = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(fits_a_header, "a token is one or more ASCII characters, with no spaces");
    Ok(text.to_owned())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();

    let listener = TcpListener::bind(&options.listen)
        .await
        .with_context(|| format!("cannot listen on {}; choose an address with --listen", options.listen))?;

    let started = Instant::now();
    let store = Store::new()?;
    for skipped in folder::load(&options.content, &store)? {
        eprintln!("Skipped {:?}: {}", skipped.file, skipped.reason);
    }
    println!("Loaded {} documents in {:.2?}", store.stats()?.documents, started.elapsed());

    let admin_token = match options.admin_token {
        Some(token) => token,
        None => {
            let token = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
            println!("Admin token: {token}");
            token
        }
    };

    let app = content_site::app(Arc::new(store), &admin_token)?;
    print_usage(&format!("http://{}", listener.local_addr()?));
    Ok(axum::serve(listener, app).await?)
}

fn print_usage(site: &str) {
    let endpoint = format!("{site}/mcp");
    let call = json!({
        "jsonrpc": "2.0", "id": 1, "method": "tools/call",
        "params": { "name": "search_documents", "arguments": { "query": "tool", "limit": 3 } },
    });
    let entry = json!({ "mcpServers": { "content-site": { "type": "http", "url": endpoint } } });
    println!(
        "
Site: {site}
MCP:  {endpoint}

Call a tool:
  curl {endpoint} -H 'Content-Type: application/json' -d '{call}'

Or add it to a client's .mcp.json:
  {entry}

To be the admin, send the header `Authorization: Bearer TOKEN`."
    );
}
