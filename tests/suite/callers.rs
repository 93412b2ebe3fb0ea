//! Roles, and the values that a method gets from its host.

use mcp_core::{CallerContext, mcp_provider};
use serde_json::json;

use crate::log::logged;
use crate::wire::{Client, HANDSHAKE, Reply, assert_has, server, user};

#[derive(Clone)]
struct Tenant(&'static str);

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool]
    fn whoami(&self, caller: &CallerContext) -> String {
        format!("{:?} {:?}", caller.principal(), caller.roles().collect::<Vec<_>>())
    }

    #[mcp_tool]
    fn tenant(&self, #[mcp_param(inject)] tenant: &Tenant) -> &'static str {
        tenant.0
    }

    #[mcp_tool(read_only = false)]
    async fn owned(&self, #[mcp_param(inject)] tenant: Option<Tenant>, caller: CallerContext) -> String {
        format!("{:?} {:?}", tenant.map(|tenant| tenant.0), caller.principal())
    }
}

struct Desk;

#[mcp_provider(required_role = "staff")]
impl Desk {
    #[mcp_tool]
    fn inbox(&self) {}

    #[mcp_tool(required_role = ["admin", "editor"])]
    fn drafts(&self, #[mcp_param(header = "Page")] _page: Option<u8>) {}
}

#[tokio::test]
async fn a_caller_needs_the_role_of_the_block_and_one_of_the_method() {
    let cases: [(&[&str], &[&str]); 6] = [
        (&[], &[]),
        (&["Staff"], &[]),
        (&["admin"], &[]),
        (&["staff"], &["inbox"]),
        (&["staff", "admin"], &["inbox", "drafts"]),
        (&["editor", "staff"], &["inbox", "drafts"]),
    ];
    for client in Client::new(server(Desk).provider(Site)).eras() {
        for (roles, visible) in cases {
            let client = client.caller(user("ada", roles));
            assert_eq!(client.tool_names().await, [visible, &["whoami", "tenant", "owned"]].concat());
            for tool in ["inbox", "drafts"] {
                let served = client.call(tool, json!({})).await.message().get("result").is_some();
                assert_eq!(served, visible.contains(&tool), "{tool} for {roles:?}");
            }
        }
    }
}

fn whole(reply: Reply) -> String {
    format!("{reply:?}")
}

#[tokio::test]
async fn a_hidden_tool_answers_exactly_as_one_that_does_not_exist() {
    let (with, without) = (Client::new(server(Site).provider(Desk)), Client::of(Site));
    for (with, without) in with.eras().into_iter().zip(without.eras()) {
        // The second would be refused for its type, and the third for its missing header.
        for arguments in [json!({}), json!({ "page": [1] }), json!({ "page": 1 }), json!(["not an object"])] {
            let reply = with.call("drafts", arguments.clone()).await;
            assert_eq!(reply.error(), json!({ "code": -32602, "message": "Unknown tool: drafts" }));
            assert_eq!(whole(reply), whole(without.call("drafts", arguments).await));
        }
        assert!(!with.call("draft", json!({})).await.body.contains("drafts"));
        let list = async |client: Client| whole(client.request("tools/list", json!({})).await);
        assert_eq!(list(with).await, list(without).await);
    }
}

#[tokio::test]
async fn capabilities_do_not_give_away_hidden_tools() {
    let (hidden, empty) = (Client::of(Desk), Client::new(mcp_core::Server::builder("test", "1.2.3")));
    for method in ["server/discover", "tools/list"] {
        assert_eq!(
            whole(hidden.request(method, json!({})).await),
            whole(empty.request(method, json!({})).await)
        );
    }
    let hidden = hidden.speaking(HANDSHAKE);
    assert!(hidden.initialize().await.result()["capabilities"].get("tools").is_none());
    assert!(
        hidden.caller(user("ada", &["staff"])).initialize().await.result()["capabilities"]["tools"]
            .is_object()
    );
}

#[tokio::test]
async fn a_session_grants_nothing() {
    let staff = Client::of(Desk).speaking(HANDSHAKE).caller(user("ada", &["staff"])).connect().await;
    assert_eq!(staff.tool_names().await, ["inbox"]);
    assert_eq!(staff.caller(CallerContext::anonymous()).tool_names().await, [""; 0]);
}

#[tokio::test]
async fn no_cache_may_share_a_list() {
    for method in ["tools/list", "server/discover"] {
        assert_eq!(Client::of(Site).request(method, json!({})).await.result()["cacheScope"], "private");
    }
}

#[tokio::test]
async fn the_log_says_why_a_tool_was_hidden() {
    let (_, log) = logged(Client::of(Desk).call("inbox", json!({}))).await;
    assert_has(&log, &["DEBUG", "hidden", "inbox", "staff"]);
}

#[tokio::test]
async fn the_caller_is_injected_and_cannot_be_sent() {
    let client = Client::of(Site);
    assert_eq!(client.call("whoami", json!({})).await.text(), "None []");
    let ada = client.caller(user("ada", &["staff"]));
    assert_eq!(ada.call("whoami", json!({})).await.text(), r#"Some("ada") ["staff"]"#);
    for (tool, name) in [("whoami", "caller"), ("tenant", "tenant")] {
        assert_eq!(client.tool(tool).await["inputSchema"]["properties"], json!({}));
        assert_has(&client.call(tool, json!({ name: "root" })).await.refusal(), &["unknown name"]);
    }
}

#[tokio::test]
async fn an_extension_is_injected_and_its_absence_fails_closed() {
    let client = Client::of(Site);
    let acme = client.extension(Tenant("acme"));
    assert_eq!(acme.call("tenant", json!({})).await.text(), "acme");
    assert_eq!(acme.call("owned", json!({})).await.text(), r#"Some("acme") None"#);
    assert_eq!(client.call("owned", json!({})).await.text(), "None None");

    let (reply, log) = logged(client.call("tenant", json!({}))).await;
    assert!(!reply.refusal().contains("Tenant"));
    assert_has(&log, &["ERROR", "Tenant"]);
}

struct Vault;

type Line = mcp_core::McpContext;

#[mcp_provider(required_role = "admin", include = [annex])]
impl Vault {}

#[mcp_provider(part = annex)]
impl Vault {
    #[mcp_tool]
    fn cancelled(&self, #[mcp_param(inject)] line: &Line) -> bool {
        line.is_cancelled()
    }
}

#[tokio::test]
async fn the_gate_of_a_block_covers_its_parts() {
    let client = Client::of(Vault);
    assert_eq!(client.call("cancelled", json!({})).await.error()["message"], "Unknown tool: cancelled");
    let admin = client.caller(user("root", &["admin"]));
    assert_eq!(admin.call("cancelled", json!({})).await.value(), json!({ "result": false }));
}

struct Counter(usize);

#[mcp_provider]
impl Counter {
    #[mcp_tool(name = format!("desk_{}", self.0), required_role = format!("team-{}", self.0), read_only = true)]
    fn desk(&self) {}
}

#[tokio::test]
async fn each_of_many_kinds_of_caller_gets_its_own_list_every_time() {
    for desks in [5, 40, 200] {
        let client =
            Client::new((1..desks).fold(server(Counter(0)), |server, desk| server.provider(Counter(desk))));
        for team in (0..desks).chain(0..desks) {
            let caller = client.caller(user("ada", &[&format!("team-{team}")]));
            assert_eq!(caller.tool_names().await, [format!("desk_{team}")]);
        }
    }
}
