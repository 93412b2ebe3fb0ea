//! Hang-ups, cancellations and timeouts: a read is dropped, and a write runs to its end.

use std::sync::Arc;
use std::time::Duration;

use mcp_core::{CallerContext, McpContext, mcp_provider};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Mutex, Semaphore, mpsc};
use tokio::task::JoinHandle;

use crate::wire::{Client, HANDSHAKE, Reply, STATELESS, assert_has, user};

/// Its methods wait until a test lets them go on, and report what becomes of them.
pub struct Held {
    go_on: Semaphore,
    report: mpsc::UnboundedSender<&'static str>,
    reports: Mutex<mpsc::UnboundedReceiver<&'static str>>,
}

struct LastWord<'a>(&'a Held, &'static str);

impl Drop for LastWord<'_> {
    fn drop(&mut self) {
        self.0.report.send(self.1).unwrap();
    }
}

#[mcp_provider]
impl Held {
    pub fn new() -> Arc<Self> {
        let (report, reports) = mpsc::unbounded_channel();
        Arc::new(Self { go_on: Semaphore::new(0), report, reports: reports.into() })
    }

    pub fn release(&self, calls: usize) {
        self.go_on.add_permits(calls);
    }

    pub async fn next(&self) -> &'static str {
        let mut reports = self.reports.lock().await;
        tokio::time::timeout(Duration::from_secs(600), reports.recv()).await.unwrap().unwrap()
    }

    /// Calls one of these methods on a task, and waits until it runs. Aborting the task is a hang-up.
    pub async fn start(&self, client: &Client, tool: &'static str) -> JoinHandle<Reply> {
        let client = client.clone();
        let call = tokio::spawn(async move { client.call(tool, json!({})).await });
        assert_eq!(self.next().await, "started");
        call
    }

    #[mcp_tool]
    async fn read(&self) -> &'static str {
        let mut last_word = LastWord(self, "dropped");
        self.report.send("started").unwrap();
        self.go_on.acquire().await.unwrap().forget();
        last_word.1 = "finished";
        "done"
    }

    #[mcp_tool(read_only = false)]
    async fn write(&self, context: &McpContext) -> &'static str {
        self.read().await;
        let outcome = if context.is_cancelled() { "was cancelled" } else { "was wanted" };
        self.report.send(outcome).unwrap();
        outcome
    }

    #[mcp_tool(timeout = "30s")]
    async fn timed_read(&self) -> &'static str {
        self.read().await
    }

    #[mcp_tool(read_only = false, timeout = Duration::from_secs(30))]
    async fn timed_write(&self, context: &McpContext) -> &'static str {
        self.write(context).await
    }

    #[mcp_tool(blocking)]
    fn blocking_read(&self, context: &McpContext) -> &'static str {
        tokio::runtime::Handle::current().block_on(self.write(context))
    }

    #[mcp_tool]
    async fn wait(&self, seconds: u64) -> String {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        seconds.to_string()
    }
}

async fn finishes(held: &Held, outcome: &str) {
    held.release(1);
    assert_eq!([held.next().await, held.next().await], ["finished", outcome]);
}

async fn hang_up(call: JoinHandle<Reply>) {
    call.abort();
    assert!(call.await.unwrap_err().is_cancelled());
}

async fn cancel(client: &Client) {
    assert_eq!(client.notify("notifications/cancelled", json!({ "requestId": 1 })).await.status, 202);
}

