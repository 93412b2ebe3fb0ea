//! Questions under 2026-07-28, and the state that a client carries between their rounds.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mcp_core::Limits;
use serde_json::{Value, json};

use super::{CAPABILITIES, Desk, accept, capable, converse, yes};
use crate::wire::{Client, Reply, assert_has, server, user};

async fn round(client: &Client, tool: &str, arguments: Value, state: &Value, answers: Value) -> Reply {
    let params = json!({
        "name": tool,
        "arguments": arguments,
        "requestState": state,
        "inputResponses": answers,
        "_meta": { CAPABILITIES: capable() },
    });
    client.request("tools/call", params).await
}

/// The names of a round's questions, in order, and its state.
#[track_caller]
fn asked(reply: &Reply) -> (String, Value) {
    let mut result = reply.result();
    assert_eq!(result["resultType"], "input_required", "{result}");
    let mut names: Vec<_> = result["inputRequests"].as_object().unwrap().keys().cloned().collect();
    names.sort();
    (names.join(" "), result["requestState"].take())
}

/// The state of a call to delete item 7.
async fn begin(client: &Client) -> Value {
    asked(&round(client, "delete", json!({ "id": 7, "force": true }), &Value::Null, Value::Null).await).1
}

async fn confirm(client: &Client, state: &Value) -> Reply {
    round(client, "delete", json!({ "force": true, "id": 7 }), state, json!({ "sure": yes() })).await
}

#[track_caller]
fn assert_refused(reply: &Reply, cause: &str) {
    assert_eq!(reply.codes(), (200, -32602));
    assert_has(&reply.body, &["requestState", cause]);
}

fn named(name: &str) -> Value {
    accept(json!({ "name": name }))
}

#[tokio::test]
async fn questions_share_a_round_and_their_answers_travel_in_the_state() {
    let client = Client::of(Desk::default());
    let mut state = Value::Null;
    for (answers, next) in [
        (json!({}), "guest host"),
        (json!({ "host": named("Ada"), "guest": { "nonsense": 1 }, "unasked": 5, "sure": yes() }), "guest"),
        (json!({ "guest": named("Bob") }), "sure"),
        (json!({}), "sure"),
    ] {
        let names;
        (names, state) = asked(&round(&client, "book", json!({}), &state, answers).await);
        assert_eq!(names, next);
    }
    // What was confirmed cannot be swapped afterwards.
    let last =
        round(&client, "book", json!({}), &state, json!({ "sure": yes(), "host": named("Eve") })).await;
    assert_eq!((last.text(), &last.result()["resultType"]), ("Ada and Bob".into(), &json!("complete")));
}

#[tokio::test]
async fn a_form_takes_an_answer_without_state_but_a_confirmation_does_not() {
    let desk = Arc::new(Desk::default());
    let client = Client::of(desk.clone());
    assert_eq!(
        round(&client, "greet", json!({}), &Value::Null, json!({ "guest": named("Ada") })).await.text(),
        "Ada None"
    );
    assert_eq!(asked(&confirm(&client, &Value::Null).await).0, "sure");
    assert_eq!(
        asked(&round(&client, "sign_in", json!({}), &Value::Null, json!({ "page": yes() })).await).0,
        "page"
    );
    assert_eq!(desk.deleted.load(SeqCst), 0);
    assert_eq!(round(&client, "greet", json!({}), &Value::Null, json!([])).await.codes(), (200, -32602));
}

#[tokio::test]
async fn state_that_is_changed_anywhere_is_refused_before_the_method_runs() {
    let desk = Arc::new(Desk::default());
    let client = Client::of(desk.clone());
    let state = begin(&client).await;
    let text = state.as_str().unwrap();
    for at in 0..text.len() {
        let other = if &text[at..=at] == "A" { "B" } else { "A" };
        for changed in [[&text[..at], other, &text[at + 1..]].concat(), text[..at].to_owned()] {
            assert_refused(&confirm(&client, &json!(changed)).await, "not issued");
        }
    }
    assert_refused(&confirm(&client, &json!(7)).await, "must be a string");
    assert_eq!(desk.begun.load(SeqCst), 1);
    assert_eq!(confirm(&client, &state).await.text(), "deleted");
}

#[tokio::test]
async fn state_is_bound_to_its_principal_its_item_and_its_arguments() {
    let anonymous = Client::of(Desk::default());
    let ada = anonymous.caller(user("ada", &[]));
    let (state, sure) = (begin(&ada).await, json!({ "sure": yes() }));
    for reply in [
        confirm(&anonymous.caller(user("bob", &[])), &state).await,
        confirm(&anonymous, &state).await,
        confirm(&ada, &begin(&anonymous).await).await,
        round(&ada, "delete", json!({ "id": 8, "force": true }), &state, sure.clone()).await,
        round(&ada, "delete", json!({ "id": 7 }), &state, sure.clone()).await,
        round(&ada, "purge", json!({ "id": 7, "force": true }), &state, sure).await,
    ] {
        assert_refused(&reply, "not issued");
    }
    let (_, of_the_tool) = asked(&round(&ada, "greet", json!({}), &Value::Null, Value::Null).await);
    assert_refused(
        &ada.request("prompts/get", json!({ "name": "greet", "requestState": of_the_tool })).await,
        "not issued",
    );
}

#[tokio::test]
async fn a_confirmation_can_be_replayed_until_its_wording_changes() {
    let desk = Arc::new(Desk::default());
    let client = Client::of(desk.clone());
    let state = begin(&client).await;
    for _ in 0..2 {
        assert_eq!(confirm(&client, &state).await.text(), "deleted");
    }
    desk.price.store(100, SeqCst);
    assert_has(&confirm(&client, &state).await.body, &["input_required", "Delete it for 100?"]);
    assert_eq!(desk.deleted.load(SeqCst), 2);
}

#[tokio::test]
async fn state_expires() {
    let client = Client::new(server(Desk::default()).limits(Limits::new().answer_time(Duration::ZERO)));
    let state = begin(&client).await;
    // State goes by the wall clock, in milliseconds.
    std::thread::sleep(Duration::from_millis(5));
    assert_refused(&confirm(&client, &state).await, "expired");
}

#[tokio::test]
async fn replicas_share_state_only_with_the_same_key() {
    let replica = |key: u8| Client::new(server(Desk::default()).signing_key([key; 32]));
    let state = begin(&replica(1)).await;
    assert_eq!(confirm(&replica(1), &state).await.text(), "deleted");
    assert_refused(&confirm(&replica(2), &state).await, "not issued");
    assert_refused(
        &confirm(&Client::of(Desk::default()), &begin(&Client::of(Desk::default())).await).await,
        "not issued",
    );
    assert_has(&server(Desk::default()).signing_key("short").build().unwrap_err().to_string(), &["32 bytes"]);
}

#[tokio::test]
async fn a_read_that_depends_on_an_answer_is_not_cached() {
    let params = json!({ "uri": "desk://guest" });
    let (_, reply) = converse(&Client::of(Desk::default()), "resources/read", params, &[named("Ada")]).await;
    assert_eq!((&reply["result"]["ttlMs"], &reply["result"]["cacheScope"]), (&json!(0), &json!("private")));
}
