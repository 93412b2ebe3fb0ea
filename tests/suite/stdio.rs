//! One message a line, over a pair of pipes.

use std::io::{self, BufRead, BufReader, Lines, PipeReader, PipeWriter, Write};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use bytes::Bytes;
use mcp_core::store::{Budget, Inbox, Owner, Slot, Store, StoreError, Swap};
use mcp_core::{AskError, CallerContext, Limits, McpContext, Server, ServerBuilder, mcp_provider};
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::events::each;
use crate::wire::{HANDSHAKE, STATELESS, assert_has, server, user};

const TEXT: &str = "/result/content/0/text";

#[derive(Default)]
struct Shop {
    go_on: Notify,
    written: AtomicU32,
}

#[mcp_provider]
impl Shop {
    #[mcp_tool]
    fn echo(&self, text: String) -> String {
        text
    }

    #[mcp_tool(required_role = "owner")]
    async fn whoami(&self, caller: &CallerContext) -> String {
        tokio::task::yield_now().await;
        caller.principal().unwrap().to_owned()
    }

    #[mcp_tool]
    async fn wait(&self) -> &str {
        self.go_on.notified().await;
        "waited"
    }

    #[mcp_tool(read_only = false)]
    async fn write(&self, context: &McpContext) -> &str {
        context.progress(1, 2, "");
        self.go_on.notified().await;
        self.written.fetch_add(1, SeqCst);
        "written"
    }

    #[mcp_tool]
    async fn ask(&self, context: &McpContext) -> Result<&str, AskError> {
        context.confirm("sure", "Sure?").await.map(|()| "confirmed")
    }

    #[mcp_tool]
    fn tenant(&self, #[mcp_param(inject)] tenant: &u8) -> String {
        tenant.to_string()
    }

    #[mcp_resource(uri = "shop://stock")]
    fn stock(&self) {}
}

/// The client's end of a server that runs on a thread and a runtime of its own, as a child process does.
struct Child {
    server: Server,
    input: Option<PipeWriter>,
    output: Lines<BufReader<PipeReader>>,
    serving: JoinHandle<io::Result<()>>,
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

impl Child {
    fn start(builder: ServerBuilder) -> Self {
        let ((stdin, input), (output, stdout)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let server = builder.build().unwrap();
        let child = server.clone();
        let serve = move || {
            runtime()
                .block_on(child.stdio(user("ada", &["owner"])).extension(7_u8).streams(stdin, stdout).serve())
        };
        Self {
            server,
            input: Some(input),
            output: BufReader::new(output).lines(),
            serving: std::thread::spawn(serve),
        }
    }

    fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    fn send(&mut self, message: Value) {
        self.write(format!("{message}\n"));
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.output.next().unwrap().unwrap()).unwrap()
    }

    fn exchange(&mut self, message: Value) -> Value {
        self.send(message);
        self.next()
    }

    fn shake_hands(&mut self) {
        let terms = json!({ "protocolVersion": HANDSHAKE, "capabilities": { "elicitation": {} } });
        assert_eq!(
            self.exchange(request(0, "initialize", terms))["result"]["protocolVersion"],
            HANDSHAKE.as_str()
        );
    }

    /// Ends the input, and returns all that is written until the server has ended well.
    fn finish(mut self) -> Vec<Value> {
        self.input = None;
        let rest = self.output.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
        self.serving.join().unwrap().unwrap();
        rest
    }
}

fn request(id: u32, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

fn call(id: u32, tool: &str) -> Value {
    request(id, "tools/call", json!({ "name": tool, "_meta": { "progressToken": id } }))
}

fn echo(id: u32, text: &str) -> Value {
    request(id, "tools/call", json!({ "name": "echo", "arguments": { "text": text } }))
}

fn cancel(id: u32) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } })
}

fn stateless(mut request: Value) -> Value {
    let meta = &mut request["params"]["_meta"];
    meta["io.modelcontextprotocol/protocolVersion"] = json!(STATELESS);
    meta["io.modelcontextprotocol/clientCapabilities"] = json!({ "elicitation": {} });
    request
}

/// Runs `test` in each era, with the function that puts a request in that era's form.
fn in_both_eras(test: impl Fn(&Shop, Child, fn(Value) -> Value)) {
    for shakes_hands in [true, false] {
        let shop = Arc::new(Shop::default());
        let mut child = Child::start(server(shop.clone()));
        if shakes_hands {
            child.shake_hands();
        }
        test(&shop, child, if shakes_hands { std::convert::identity } else { stateless });
    }
}

