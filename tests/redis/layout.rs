//! What Redis holds and what it is asked.

use std::collections::BTreeMap;

use mcp_core::{CallerContext, RateLimit};
use serde_json::json;

use crate::backend::Backend;
use crate::replicas::fleet::{Fleet, Replica, ask_of_task, code, start_task};
use crate::wire::{HANDSHAKE, user};

/// The first 128 bits of the SHA-256 of `ada`.
const ADA: &str = "fdee430d40bd57deeac186cd9790033d";

async fn budgeted() -> Fleet {
    Fleet::with(|server| server.rate_limit(RateLimit::per_hour(100))).await
}

fn keys(fleet: &Fleet) -> Vec<String> {
    let mut keys: Vec<String> = fleet.backend.ask(&["KEYS", "*"]);
    keys.sort();
    keys
}

#[tokio::test]
async fn keys_are_those_of_format_1_and_all_expire() {
    let fleet = budgeted().await;
    let client = fleet.a.client.caller(user("ada", &[]));
    client.speaking(HANDSHAKE).connect().await.call("report", json!({})).await.text();
    start_task(&client, "wait").await;

    let member = |table| {
        fleet.backend.ask::<[String; 1]>(&["ZRANGE", &format!("inlay:v1:{table}:index:all"), "0", "-1"])
    };
    let ([session], [task]) = (member("sessions"), member("tasks"));
    let budgets = format!("inlay:v1:budgets:value:principal:{ADA}");
    let expected = [
        ("inlay:v1:budgets:index:all", 3600),
        (&budgets, 3600),
        ("inlay:v1:sessions:index:all", 86_400),
        (&format!("inlay:v1:sessions:index:principal:{ADA}"), 86_400),
        (&format!("inlay:v1:sessions:value:{session}"), 86_400),
        ("inlay:v1:tasks:index:all", 3600),
        (&format!("inlay:v1:tasks:index:principal:{ADA}"), 3600),
        (&format!("inlay:v1:tasks:value:{task}"), 3600),
    ];
    assert_eq!(keys(&fleet), expected.map(|(key, _)| key));
    for (key, lifetime) in expected {
        assert!((lifetime - 600..=lifetime).contains(&fleet.backend.ask::<i64>(&["TTL", key])), "{key}");
    }
    let windows: BTreeMap<String, u64> = fleet.backend.ask(&["HGETALL", &budgets]);
    assert_eq!(windows.keys().collect::<Vec<_>>(), ["calls:", "calls:report", "closes:", "closes:report"]);
    assert_eq!((windows["calls:"], windows["calls:report"]), (2, 1));
    assert_eq!(fleet.backend.ask::<Vec<String>>(&["PUBSUB", "CHANNELS"]), ["inlay:v1:events:0"]);
}

#[tokio::test]
async fn keys_of_format_1_are_read() {
    let fleet = budgeted().await;
    let owner = format!("principal:{ADA}");
    let values = [
        ("inlay:v1:sessions:value:ec8b5af74309b1382fff0908e86e2676", r#"{"stage":"ready"}"#),
        ("inlay:v1:tasks:value:9c87b34fdca3cc9953d261ad0fd602c3", r#"{"tool":"wait","ending":"cancelled"}"#),
    ];
    for (key, value) in values {
        fleet.backend.ask::<()>(&["HSET", key, "value", value, "owner", &owner]);
    }
    let budgets = format!("inlay:v1:budgets:value:{owner}");
    fleet.backend.ask::<()>(&["HSET", &budgets, "calls:", "99", "closes:", "9000000000000"]);

    let client = fleet.a.client.caller(user("ada", &[]));
    let task =
        ask_of_task(&client, "tasks/get", json!({ "taskId": "000102030405060708090a0b0c0d0e0f" })).await;
    assert_eq!(task.result()["status"], "cancelled");
    let id = "2025-11-25.1.000102030405060708090a0b0c0d0e0f";
    let client = client.speaking(HANDSHAKE).header("mcp-session-id", id);
    assert_eq!(client.call("greet", json!({})).await.text(), "hello");
    assert_eq!(code(&client.call("greet", json!({})).await), "MCP_RATE_LIMITED");
}

#[tokio::test]
async fn no_text_of_a_callers_is_in_a_key_and_an_ended_session_leaves_none() {
    let fleet = budgeted().await;
    let name = "{secret}:*\r\n".repeat(10_000);
    for caller in [user(&name, &[]), CallerContext::anonymous().with_quota_key(&name)] {
        let client = fleet.a.client.speaking(HANDSHAKE).caller(caller).connect().await;
        client.call("greet", json!({})).await.text();
        assert!(keys(&fleet).iter().all(|key| key.len() < 70 && !key.contains("secret")));
        client.http("DELETE", "").await;
    }
    assert!(keys(&fleet).iter().all(|key| key.starts_with("inlay:v1:budgets:")));
}

#[tokio::test]
async fn open_budgets_are_bounded_and_visitors_cannot_crowd_out_signed_in_callers() {
    let redis = Backend::start();
    let crowd = |name| {
        let fill = "for n = 1, 2 ^ 17 do redis.call('ZADD', KEYS[1], 9e12 + n, ARGV[1] .. n) end";
        redis.ask::<()>(&["EVAL", fill, "1", "inlay:v1:budgets:index:all", name]);
    };
    // Each on a new connection, since the filling may hold Redis up for longer than a heartbeat allows.
    let greet = async |caller| {
        let replica = Replica::new(redis.store().await, |server| server.rate_limit(RateLimit::per_hour(1)));
        code(&replica.client.caller(caller).call("greet", json!({})).await)
    };
    let visitor = |key| CallerContext::anonymous().with_quota_key(key);

    crowd("half");
    assert_eq!([greet(visitor("a")).await, greet(visitor("b")).await], ["", "MCP_RATE_LIMITED"]);
    assert_eq!(greet(user("ada", &[])).await, "");
    crowd("full");
    assert_eq!(greet(user("bob", &[])).await, "MCP_UNAVAILABLE");
}

#[tokio::test]
async fn a_call_with_a_session_and_budgets_takes_two_round_trips_and_a_plain_one_none() {
    let (fleet, plain) = (budgeted().await, Fleet::start().await);
    let in_session = fleet.b.serve(&fleet.a.session().await);
    let calls = [
        (&fleet, &in_session, "greet", 2),
        (&fleet, &in_session, "report", 2),
        (&fleet, &in_session, "chatter", 2),
        (&fleet, &in_session, "save", 2),
        (&fleet, &fleet.a.client, "report", 1),
        (&plain, &plain.a.client, "greet", 0),
    ];
    for (fleet, client, tool, expected) in calls {
        let mut monitor = fleet.backend.connection();
        let mut marker = fleet.backend.connection();
        redis::cmd("MONITOR").exec(&mut monitor).unwrap();
        client.call(tool, json!({})).await.result();
        redis::cmd("ECHO").arg("end").exec(&mut marker).unwrap();

        let commands: Vec<String> =
            std::iter::repeat_with(|| redis::from_redis_value(monitor.recv_response().unwrap()).unwrap())
                .take_while(|line: &String| !line.contains(r#""ECHO""#))
                .filter(|line| !line.contains(" lua] ") && !line.contains(r#""PING""#))
                .collect();
        assert_eq!(commands.len(), expected, "{tool}: {commands:#?}");
    }
}
