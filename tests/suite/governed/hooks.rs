//! The host's own policy around every call.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcp_core::action::{CallError, Hook, Invocation, Proceed, Ran};
use mcp_core::audit::Outcome;
use mcp_core::{ResourcePage, ToolError, async_trait};
use serde_json::json;

use super::sink::Sink;
use super::{Cms, Prompts, admin, assert_refused, dispatch, pass, read, routes, server, with_scopes};
use crate::wire::assert_has;

/// Notes what it sees, before and after.
#[derive(Clone, Default)]
struct Witness(&'static str, Arc<Mutex<Vec<String>>>);

impl Witness {
    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.1.lock().unwrap())
    }
}

#[async_trait]
impl Hook for Witness {
    async fn around(&self, call: &Invocation<'_>, proceed: Proceed<'_>) -> Result<Ran, ToolError> {
        let (route, method, name, class) = (call.route(), call.method(), call.name(), call.class());
        self.1.lock().unwrap().push(format!(
            "{}{route} {method} {name} {class:?} {}",
            self.0,
            call.arguments()
        ));
        let ran = proceed.run().await?;
        self.1.lock().unwrap().push(format!("{}{:?}", self.0, ran.error()));
        Ok(ran)
    }
}

struct Before(fn(&Invocation<'_>) -> Result<(), ToolError>);

#[async_trait]
impl Hook for Before {
    async fn around(&self, call: &Invocation<'_>, proceed: Proceed<'_>) -> Result<Ran, ToolError> {
        self.0(call)?;
        proceed.run().await
    }
}

struct After;

#[async_trait]
impl Hook for After {
    async fn around(&self, _: &Invocation<'_>, proceed: Proceed<'_>) -> Result<Ran, ToolError> {
        proceed.run().await?;
        Err(ToolError::new("The receipt was not filed."))
    }
}

#[tokio::test]
async fn a_hook_sees_every_kind_of_call_as_the_method_will() {
    let witness = Witness::default();
    let (server, client) = routes(server(&Cms::new()).provider(Prompts).hook(witness.clone()));
    client.call("pages.list", json!({ "limit": "1" })).await.text();
    read(&client, "cms://guide").await.result();
    client.request("prompts/get", json!({ "name": "review" })).await.result();
    dispatch(&server, "trust", admin()).await.unwrap();
    assert_eq!(
        Vec::from_iter(witness.take().into_iter().step_by(2)),
        [
            r#"http tools/call content_page_list None {"limit":1}"#,
            "http resources/read cms://guide None {}",
            "http prompts/get review None {}",
            r#"in-process tools/call grant_trust Some("identity") {}"#,
        ]
    );
}

#[tokio::test]
async fn the_first_hook_is_outermost_and_sees_the_failure() {
    let outer = Witness("outer ", Arc::default());
    let (_, client) =
        routes(server(&Cms::new()).hook(outer.clone()).hook(Witness("inner ", outer.1.clone())));
    assert_eq!(client.call("fail", json!({ "masked": false })).await.refusal(), "No such page");
    let seen = outer.take();
    assert_eq!(Vec::from_iter(seen.iter().map(|line| &line[..5])), ["outer", "inner", "inner", "outer"]);
    assert_eq!(seen[3], r#"outer Some(Failed { message: "No such page", code: Some("not_found") })"#);
}

#[tokio::test]
async fn a_call_that_is_refused_earlier_reaches_no_hook() {
    let witness = Witness::default();
    let (_, client) = routes(server(&Cms::new()).hook(witness.clone()));
    let client = client.caller(with_scopes("ada", &[]));
    for tool in ["publish", "delete", "search", "search", "search"] {
        client.call(tool, json!({ "misspelt": 1 })).await;
    }
    assert_refused(&client.call("search", json!({})).await, 200, "MCP_RATE_LIMITED");
    assert_eq!(witness.take(), [""; 0]);
}

#[tokio::test]
async fn a_trust_grant_stops_a_write_by_both_routes_before_its_start_record() {
    #[derive(Clone)]
    struct Grant;

    let trust = Before(|call| match call.is_write() && call.extension::<Grant>().is_none() {
        true => Err(ToolError::new(format!("{} has no grant", call.caller().principal().unwrap()))),
        false => Ok(()),
    });
    let (cms, sink) = (Cms::new(), Sink::new());
    let (server, client) = routes(server(&cms).hook(trust).audit(Arc::clone(&sink)));
    assert_eq!(client.call("publish", json!({})).await.refusal(), "root has no grant");
    assert_eq!(
        dispatch(&server, "publish", admin()).await,
        Err(CallError::Denied("root has no grant".into()))
    );
    assert_eq!((cms.writes(), sink.outcomes()), (0, vec![Outcome::Denied; 2]));

    assert_eq!(client.call("search", json!({})).await.text(), "found");
    client.extension(Grant).call("publish", json!({})).await.result();
    assert_eq!(cms.writes(), 1);
}

#[tokio::test]
async fn a_denied_read_is_an_error_of_its_own() {
    let (_, client) = routes(server(&Cms::new()).hook(Before(|_| Err(ToolError::new("Closed")))));
    assert_refused(&read(&client, "cms://guide").await, 200, "MCP_DENIED");
}

#[tokio::test]
async fn a_hook_that_breaks_fails_closed_and_is_masked() {
    for hook in [Before(|_| Err("ldap://secret".into())), Before(|_| panic!("ldap://secret"))] {
        let cms = Cms::new();
        let refusal = routes(server(&cms).hook(hook)).1.call("publish", json!({})).await.refusal();
        assert!(refusal.starts_with("An internal error") && !refusal.contains("secret"), "{refusal}");
        assert_eq!(cms.writes(), 0);
    }
}

#[tokio::test]
async fn a_hook_that_fails_after_a_write_warns_against_repeating_it() {
    let refusal = routes(server(&Cms::new()).hook(After)).1.call("publish", json!({})).await.refusal();
    assert_has(&refusal, &["may have run", "The receipt was not filed."]);
}

#[tokio::test(start_paused = true)]
async fn a_hook_outlives_a_hang_up_with_its_write() {
    let witness = Witness::default();
    let (_, client) = routes(server(&Cms::new()).hook(witness.clone()));
    let call = client.call("slow_write", json!({ "seconds": 1 }));
    tokio::time::timeout(Duration::from_millis(500), call).await.unwrap_err();
    pass(5).await;
    assert_eq!(witness.take()[1], "None");
}

#[tokio::test]
async fn a_lister_and_a_completer_have_the_class_of_what_they_serve() {
    struct Files;

    #[mcp_core::mcp_provider(class = "files")]
    impl Files {
        #[mcp_resource(uri = "files://{name}", list = all)]
        fn file(&self, #[mcp_param(complete = names)] _name: &str) {}

        fn all(&self, _cursor: Option<&str>) -> ResourcePage {
            ResourcePage::new([], None)
        }

        fn names(&self, typed: String) -> [String; 1] {
            [typed]
        }
    }

    let witness = Arc::new(Witness::default());
    let client = crate::wire::Client::new(crate::wire::server(Files).hook(witness.clone()));
    client.request("resources/list", json!({})).await.result();
    let reference = json!({ "type": "ref/resource", "uri": "files://{name}" });
    client
        .request("completion/complete", json!({ "ref": reference, "argument": { "name": "name" } }))
        .await
        .result();
    let seen = witness.take();
    assert_has(&seen[0], &["resources/list", r#"Some("files")"#]);
    assert_has(&seen[2], &["completion/complete", r#"Some("files")"#]);
}
