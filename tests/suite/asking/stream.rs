//! Questions before 2026-07-28, which are requests on the reply's stream.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mcp_core::{Limits, Revision};
use serde_json::{Value, json};

use super::{Desk, accept, capable, declaring, respond, yes};
use crate::events::{Events, each};
use crate::wire::{Client, HANDSHAKE, assert_has, server, user};

const TEXT: &str = "/result/content/0/text";

async fn connected(client: Client) -> Client {
    declaring(&client.speaking(HANDSHAKE), &capable()).await
}

/// A call that has come to its first question.
async fn begin(client: &Client, params: Value) -> (Events, Value) {
    let mut events = Events::request(client, "tools/call", params).await;
    let question = events.next().await.unwrap();
    (events, question)
}

#[tokio::test]
async fn questions_that_are_put_together_can_be_answered_in_any_order() {
    let client = connected(Client::of(Desk::default())).await;
    let (mut events, host) = begin(&client, json!({ "name": "book" })).await;
    respond(&client, &events.next().await.unwrap(), &accept(json!({ "name": "Bob" }))).await;
    assert_eq!(events.so_far(), [Value::Null; 0]);
    respond(&client, &host, &accept(json!({ "name": "Ada" }))).await;
    respond(&client, &events.next().await.unwrap(), &yes()).await;
    assert_eq!(each(&events.rest().await, TEXT), ["Ada and Bob"]);
}

#[tokio::test]
async fn only_the_same_session_and_principal_can_answer() {
    let ada = connected(Client::of(Desk::default()).caller(user("ada", &[]))).await;
    let (mut events, question) = begin(&ada, json!({ "name": "outcome" })).await;
    for stranger in
        [ada.caller(user("bob", &[])), ada.header("mcp-session-id", None), connected(ada.clone()).await]
    {
        respond(&stranger, &question, &yes()).await;
    }
    respond(&ada, &question, &json!({ "action": "decline" })).await;
    respond(&ada, &question, &yes()).await;
    assert_eq!(each(&events.rest().await, TEXT), ["Err(Declined)"]);
}

#[tokio::test]
async fn an_error_is_no_answer_and_nonsense_is_an_invalid_one() {
    let client = connected(Client::of(Desk::default())).await;
    for (key, value, outcome) in [
        ("error", json!({ "code": -32601, "message": "no" }), "Err(Unanswered)"),
        ("result", json!({ "action": "maybe" }), "Err(Invalid("),
        ("result", json!("accept"), "Err(Invalid("),
    ] {
        let (mut events, question) = begin(&client, json!({ "name": "outcome" })).await;
        client.send(json!({ "jsonrpc": "2.0", "id": question["id"], key: value })).await;
        assert_has(&each(&events.rest().await, TEXT)[0], &[outcome]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_question_whose_time_runs_out_is_withdrawn() {
    let limits = Limits::new().answer_time(Duration::from_secs(40));
    let client = connected(Client::new(server(Desk::default()).limits(limits))).await;
    let start = tokio::time::Instant::now();
    let (mut events, question) = begin(&client, json!({ "name": "outcome" })).await;
    let rest = events.rest().await;
    assert_eq!(each(&rest, "/method"), ["notifications/cancelled", ""]);
    assert_eq!(rest[0]["params"], json!({ "requestId": question["id"] }));
    assert_eq!((each(&rest[1..], TEXT), start.elapsed().as_secs()), (vec!["Err(Unanswered)".into()], 40));
}

#[tokio::test(start_paused = true)]
async fn a_write_stops_waiting_when_its_client_hangs_up() {
    let desk = Arc::new(Desk::default());
    let client = connected(Client::new(server(desk.clone()).limits(Limits::new().calls(2)))).await;
    let (events, question) = begin(&client, json!({ "name": "delete", "arguments": { "id": 7 } })).await;
    assert_eq!(client.call("outcome", json!({})).await.codes(), (200, -31503));
    drop(events);
    tokio::time::sleep(Duration::from_secs(1)).await;
    respond(&client, &question, &yes()).await;
    assert_eq!(begin(&client, json!({ "name": "outcome" })).await.1["method"], "elicitation/create");
    assert_eq!(desk.deleted.load(SeqCst), 0);
}

#[tokio::test]
async fn a_client_that_takes_no_stream_cannot_be_asked() {
    let client = connected(Client::of(Desk::default())).await.header("accept", "application/json");
    assert_eq!(client.call("outcome", json!({})).await.text(), "Err(Unsupported)");
}

#[tokio::test(start_paused = true)]
async fn a_question_is_withdrawn_when_its_call_times_out() {
    let client = connected(Client::of(Desk::default())).await;
    let (mut events, question) = begin(&client, json!({ "name": "hurried" })).await;
    let rest = events.rest().await;
    assert_eq!(rest[0]["params"], json!({ "requestId": question["id"] }));
    assert_has(&each(&rest[1..], TEXT)[0], &["timed out"]);
}

#[tokio::test]
async fn a_client_is_asked_only_what_the_agreed_revision_has() {
    for (revision, tool) in [(Revision::V2025_06_18, "sign_in"), (Revision::V2025_03_26, "greet")] {
        let client = declaring(&Client::of(Desk::default()).speaking(revision), &capable()).await;
        assert_has(&client.call(tool, json!({})).await.refusal(), &["this client cannot ask"]);
    }
}
