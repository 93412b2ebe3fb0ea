//! Audit: one record a call, whatever becomes of the call or the sink.

use std::sync::Arc;
use std::time::Duration;

use mcp_core::audit::{Outcome, TracingSink};
use mcp_core::{CallerContext, Revision, Server, mcp_provider};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::sink::{Fault, Sink};
use super::{Cms, Prompts, admin, assert_refused, dispatch, pass, read, routes, server, with_scopes};
use crate::log::logged;
use crate::wire::{Client, HANDSHAKE, assert_has};

const BROKEN: [Fault; 3] = [Fault::Fails, Fault::Hangs, Fault::Panics];

struct Vault;

#[derive(Deserialize, JsonSchema)]
struct Card {
    number: String,
}

#[mcp_provider]
impl Vault {
    #[mcp_tool]
    fn login(&self, user: &str, #[mcp_param(sensitive)] password: &str) -> bool {
        user == password
    }

    #[mcp_tool]
    fn pay(&self, cents: u32, #[mcp_param(flatten, sensitive)] card: Card) -> bool {
        cents > 0 && !card.number.is_empty()
    }

    #[mcp_resource(uri = "vault://keys/{key}", required_scope = "admin")]
    fn key(&self, #[mcp_param(sensitive)] key: &str) -> usize {
        key.len()
    }

    #[mcp_resource(uri = "vault://files/{+path}")]
    fn file(&self, path: &str) -> usize {
        path.len()
    }
}

fn audited(cms: &Arc<Cms>, sink: &Arc<Sink>) -> (Server, Client) {
    routes(server(cms).provider(Prompts).provider(Vault).audit(Arc::clone(sink)))
}

#[tokio::test]
async fn a_record_says_who_what_and_how_and_the_result_has_its_id() {
    let sink = Sink::new();
    let (server, client) = audited(&Cms::new(), &sink);
    let long = format!("vault://files/{}", "folder/".repeat(100));
    let calls = [
        ("tools/call", json!({ "name": "pages.list", "arguments": { "limit": 1 } }), "content_page_list"),
        ("resources/read", json!({ "uri": long }), &long),
        ("prompts/get", json!({ "name": "review" }), "review"),
    ];
    for client in client.eras() {
        for (method, params, name) in calls.clone() {
            let result = client.request(method, params).await.result();
            let record = sink.only();
            assert_eq!(result["_meta"]["inlay/auditId"], record.id);
            assert_eq!((record.principal.as_deref(), record.route), (Some("root"), "http"));
            assert_eq!((record.method, &*record.name, record.write), (method, name, false));
            assert_eq!((record.outcome, record.arguments), (Outcome::Succeeded, None));
        }
    }
    let visitor = CallerContext::anonymous().with_quota_key("192.0.2.1");
    let done = server.dispatch("echo", visitor).route("rest").run::<String>().await.unwrap();
    let record = sink.only();
    assert_eq!((record.principal, record.route, Some(record.id)), (None, "rest", done.audit_id));
}

#[tokio::test(start_paused = true)]
async fn a_record_has_the_duration_of_its_call() {
    let sink = Sink::new();
    audited(&Cms::new(), &sink).1.call("slow_read", json!({ "seconds": 1 })).await.result();
    assert_eq!(sink.only().duration, Duration::from_secs(1));
}

#[tokio::test]
async fn the_handshake_and_lists_have_no_record_and_each_member_of_a_batch_has_one() {
    let sink = Sink::new();
    let client = audited(&Cms::new(), &sink).1.speaking(Revision::V2025_03_26).connect().await;
    let call = client.message("tools/call", json!({ "name": "echo" }));
    let replies = client.send(json!([call, client.message("tools/list", json!({})), call])).await.message();
    let ids: Vec<_> = sink.take().into_iter().map(|record| json!(record.id)).collect();
    assert_eq!(ids, [0, 2].map(|index| replies[index]["result"]["_meta"]["inlay/auditId"].clone()));
    assert_ne!(ids[0], ids[1]);
}

