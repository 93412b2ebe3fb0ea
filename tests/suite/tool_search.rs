//! Tool search.

use std::sync::{Arc, Mutex};

use mcp_core::audit::{AuditError, AuditRecord, AuditSink};
use mcp_core::{RateLimit, Server, ServerBuilder, async_trait, mcp_provider};
use mcp_transport_http::McpHttp;
use serde_json::{Value, json};

use crate::wire::{Client, assert_has, server, user};

struct Shop;

#[mcp_provider]
impl Shop {
    /// Say who is calling.
    #[mcp_tool(pinned)]
    fn whoami(&self) -> &str {
        "you"
    }

    /// List the invoices of a customer.
    #[mcp_tool(rate_limit = RateLimit::per_hour(1))]
    fn invoice_list(&self, #[mcp_param(header = "Customer")] customer: u32) -> Vec<u32> {
        vec![customer]
    }

    /// Delete an invoice for good.
    #[mcp_tool(read_only = false, required_role = "admin")]
    fn invoice_delete(&self, id: u32) -> String {
        format!("deleted {id}")
    }

    /// Show the shipping categories.
    #[mcp_tool(required_scope = "shipping")]
    fn rates(&self) -> u32 {
        7
    }
}

struct Generated {
    name: String,
    description: String,
    role: Option<&'static str>,
}

#[mcp_provider]
impl Generated {
    #[mcp_tool(name = &self.name, description = &self.description, required_role = self.role, read_only = true)]
    fn run(&self, id: u64, verbose: Option<bool>) -> String {
        format!("{id} {verbose:?}")
    }
}

