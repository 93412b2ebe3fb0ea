use futures_util::future::join_all;
use serde_json::{Value, json};

use super::fleet::{Fleet, Stream};

#[tokio::test]
async fn a_listener_on_either_replica_hears_each_change_once_and_in_order() {
    let fleet = Fleet::start().await;
    let pages: Vec<_> = (0..50).map(|number| format!("site://pages/{number}")).collect();
    let filter = json!({ "resourceSubscriptions": pages, "resourcesListChanged": true });
    let streams = join_all([&fleet.a, &fleet.b].map(|on| Stream::listen(&on.client, filter.clone()))).await;

    fleet.a.server.resource_updated("site://pages/other");
    pages.iter().for_each(|page| fleet.a.server.resource_updated(page));
    fleet.a.server.resource_list_changed("site://pages/new");
    for mut stream in streams {
        for page in &pages {
            assert_eq!(stream.next().await["params"]["uri"], *page);
        }
        assert_eq!(stream.next().await["method"], "notifications/resources/list_changed");
    }
}

#[tokio::test]
async fn an_older_client_subscribes_on_one_replica_and_listens_on_the_other() {
    let fleet = Fleet::start().await;
    let client = fleet.a.session().await;
    let page = |name: &str| json!({ "uri": format!("site://pages/{name}") });
    client.request("resources/subscribe", page("before")).await.result();
    client.request("resources/subscribe", page("dropped")).await.result();
    let mut stream = Stream::of_session(&fleet.b.serve(&client)).await;
    client.request("resources/subscribe", page("after")).await.result();
    client.request("resources/unsubscribe", page("dropped")).await.result();

    for name in ["dropped", "before", "after"] {
        fleet.a.server.resource_updated(format!("site://pages/{name}"));
    }
    assert_eq!(stream.next().await["params"], page("before"));
    assert_eq!(stream.next().await["params"], page("after"));
}

#[tokio::test]
async fn subscriptions_that_race_are_all_kept() {
    let fleet = Fleet::start().await;
    let on_a = fleet.a.session().await;
    let on_b = fleet.b.serve(&on_a);
    let pages: Vec<_> = (0..20).map(|number| format!("site://pages/{number}")).collect();
    let clients = pages.iter().zip([&on_a, &on_b].into_iter().cycle());
    join_all(clients.map(|(uri, client)| client.request("resources/subscribe", json!({ "uri": uri })))).await;

    let mut stream = Stream::of_session(&on_b).await;
    for page in pages {
        fleet.a.server.resource_updated(&page);
        assert_eq!(stream.next().await["params"]["uri"], page);
    }
}

#[tokio::test]
async fn a_stream_ends_when_the_other_replica_replaces_it_or_ends_its_session() {
    let fleet = Fleet::start().await;
    let on_a = fleet.a.session().await;
    let mut older = Stream::of_session(&on_a).await;
    // Once this is heard, the first stream's opening is behind us on both replicas.
    let mut witness = Stream::listen(&fleet.b.client, json!({ "resourcesListChanged": true })).await;
    fleet.a.server.resource_list_changed("site://pages/new");
    assert_eq!(witness.next().await["method"], older.next().await["method"]);

    let mut newer = Stream::of_session(&fleet.b.serve(&on_a)).await;
    assert_eq!(older.next().await, Value::Null);
    assert_eq!(on_a.http("DELETE", "").await.status, 204);
    assert_eq!(newer.next().await, Value::Null);
}
