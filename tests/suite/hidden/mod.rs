//! Whatever a caller sends, the replies are those of a server without the items that roles hide from them.

mod catalog;

use std::time::Duration;

use fastrand::Rng;
use mcp_core::{CallerContext, Server};
use serde_json::{Value, json};

use self::catalog::{BUILT_IN, Item, Kind, ROLES, WORDS};
use crate::changes::serve;
use crate::events::Events;
use crate::wire::{Client, HANDSHAKE, STATELESS, user};

/// One caller's attempt to learn of every item in `all`, from a server that has only those in `present`.
struct Probe<'a> {
    server: Server,
    client: Client,
    all: &'a [Item],
    present: Vec<&'a Item>,
    transcript: Vec<String>,
}

impl Probe<'_> {
    async fn run(mut self) -> Vec<String> {
        self.present.iter().for_each(|item| item.add_to(&self.server));
        if self.client.revision == HANDSHAKE {
            self.transcript.push(self.client.initialize().await.body);
            self.client = self.client.connect().await;
        }
        self.ask("server/discover", json!({})).await;
        self.lists().await;
        for item in self.all {
            match item.kind {
                Kind::Read | Kind::Write => self.tool(item).await,
                Kind::Job => self.task(item).await,
                Kind::Prompt => self.prompt(item).await,
                Kind::Template | Kind::Fixed => self.complete("ref/resource", "uri", item).await,
            }
        }
        for uri in self.uris() {
            self.ask("resources/read", json!({ "uri": uri })).await;
        }
        for query in WORDS {
            self.ask("tools/call", json!({ "name": "search_tools", "arguments": { "query": query } })).await;
        }
        self.changes().await;
        self.transcript
    }

    async fn ask(&mut self, method: &str, params: Value) -> Value {
        let reply = self.client.request(method, params.clone()).await;
        self.transcript.push(format!("{method} {params}: {reply:?}"));
        reply.message()["result"].take()
    }

    fn uris(&self) -> Vec<String> {
        let resources = self.all.iter().filter(|item| matches!(item.kind, Kind::Template | Kind::Fixed));
        resources.map(|item| item.key.replace(['{', '+', '}'], "")).chain(BUILT_IN.map(Into::into)).collect()
    }

    async fn lists(&mut self) {
        for method in ["tools/list", "prompts/list", "resources/list", "resources/templates/list"] {
            let mut page = self.ask(method, json!({})).await;
            while page["nextCursor"].is_string() {
                page = self.ask(method, json!({ "cursor": page["nextCursor"] })).await;
            }
            for made_up in ["1", "3", "0:second", "2:second"] {
                self.ask(method, json!({ "cursor": made_up })).await;
            }
        }
    }

    async fn tool(&mut self, item: &Item) {
        // Right, without the header that must mirror it, misspelt, and no object at all.
        for arguments in [json!({}), json!({ "id": 1 }), json!({ "idd": 1 }), json!(7)] {
            self.ask("tools/call", json!({ "name": item.key, "arguments": arguments })).await;
        }
        for name in [&item.alias, &item.key.to_uppercase()] {
            self.ask("tools/call", json!({ "name": name })).await;
        }
        for relay in ["call_read_tool", "call_write_tool"] {
            self.ask("tools/call", json!({ "name": relay, "arguments": { "name": item.key } })).await;
        }
    }

    async fn task(&mut self, item: &Item) {
        let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
        let meta = json!({ "io.modelcontextprotocol/clientCapabilities": tasks });
        let call = json!({ "name": item.key, "_meta": meta });
        let mut replies = vec![self.client.request("tools/call", call).await.message()];
        let id = replies[0]["result"]["taskId"].as_str().map_or("0".repeat(32), Into::into);
        tokio::time::sleep(Duration::from_secs(1)).await;
        for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
            let params = json!({ "taskId": id, "_meta": meta });
            replies.push(self.client.header("mcp-name", &*id).request(method, params).await.message());
        }
        for mut reply in replies {
            if let Some(task) = reply["result"].as_object_mut() {
                task.retain(|key, _| !["createdAt", "lastUpdatedAt", "ttlMs"].contains(&key.as_str()));
            }
            self.transcript.push(reply.to_string().replace(&id, "ID"));
        }
    }

    async fn prompt(&mut self, item: &Item) {
        for arguments in [json!({}), json!({ "id": "neither" }), json!(7)] {
            self.ask("prompts/get", json!({ "name": item.key, "arguments": arguments })).await;
        }
        self.complete("ref/prompt", "name", item).await;
    }

    async fn complete(&mut self, kind: &str, key: &str, item: &Item) {
        for name in ["id", "other"] {
            let (reference, argument) =
                (json!({ "type": kind, key: item.key }), json!({ "name": name, "value": "t" }));
            self.ask("completion/complete", json!({ "ref": reference, "argument": argument })).await;
        }
    }

    /// The host announces every URI, then removes each item and adds it again.
    async fn changes(&mut self) {
        let uris = self.uris();
        for uri in &uris {
            self.ask("resources/subscribe", json!({ "uri": uri })).await;
        }
        let filter = json!({
            "toolsListChanged": true, "resourcesListChanged": true, "promptsListChanged": true,
            "resourceSubscriptions": uris,
        });
        let mut events = match self.client.revision {
            STATELESS => {
                Events::request(&self.client, "subscriptions/listen", json!({ "notifications": filter }))
                    .await
            }
            _ => Events::get(&self.client).await,
        };
        let mut hear = || self.transcript.push(json!(events.so_far()).to_string());
        for uri in &uris {
            self.server.resource_updated(uri);
            self.server.resource_list_changed(uri);
            hear();
        }
        for item in self.all {
            for change in [Item::remove_from, Item::add_to] {
                self.present.iter().filter(|it| it.key == item.key).for_each(|it| change(it, &self.server));
                hear();
            }
        }
    }
}

