//! Many callers at once, some of them careless. Each reply must be right and its own, and memory must level off.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::client::{Client, HANDSHAKE, Reply, STATELESS, TEXT, expect, refusal};
use crate::process::Process;

const CALLERS: u64 = 32;

struct Caller {
    address: SocketAddr,
    client: Client,
    rng: fastrand::Rng,
    /// Replies that it has stopped reading. It hangs up on the oldest.
    neglected: VecDeque<(Client, Reply)>,
}

/// Memory may end up to `drift` MiB above the most that it was in the first half.
pub async fn run(requests: u64, drift: f64) -> Result<()> {
    let (server, began) = (Process::with_tables("small")?, Instant::now());
    let mut callers = Vec::new();
    for number in 0..CALLERS {
        let client = server.client(&format!("{}-{number}", ["admin", "user"][number as usize % 2])).await?;
        let rng = fastrand::Rng::with_seed(number);
        callers.push(Caller { address: server.address, client, rng, neglected: VecDeque::new() });
    }
    let mut memory = Vec::new();
    for tenth in 0..10 {
        let next = Arc::new(AtomicU64::new(tenth * requests / 10));
        let end = (tenth + 1) * requests / 10;
        let running: JoinSet<_> =
            callers.into_iter().map(|caller| caller.work(Arc::clone(&next), end)).collect();
        callers = running.join_all().await.into_iter().collect::<Result<_>>()?;
        memory.push(server.memory()?);
    }
    let (took, cpu, peak) = (began.elapsed(), server.cpu()?, server.peak_memory()?);
    println!(
        "\n{requests} mixed requests were answered rightly in {took:.0?}, with {cpu:.0?} of server CPU."
    );
    println!("Memory after each tenth, in MiB: {memory:.1?}. Its peak was {peak:.1}.");

    let early = memory[..5].iter().copied().fold(0.0, f64::max);
    let late = memory[8..].iter().copied().fold(f64::MAX, f64::min);
    ensure!(late < early + drift, "memory has not levelled off");
    drop(callers);
    wind_down(&server).await
}

/// Once every caller has hung up, each read has been dropped and each write has ended.
async fn wind_down(server: &Process) -> Result<()> {
    let (mut client, deadline) = (server.client("watcher").await?, Instant::now() + Duration::from_secs(10));
    loop {
        match expect(&client.call("unfinished", json!({})).await?, TEXT, "0 methods, 0 writes") {
            Err(_) if Instant::now() < deadline => tokio::time::sleep(Duration::from_millis(50)).await,
            settled => return settled,
        }
    }
}

impl Caller {
    async fn work(mut self, next: Arc<AtomicU64>, end: u64) -> Result<Self> {
        while let number = next.fetch_add(1, Relaxed)
            && number < end
        {
            // Half of all requests share one id.
            self.client.id = if self.rng.bool() { 1 } else { number };
            self.client.revision = [STATELESS, HANDSHAKE, "2025-03-26"][self.rng.usize(..3)];
            let token = format!("request{number}");
            let step = tokio::time::timeout(Duration::from_secs(60), self.step(&token)).await;
            step.context("no reply").flatten().context(token)?;
        }
        Ok(self)
    }

