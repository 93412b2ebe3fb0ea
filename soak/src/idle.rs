//! What an idle stream of changes costs.

use anyhow::{Result, ensure};
use hyper::Request;
use serde_json::json;

use crate::client::{Client, Reply, expect};
use crate::process::Process;

pub const WATCHED: &str = "soak://page-news.txt";

/// In KiB, with the HTTP server's own buffers.
const MOST: f64 = 48.0;

pub async fn listen(client: &mut Client) -> Result<Reply> {
    client
        .open("subscriptions/listen", json!({ "notifications": { "resourceSubscriptions": [WATCHED] } }))
        .await
}

pub async fn run(count: u64) -> Result<()> {
    let (server, mut clients, mut streams) = (Process::start()?, Vec::new(), Vec::new());
    let touch = || Request::post("/touch").header("host", "localhost");
    let empty = server.memory()?;
    for id in 0..count {
        let mut client = server.client(&format!("user-{}", id % 100)).await?;
        client.id = id;
        client.send(touch(), ()).await?.only().await?;
        clients.push(client);
    }
    let connected = server.memory()?;
    for client in &mut clients {
        let mut stream = listen(client).await?;
        expect(&stream.next().await?, "/params/notifications/resourceSubscriptions/0", WATCHED)?;
        streams.push(stream);
    }
    let [bare, each] = [connected, server.memory()?].map(|memory| (memory - empty) * 1024.0 / count as f64);

    server.client("editor").await?.send(touch(), ()).await?;
    for (id, stream) in streams.iter_mut().enumerate() {
        let heard = stream.next().await?;
        expect(&heard, "/params/uri", WATCHED)?;
        expect(&heard, "/params/_meta/io.modelcontextprotocol~1subscriptionId", id)?;
    }
    println!("\n{count} idle streams take {each:.1} KiB each. A connection without one takes {bare:.1} KiB.");
    ensure!(each < MOST, "a stream takes over {MOST} KiB");
    Ok(())
}
