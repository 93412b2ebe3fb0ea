//! Serves a folder of Markdown as a site and over MCP.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, ensure};
use clap::Parser;
use content_site::{Channel, mcp, watch};
use mcp_core::{CallerContext, Server};
use serde_json::json;
use tokio::{net::TcpListener, sync::oneshot};

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");
const STAFF_NOTES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/internal");

/// Serve a folder of Markdown as a site, and to MCP clients at /mcp.
#[derive(Parser)]
struct Options {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000")]
    listen: String,

    /// Folder of Markdown files [default: Inlay's manual]
    #[arg(long, value_name = "DIR")]
    content: Option<PathBuf>,

    /// Folder of a second channel, for the admin only, at /internal [default: a sample, or none with --content]
    #[arg(long, value_name = "DIR")]
    internal: Option<PathBuf>,

    /// Where clients reach the site, for links, such as https://docs.example.com [default: the address]
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,

    /// Bearer token of the admin [default: a random one, printed on start]
    #[arg(long, value_name = "TOKEN", value_parser = bearer_token)]
    admin_token: Option<String>,

    /// Serve the public channel to one client on standard input and output, with no site
    #[arg(long, conflicts_with_all = ["listen", "internal", "public_url", "admin_token"])]
    stdio: bool,
}

fn bearer_token(text: &str) -> anyhow::Result<String> {
    let fits_a_header = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(fits_a_header, "a token is one or more ASCII characters, with no spaces");
    Ok(text.to_owned())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();

    let (content, internal) = match &options.content {
        Some(content) => (content.as_path(), options.internal.as_deref()),
        None => (Path::new(MANUAL), Some(options.internal.as_deref().unwrap_or(Path::new(STAFF_NOTES)))),
    };
    let public = Channel::public(content)?;
    if options.stdio {
        let (_, server) = open(public, None)?;
        tokio::spawn(stop_signal(vec![server.clone()])?);
        return Ok(server.stdio(CallerContext::anonymous()).serve().await?);
    }

    let listener = TcpListener::bind(&options.listen)
        .await
        .with_context(|| format!("cannot listen on {}; choose an address with --listen", options.listen))?;
    let address = format!("http://{}", listener.local_addr()?);
    let origin = options.public_url.as_deref().unwrap_or(&address).trim_end_matches('/');

    let internal = internal.map(|folder| public.internal(folder)).transpose()?;
    let channels = [Some(public), internal].into_iter().flatten().map(|channel| open(channel, Some(origin)));
    let channels = channels.collect::<anyhow::Result<Vec<_>>>()?;

    let admin_token = match options.admin_token {
        Some(token) => token,
        None => {
            let token = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
            println!("Admin token: {token}");
            token
        }
    };

    let app = content_site::app(&channels, &admin_token)?;
    let stopped = stop_signal(channels.iter().map(|(_, server)| server.clone()).collect())?;
    print_usage(&address, channels.len() > 1);
    Ok(axum::serve(listener, app).with_graceful_shutdown(stopped).await?)
}

/// Loads a channel, and keeps it and its server's listeners up to date with its folder.
fn open(channel: Channel, origin: Option<&str>) -> anyhow::Result<(Arc<Channel>, Server)> {
    let (channel, started) = (Arc::new(channel), Instant::now());
    let server = mcp::server(channel.clone(), origin)?;
    let announcer = server.clone();
    watch::follow(channel.clone(), move |changes| mcp::announce(&announcer, changes))?;
    let documents = channel.stats()?.documents;
    eprintln!("Loaded {documents} documents from {:?} in {:.2?}", channel.folder(), started.elapsed());
    Ok((channel, server))
}

/// Waits for Ctrl-C or SIGTERM, and then ends the servers' streams, which would keep axum waiting for ever.
fn stop_signal(servers: Vec<Server>) -> anyhow::Result<impl Future<Output = ()>> {
    let (stop, stopped) = oneshot::channel();
    let mut stop = Some(stop);
    ctrlc::set_handler(move || match stop.take() {
        Some(stop) => drop(stop.send(())),
        // A second signal does not wait for slow clients.
        None => std::process::exit(1),
    })?;
    Ok(async move {
        let _ = stopped.await;
        for server in servers {
            server.shutdown().await;
        }
    })
}

fn print_usage(site: &str, has_internal: bool) {
    let endpoint = format!("{site}/mcp");
    let call = json!({
        "jsonrpc": "2.0", "id": 1, "method": "tools/call",
        "params": { "name": "search_documents", "arguments": { "query": "tool", "limit": 3 } },
    });
    let entry = json!({ "mcpServers": { "content-site": { "type": "http", "url": endpoint } } });
    let internal =
        if has_internal { format!("Admin's channel: {site}/internal/mcp\n") } else { String::new() };
    println!(
        "
Site: {site}
MCP:  {endpoint}
{internal}
Open {endpoint} in a browser to try the tools in the explorer.

Or call one:
  curl {endpoint} -H 'Content-Type: application/json' -d '{call}'

Or add it to a client's .mcp.json:
  {entry}

To be the admin, send the header `Authorization: Bearer TOKEN`."
    );
}
