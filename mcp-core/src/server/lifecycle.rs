//! `initialize` and `server/discover`: what the server says about itself.

use serde_json::{Value, json};

use super::request::Request;
use crate::envelope::Reply;
use crate::revision::{SessionId, Terms};

pub(super) fn initialize(request: &Request<'_>) -> Reply {
    let (settings, Terms { revision, capabilities: client }) = (request.settings(), request.terms);
    let mut result = request.result(0);
    result
        .text("protocolVersion", revision.as_str())
        .value("capabilities", &capabilities(request))
        .value("serverInfo", &json!({ "name": settings.name, "version": settings.version }));
    Reply { session: Some(SessionId::issue(revision, client).to_string()), ..result.finish() }
}

pub(super) fn discover(request: &Request<'_>) -> Reply {
    let mut result = request.result(0);
    result
        .value("supportedVersions", &request.settings().revisions)
        .value("capabilities", &capabilities(request))
        .cache_hints();
    result.finish()
}

/// Only what this caller's view really has.
fn capabilities(request: &Request<'_>) -> Value {
    let view = request.server().catalog.view(&request.sender.caller);
    let mut capabilities = json!({});
    if view.has_tools() {
        capabilities["tools"] = json!({});
    }
    capabilities
}
