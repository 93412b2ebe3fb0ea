//! Redis stops, hangs, forgets, fills up and fails over.

use std::time::Duration;

use mcp_core::store::RedisStore;
use mcp_core::{RateLimit, ServerBuilder};
use serde_json::json;

use crate::backend::{Backend, PASSWORD};
use crate::log::logged;
use crate::replicas::fleet::{
    Fleet, Replica, Stream, ask_of_task, code, eventually, start_task, task_with_status, yes,
};
use crate::wire::{HANDSHAKE, assert_has, user};

fn budgeted(server: ServerBuilder) -> ServerBuilder {
    server.rate_limit(RateLimit::per_hour(1000))
}

async fn recovered(replica: &Replica) {
    eventually(async || code(&replica.client.call("greet", json!({})).await).is_empty().then_some(())).await;
}

async fn listen(replica: &Replica) -> Stream {
    Stream::listen(&replica.client, json!({ "resourcesListChanged": true })).await
}

/// Reads to the end of a newer client's stream, which is a result.
async fn assert_ends(mut stream: Stream) {
    assert!(stream.next().await["result"].is_object());
    assert!(stream.next().await.is_null());
}

#[tokio::test]
async fn while_redis_is_down_nobody_gets_through_and_afterwards_all_works_again() {
    let mut fleet = Fleet::with(budgeted).await;
    let (session, streams) = (fleet.a.session().await, [listen(&fleet.a).await, listen(&fleet.b).await]);
    fleet.backend.ask::<()>(&["SAVE"]);

    let ((), log) = logged(async {
        fleet.backend.stop();
        for stream in streams {
            assert_ends(stream).await;
        }
        let client = &fleet.a.client;
        let refusals = [
            client.call("save", json!({})).await,
            session.call("save", json!({})).await,
            session.request("tools/list", json!({})).await,
            session.http("GET", "").await,
            client.speaking(HANDSHAKE).initialize().await,
            client.request("subscriptions/listen", json!({ "notifications": {} })).await,
        ];
        for refusal in refusals {
            assert_has(&refusal.body, &["MCP_UNAVAILABLE", "shared store is unavailable"]);
            assert!(!refusal.body.contains("127.0.0.1"));
        }
        assert!(client.tool_names().await.contains(&"save".to_owned()));

        fleet.backend.restart();
        recovered(&fleet.a).await;
        recovered(&fleet.b).await;
    })
    .await;
    assert_has(&log, &["lost the connection to Redis", "Redis at 127.0.0.1", "reconnected to Redis"]);
    assert!(!log.contains(PASSWORD), "{log}");
    assert_eq!(fleet.a.writes(), 0);

    session.call("save", json!({})).await.result();
    assert_eq!(fleet.a.writes(), 1);
    eventually(async || {
        let mut stream = listen(&fleet.b).await;
        fleet.a.server.resource_list_changed("site://pages/new");
        (stream.next().await["method"] == "notifications/resources/list_changed").then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_restart_without_persistence_ends_sessions_as_expiry_does() {
    let mut fleet = Fleet::with(budgeted).await;
    let session = fleet.a.session().await;
    fleet.backend.stop();
    fleet.backend.restart();
    recovered(&fleet.a).await;
    assert_eq!(code(&session.call("greet", json!({})).await), "MCP_SESSION_NOT_FOUND");
    assert_eq!(fleet.a.session().await.call("greet", json!({})).await.text(), "hello");
}

#[tokio::test]
async fn a_redis_that_hangs_is_noticed_and_calls_then_stop_waiting_for_it() {
    let redis = Backend::start();
    let store = RedisStore::builder(redis.url()).timeout(Duration::from_millis(500)).connect().await.unwrap();
    let replica = Replica::new(store, budgeted);
    let stream = listen(&replica).await;
    let save = async || logged(async { code(&replica.client.call("save", json!({})).await) }).await;

    redis.signal("STOP");
    assert_eq!(save().await.0, "MCP_UNAVAILABLE");
    assert_ends(stream).await;
    let (refusal, log) = save().await;
    assert_eq!(refusal, "MCP_UNAVAILABLE");
    assert_has(&log, &["not connected"]);

    redis.signal("CONT");
    recovered(&replica).await;
    assert_eq!(replica.writes(), 0);
}

#[tokio::test]
async fn a_change_that_a_cut_off_replica_could_not_send_ends_the_streams_of_the_others() {
    let redis = Backend::start();
    redis.ask::<()>(&["ACL", "SETUSER", "a", "on", &format!(">{PASSWORD}"), "~*", "&*", "+@all"]);
    let store = RedisStore::connect(redis.url().replace("//:", "//a:")).await.unwrap();
    let (a, b) = (Replica::new(store, budgeted), Replica::new(redis.store().await, budgeted));
    let (on_a, on_b) = (listen(&a).await, listen(&b).await);

    redis.ask::<()>(&["ACL", "SETUSER", "a", "off"]);
    redis.ask::<()>(&["CLIENT", "KILL", "USER", "a"]);
    assert_ends(on_a).await;
    a.server.resource_list_changed("site://pages/new");
    redis.ask::<()>(&["ACL", "SETUSER", "a", "on"]);
    assert_ends(on_b).await;
}

#[tokio::test]
async fn forgotten_scripts_cost_no_call() {
    let fleet = Fleet::with(budgeted).await;
    fleet.backend.ask::<()>(&["SCRIPT", "FLUSH"]);
    assert_eq!(fleet.a.session().await.call("greet", json!({})).await.text(), "hello");
}

#[tokio::test]
async fn a_primary_that_was_demoted_is_left_for_a_new_connection() {
    let (fleet, primary) = (Fleet::with(budgeted).await, Backend::start());
    let stream = listen(&fleet.a).await;
    fleet.backend.ask::<()>(&["REPLICAOF", "127.0.0.1", primary.url().rsplit(':').next().unwrap()]);
    assert_eq!(code(&fleet.a.client.call("save", json!({})).await), "MCP_UNAVAILABLE");
    assert_ends(stream).await;

    fleet.backend.ask::<()>(&["REPLICAOF", "NO", "ONE"]);
    recovered(&fleet.a).await;
    assert_eq!(fleet.a.writes(), 0);
}

#[tokio::test]
async fn a_task_runs_on_through_an_outage() {
    let mut fleet = Fleet::with(budgeted).await;
    let task = start_task(&fleet.a.client, "publish").await;
    task_with_status(&fleet.b.client, &task, "input_required").await;
    fleet.backend.ask::<()>(&["SAVE"]);
    fleet.backend.stop();
    fleet.backend.restart();
    recovered(&fleet.a).await;
    recovered(&fleet.b).await;

    let answer = json!({ "taskId": task["taskId"], "inputResponses": { "sure-1": yes() } });
    ask_of_task(&fleet.b.client, "tasks/update", answer).await.result();
    task_with_status(&fleet.b.client, &task, "completed").await;
    assert_eq!(fleet.a.writes(), 1);
}

#[tokio::test]
async fn a_store_that_is_dropped_closes_its_connections() {
    let redis = Backend::start();
    let clients = || redis.ask::<String>(&["CLIENT", "LIST"]).lines().count();
    let replica = Replica::new(redis.store().await, budgeted);
    assert_eq!(clients(), 3);
    drop(replica);
    eventually(async || (clients() == 1).then_some(())).await;
}

fn fill(redis: &Backend) {
    redis.ask::<()>(&["CONFIG", "SET", "maxmemory-policy", "noeviction"]);
    redis.ask::<()>(&["CONFIG", "SET", "maxmemory", "1"]);
}

#[tokio::test]
async fn a_full_redis_starts_no_task_or_session_and_lets_a_running_task_finish() {
    let Fleet { a, b, backend } = Fleet::start().await;
    let task = start_task(&a.client, "publish").await;
    task_with_status(&b.client, &task, "input_required").await;
    fill(&backend);

    let another = ask_of_task(&a.client, "tools/call", json!({ "name": "publish" })).await;
    assert_eq!(code(&another), "MCP_UNAVAILABLE");
    assert_eq!(code(&a.client.speaking(HANDSHAKE).initialize().await), "MCP_UNAVAILABLE");
    let answer = json!({ "taskId": task["taskId"], "inputResponses": { "sure-1": yes() } });
    ask_of_task(&b.client, "tasks/update", answer).await.result();
    task_with_status(&b.client, &task, "completed").await;
}

#[tokio::test]
async fn a_full_redis_counts_the_calls_of_known_callers_and_admits_no_new_one() {
    let fleet = Fleet::start().await;
    let report = async |name| code(&fleet.a.client.caller(user(name, &[])).call("report", json!({})).await);
    assert_eq!(report("ada").await, "");
    fill(&fleet.backend);
    let codes = [report("ada").await, report("ada").await, report("bob").await];
    assert_eq!(codes, ["", "MCP_RATE_LIMITED", "MCP_UNAVAILABLE"]);
}
