//! What is stored and published, letter for letter. During an upgrade two releases share a store, so a fixture
//! here may be added to, and must always stay readable.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use mcp_core::async_trait;
use mcp_core::store::{Budget, Inbox, Owner, Slot, Store, StoreError, Swap};
use serde_json::{Value, json};

use super::fleet::{Replica, Stream, ask_of_task, start_task, task_with_status, yes};
use crate::backend::Backend;
use crate::wire::{Client, HANDSHAKE, assert_has, user};

const SESSION_ID: &str = "2025-11-25.1.000102030405060708090a0b0c0d0e0f";
const TASK_ID: &str = "000102030405060708090a0b0c0d0e0f";
const SESSION: &str = r#"{"stage":"ready","level":"debug","topics":[1732745242089762448]}"#;

/// A store that keeps a transcript of writes, and in which one value is already there.
#[derive(Clone)]
struct Witness {
    store: Arc<dyn Store>,
    planted: Arc<Mutex<Option<(String, Bytes)>>>,
    written: Arc<Mutex<Vec<(String, String)>>>,
}

impl Witness {
    async fn new(backend: &Backend) -> (Self, Replica) {
        let (planted, written) = Default::default();
        let witness = Self { store: Arc::new(backend.store().await), planted, written };
        (witness.clone(), Replica::new(witness, |server| server))
    }

    fn plant(&self, place: String, value: &'static str) {
        *self.planted.lock().unwrap() = Some((place, value.into()));
    }

    fn note(&self, place: String, value: &[u8]) {
        self.written.lock().unwrap().push((place, String::from_utf8(value.into()).unwrap()));
    }

    fn written(&self, place: &str) -> Vec<String> {
        let written = self.written.lock().unwrap();
        written.iter().filter(|(to, _)| to == place).map(|(_, value)| value.clone()).collect()
    }
}

fn place(slot: Slot<'_>) -> String {
    format!("{} {}", slot.table.name, slot.key)
}

#[async_trait]
impl Store for Witness {
    async fn get(&self, slot: Slot<'_>) -> Result<Option<Bytes>, StoreError> {
        let planted = self.planted.lock().unwrap().take_if(|(planted, _)| *planted == place(slot));
        if let Some((_, value)) = planted {
            assert_eq!(self.store.swap(slot, None, Some(value)).await?, Swap::Done);
        }
        self.store.get(slot).await
    }

    async fn swap(&self, slot: Slot<'_>, old: Option<&[u8]>, new: Option<Bytes>) -> Result<Swap, StoreError> {
        self.note(place(slot), new.as_deref().unwrap_or_default());
        self.store.swap(slot, old, new).await
    }

    async fn spend(&self, owner: Owner<'_>, budgets: &[Budget<'_>]) -> Result<Option<Duration>, StoreError> {
        self.store.spend(owner, budgets).await
    }

    fn publish(&self, event: Bytes) -> Result<(), StoreError> {
        self.note("events".to_owned(), &event);
        self.store.publish(event)
    }

    fn subscribe(&self, inbox: Inbox) {
        self.store.subscribe(inbox);
    }
}

