//! `prompts/list` and `prompts/get`.

use std::sync::Arc;

use crate::CallError;
use crate::envelope::{Reply, RpcError};
use crate::method::{Kind, Prompt, Settled};
use crate::output::Output;
use crate::server::invoke::Target;
use crate::server::request::{Request, Responder};

pub(super) fn list(request: &mut Request<'_>) -> Result<Reply, RpcError> {
    let cursor = request.cursor()?;
    let view = request.sender.view();
    request.ensure_offered(&view, Kind::Prompt)?;
    let listings = view.prompts().map(|prompt| prompt.listing.get(request.terms.revision));
    Ok(request.list("prompts", request.page(cursor.as_deref(), listings)?))
}

pub(super) async fn get(mut request: Box<Request<'_>>) -> Reply {
    let name = match request.named("name") {
        Ok(name) => name,
        Err(error) => return request.error(error),
    };
    let found = request.sender.view().prompt(&name);
    let Some(prompt) = found else {
        request.audit_refusal("prompts/get", &name, &CallError::NotFound).await;
        return request.error(RpcError::unknown("prompt", &name));
    };
    let arguments = match request.arguments() {
        Ok(arguments) => arguments,
        Err(error) => return request.malformed(&prompt.method, error).await,
    };
    let target = Target { method: Arc::clone(&prompt.method), name: &name, arguments };
    request.invoke(target, move |responder, settled| answer(responder, &prompt, settled)).await
}

fn answer(responder: &Responder, prompt: &Prompt, settled: Settled) -> Reply {
    let output = match settled {
        Ok(output) => output,
        Err(failure) => return responder.error(failure),
    };
    let mut result = responder.result(output.size() + output.size() / 8);
    if let Some(description) = &prompt.description {
        result.text("description", description);
    }
    let messages = if let Output::Messages(messages) = &output { &messages[..] } else { &[] };
    result.list("messages", messages, |out, message| message.write(out, responder.terms.revision));
    result.finish()
}
