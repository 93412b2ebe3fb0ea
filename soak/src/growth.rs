//! At ten times the size, a request takes about ten times the time and memory.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::client::HANDSHAKE;
use crate::process::Process;

/// Ten times this is most of what a request may be.
const BYTES: usize = 350_000;

/// Quadratic growth would be 100. Caches, page faults and tables that double make up the rest.
const MOST: f64 = 40.0;

/// Its name, what its reply has, and its `params` for a size in bytes.
type Shape = (&'static str, &'static str, fn(usize) -> Value);

const SHAPES: [Shape; 9] = [
    ("Text dense with escapes", "sizer é", |size| {
        call("echo", json!({ "token": "é\"\n".repeat(size / 6) }))
    }),
    ("Records that need repair, sent back", "\"quantity\":7", |size| {
        call("order", json!({ "lines": vec![json!({ "sku": 1, "quantity": "7" }); size / 25] }))
    }),
    ("A set of unique numbers", "taken", |size| call("take", json!({ "set": Vec::from_iter(0..size / 7) }))),
    ("A map of many keys", "taken", |size| call("take", json!({ "map": keys(size) }))),
    ("Many unknown arguments", "unknown name", |size| call("take", keys(size))),
    ("A union inside itself", "taken", |size| {
        call("take", json!({ "tree": vec![json!([["1"], 2]); size / 10] }))
    }),
    ("Text that nearly fits `^(a+)+$`", "matches", |size| {
        call("take", json!({ "word": "a".repeat(size) + "b" }))
    }),
    ("Lists of one item, 50 deep", "taken", |size| {
        let deep = (0..50).fold(json!(0), |inner, _| json!([inner]));
        call("take", json!({ "any": vec![deep; size / 102] }))
    }),
    (
        "A URI full of its template's text",
        "sizer ",
        |size| json!({ "uri": format!("soak://{}.txt", "-.txt".repeat(size / 5)) }),
    ),
];

fn call(tool: &str, arguments: Value) -> Value {
    json!({ "name": tool, "arguments": arguments })
}

fn keys(size: usize) -> Value {
    (0..size / 11).map(|key| (key.to_string(), 1)).collect()
}

pub async fn run() -> Result<()> {
    println!("\n| Request | CPU at 0.35 MB, ms | At 3.5 MB | Memory at 0.35 MB, MiB | At 3.5 MB |");
    println!("|---|---:|---:|---:|---:|");
    for (name, expected, params) in SHAPES {
        let (time, memory) = cost(params(BYTES), expected).await?;
        let (more_time, more_memory) = cost(params(10 * BYTES), expected).await?;
        println!("| {name} | {time:.1} | {more_time:.1} | {memory:.1} | {more_memory:.1} |");
        ensure!(more_time < MOST * time && more_memory < MOST * memory, "{name}: out of proportion");
    }
    Ok(())
}

/// The least CPU time of three requests in milliseconds, and what the first adds to a new server's memory.
async fn cost(params: Value, expected: &str) -> Result<(f64, f64)> {
    let server = Process::start()?;
    let mut client = server.client("sizer").await?;
    client.revision = HANDSHAKE;
    client.call("take", json!({})).await?;
    let method = if params["uri"].is_string() { "resources/read" } else { "tools/call" };
    let (idle, mut peak, mut least) = (server.memory()?, None, Duration::MAX);
    for _ in 0..3 {
        let before = server.cpu()?;
        let reply = client.request(method, params.clone()).await?.to_string();
        ensure!(reply.contains(expected), "expected {expected} in {reply:.200}");
        least = least.min(server.cpu()? - before);
        peak.get_or_insert(server.peak_memory()?);
    }
    Ok((least.as_secs_f64() * 1e3, peak.unwrap_or(idle) - idle))
}