fn ada(replica: &Replica) -> Client {
    replica.client.caller(user("ada", &[]))
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[tokio::test]
async fn a_session_is_written_as_in_format_1() {
    let backend = Backend::start();
    let (witness, replica) = Witness::new(&backend).await;
    let client = ada(&replica).speaking(HANDSHAKE);
    let opened = client.initialize().await;
    let id = opened.header("mcp-session-id").unwrap();
    let client = client.header("mcp-session-id", id);
    client.notify("notifications/initialized", json!({})).await;
    client.request("logging/setLevel", json!({ "level": "debug" })).await.result();
    client.request("resources/subscribe", json!({ "uri": "site://pages/home" })).await.result();

    assert_eq!(
        witness.written(&format!("sessions {id}:ada")),
        [r#"{"stage":"opened"}"#, r#"{"stage":"ready"}"#, r#"{"stage":"ready","level":"debug"}"#, SESSION]
    );
}

#[tokio::test]
async fn a_session_and_events_of_format_1_are_read() {
    let backend = Backend::start();
    let (witness, replica) = Witness::new(&backend).await;
    witness.plant(format!("sessions {SESSION_ID}:ada"), SESSION);
    let client = ada(&replica).speaking(HANDSHAKE).header("mcp-session-id", SESSION_ID);
    assert_has(&client.call("chatter", json!({})).await.body, &["a detail"]);

    let mut stream = Stream::of_session(&client).await;
    witness.publish(r#"["other",{"of_a_later_release":{}}]"#.into()).unwrap();
    witness.publish(r#"["other",{"resource_updated":{"uri":"site://pages/home"}}]"#.into()).unwrap();
    assert_eq!(stream.next().await["params"]["uri"], "site://pages/home");
}

#[tokio::test]
async fn events_are_published_as_in_format_1() {
    let backend = Backend::start();
    let (witness, replica) = Witness::new(&backend).await;
    witness.plant(format!("sessions {SESSION_ID}:ada"), SESSION);
    let client = ada(&replica).speaking(HANDSHAKE).header("mcp-session-id", SESSION_ID);
    client.notify("notifications/cancelled", json!({ "requestId": 7 })).await;
    client.send(json!({ "jsonrpc": "2.0", "id": "q", "result": { "action": "decline" } })).await;
    client.request("resources/unsubscribe", json!({ "uri": "site://pages/home" })).await;
    client.http("DELETE", "").await;
    replica.server.resource_updated("site://pages/home");
    replica.server.resource_list_changed("site://pages/home");
    witness.plant(format!("tasks {TASK_ID}:ada"), r#"{"tool":"wait"}"#);
    ask_of_task(&ada(&replica), "tasks/cancel", json!({ "taskId": TASK_ID })).await;

    let events = witness.written("events");
    let events: Vec<_> =
        events.iter().map(|event| parse(&event.replace(SESSION_ID, "ID"))[1].take()).collect();
    let expected = [
        r#"{"cancelled":{"call":"7\nID:ada"}}"#,
        r#"{"answered":{"question":"\"q\"\nID:ada","answer":"{\"action\":\"decline\"}"}}"#,
        r#"{"subscribed":{"session":"ID:ada","topic":1732745242089762448,"subscribed":false}}"#,
        r#"{"streams_ended":{"session":"ID:ada","except":null}}"#,
        r#"{"resource_updated":{"uri":"site://pages/home"}}"#,
        r#"{"resource_list_changed":{"uri":"site://pages/home"}}"#,
        r#"{"task_changed":{"key":"000102030405060708090a0b0c0d0e0f:ada"}}"#,
    ];
    assert_eq!(events, expected.map(parse));
}

const WORKING: &str = r#"{"tool":"publish","created":1800000000000,"updated":1800000000000,"heard":9000000000000,
    "message":null,"questions":{},"answers":{},"cancel":false,"ending":null}"#;
const ASKING: &str = r#"{"tool":"publish","created":1800000000000,"updated":1800000000000,"heard":9000000000000,
    "message":null,"questions":{"sure-1":{"method":"elicitation/create","params":{"message":"Publish?",
    "requestedSchema":{"type":"object","properties":{"confirm":{"type":"boolean","title":"Confirm"}},
    "required":["confirm"]}}}},"answers":{},"cancel":false,"ending":null}"#;
const ANSWERED: &str = r#"{"tool":"publish","created":1800000000000,"updated":1800000000000,"heard":9000000000000,
    "message":null,"questions":{},"answers":{"sure-1":{"action":"accept","content":{"confirm":true}}},
    "cancel":false,"ending":null}"#;
const COMPLETED: &str = r#"{"tool":"publish","created":1800000000000,"updated":1800000000000,"heard":9000000000000,
    "message":null,"questions":{},"answers":{},"cancel":false,"ending":{"result":{"resultType":"complete",
    "content":[{"type":"text","text":"published"}],
    "_meta":{"io.modelcontextprotocol/serverInfo":{"name":"test","version":"1.2.3"}}}}}"#;
const FAILED: &str =
    r#"{"tool":"publish","created":1800000000000,"ending":{"error":{"code":-32603,"message":"no"}}}"#;
const CANCELLED: &str =
    r#"{"tool":"publish","created":1800000000000,"cancel":true,"ending":"cancelled","later":1}"#;

#[tokio::test]
async fn a_task_is_written_as_in_format_1() {
    let backend = Backend::start();
    let (witness, replica) = Witness::new(&backend).await;
    let client = ada(&replica);
    let task = start_task(&client, "publish").await;
    task_with_status(&client, &task, "input_required").await;
    let answer = json!({ "taskId": task["taskId"], "inputResponses": { "sure-1": yes() } });
    ask_of_task(&client, "tasks/update", answer).await.result();
    task_with_status(&client, &task, "completed").await;

    let timeless = |json: &str| {
        let mut record = parse(json);
        for time in ["created", "updated", "heard"] {
            assert!(record[time].take().as_u64().unwrap() > 1_700_000_000_000);
        }
        record
    };
    let written = witness.written(&format!("tasks {}:ada", task["taskId"].as_str().unwrap()));
    let written: Vec<_> = written.iter().map(|json| timeless(json)).collect();
    for fixture in [WORKING, ASKING, ANSWERED, COMPLETED] {
        assert!(written.contains(&timeless(fixture)), "{fixture} is not in {written:#?}");
    }
}

#[tokio::test]
async fn tasks_of_format_1_are_read() {
    let backend = Backend::start();
    let (witness, replica) = Witness::new(&backend).await;
    let fixtures = [
        (WORKING, "/status", "working"),
        (ASKING, "/inputRequests/sure-1/params/message", "Publish?"),
        (ANSWERED, "/status", "working"),
        (COMPLETED, "/result/content/0/text", "published"),
        (FAILED, "/error/message", "no"),
        (CANCELLED, "/status", "cancelled"),
    ];
    for (number, (fixture, pointer, expected)) in fixtures.into_iter().enumerate() {
        let id = format!("{number:032x}");
        witness.plant(format!("tasks {id}:ada"), fixture);
        let task = ask_of_task(&ada(&replica), "tasks/get", json!({ "taskId": id })).await.result();
        assert_eq!(task.pointer(pointer), Some(&json!(expected)), "{task}");
        assert_eq!(task["createdAt"], "2027-01-15T08:00:00.000Z");
    }
}
