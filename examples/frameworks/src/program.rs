//! How a program starts and stops.

use std::net::{SocketAddr, ToSocketAddrs};
use std::{fmt, io};

use anyhow::Context;
use clap::Parser;
use mcp_core::Server;
use tokio::net::TcpListener;

use crate::Login;

/// Serve an MCP endpoint at /mcp.
#[derive(Parser)]
pub struct Options {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000", value_parser = resolve)]
    pub listen: SocketAddr,

    /// Bearer token of the admin [default: there is no admin]
    #[arg(long, value_name = "TOKEN")]
    admin_token: Option<String>,
}

fn resolve(address: &str) -> io::Result<SocketAddr> {
    address.to_socket_addrs()?.next().ok_or_else(|| io::Error::other("the name has no address"))
}

impl Options {
    /// The login that knows the admin's token.
    pub fn login(&self) -> Login {
        Login::new(self.admin_token.as_deref())
    }

    /// Listens, and prints the endpoint's URL.
    ///
    /// # Errors
    ///
    /// If the address is taken, or not this machine's.
    pub async fn bind(&self) -> anyhow::Result<TcpListener> {
        let listener = TcpListener::bind(self.listen)
            .await
            .with_context(|| format!("cannot listen on {}; choose an address with --listen", self.listen))?;
        println!("MCP: http://{}/mcp", listener.local_addr()?);
        Ok(listener)
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options").field("listen", &self.listen).finish_non_exhaustive()
    }
}

/// Waits for Ctrl-C or SIGTERM, then ends the server's streams and lets its writes finish. A framework's
/// graceful shutdown must come after that, or it would wait for streams that never end.
pub async fn stopped(server: Server) {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let [mut interrupt, mut terminate] = [SignalKind::interrupt(), SignalKind::terminate()]
            .map(|kind| signal(kind).expect("a valid signal"));
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await.expect("a valid signal");

    server.shutdown().await;
}