/// Replies that the probes must have drawn, or their being equal would show little.
const DRAWN: [&str; 14] = [
    "nextCursor",
    "read ",
    "wrote ",
    "worked ",
    "completed",
    "page id",
    "fixed site",
    "prompt ",
    "t in site",
    "actions",
    "parts",
    "MCP_RATE_LIMITED",
    "notifications/resources/updated",
    "notifications/tools/list_changed",
];

#[tokio::test(start_paused = true)]
async fn a_caller_cannot_tell_hidden_items_from_none() {
    let (mut undrawn, mut hidden) = (DRAWN.to_vec(), 0);
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let all = catalog::generate(&mut rng);
        let caller = match rng.u8(..8) {
            0 => CallerContext::anonymous(),
            1 => user("ann", &ROLES),
            _ => user("ann", &catalog::some_roles(&mut rng)),
        };
        let caller = caller.with_scopes(rng.bool().then_some("billing"));
        let visible: Vec<_> = all.iter().filter(|item| !item.is_hidden_from(&caller)).collect();
        hidden += all.len() - visible.len();

        for revision in [HANDSHAKE, STATELESS] {
            let probe = |present| {
                let (server, client) = serve(catalog::settings(&mut rng.clone()));
                let client = client.speaking(revision).caller(caller.clone());
                Probe { server, client, all: &all, present, transcript: Vec::new() }.run()
            };
            let (whole, pruned) = (probe(all.iter().collect()).await, probe(visible.clone()).await);
            for (whole, pruned) in whole.iter().zip(&pruned) {
                assert_eq!(whole, pruned, "seed {seed}, {revision}");
                undrawn.retain(|text| !whole.contains(text));
            }
            assert_eq!(whole.len(), pruned.len(), "seed {seed}, {revision}");
        }
    }
    assert!(undrawn.is_empty() && hidden > 200, "{hidden} items were hidden, and no reply had {undrawn:?}");
}