async fn found(client: &Client, query: &str) -> Vec<String> {
    let tools =
        client.call("search_tools", json!({ "query": query, "limit": 10 })).await.value()["tools"].take();
    tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

fn relayed(name: &str, arguments: Value) -> Value {
    json!({ "name": name, "arguments": arguments })
}

#[tokio::test]
async fn the_list_has_the_pinned_tools_and_a_way_to_the_rest() {
    for client in Client::new(server(Shop).tool_search()).eras() {
        assert_eq!(client.tool_names().await, ["whoami", "search_tools", "call_read_tool"]);
        let admin = client.caller(user("root", &["admin"]));
        assert_eq!(admin.tool("call_read_tool").await["annotations"]["readOnlyHint"], true);
        assert_eq!(
            admin.tool("call_write_tool").await["annotations"],
            json!({ "readOnlyHint": false, "destructiveHint": true })
        );
    }
}

#[tokio::test]
async fn a_search_gives_whole_definitions_best_first() {
    let admin = user("root", &["admin"]).with_scopes(["shipping"]);
    let client = Client::new(server(Shop).tool_search()).caller(admin.clone());
    assert_eq!(found(&client, "remove an Invoice").await, ["invoice_delete", "invoice_list"]);
    assert_eq!(found(&client, "listInvoices").await, ["invoice_list", "invoice_delete"]);
    assert_eq!(found(&client, "ship category").await, ["rates"]);
    assert!(found(&client, "the of \" * 🎉").await.is_empty());

    let definition = &client.call("search_tools", json!({ "query": "delete" })).await.value()["tools"][0];
    assert_eq!(*definition, Client::of(Shop).caller(admin).tool("invoice_delete").await);
}

#[tokio::test]
async fn a_write_cannot_pass_as_read_only() {
    let admin = Client::new(server(Shop).tool_search()).caller(user("root", &["admin"]));
    let delete = relayed("invoice_delete", json!({ "id": 3 }));
    assert_has(&admin.call("call_read_tool", delete.clone()).await.refusal(), &["call_write_tool"]);
    assert_has(
        &admin.call("call_read_tool", relayed("call_write_tool", delete.clone())).await.refusal(),
        &["Unknown tool"],
    );
    assert_eq!(admin.call("call_write_tool", delete).await.text(), "deleted 3");
}

#[derive(Default)]
struct Names(Mutex<Vec<String>>);

#[async_trait]
impl AuditSink for Names {
    async fn record(&self, record: &AuditRecord) -> Result<(), AuditError> {
        self.0.lock().unwrap().push(format!("{} {}", record.name, record.outcome.as_str()));
        Ok(())
    }
}

#[tokio::test]
async fn gate_budget_and_audit_see_the_real_tool() {
    let audit = Arc::new(Names::default());
    let client = Client::new(server(Shop).tool_search().audit(Arc::clone(&audit)));
    let relay = async |name: &str, arguments| client.call("call_read_tool", relayed(name, arguments)).await;
    assert_eq!(relay("invoice_list", json!(r#"{"customer":"4"}"#)).await.value(), json!({ "result": [4] }));
    assert_eq!(
        relay("invoice_list", json!({ "customer": 4 })).await.error()["data"]["code"],
        "MCP_RATE_LIMITED"
    );
    assert_eq!(relay("invoice_delete", json!({})).await.refusal(), "Unknown tool: invoice_delete");
    assert_eq!(relay("rates", Value::Null).await.error()["data"]["requiredScopes"], json!(["shipping"]));
    let expected = [
        "invoice_list succeeded",
        "invoice_list rate_limited",
        "invoice_delete not_found",
        "rates scope_insufficient",
    ];
    assert_eq!(*audit.0.lock().unwrap(), expected);
}

fn generate(rng: &mut fastrand::Rng, number: usize) -> Generated {
    let words = ["invoice", "customer", "order", "refund", "export", "list", "get", "note", "tax", "address"];
    let mut phrase = |count| (0..count).map(|_| words[rng.usize(..words.len())]).collect::<Vec<_>>();
    let (name, description) = (format!("{}_{number}", phrase(2).join("_")), phrase(1 + number % 9).join(" "));
    Generated { name, description, role: rng.bool().then_some("admin") }
}

fn catalog(seed: u64, size: usize, keep: impl Fn(&Generated) -> bool) -> ServerBuilder {
    let mut rng = fastrand::Rng::with_seed(seed);
    let tools = (0..size).map(|number| generate(&mut rng, number)).filter(keep);
    tools.fold(Server::builder("test", "1"), ServerBuilder::provider)
}

#[tokio::test]
async fn hidden_tools_have_no_effect_on_results_or_their_order() {
    for seed in 0..10 {
        let whole = Client::new(catalog(seed, 40, |_| true).tool_search());
        let public = Client::new(catalog(seed, 40, |tool| tool.role.is_none()).tool_search());
        let mut rng = fastrand::Rng::with_seed(seed + 100);
        for number in 0..20 {
            let query = generate(&mut rng, number).description;
            let results = found(&whole, &query).await;
            assert!(!results.is_empty(), "{query}");
            assert_eq!(results, found(&public, &query).await, "seed {seed}: {query}");
        }
    }
}

#[tokio::test]
async fn a_search_follows_changes_of_the_catalog() {
    let server = server(Shop).tool_search().build().unwrap();
    let client = Client::to(McpHttp::builder(server.clone()));
    assert!(found(&client, "天気").await.is_empty());
    server
        .add(Generated {
            name: "weather".into(), description: "今日の天気を調べる".into(), role: None
        })
        .unwrap();
    assert_eq!(found(&client, "天気").await, ["weather"]);
    server.remove_tool("weather");
    assert!(found(&client, "天気").await.is_empty());
}

#[tokio::test]
async fn with_a_thousand_tools_the_list_is_fifty_times_smaller() {
    let size = async |server| {
        Client::new(server).caller(user("root", &["admin"])).request("tools/list", json!({})).await.body.len()
    };
    let (whole, searched) =
        (size(catalog(1, 1000, |_| true)).await, size(catalog(1, 1000, |_| true).tool_search()).await);
    assert!(whole >= 50 * searched, "{whole} bytes against {searched}");
}