#[tokio::test(start_paused = true)]
async fn each_refusal_and_failure_has_one_record_by_both_routes() {
    let sink = Sink::new();
    let (server, client) = audited(&Cms::new(), &sink);
    let caller = with_scopes("ada", &[]);
    for _ in 0..2 {
        dispatch(&server, "search", caller.clone()).await.unwrap();
    }
    sink.take();
    let cases = [
        ("nothing", json!({}), "nothing", false, Outcome::NotFound),
        ("delete", json!({}), "content_page_delete", true, Outcome::NotFound),
        ("publish", json!({}), "content_page_publish", true, Outcome::ScopeInsufficient),
        ("find", json!({}), "search", false, Outcome::RateLimited),
        ("slow_write", json!({ "seconds": "many" }), "slow_write", true, Outcome::InvalidArguments),
        ("slow_write", json!([1]), "slow_write", true, Outcome::InvalidArguments),
        ("fail", json!({ "masked": false }), "fail", false, Outcome::Failed),
        ("fail", json!({ "masked": true }), "fail", false, Outcome::Internal),
        ("slow_read", json!({ "seconds": 9 }), "slow_read", false, Outcome::TimedOut),
    ];
    for (called, arguments, name, write, outcome) in cases {
        client.caller(caller.clone()).call(called, arguments.clone()).await;
        let over_mcp = sink.only();
        server.dispatch(called, caller.clone()).arguments(arguments).run::<Value>().await.unwrap_err();
        for record in [over_mcp, sink.only()] {
            assert_eq!((&*record.name, record.write, record.outcome), (name, write, outcome), "{record:?}");
        }
    }
    read(&client.caller(caller.clone()), "cms://guide").await.error();
    client.caller(caller).request("prompts/get", json!({ "name": "review" })).await.error();
    assert_eq!(sink.outcomes(), [Outcome::NotFound; 2]);
}

#[tokio::test]
async fn a_masked_error_is_found_under_its_audit_id() {
    let sink = Sink::new();
    let (reply, log) = logged(audited(&Cms::new(), &sink).1.call("fail", json!({ "masked": true }))).await;
    let id = sink.only().id;
    assert_eq!(reply.result()["_meta"]["inlay/auditId"], id);
    assert_has(&reply.refusal(), &[&id]);
    assert_has(&log, &[&id, "postgres://secret"]);
}

#[tokio::test(start_paused = true)]
async fn a_write_has_a_start_record_first_and_its_true_outcome_under_the_same_id() {
    let (cms, sink) = (Cms::new(), Sink::new());
    let reply = audited(&cms, &sink).1.call("slow_write", json!({ "seconds": 9 })).await;
    assert_has(&reply.refusal(), &["timed out", "may still finish"]);
    let start = sink.only();
    assert_eq!((start.outcome, start.write, cms.writes()), (Outcome::Started, true, 0));
    pass(9).await;
    let end = sink.only();
    assert_eq!((end.outcome, &end.id, cms.writes()), (Outcome::Succeeded, &start.id, 1));
    assert_eq!(reply.result()["_meta"]["inlay/auditId"], end.id);
}

