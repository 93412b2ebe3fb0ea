//! `cargo run --release -p soak [-- --quick]`, on Linux. It fails at the first promise that is broken.
//!
//! Each part starts servers of its own, as child processes on loopback with a cap on their memory.

mod client;
mod growth;
mod host;
mod idle;
mod limits;
mod mixed;
mod process;

use std::time::Duration;

use anyhow::{Context, Result, bail};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (requests, drift, streams) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => (1_000_000, 4.0, 10_000),
        // This ends before the allocator has settled, so it finds only a gross leak.
        ["--quick"] => (100_000, 16.0, 1_000),
        ["--serve", tables] => return host::serve(tables == "small"),
        _ => bail!("usage: soak [--quick]"),
    };
    let parts = async {
        limits::run().await.context("past the limits")?;
        growth::run().await.context("at ten times the size")?;
        idle::run(streams).await.context("with idle streams")?;
        mixed::run(requests, drift).await.context("under mixed load")
    };
    tokio::time::timeout(Duration::from_secs(1800), parts).await.context("the soak took over half an hour")?
}
