//! Cancellations and answers that reach another replica than their call did.

use serde_json::{Value, json};

use super::fleet::{Fleet, Replica, Stream, yes};
use crate::wire::{Client, assert_has};

async fn begin(client: &Client, tool: &str) -> Stream {
    Stream::request(client, "tools/call", json!({ "name": tool })).await
}

#[tokio::test]
async fn a_cancellation_stops_the_call_on_the_other_replica() {
    let fleet = Fleet::start().await;
    let client = fleet.a.session().await;
    let mut call = begin(&client, "wait").await;
    assert_eq!(call.next().await["params"]["data"], "waiting");

    let cancelled = fleet.b.serve(&client).notify("notifications/cancelled", json!({ "requestId": 1 })).await;
    assert_eq!((cancelled.status, call.next().await), (202, Value::Null));
}

#[tokio::test]
async fn an_older_clients_answer_reaches_the_replica_that_asked_and_nobody_elses_does() {
    let fleet = Fleet::start().await;
    let (client, stranger) = (fleet.a.session().await, fleet.b.session().await);
    let mut call = begin(&client, "publish").await;
    let question = call.next().await;
    assert_eq!(question["method"], "elicitation/create");

    let answer = |result| json!({ "jsonrpc": "2.0", "id": question["id"], "result": result });
    assert_eq!(stranger.notify("notifications/cancelled", json!({ "requestId": 1 })).await.status, 202);
    assert_eq!(stranger.send(answer(json!({ "action": "decline" }))).await.status, 202);
    let flood = fleet.b.serve(&client).send(answer(json!({ "padding": "x".repeat(64 << 10) }))).await;
    assert_has(&flood.error().to_string(), &["limit of 65536 bytes"]);
    assert_eq!(fleet.b.serve(&client).send(answer(yes())).await.status, 202);
    assert_eq!(call.next().await["result"]["content"][0]["text"], "published");
    assert_eq!((fleet.a.writes(), fleet.b.writes()), (1, 0));
}

#[tokio::test]
async fn request_state_is_good_on_every_replica_with_the_same_signing_key() {
    let fleet = Fleet::start().await;
    let capabilities = json!({ "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} } });
    let mut params = json!({ "name": "publish", "_meta": capabilities });
    params["requestState"] =
        fleet.a.client.request("tools/call", params.clone()).await.result()["requestState"].take();
    params["inputResponses"] = json!({ "sure": yes() });

    let outsider = Replica::new(fleet.backend.store().await, |server| server.signing_key([8; 32]));
    assert_has(&outsider.client.request("tools/call", params.clone()).await.body, &["was not issued"]);
    assert_eq!(fleet.b.client.request("tools/call", params).await.text(), "published");
    assert_eq!((fleet.a.writes(), fleet.b.writes(), outsider.writes()), (0, 1, 0));
}