#[test]
fn a_slow_call_holds_up_no_other() {
    in_both_eras(|shop, mut child, era| {
        child.send(era(call(1, "wait")));
        assert_eq!(each([&child.exchange(era(call(2, "whoami")))], TEXT), ["ada"]);
        shop.go_on.notify_one();
        assert_eq!(each(&child.finish(), TEXT), ["waited"]);
    });
}

#[test]
fn a_cancelled_call_has_no_reply_and_a_cancelled_write_still_ends() {
    in_both_eras(|shop, mut child, era| {
        child.send(era(call(1, "wait")));
        assert_eq!(child.exchange(era(call(2, "write")))["method"], "notifications/progress");
        [1, 2, 99].into_iter().for_each(|id| child.send(cancel(id)));
        // This reply comes from a task, and so after those that the cancellations woke.
        assert_eq!(child.exchange(era(call(3, "whoami")))["id"], 3);
        shop.go_on.notify_waiters();
        assert_eq!((child.finish(), shop.written.load(SeqCst)), (vec![], 1));
    });
}

#[test]
fn each_of_many_requests_has_its_own_whole_line() {
    in_both_eras(|_, mut child, era| {
        let (mut input, long) = (child.input.take().unwrap(), "é\n".repeat(40_000));
        let requests = (0..1500).map(|id| match id {
            _ if id % 500 == 0 => echo(id, &long),
            _ if id % 2 == 0 => echo(id, "x"),
            _ => call(id, "whoami"),
        });
        let lines: String = requests.map(|request| format!("{}\n", era(request))).collect();
        std::thread::spawn(move || input.write_all(lines.as_bytes()).unwrap());
        let mut replies = child.finish();
        replies.sort_by_key(|reply| reply["id"].as_u64());
        assert!(replies.iter().map(|reply| reply["id"].as_u64().unwrap()).eq(0..1500));
        assert_eq!(each(&replies[499..503], TEXT), ["ada", &long, "ada", "x"]);
    });
}

#[test]
fn lines_are_taken_as_clients_write_them() {
    let mut child = Child::start(server(Shop::default()));
    child.write(format!("\u{feff}{}\r\n\r\n  \n{{oops\n", echo(1, "a")));
    child.write(b"\xff\n");
    child.write(format!("[{}]\n{}", echo(2, "b"), echo(3, "no newline")));
    let replies = child.finish();
    assert_eq!(each(&replies, TEXT), ["a", "", "", "", "no newline"]);
    assert_eq!([&replies[1]["error"]["code"], &replies[2]["error"]["code"]], [-32700, -32700]);
    assert_eq!(each([&replies[3][0]], TEXT), ["b"]);
}

#[test]
fn a_line_over_the_limit_is_refused_before_it_ends_and_the_next_is_served() {
    let fitting = echo(1, "fits").to_string();
    let mut child = Child::start(server(Shop::default()).limits(Limits::new().request_bytes(fitting.len())));
    child.write("x".repeat(1 << 20));
    assert_has(&child.next().to_string(), &[&format!("limit of {} bytes", fitting.len())]);
    child.write(format!("still the same line\n{fitting}\r\n{}\n{fitting}\n", echo(1, "over!")));
    assert_eq!(each(&child.finish(), TEXT), ["fits", "", "fits"]);
}

#[test]
fn a_question_is_asked_in_the_way_of_its_era() {
    let yes = json!({ "action": "accept", "content": { "confirm": true } });
    let mut child = Child::start(server(Shop::default()));
    let mut retry = stateless(call(2, "ask"));
    retry["params"]["requestState"] =
        child.exchange(stateless(call(1, "ask")))["result"]["requestState"].take();
    retry["params"]["inputResponses"] = json!({ "sure": yes });
    assert_eq!(each([&child.exchange(retry)], TEXT), ["confirmed"]);

    child.shake_hands();
    let question = child.exchange(call(3, "ask"));
    let reply = child.exchange(json!({ "jsonrpc": "2.0", "id": question["id"], "result": yes }));
    assert_eq!(each([&reply], TEXT), ["confirmed"]);

    assert_eq!(child.exchange(call(4, "ask"))["method"], "elicitation/create");
    assert_eq!(each(&child.finish(), TEXT), ["The user did not answer."]);
}