    async fn step(&mut self, token: &str) -> Result<()> {
        let (client, arguments) = (&mut self.client, json!({ "token": token }));
        let (own, admin) = (format!("{} {token}", client.user), client.user.starts_with("admin"));
        match self.rng.u32(..1000) {
            0..400 => expect(&client.call("echo", arguments).await?, TEXT, own),
            400..550 => expect(&client.call("steps", arguments).await?, TEXT, own),
            550..650 => {
                let order =
                    client.call("order", json!({ "lines": [{ "sku": token, "quantity": "2" }] })).await?;
                expect(&order, TEXT, format!(r#"{{"result":[{{"sku":"{token}","quantity":2}}]}}"#))
            }
            650..730 => {
                let uri = format!("soak://page-{token}.txt");
                expect(
                    &client.request("resources/read", json!({ "uri": uri })).await?,
                    "/result/contents/0/text",
                    own,
                )
            }
            730..780 => {
                let prompt = json!({ "name": "greet", "arguments": arguments });
                expect(&client.request("prompts/get", prompt).await?, "/result/messages/0/content/text", own)
            }
            780..850 if admin => expect(&client.call("secret", arguments).await?, TEXT, own),
            780..850 => {
                expect(&client.call("secret", arguments).await?, "/error/message", "Unknown tool: secret")
            }
            850..860 => {
                let list = client.request("tools/list", json!({})).await?;
                expect(&list, "/result/tools/2/name", if admin { "secret" } else { "steps" })
            }
            860..890 => says(&client.call("echo", json!({ token: 1 })).await?, token),
            890..910 => {
                let cut_short = client.send(client.post(), format!(r#"{{"id":"{token}"#)).await?;
                expect(&cut_short.only().await?, "/error/code", -32700)
            }
            910..930 => {
                let crashed = client.call("crash", arguments).await?;
                ensure!(!crashed.to_string().contains(token), "a panic's message got out: {crashed}");
                says(&crashed, "internal error")
            }
            930..960 => {
                let mut stream = client.watch("steps", arguments, token).await?;
                for step in 0..2 {
                    let report =
                        json!({ "progressToken": token, "progress": step, "total": 2, "message": token });
                    expect(&stream.next().await?, "/params", report)?;
                }
                expect(&stream.only().await?, TEXT, own)
            }
            960..970 => self.abandon_session().await,
            970..980 => self.hang_up(token).await,
            980..989 => self.confirm_in_rounds(token, own).await,
            989..999 => self.confirm_on_stream(token, own).await,
            _ => self.stall().await,
        }
    }

    /// This caller, on a connection that can be given up.
    async fn another_line(&self) -> Result<Client> {
        Client::connect(self.address, &self.client.user).await
    }

    fn neglect(&mut self, client: Client, reply: Reply) {
        self.neglected.push_front((client, reply));
        self.neglected.truncate(4);
    }

    async fn abandon_session(&mut self) -> Result<()> {
        self.client.initialize().await?;
        let reply =
            self.client.request("resources/subscribe", json!({ "uri": crate::idle::WATCHED })).await?;
        expect(&reply, "/result", json!({})).or_else(|_| says(&reply, "Too many sessions"))
    }

    async fn hang_up(&mut self, token: &str) -> Result<()> {
        let mut client = self.another_line().await?;
        client.revision = self.client.revision;
        let mut stream =
            client.watch(if self.rng.bool() { "hold" } else { "store" }, json!({}), token).await?;
        expect(&stream.next().await?, "/params/progressToken", token)
    }

    async fn confirm_in_rounds(&mut self, token: &str, own: String) -> Result<()> {
        self.client.revision = STATELESS;
        let mut params = json!({ "name": "ask", "arguments": { "token": token } });
        let mut round = self.client.request("tools/call", params.clone()).await?;
        expect(&round, "/result/inputRequests/sure/params/message", token)?;
        if self.rng.bool() {
            return Ok(());
        }
        params["requestState"] = round["result"]["requestState"].take();
        params["inputResponses"]["sure"] = yes();
        expect(&self.client.request("tools/call", params).await?, TEXT, own)
    }

    async fn confirm_on_stream(&mut self, token: &str, own: String) -> Result<()> {
        self.client.initialize().await?;
        let mut asked = self.another_line().await?;
        (asked.revision, asked.session) = (HANDSHAKE, self.client.session.clone());
        let mut stream = asked.watch("ask", json!({ "token": token }), token).await?;
        let question = stream.next().await?;
        expect(&question, "/params/message", token)?;
        if self.rng.bool() {
            self.neglect(asked, stream);
            return Ok(());
        }
        let answer = json!({ "jsonrpc": "2.0", "id": question["id"], "result": yes() });
        self.client.send(self.client.post(), answer.to_string()).await?.only().await?;
        expect(&stream.only().await?, TEXT, own)
    }

    async fn stall(&mut self) -> Result<()> {
        let mut client = self.another_line().await?;
        client.revision = HANDSHAKE;
        let mut stream = client.watch("chatter", json!({}), "").await?;
        expect(&stream.next().await?, "/method", "notifications/message")?;
        self.neglect(client, stream);
        Ok(())
    }
}

fn yes() -> Value {
    json!({ "action": "accept", "content": { "confirm": true } })
}

fn says(reply: &Value, words: &str) -> Result<()> {
    ensure!(refusal(reply)?.contains(words), "expected `{words}` in {reply}");
    Ok(())
}
