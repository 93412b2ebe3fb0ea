//! `resources/list`, `resources/templates/list` and `resources/read`.

use std::borrow::Cow;
use std::sync::Arc;

use super::list::invalid_cursor;
use crate::CallError;
use crate::envelope::{Freshness, Reply, RpcError};
use crate::json::Json;
use crate::method::{Kind, ResourceSource, Settled};
use crate::output::{Data, Output, write_resource};
use crate::server::invoke::Target;
use crate::server::request::{Request, Responder};

pub(super) fn list_templates(request: &mut Request<'_>) -> Result<Reply, RpcError> {
    let cursor = request.cursor()?;
    let view = request.sender.view();
    request.ensure_offered(&view, Kind::Resource)?;
    let templates = view.resources().filter(|source| !source.template.is_fixed());
    let listings = templates.map(|source| source.listing.get(request.terms.revision));
    Ok(request.list("resourceTemplates", request.page(cursor.as_deref(), listings)?))
}

/// The fixed resources come first, then each provider's own list. A page ends only where one of those does.
///
/// A cursor into a provider's list reads `INDEX:CURSOR`, with the provider's own cursor last.
pub(super) async fn list(request: &mut Request<'_>) -> Result<Reply, RpcError> {
    let (cursor, revision) = (request.cursor()?, request.terms.revision);
    let resumed = cursor.as_deref().and_then(|cursor| cursor.split_once(':'));
    let ((mut listings, mut next), listed) = {
        let view = request.sender.view();
        request.ensure_offered(&view, Kind::Resource)?;
        let fixed = view.resources().filter(|source| source.template.is_fixed());
        let fixed = fixed.map(|source| source.listing.get(revision).to_owned());
        let page =
            if resumed.is_some() { (Vec::new(), None) } else { request.page(cursor.as_deref(), fixed)? };
        let listed = view.resources().filter_map(|source| Some((Arc::clone(source), source.lister.clone()?)));
        (page, listed.collect::<Vec<_>>())
    };
    let (first, mut own_cursor) = match resumed {
        Some((index, own)) => {
            (index.parse().ok().filter(|i| *i < listed.len()).ok_or_else(invalid_cursor)?, Some(own))
        }
        None => (0, None),
    };
    for (index, (source, method)) in listed.into_iter().enumerate().skip(first) {
        if next.is_some() {
            break;
        }
        let arguments = own_cursor.take().map(|own| (Cow::from("cursor"), Json::Text(own.into())));
        let target =
            Target { method, name: &source.method.name, arguments: Json::Object(Vec::from_iter(arguments)) };
        let Output::Page(page) = request.consult(target).await? else { continue };
        listings.extend(page.resources.iter().map(|resource| resource.listing(revision, &source)));
        next = page.next.map(|own| format!("{index}:{own}"));
    }
    Ok(request.list("resources", (listings, next)))
}

pub(super) async fn read(mut request: Box<Request<'_>>) -> Reply {
    let uri = match request.named("uri") {
        Ok(uri) => uri,
        Err(error) => return request.error(error),
    };
    let found = request.sender.view().resource(&uri);
    let Some((source, arguments)) = found else {
        request.audit_refusal("resources/read", &uri, &CallError::NotFound).await;
        return request.error(RpcError::resource_not_found(&uri, request.terms.revision));
    };
    let (target, uri) =
        (Target { method: Arc::clone(&source.method), name: &uri, arguments }, uri.to_string());
    // A cache knows a read by its URI, so it must not keep one that depends on a user's answers.
    let answered =
        ["inputResponses", "requestState"].iter().any(|key| request.params.fields.get(key).is_some());
    let freshness = if answered { Freshness::default() } else { source.freshness };
    request
        .invoke(target, move |responder, settled| answer(responder, &source, &uri, freshness, settled))
        .await
}

fn answer(
    responder: &Responder,
    source: &ResourceSource,
    uri: &str,
    mut freshness: Freshness,
    settled: Settled,
) -> Reply {
    let output = match settled {
        Ok(output) => output,
        Err(CallError::NotFound) => {
            return responder.error(RpcError::resource_not_found(uri, responder.terms.revision));
        }
        Err(failure) => return responder.error(failure),
    };
    let mut result = responder.result(output.size() + output.size() / 4);
    let mime_type = |otherwise| source.mime_type.as_deref().unwrap_or(otherwise);
    let add_meta = |out: &mut Vec<u8>| {
        if let Some(meta) = &source.meta {
            out.pop();
            out.extend_from_slice(format!(r#","_meta":{meta}}}"#).as_bytes());
        }
    };
    let mut whole = |otherwise, data| {
        result.list("contents", [data], |out, data| {
            write_resource(out, uri, mime_type(otherwise), data);
            add_meta(out);
        });
    };
    match &output {
        Output::Text(text) => whole("text/plain", Data::Text(text)),
        Output::Json(json) => whole("application/json", Data::Text(json)),
        Output::Bytes(bytes) => whole("application/octet-stream", Data::Binary(bytes)),
        Output::Content(blocks) => {
            result.list("contents", blocks, |out, block| {
                block.write_as_resource(out, uri, mime_type("text/plain"));
                add_meta(out);
            });
        }
        Output::Messages(_) | Output::Page(_) | Output::Suggestions(_) => whole("text/plain", Data::Text("")),
    }
    // A shared cache would pass on the fields that a mixin shows only to this caller.
    let sender = &responder.sender;
    freshness.public &= !(sender.caller.is_authenticated() && sender.settings().shaping.may_vary());
    result.cache_hints(freshness);
    result.finish()
}
