use std::time::Duration;

use mcp_core::Limits;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::time::sleep;

use super::fleet::{Fleet, ask_of_task, start_task, task_with_status, yes};
use crate::wire::{assert_has, user};

#[tokio::test]
async fn any_replica_answers_for_a_task_and_takes_its_input() {
    let fleet = Fleet::start().await;
    let on_a = fleet.a.client.caller(user("ada", &[]));
    let on_b = fleet.b.serve(&on_a);
    let task = start_task(&on_a, "publish").await;

    let waiting = task_with_status(&on_b, &task, "input_required").await;
    assert_eq!(waiting["inputRequests"]["sure-1"]["params"]["message"], "Publish?");
    let stranger = ask_of_task(&on_b.caller(user("bob", &[])), "tasks/get", task.clone()).await;
    assert_has(&stranger.body, &["Unknown task"]);

    let answer = json!({ "taskId": task["taskId"], "inputResponses": { "sure-1": yes() } });
    ask_of_task(&on_b, "tasks/update", answer).await.result();
    let done = task_with_status(&on_b, &task, "completed").await;
    assert_eq!(done["result"]["content"][0]["text"], "published");
    assert_eq!((fleet.a.writes(), fleet.b.writes()), (1, 0));
}

#[tokio::test]
async fn any_replica_cancels_a_task() {
    let fleet = Fleet::start().await;
    let task = start_task(&fleet.a.client, "wait").await;
    ask_of_task(&fleet.b.client, "tasks/cancel", task.clone()).await.result();
    assert_eq!(task_with_status(&fleet.b.client, &task, "cancelled").await["result"], Value::Null);
}

#[tokio::test]
async fn a_task_outlasts_its_lease_until_its_replica_dies_and_has_then_failed() {
    let lease = Duration::from_secs(2);
    let fleet = Fleet::with(|server| server.limits(Limits::new().task_lease(lease))).await;
    let (process, client) = (Runtime::new().unwrap(), fleet.a.client.clone());
    let task = process.spawn(async move { start_task(&client, "wait").await }).await.unwrap();

    sleep(lease * 5 / 4).await;
    let alive = ask_of_task(&fleet.b.client, "tasks/get", task.clone()).await;
    process.shutdown_background();
    assert_eq!(alive.result()["status"], "working");
    let failed = task_with_status(&fleet.b.client, &task, "failed").await;
    assert_has(failed["error"]["message"].as_str().unwrap(), &["The server that ran this task has stopped"]);
}