#[tokio::test(start_paused = true)]
async fn a_hang_up_drops_a_read() {
    let held = Held::new();
    for client in Client::of(held.clone()).eras() {
        hang_up(held.start(&client, "read").await).await;
        assert_eq!(held.next().await, "dropped");
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_outlives_a_hang_up_which_cancels_only_without_a_handshake() {
    let held = Held::new();
    for (revision, outcome) in [(HANDSHAKE, "was wanted"), (STATELESS, "was cancelled")] {
        hang_up(held.start(&Client::of(held.clone()).speaking(revision), "write").await).await;
        finishes(&held, outcome).await;
    }
}

#[tokio::test]
async fn a_blocking_method_leaves_the_runtime_free_and_sees_a_hang_up() {
    let held = Held::new();
    let client = Client::of(held.clone());
    let call = held.start(&client, "blocking_read").await;
    finishes(&held, "was wanted").await;
    assert_eq!(call.await.unwrap().text(), "was wanted");

    hang_up(held.start(&client, "blocking_read").await).await;
    finishes(&held, "was cancelled").await;
}

#[tokio::test]
async fn a_closed_socket_is_a_hang_up() {
    let held = Held::new();
    let app = axum::Router::new().nest_service("/mcp", Client::of(held.clone()).endpoint);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, app).into_future());

    let mut sockets = Vec::new();
    for tool in ["write", "read"] {
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool } });
        let (body, head) =
            (body.to_string(), "POST /mcp HTTP/1.1\r\nhost: a\r\ncontent-type: application/json");
        let mut socket = TcpStream::connect(address).await.unwrap();
        let request = format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        socket.write_all(request.as_bytes()).await.unwrap();
        assert_eq!(held.next().await, "started");
        sockets.push(socket);
    }
    drop(sockets);
    assert_eq!(held.next().await, "dropped");
    finishes(&held, "was wanted").await;
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_drops_a_read_and_signals_a_write() {
    let held = Held::new();
    let client = Client::of(held.clone()).speaking(HANDSHAKE).connect().await;

    let read = held.start(&client, "read").await;
    cancel(&client).await;
    assert_eq!(held.next().await, "dropped");
    let reply = read.await.unwrap();
    assert_eq!(
        (reply.status, reply.header("content-type"), &*reply.body),
        (200, Some("text/event-stream"), "")
    );

    let write = held.start(&client, "write").await;
    cancel(&client).await;
    finishes(&held, "was cancelled").await;
    assert_eq!(write.await.unwrap().body, "", "a cancelled request gets no reply");
}

#[tokio::test(start_paused = true)]
async fn nobody_cancels_the_call_of_another() {
    let held = Held::new();
    let visitor = Client::of(held.clone()).speaking(HANDSHAKE);
    let ada = visitor.caller(user("ada", &[]));
    let in_session = ada.connect().await;
    for (owner, other) in [
        (visitor.clone(), visitor.clone()),
        (ada.clone(), ada.clone()),
        (visitor.connect().await, visitor.connect().await),
        (in_session.clone(), ada.connect().await),
        (in_session.clone(), in_session.caller(user("bob", &[]))),
        (in_session.clone(), in_session.caller(CallerContext::anonymous())),
    ] {
        let _call = held.start(&owner, "write").await;
        cancel(&other).await;
        finishes(&held, "was wanted").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_timeout_drops_a_read() {
    let held = Held::new();
    let refusal = held.start(&Client::of(held.clone()), "timed_read").await.await.unwrap().refusal();
    assert_eq!((&*refusal, held.next().await), ("The call timed out after 30s.", "dropped"));
}

#[tokio::test(start_paused = true)]
async fn a_write_outlives_its_timeout_and_the_reply_says_so() {
    let held = Held::new();
    let refusal = held.start(&Client::of(held.clone()), "timed_write").await.await.unwrap().refusal();
    assert_has(&refusal, &["timed out", "may still finish"]);
    finishes(&held, "was cancelled").await;
}

#[tokio::test(start_paused = true)]
async fn overlapping_calls_with_one_id_keep_their_own_results() {
    let client = Client::of(Held::new()).speaking(HANDSHAKE).connect().await;
    let wait = async |seconds| client.call("wait", json!({ "seconds": seconds })).await.text();
    assert_eq!(tokio::join!(wait(3), wait(1), wait(2)), ("3".into(), "1".into(), "2".into()));
}

#[tokio::test(start_paused = true)]
async fn a_write_learns_of_its_timeout_after_its_client_has_gone() {
    let held = Held::new();
    hang_up(held.start(&Client::of(held.clone()).speaking(HANDSHAKE), "timed_write").await).await;
    tokio::time::sleep(Duration::from_secs(31)).await;
    finishes(&held, "was cancelled").await;
}
