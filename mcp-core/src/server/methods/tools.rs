//! `tools/list` and `tools/call`.

use std::sync::Arc;

use crate::CallError;
use crate::envelope::{Reply, ResultWriter, RpcError};
use crate::method::{Kind, Settled, Tool};
use crate::output::{Output, write_text_block};
use crate::server::invoke::Target;
use crate::server::request::{Request, Responder};

pub(super) fn list(request: &mut Request<'_>) -> Result<Reply, RpcError> {
    let cursor = request.cursor()?;
    let view = request.sender.view();
    request.ensure_offered(&view, Kind::Tool)?;
    let listings = view.tools().map(|tool| tool.listing(request.terms.revision));
    Ok(request.list("tools", request.page(cursor.as_deref(), listings)?))
}

pub(super) async fn call(mut request: Request<'_>) -> Reply {
    let name = match request.named("name") {
        Ok(name) => name,
        Err(error) => return request.error(error),
    };
    let found = request.sender.view().tool(&name);
    let tool = match found {
        Ok(tool) => tool,
        Err(refusal) => {
            request.audit_refusal("tools/call", &name, &refusal).await;
            let unknown = refusal == CallError::NotFound;
            return request.error(if unknown { RpcError::unknown("tool", &name) } else { refusal.into() });
        }
    };
    tracing::Span::current().record("gen_ai.tool.name", &tool.method.name);
    let arguments = match request.arguments() {
        Ok(arguments) => arguments,
        Err(error) => return request.malformed(&tool.method, error).await,
    };
    let target = Target { method: Arc::clone(&tool.method), name: &name, arguments };
    request.invoke(target, move |responder, settled| answer(responder, &tool, settled)).await
}

fn answer(responder: &Responder, tool: &Tool, settled: Settled) -> Reply {
    match settled {
        Ok(output) => success(responder, tool, output).finish(),
        Err(refusal @ (CallError::RateLimited { .. } | CallError::Unavailable(_))) => {
            responder.error(refusal)
        }
        // The rest are for the model, which can act on them.
        Err(failure) => {
            let text = failure.to_string();
            let mut result = responder.result(text.len());
            result.list("content", [&*text], write_text_block).raw("isError", "true");
            result.finish()
        }
    }
}

fn success<'a>(responder: &'a Responder, tool: &Tool, output: Output) -> ResultWriter<'a> {
    let revision = responder.terms.revision;
    let copies = if matches!(output, Output::Json(_)) { 2 } else { 1 };
    // The text copy grows by its escapes.
    let mut result = responder.result(output.size() * copies + output.size() / 4);
    match output {
        Output::Text(text) => result.list("content", [&*text], write_text_block),
        Output::Content(blocks) => result.list("content", blocks, |out, block| block.write(out, revision)),
        other => {
            let mut json = other.into_json();
            if tool.always_wraps || !json.starts_with('{') {
                json.insert_str(0, r#"{"result":"#);
                json.push('}');
            }
            result.list("content", [&*json], write_text_block);
            if revision.has_structured_content() {
                result.raw("structuredContent", &json)
            } else {
                &mut result
            }
        }
    };
    result
}
