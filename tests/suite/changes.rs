//! A catalog that changes while it runs, and those who hear of it.

use mcp_core::{CallerContext, Limits, Server, ServerBuilder, mcp_provider};
use mcp_transport_http::McpHttp;
use serde_json::{Value, json};

use crate::events::{Events, each};
use crate::wire::{Client, HANDSHAKE, STATELESS, assert_has, server, user};

const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";
const UPDATED: &str = "notifications/resources/updated";
const NOTHING: [Value; 0] = [];

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_resource(uri = "site://pages/{+path}")]
    fn page(&self, path: &str, caller: &CallerContext) -> Option<&str> {
        (path != "draft" || caller.has_role("admin")).then_some("text")
    }

    #[mcp_resource(uri = "site://settings", required_role = "admin")]
    fn settings(&self) {}

    #[mcp_tool(read_only = false)]
    fn install(&self, #[mcp_param(inject)] server: &Server) -> bool {
        server.add(Extra(None)).is_ok()
    }
}

/// One item of each kind, perhaps behind a role.
struct Extra(Option<&'static str>);

#[mcp_provider(required_role = self.0)]
impl Extra {
    #[mcp_tool]
    #[mcp_prompt]
    #[mcp_resource(uri = "site://pages/extra/{id}")]
    fn extra(&self, _id: Option<u8>) -> &str {
        "extra"
    }
}

/// The server itself too, for the host's side of a test.
pub fn serve(builder: ServerBuilder) -> (Server, Client) {
    let server = builder.build().unwrap();
    let endpoint = McpHttp::builder(server.clone())
        .caller_from(|request| request.extensions.get().cloned().unwrap_or_default());
    (server, Client::to(endpoint))
}

fn site() -> (Server, Client) {
    serve(server(Site).change_notifications())
}

/// Listens to all lists, and to those of `uris` that the server allows, as a client of its era would.
pub async fn listen(client: &Client, uris: &[&str]) -> Events {
    if client.revision < STATELESS {
        let client = client.connect().await;
        for uri in uris {
            client.request("resources/subscribe", json!({ "uri": uri })).await;
        }
        return Events::get(&client).await;
    }
    let filter = json!({
        "toolsListChanged": true, "resourcesListChanged": true, "promptsListChanged": true, "resourceSubscriptions": uris,
    });
    let mut events =
        Events::request(client, "subscriptions/listen", json!({ "notifications": filter })).await;
    assert_eq!(events.next().await.unwrap()["method"], "notifications/subscriptions/acknowledged");
    events
}

fn changed(kinds: &[&str]) -> Vec<String> {
    kinds.iter().map(|kind| format!("notifications/{kind}/list_changed")).collect()
}

#[tokio::test]
async fn items_come_and_go_and_each_change_is_heard() {
    let (server, client) = site();
    for client in client.eras() {
        let mut events = listen(&client, &[]).await;
        let page = async || {
            client.request("resources/read", json!({ "uri": "site://pages/extra/1" })).await.result()
        };

        assert_eq!(client.call("install", json!({})).await.value(), json!({ "result": true }));
        assert_eq!(each(&events.so_far(), "/method"), changed(&["tools", "resources", "prompts"]));
        assert_eq!(client.call("extra", json!({})).await.text(), "extra");
        assert_eq!(page().await["contents"][0]["text"], "extra");

        assert!(server.remove_prompt("extra") && server.remove_tool("extra"));
        assert!(server.remove_resource("site://pages/extra/{id}"));
        assert_eq!(each(&events.so_far(), "/method"), changed(&["prompts", "tools", "resources"]));
        assert_eq!(client.tool_names().await, ["install"]);
        assert_eq!(client.request("prompts/get", json!({ "name": "extra" })).await.codes(), (200, -32602));
        assert_eq!(page().await["contents"][0]["text"], "text");

        assert!(!server.remove_tool("extra"));
        assert_eq!(events.so_far(), NOTHING);
    }
}

#[tokio::test]
async fn a_provider_that_clashes_adds_nothing() {
    let (server, client) = site();
    server.add(Extra(None)).unwrap();
    server.remove_tool("extra");
    let mut events = listen(&client, &[]).await;
    assert_has(&server.add(Extra(None)).unwrap_err().to_string(), &["prompt `extra`", "more than once"]);
    assert_eq!((client.tool_names().await, events.so_far()), (vec!["install".into()], vec![]));
}

#[tokio::test]
async fn subscribers_hear_of_their_own_resources_however_they_are_spelt() {
    let (server, client) = site();
    for client in client.eras() {
        let mut events = listen(&client, &["site://pages/a", "site://pages/caf%c3%a9"]).await;
        for path in ["a", "b", "caf%C3%A9"] {
            server.resource_updated(format!("site://pages/{path}"));
        }
        let heard = events.so_far();
        assert_eq!(each(&heard, "/method"), [UPDATED; 2]);
        assert_eq!(each(&heard, "/params/uri"), ["site://pages/a", "site://pages/caf%C3%A9"]);
    }
}

#[tokio::test]
async fn a_caller_hears_nothing_of_what_is_hidden_from_them() {
    let uris = ["site://settings", "site://pages/draft"];
    for era in 0..2 {
        let (server, client) = site();
        let visitor = &client.eras()[era];
        let mut to_visitor = listen(visitor, &uris).await;
        let mut to_admin = listen(&visitor.caller(user("root", &["admin"])), &uris).await;
        let mut heard = || (to_visitor.so_far().len(), to_admin.so_far().len());

        server.add(Extra(Some("admin"))).unwrap();
        assert_eq!(heard(), (0, 3));
        server.remove_tool("extra");
        assert_eq!(heard(), (0, 1));
        uris.iter().for_each(|uri| server.resource_updated(*uri));
        assert_eq!(heard(), (0, 2));
        server.resource_list_changed("site://settings");
        assert_eq!(heard(), (0, 1));
        server.resource_list_changed("site://pages/new");
        assert_eq!(heard(), (1, 1));
    }
}

#[tokio::test]
async fn a_subscription_is_acknowledged_first_and_hears_only_what_it_asked_for() {
    let (server, client) = site();
    let uris =
        ["site://pages/a", "site://pages/a", "site://pages/draft", "site://settings", "site://nothing"];
    let filter =
        json!({ "promptsListChanged": true, "toolsListChanged": false, "resourceSubscriptions": uris });
    let mut events =
        Events::request(&client, "subscriptions/listen", json!({ "notifications": filter })).await;
    server.add(Extra(None)).unwrap();
    let heard = events.so_far();
    let honoured = json!({ "promptsListChanged": true, "resourceSubscriptions": ["site://pages/a"] });
    assert_eq!(heard[0]["params"], json!({ "_meta": { SUBSCRIPTION: 1 }, "notifications": honoured }));
    assert_eq!(
        heard[1..],
        [
            json!({ "jsonrpc": "2.0", "method": changed(&["prompts"])[0], "params": { "_meta": { SUBSCRIPTION: 1 } } })
        ]
    );
    for filter in
        [json!(null), json!({ "resourceSubscriptions": "a" }), json!({ "resourceSubscriptions": [1] })]
    {
        let reply = client.request("subscriptions/listen", json!({ "notifications": filter })).await;
        assert_eq!(reply.codes(), (200, -32602));
    }
}

#[tokio::test]
async fn a_session_has_one_stream_and_keeps_its_subscriptions_for_the_next() {
    let (server, client) = site();
    let client = client.speaking(HANDSHAKE).caller(user("ada", &[])).connect().await;
    let page = json!({ "uri": "site://pages/a" });
    let mut first = Events::get(&client).await;
    assert_eq!(first.chunk().await.unwrap(), ":\n\n", "a proxy may wait for the body to begin");
    let mut eavesdropper = Events::get(&client.caller(user("eve", &[]))).await;

    assert_eq!(client.request("resources/subscribe", page.clone()).await.result(), json!({}));
    server.resource_updated("site://pages/a");
    assert_eq!(each(&first.so_far(), "/method"), [UPDATED]);

    let mut second = Events::get(&client).await;
    assert_eq!(first.rest().await, NOTHING);
    server.resource_updated("site://pages/a");
    assert_eq!(each(&second.so_far(), "/method"), [UPDATED]);

    assert_eq!(client.request("resources/unsubscribe", page).await.result(), json!({}));
    server.resource_updated("site://pages/a");
    assert_eq!((second.so_far(), eavesdropper.so_far()), (vec![], vec![]));

    for uri in ["site://settings", "site://pages/draft", "site://nothing"] {
        assert_eq!(client.request("resources/subscribe", json!({ "uri": uri })).await.codes(), (200, -32002));
    }
}

#[tokio::test]
async fn a_slow_reader_hears_each_change_once() {
    let (server, client) = site();
    for client in client.eras() {
        let mut events = listen(&client, &["site://pages/a"]).await;
        for _ in 0..5000 {
            server.resource_updated("site://pages/a");
            server.resource_list_changed("site://pages/b");
        }
        assert_eq!(events.so_far().len(), 2);
    }
}

#[tokio::test]
async fn a_stream_that_falls_far_behind_ends() {
    let (server, client) = site();
    let client = client.speaking(HANDSHAKE).connect().await;
    let mut events = Events::get(&client).await;
    for page in 0..40 {
        let uri = format!("site://pages/{page}{}", "x".repeat(64 << 10));
        client.request("resources/subscribe", json!({ "uri": uri })).await.result();
        server.resource_updated(uri);
    }
    assert_eq!(events.rest().await.len(), 16);
}

#[tokio::test]
async fn streams_and_subscriptions_are_limited() {
    let (_, client) =
        serve(server(Site).change_notifications().limits(Limits::new().streams(2).subscriptions(1)));
    let older = client.speaking(HANDSHAKE).connect().await;
    let subscribe = async |uri| older.request("resources/subscribe", json!({ "uri": uri })).await;
    let open = async |uris: &[&str]| {
        client
            .request("subscriptions/listen", json!({ "notifications": { "resourceSubscriptions": uris } }))
            .await
    };
    for _ in 0..2 {
        subscribe("site://pages/a").await.result();
    }
    assert_has(&subscribe("site://pages/b").await.body, &["the limit is 1"]);
    assert_has(&open(&["site://pages/a", "site://pages/b"]).await.body, &["the limit is 1"]);

    let first = listen(&client, &[]).await;
    assert_has(&open(&[]).await.body, &["Too many open streams"]);
    assert_eq!(older.http("GET", "").await.codes(), (503, -31503));
    drop(first);
    assert!(Events::get(&older).await.is_stream);
}

#[tokio::test]
async fn nobody_listens_unless_the_host_has_turned_it_on() {
    let [older, stateless] = Client::of(Site).eras();
    let older = older.connect().await;
    assert_eq!(older.http("GET", "").await.status, 405);
    assert_eq!(
        older.request("resources/subscribe", json!({ "uri": "site://pages/a" })).await.codes(),
        (200, -32601)
    );
    assert_eq!(
        stateless.request("subscriptions/listen", json!({ "notifications": {} })).await.codes(),
        (404, -32601)
    );
}
