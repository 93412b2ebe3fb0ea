//! URLs, credentials and prefixes.

use mcp_core::RateLimit;
use mcp_core::store::RedisStore;
use serde_json::json;

use crate::backend::{Backend, PASSWORD};
use crate::replicas::fleet::{Replica, Stream, code};
use crate::wire::assert_has;

#[tokio::test]
async fn a_failure_to_connect_names_its_cause_and_never_the_password() {
    let (running, mut stopped) = (Backend::start(), Backend::start());
    let too_old = Backend::with(&["--rename-command", "HELLO", ""]);
    stopped.stop();
    let url = running.url();
    let failures = [
        (url.replace("redis://", ""), "redis://user:password@host"),
        (url.replace("redis://", "http://"), "redis://user:password@host"),
        (format!("{url}/first"), "database"),
        (url.replace(PASSWORD, &format!("{PASSWORD}x")), "WRONGPASS"),
        (url.replace(&format!(":{PASSWORD}@"), ""), "NOAUTH"),
        (stopped.url(), "refused"),
        (too_old.url(), "RESP3"),
    ];
    for (url, cause) in failures {
        let error = RedisStore::connect(url).await.unwrap_err();
        assert_has(&error.to_string(), &[cause]);
        assert!(!format!("{error} {error:?}").contains(PASSWORD), "{error:?}");
    }
    let builder = RedisStore::builder(format!(" {url}\n"));
    let shown = format!("{builder:?}") + &format!("{:?}", builder.connect().await.unwrap());
    assert!(shown.contains("127.0.0.1") && !shown.contains(PASSWORD), "{shown}");
}

#[tokio::test]
async fn services_with_another_prefix_or_database_share_nothing() {
    let redis = Backend::start();
    let mut services = Vec::new();
    for (prefix, database) in [("one", 0), ("two", 0), ("one", 1)] {
        let store = RedisStore::builder(format!("{}/{database}", redis.url())).prefix(prefix).connect().await;
        let service = Replica::new(store.unwrap(), |server| server);
        let pages =
            json!({ "resourceSubscriptions": ["site://pages/0", "site://pages/1", "site://pages/2"] });
        services.push((Stream::listen(&service.client, pages).await, service));
    }
    for (number, (stream, service)) in services.iter_mut().enumerate() {
        service.server.resource_updated(format!("site://pages/{number}"));
        for expected in ["", "", "MCP_RATE_LIMITED"] {
            assert_eq!(code(&service.client.call("report", json!({})).await), expected);
        }
        assert_eq!(stream.next().await["params"]["uri"], format!("site://pages/{number}"));
    }
}

#[tokio::test]
async fn the_permissions_in_the_manual_are_enough() {
    let redis = Backend::start();
    let rule = include_str!("../../docs/deploying.md").lines().find(|line| line.starts_with("ACL SETUSER"));
    redis.ask::<()>(&rule.unwrap().split(' ').collect::<Vec<_>>());
    let url = redis.url().replace(&format!(":{PASSWORD}"), "mcp:PASSWORD");
    let connect = async || RedisStore::builder(&url).prefix("my-site").connect().await.unwrap();
    let [a, b] = [connect().await, connect().await]
        .map(|store| Replica::new(store, |server| server.rate_limit(RateLimit::per_hour(9))));

    let client = a.session().await;
    let mut stream = Stream::of_session(&b.serve(&client)).await;
    for _ in 0..2 {
        assert_eq!(client.call("greet", json!({})).await.text(), "hello");
    }
    assert_eq!(client.http("DELETE", "").await.status, 204);
    assert!(stream.next().await.is_null());
}
