//! Past each default limit comes a quick refusal that names it, and other callers are still served.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use axum::body::Body;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::client::{Client, Reply, TEXT, expect, refusal};
use crate::idle::listen;
use crate::process::Process;

/// Generous, since the machine may be busy. The table has the real times.
const QUICK: Duration = Duration::from_secs(5);

pub async fn run() -> Result<()> {
    println!("| Past the limit | The refusal names | It took, ms | Peak memory, MiB |\n|---|---|---:|---:|");
    // Neither body ever ends, so a server that waited for the end would not refuse in time.
    let unending = |bytes| {
        Body::from_stream(stream::iter([Ok::<_, Infallible>(vec![b' '; bytes])]).chain(stream::pending()))
    };
    past(&Process::start()?, "A declared body of 1 TiB", "4194304 bytes", async |client| {
        client.send(client.post().header("content-length", 1_u64 << 40), unending(1)).await
    })
    .await?;
    past(&Process::start()?, "A chunked body that never ends", "4194304 bytes", async |client| {
        client.send(client.post(), unending((4 << 20) + 1)).await
    })
    .await?;
    past(&Process::start()?, "A request 1,000,000 levels deep", "limit of 64", async |client| {
        let deep = ["[", "]"].map(|bracket| bracket.repeat(1_000_000)).concat();
        client.send(client.post(), format!(r#"{{"id":1,"params":{deep}}}"#)).await
    })
    .await?;
    past(&Process::start()?, "A result 200 levels deep", "limit of 64", async |client| {
        client.watch("nested", json!({ "depth": 200 }), "").await
    })
    .await?;
    past(&Process::start()?, "A batch of 100,000", "limit is 64", async |client| {
        client.revision = "2025-03-26";
        let pings = vec![r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#; 100_000];
        client.send(client.post(), format!("[{}]", pings.join(","))).await
    })
    .await?;
    past(&Process::start()?, "A result that never ends", "8388608 bytes", async |client| {
        client.watch("endless", json!({}), "").await
    })
    .await?;
    share("calls in flight", 4096, async |client| client.watch("hold", json!({}), "").await).await?;
    memory().await?;
    share("open streams", 16_384, listen).await?;
    sessions().await
}

async fn past(
    server: &Process,
    what: &str,
    limit: &str,
    attempt: impl AsyncFnOnce(&mut Client) -> Result<Reply>,
) -> Result<()> {
    let (mut greedy, mut bystander) = (server.client("greedy").await?, server.client("bystander").await?);
    let refused = async {
        let began = Instant::now();
        anyhow::Ok((attempt(&mut greedy).await?.only().await?, began.elapsed()))
    };
    let both = async { tokio::try_join!(refused, bystander.call("steps", json!({ "token": "served" }))) };
    let ((refused, took), served) = tokio::time::timeout(QUICK, both).await.context(what.to_owned())??;
    ensure!(refusal(&refused)?.contains(limit), "{what}: {refused} does not name {limit}");
    expect(&served, TEXT, "bystander served")?;
    println!("| {what} | `{limit}` | {:.1} | {:.0} |", took.as_secs_f64() * 1e3, server.peak_memory()?);
    Ok(())
}

/// One caller gets half of a limit on what stays open, and the next caller still has room.
async fn share(what: &str, limit: usize, open: impl AsyncFn(&mut Client) -> Result<Reply>) -> Result<()> {
    let (server, mut held) = (Process::start()?, Vec::new());
    for user in std::iter::repeat_n("greedy", limit / 2).chain(["other"]) {
        let mut client = server.client(user).await?;
        let reply = open(&mut client).await?;
        if !reply.is_stream() {
            bail!("{user} was refused with {} {what}: {}", held.len(), reply.only().await?);
        }
        held.push((client, reply));
    }
    past(&server, &format!("One caller's {} {what}", limit / 2), &format!("limit is {limit}"), open).await
}

/// Each request has 3.5 MB, and takes 64 MiB once it is parsed. Without the limit, 16 would pass the cap.
async fn memory() -> Result<()> {
    let arguments = json!({ "ballast": vec![0; 1_750_000] });
    let hold = async |client: &mut Client| client.watch("hold", arguments.clone(), "").await;
    let (server, mut held) = (Process::start()?, Vec::new());
    for _ in 0..4 {
        let mut client = server.client("greedy").await?;
        let reply = hold(&mut client).await?;
        ensure!(reply.is_stream(), "refused with {} large calls", held.len());
        held.push((client, reply));
    }
    past(&server, "One caller's 256 MiB of requests in flight", "limit is 536870912", hold).await
}

async fn sessions() -> Result<()> {
    // An id grants nothing, so a client can make them up, which is the cheapest way to fill the table.
    let store = async |client: &mut Client, number: u32| {
        (client.revision, client.session) = ("2025-11-25", Some(format!("2025-11-25.0.{number:032x}")));
        client.open("logging/setLevel", json!({ "level": "debug" })).await
    };
    let server = Process::start()?;
    for (user, count) in [("greedy", 50_000), ("other", 1)] {
        let mut client = server.client(user).await?;
        for number in 0..count {
            let stored: Value = store(&mut client, number).await?.only().await?;
            expect(&stored, "/result", json!({}))?;
        }
    }
    past(&server, "One caller's 50000 sessions", "limit is 100000", async |client| {
        store(client, 50_000).await
    })
    .await
}
