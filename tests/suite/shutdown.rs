//! Stopping a server that has open streams and running writes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use mcp_core::{McpContext, mcp_provider};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};

use crate::changes::{listen, serve};
use crate::events::{Events, each};
use crate::wire::{HANDSHAKE, assert_has, server};

#[derive(Default)]
struct Ledger(AtomicU32);

#[mcp_provider]
impl Ledger {
    #[mcp_tool(read_only = false)]
    async fn post(&self) -> &str {
        sleep(Duration::from_secs(60)).await;
        self.0.fetch_add(1, SeqCst);
        "posted"
    }

    #[mcp_tool]
    fn balance(&self) -> String {
        self.0.load(SeqCst).to_string()
    }

    #[mcp_tool(read_only = false)]
    async fn close(&self, context: &McpContext) -> String {
        format!("{:?}", context.confirm("sure", "Close the books?").await)
    }
}

#[tokio::test(start_paused = true)]
async fn it_waits_for_running_writes_and_refuses_new_ones() {
    for era in 0..2 {
        let ledger = Arc::new(Ledger::default());
        let (server, client) = serve(server(ledger.clone()));
        let client = &client.eras()[era];
        let after = |seconds| sleep(Duration::from_secs(seconds));
        tokio::join!(
            async { assert_eq!(client.call("post", json!({})).await.text(), "posted") },
            async {
                after(1).await;
                timeout(Duration::from_secs(1), client.call("post", json!({}))).await.unwrap_err();
                server.shutdown().await;
                assert_eq!(ledger.0.load(SeqCst), 2, "the write whose client hung up counts too");
            },
            async {
                after(3).await;
                assert_has(&client.call("post", json!({})).await.body, &["MCP_UNAVAILABLE", "shutting down"]);
                assert_eq!(client.call("balance", json!({})).await.text(), "0");
            },
        );
    }
}

#[tokio::test]
async fn it_ends_streams_of_changes_and_opens_no_more() {
    let (server, client) = serve(server(Ledger::default()).change_notifications());
    let [older, stateless] = client.eras();
    let (mut session, mut subscription) = (listen(&older, &[]).await, listen(&stateless, &[]).await);
    server.shutdown().await;

    assert!(session.rest().await.is_empty());
    let [last] = &subscription.rest().await[..] else { panic!("a subscription ends with its result") };
    assert_eq!((&last["id"], &last["result"]["resultType"]), (&json!(1), &json!("complete")));
    assert_eq!(last["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"], 1);

    assert_eq!(older.http("GET", "").await.codes(), (503, -31503));
    assert_eq!(
        stateless.request("subscriptions/listen", json!({ "notifications": {} })).await.codes(),
        (200, -31503)
    );
}

#[tokio::test(start_paused = true)]
async fn it_does_not_wait_for_a_user() {
    let (server, client) = serve(server(Ledger::default()));
    let client = client.speaking(HANDSHAKE);
    let terms = json!({ "protocolVersion": HANDSHAKE, "capabilities": { "elicitation": {} } });
    let client =
        client.header("mcp-session-id", client.request("initialize", terms).await.header("mcp-session-id"));
    let mut events = Events::request(&client, "tools/call", json!({ "name": "close" })).await;
    timeout(Duration::from_secs(1), server.shutdown()).await.unwrap();
    assert_eq!(each(&events.rest().await, "/result/content/0/text").last().unwrap(), "Err(Unanswered)");
}

#[tokio::test]
async fn the_graceful_shutdown_of_axum_ends_while_a_client_listens() {
    let (server, client) = serve(server(Ledger::default()).change_notifications());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut socket = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    let (stop, stopped) = tokio::sync::oneshot::channel();
    let serving = axum::serve(listener, axum::Router::new().nest_service("/mcp", client.endpoint));
    let serving = serving.with_graceful_shutdown(async move {
        stopped.await.unwrap();
        server.shutdown().await;
    });
    let serving = tokio::spawn(serving.into_future());

    socket
        .write_all(b"GET /mcp HTTP/1.1\r\nHost: localhost\r\nAccept: text/event-stream\r\n\r\n")
        .await
        .unwrap();
    let mut response = String::from(char::from(socket.read_u8().await.unwrap()));
    stop.send(()).unwrap();
    serving.await.unwrap().unwrap();
    socket.read_to_string(&mut response).await.unwrap();
    assert!(response.starts_with("HTTP/1.1 200") && response.ends_with("0\r\n\r\n"), "{response}");
}