#[tokio::test(start_paused = true)]
async fn a_hang_up_is_recorded_and_a_write_still_ends() {
    let sink = Sink::new();
    let (server, client) = audited(&Cms::new(), &sink);
    let (soon, arguments) = (Duration::from_millis(500), json!({ "seconds": 1 }));
    let cases =
        [("slow_read", &[Outcome::Cancelled][..]), ("slow_write", &[Outcome::Started, Outcome::Succeeded])];
    for (tool, outcomes) in cases {
        for client in client.eras() {
            timeout(soon, client.call(tool, arguments.clone())).await.unwrap_err();
            pass(5).await;
            assert_eq!(sink.outcomes(), outcomes);
        }
        timeout(soon, server.dispatch(tool, admin()).arguments(&arguments).run::<()>()).await.unwrap_err();
        pass(5).await;
        assert_eq!(sink.outcomes(), outcomes);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_read_is_recorded() {
    let sink = Sink::new();
    let client = audited(&Cms::new(), &sink).1.speaking(HANDSHAKE).connect().await;
    let cancel = async {
        pass(1).await;
        client.notify("notifications/cancelled", json!({ "requestId": 1 })).await
    };
    tokio::join!(client.call("slow_read", json!({ "seconds": 9 })), cancel);
    assert_eq!(sink.outcomes(), [Outcome::Cancelled]);
}

#[tokio::test(start_paused = true)]
async fn a_hang_up_while_the_sink_works_loses_no_record() {
    let sink = Sink::faulty(Fault::Dawdles, Outcome::Succeeded);
    let (_, client) = audited(&Cms::new(), &sink);
    timeout(Duration::from_millis(500), client.call("echo", json!({}))).await.unwrap_err();
    pass(5).await;
    assert_eq!(sink.outcomes(), [Outcome::Succeeded]);
}

#[tokio::test(start_paused = true)]
async fn shutdown_waits_for_the_outcome_of_a_write_to_be_stored() {
    let sink = Sink::faulty(Fault::Dawdles, Outcome::Succeeded);
    let (server, client) = audited(&Cms::new(), &sink);
    timeout(Duration::from_millis(500), client.call("slow_write", json!({ "seconds": 1 })))
        .await
        .unwrap_err();
    server.shutdown().await;
    assert_eq!(sink.outcomes(), [Outcome::Started, Outcome::Succeeded]);
    assert_refused(&client.call("publish", json!({})).await, 200, "MCP_UNAVAILABLE");
    assert_eq!(sink.outcomes(), [Outcome::Unavailable]);
}

#[tokio::test(start_paused = true)]
async fn a_write_does_not_run_without_its_start_record() {
    for fault in BROKEN {
        let (cms, sink) = (Cms::new(), Sink::faulty(fault, Outcome::Started));
        let reply = audited(&cms, &sink).1.call("publish", json!({})).await;
        assert_refused(&reply, 200, "MCP_UNAVAILABLE");
        assert_has(&reply.body, &["did not run"]);
        pass(60).await;
        assert_eq!((cms.writes(), sink.outcomes()), (0, vec![Outcome::Unavailable]), "{fault:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn failing_to_store_an_outcome_is_logged_and_never_changes_the_reply() {
    for fault in BROKEN {
        let (_, client) = audited(&Cms::new(), &Sink::faulty(fault, Outcome::Succeeded));
        // Their timeouts are shorter than the wait for a sink that hangs.
        for tool in ["slow_read", "slow_write"] {
            let (reply, log) = logged(client.call(tool, json!({ "seconds": 0 }))).await;
            assert!(reply.result().get("isError").is_none(), "{fault:?}: {}", reply.body);
            assert_has(&log, &["ERROR", "not stored", tool]);
        }
    }
}

#[tokio::test]
async fn arguments_are_recorded_on_request_and_sensitive_ones_never() {
    let sink = Sink::new();
    let (_, client) = routes(server(&Cms::new()).provider(Vault).audit(Arc::clone(&sink)).audit_arguments());
    let cases = [
        ("login", json!({ "user": "ada", "password": "hunter2" }), Some(json!({ "user": "ada" }))),
        ("login", json!({ "user": "ada", "pasword": "hunter2" }), None),
        ("pay", json!({ "cents": "5", "number": "hunter2" }), Some(json!({ "cents": 5 }))),
        ("pages.list", json!({}), Some(json!({ "limit": 10 }))),
    ];
    for (tool, arguments, recorded) in cases {
        let (_, log) = logged(client.call(tool, arguments)).await;
        assert_eq!(sink.only().arguments, recorded);
        assert!(!log.contains("hunter2"), "{log}");
    }
    for client in [client.clone(), client.caller(with_scopes("ada", &[]))] {
        read(&client, "vault://keys/hunter2").await;
        let record = sink.only();
        assert_eq!(record.name, "vault://keys/{key}");
        assert!(!format!("{record:?}").contains("hunter2"));
    }
}

struct Keys;

#[mcp_provider]
impl Keys {
    #[mcp_prompt]
    fn rotate(&self, #[mcp_param(sensitive, complete = known)] key: &str) -> String {
        key.to_owned()
    }

    fn known(&self, typed: &str) -> [String; 1] {
        [typed.to_owned()]
    }
}

#[tokio::test]
async fn what_is_typed_for_a_completion_is_not_recorded() {
    let sink = Sink::new();
    let (_, client) = routes(server(&Cms::new()).provider(Keys).audit(Arc::clone(&sink)).audit_arguments());
    let (prompt, argument) =
        (json!({ "type": "ref/prompt", "name": "rotate" }), json!({ "name": "key", "value": "hunter2" }));
    client.request("completion/complete", json!({ "ref": prompt, "argument": argument })).await.result();
    assert_eq!(sink.only().arguments, None);
}

#[tokio::test]
async fn the_tracing_sink_writes_one_bounded_line_whatever_the_client_sends() {
    let server = server(&Cms::new()).audit(TracingSink);
    let name = format!("x\nINFO forged{}", "y".repeat(100_000));
    let (_, log) = logged(routes(server).1.speaking(HANDSHAKE).call(&name, json!({}))).await;
    assert_has(&log, &["INFO", "inlay::audit", r#"principal="root""#, r#"outcome="not_found""#, "y…"]);
    assert!(log.lines().count() == 1 && log.len() < 4096, "{log}");
}

#[test]
fn no_setting_of_the_audit_is_lost_in_silence() {
    let builder = || Server::builder("test", "1");
    let twice = builder().audit(TracingSink).audit(TracingSink).build().unwrap_err();
    assert_has(&twice.to_string(), &["`audit` takes one sink"]);
    assert_has(&builder().audit_arguments().build().unwrap_err().to_string(), &["needs an `audit` sink"]);
}
