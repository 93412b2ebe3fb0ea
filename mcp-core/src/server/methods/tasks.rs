//! `tasks/get`, `tasks/update` and `tasks/cancel`.

use crate::envelope::{Reply, RpcError};
use crate::revision::Capabilities;
use crate::server::Event;
use crate::server::request::Request;
use crate::task::{Record, TaskKey};

pub(super) async fn get(request: &mut Request<'_>) -> Result<Reply, RpcError> {
    let (key, record) = change(request, |_| {}).await?;
    let mut result = request.result(0);
    record.write(&key.id, &request.sender.settings().limits, &mut result);
    Ok(result.finish())
}

pub(super) async fn update(request: &mut Request<'_>) -> Result<Reply, RpcError> {
    let answers = request.params.input_responses()?.iter();
    let answers = answers.map(|(key, answer)| (key.to_string(), answer.to_value())).collect();
    tell(request, |record| record.answer(&answers)).await
}

pub(super) async fn cancel(request: &mut Request<'_>) -> Result<Reply, RpcError> {
    tell(request, |record| record.cancel |= !record.has_ended()).await
}

async fn tell(request: &mut Request<'_>, news: impl Fn(&mut Record)) -> Result<Reply, RpcError> {
    let (TaskKey { key, .. }, _) = change(request, news).await?;
    // This only saves a wait: the task reads its record by itself too.
    let _ = request.sender.server().broadcast(&Event::TaskChanged { key });
    Ok(request.empty())
}

/// A task exists only for its principal, and only while the gate still gives them its tool.
async fn change(
    request: &mut Request<'_>,
    change: impl Fn(&mut Record),
) -> Result<(TaskKey, Record), RpcError> {
    if !request.terms.capabilities.has(Capabilities::TASKS) {
        return Err(RpcError::missing_capability(&Capabilities::TASKS.declaration(), request.terms.revision));
    }
    let (id, sender) = (request.named("taskId")?, &request.sender);
    let key = TaskKey::parse(sender, &id).ok_or_else(|| RpcError::unknown("task", &id))?;
    let changed = key.update(sender, |record| {
        let record = record.as_mut().filter(|record| sender.view().tool(&record.tool).is_ok())?;
        record.fail_if_abandoned(sender.settings().limits.task_lease);
        change(record);
        Some(record.clone())
    });
    let record = changed.await?.ok_or_else(|| RpcError::unknown("task", &id))?;
    Ok((key, record))
}
