//! `tools/list` and `tools/call`.

use std::borrow::Cow;
use std::sync::Arc;

use crate::CallError;
use crate::envelope::{Reply, ResultWriter, RpcError};
use crate::json::{Json, clip};
use crate::method::{Kind, Settled, Tool};
use crate::output::{Output, write_text_block};
use crate::search::{self, Placement};
use crate::server::invoke::Target;
use crate::server::observe::Verdict;
use crate::server::request::{Request, Responder};

pub(super) fn list(request: &mut Request<'_>) -> Result<Reply, RpcError> {
    let cursor = request.cursor()?;
    let view = request.sender.view();
    request.ensure_offered(&view, Kind::Tool)?;
    let (settings, revision) = (request.sender.settings(), request.terms.revision);
    let is_listed = |tool: &&Arc<Tool>| match tool.placement {
        Placement::Found => !settings.tool_search,
        Placement::Relay if tool.method.write => {
            view.tools().any(|t| t.method.write && t.placement.is_hosts())
        }
        _ => true,
    };
    let listings = || view.tools().filter(is_listed).map(|tool| tool.listing(revision));
    if cursor.is_none()
        && settings.page_size.is_none()
        && let Some(whole) = view.remembered_list(revision, || listings().collect::<Vec<_>>().join(","))
    {
        return Ok(request.list("tools", (vec![whole], None)));
    }
    Ok(request.list("tools", request.page(cursor.as_deref(), listings())?))
}

pub(super) async fn call(mut request: Box<Request<'_>>) -> Reply {
    let mut name = match request.named("name") {
        Ok(name) => name,
        Err(error) => return request.error(error),
    };
    let mut found = request.sender.view().tool(&name);
    let relay = found.as_ref().ok().filter(|tool| tool.placement == Placement::Relay).cloned();
    if let Some(relay) = &relay {
        found = unwrap_relay(&mut request, relay, &mut name);
    }
    let tool = match found {
        Ok(tool) => tool,
        Err(refusal) => {
            request.audit_refusal("tools/call", &name, &refusal).await;
            return match refusal {
                // The model wrote this name itself, so it is the one to be told.
                CallError::NotFound if relay.is_some() => {
                    failure(&request, &format!("Unknown tool: {}", clip(&name)))
                }
                CallError::NotFound => request.error(RpcError::unknown("tool", &name)),
                CallError::ScopeInsufficient { .. } => request.error(refusal),
                _ => failure(&request, &refusal.to_string()),
            };
        }
    };
    let arguments = match request.arguments() {
        Ok(arguments) => arguments,
        Err(error) => return request.malformed(&tool.method, error).await,
    };
    let target = Target { method: Arc::clone(&tool.method), name: &name, arguments };
    request.invoke(target, move |responder, settled| answer(responder, &tool, settled)).await
}

/// Rewrites a call of one of tool search's relays into the call that it stands for.
fn unwrap_relay<'a>(
    request: &mut Request<'a>,
    relay: &Tool,
    name: &mut Cow<'a, str>,
) -> Result<Arc<Tool>, CallError> {
    let not_an_object = |_| CallError::InvalidArguments("`arguments` must be an object.".to_owned());
    let mut wrapped = request.arguments().map_err(not_an_object)?;
    let (sender, settings) = (&request.responder.sender, request.responder.sender.settings());
    let accepted =
        relay.method.signature.accept(&mut wrapped, &settings.ignored_arguments, settings.limits.depth);
    accepted.map_err(|fault| CallError::InvalidArguments(fault.to_string()))?;
    if let Some(Json::Text(inner)) = wrapped.take("name") {
        *name = inner;
    }
    if let Json::Object(params) = &mut request.params.fields {
        params.retain(|(key, _)| key != "arguments");
        params.extend(wrapped.take("arguments").map(|arguments| ("arguments".into(), arguments)));
    }
    // The client has never listed this tool, so it cannot know which arguments to repeat in headers.
    request.mirror = None;
    match sender.view().tool(name)? {
        tool if !tool.placement.is_hosts() => Err(CallError::NotFound),
        tool if tool.method.write && !relay.method.write => {
            Err(CallError::Denied(search::not_read_only(name)))
        }
        tool => Ok(tool),
    }
}

fn failure(responder: &Responder, text: &str) -> Reply {
    responder.observation.end(Verdict::ToolError);
    let mut result = responder.result(text.len());
    result.list("content", [text], write_text_block).raw("isError", "true");
    result.finish()
}

fn answer(responder: &Responder, tool: &Tool, settled: Settled) -> Reply {
    match settled {
        Ok(output) => success(responder, tool, output).finish(),
        Err(refusal @ (CallError::RateLimited { .. } | CallError::Unavailable(_))) => {
            responder.error(refusal)
        }
        // The rest are for the model, which can act on them.
        Err(error) => failure(responder, &error.to_string()),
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
