//! `tools/list` and `tools/call`.

use super::request::Request;
use crate::envelope::{Mirrored, Reply, RpcError};
use crate::method::{Call, Failure, Tool};
use crate::output::{Output, write_text_block};

pub(super) fn list(mut request: Request<'_>) -> Result<Reply, RpcError> {
    let (view, revision) = (request.server().catalog.view(&request.sender.caller), request.terms.revision);
    if request.params.optional_text("cursor")?.is_some_and(|cursor| !cursor.is_empty()) {
        return Err(RpcError::invalid_params("Invalid cursor"));
    }
    let listings: Vec<_> = view.tools().map(|tool| tool.listing.get(revision)).collect();
    // Older clients ask for lists that they were not offered, and take an error badly.
    if listings.is_empty() && !revision.has_handshake() && !view.has_tools() {
        return Err(request.not_found());
    }
    let mut result = request.result(listings.iter().map(|listing| listing.len() + 1).sum());
    result.list("tools", listings, |out, listing| out.extend_from_slice(listing.as_bytes())).cache_hints();
    Ok(result.finish())
}

pub(super) async fn call(mut request: Request<'_>) -> Result<Reply, RpcError> {
    let name = request.params.text("name")?;
    request.verify(Mirrored::Name, Some(&name))?;
    let tool = request.server().catalog.view(&request.sender.caller).tool(&name)?;
    tracing::Span::current().record("gen_ai.tool.name", &*name);

    let (settings, signature) = (request.settings(), &tool.method.signature);
    let mut arguments = request.params.arguments(settings.limits.depth)?;
    request.verify_arguments(signature, &arguments)?;
    let settled = match signature.accept(&mut arguments, &settings.ignored_arguments, settings.limits.depth) {
        Ok(()) => {
            tool.method.run(Call::new(request.sender, arguments), request.id, request.terms.revision).await?
        }
        Err(fault) => Err(Failure::Refused(fault.to_string())),
    };
    Ok(match settled {
        Ok(output) => success(&request, tool, output),
        Err(Failure::Refused(text) | Failure::Failed(text)) => {
            let mut result = request.result(text.len());
            result.list("content", [&*text], write_text_block).raw("isError", "true");
            result.finish()
        }
        Err(Failure::Cancelled) => Reply::accepted(),
    })
}

fn success(request: &Request<'_>, tool: &Tool, output: Output) -> Reply {
    let revision = request.terms.revision;
    let copies = if matches!(output, Output::Json(_)) { 2 } else { 1 };
    // The text copy grows by its escapes.
    let mut result = request.result(output.size() * copies + output.size() / 4);
    match output {
        Output::Text(text) => result.list("content", [&*text], write_text_block),
        Output::Content(blocks) => result.list("content", blocks, |out, block| block.write(out, revision)),
        Output::Json(mut json) => {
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
    result.finish()
}