#[test]
fn an_older_client_hears_each_change_once_from_its_handshake_on() {
    let mut child = Child::start(server(Shop::default()).change_notifications());
    child.shake_hands();
    child.shake_hands();
    assert_eq!(
        child.exchange(request(1, "resources/subscribe", json!({ "uri": "shop://stock" })))["result"],
        json!({})
    );
    child.server.resource_updated("shop://stock");
    child.server.remove_tool("echo");
    let heard = each(&child.finish(), "/method");
    assert_eq!(heard, ["notifications/resources/updated", "notifications/tools/list_changed"]);
}

#[test]
fn the_host_gives_values_to_inject() {
    assert_eq!(each([&Child::start(server(Shop::default())).exchange(call(1, "tenant"))], TEXT), ["7"]);
}

/// An empty store, which lets a test say that it has lost events.
#[derive(Default)]
struct Lossy(OnceLock<Inbox>);

#[mcp_core::async_trait]
impl Store for Lossy {
    async fn get(&self, _: Slot<'_>) -> Result<Option<Bytes>, StoreError> {
        Ok(None)
    }

    async fn swap(&self, _: Slot<'_>, _: Option<&[u8]>, _: Option<Bytes>) -> Result<Swap, StoreError> {
        Ok(Swap::Full)
    }

    async fn spend(&self, _: Owner<'_>, _: &[Budget<'_>]) -> Result<Option<std::time::Duration>, StoreError> {
        Ok(None)
    }

    fn publish(&self, _: Bytes) -> Result<(), StoreError> {
        Ok(())
    }

    fn subscribe(&self, inbox: Inbox) {
        self.0.set(inbox).unwrap();
    }
}

#[test]
fn an_older_client_is_told_to_look_afresh_when_changes_may_have_been_lost() {
    let store = Arc::new(Lossy::default());
    let mut child = Child::start(server(Shop::default()).change_notifications().store(store.clone()));
    child.shake_hands();
    child.exchange(request(1, "ping", json!({})));
    store.0.get().unwrap().interrupted();
    for kind in ["tools", "resources", "prompts"] {
        assert_eq!(child.next()["method"], format!("notifications/{kind}/list_changed"));
    }
    child.server.remove_tool("echo");
    assert_eq!(each(&child.finish(), "/method"), ["notifications/tools/list_changed"]);
}

#[test]
fn a_subscription_lasts_until_it_is_cancelled_or_the_input_ends() {
    let mut child = Child::start(server(Shop::default()).change_notifications());
    for id in [1, 2] {
        let listen =
            request(id, "subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
        assert_eq!(child.exchange(stateless(listen))["method"], "notifications/subscriptions/acknowledged");
    }
    child.send(cancel(1));
    assert_eq!(child.exchange(stateless(call(3, "whoami")))["id"], 3);
    child.server.remove_tool("echo");
    let [change, end, farewell] = &child.finish()[..] else { panic!("expected three messages") };
    assert_eq!(
        (&farewell["method"], &farewell["params"]),
        (&json!("notifications/cancelled"), &json!({ "requestId": 2 }))
    );
    assert_eq!(change["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], 2);
    assert_eq!((&end["id"], &end["result"]["resultType"]), (&json!(2), &json!("complete")));
}

#[test]
fn a_write_is_answered_after_the_end_of_input_and_a_read_that_never_ends_is_given_up() {
    let shop = Arc::new(Shop::default());
    let mut child = Child::start(server(shop.clone()));
    child.exchange(call(1, "write"));
    child.send(call(2, "wait"));
    child.input = None;
    shop.go_on.notify_one();
    assert_eq!(each(&child.finish(), TEXT), ["written"]);
}

#[test]
fn a_shutdown_ends_it_while_the_input_is_open_and_loses_no_reply() {
    let shop = Arc::new(Shop::default());
    let mut child = Child::start(server(shop.clone()).change_notifications());
    child.shake_hands();
    child.exchange(call(1, "write"));
    runtime().block_on(async { tokio::join!(child.server.shutdown(), async { shop.go_on.notify_one() }) });
    assert_eq!(each([&child.next()], TEXT), ["written"]);
    child.serving.join().unwrap().unwrap();
}

#[test]
fn a_client_that_goes_away_is_no_error_but_a_broken_input_is() {
    let Child { input, output, serving, .. } = Child::start(server(Shop::default()));
    drop(output);
    writeln!(input.unwrap(), "{}", echo(1, "unread")).unwrap();
    serving.join().unwrap().unwrap();

    let server = server(Shop::default()).build().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let write_only = std::fs::File::create(folder.path().join("input")).unwrap();
    runtime()
        .block_on(server.stdio(CallerContext::anonymous()).streams(write_only, io::sink()).serve())
        .unwrap_err();
}
