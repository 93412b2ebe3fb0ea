//! `initialize`, `server/discover` and `logging/setLevel`: what the two sides say about themselves.

use serde_json::{Value, json};

use super::completion;
use crate::envelope::{Reply, ResultWriter, RpcError, to_json};
use crate::json::Json;
use crate::method::Kind;
use crate::server::invoke::log_level;
use crate::server::request::Request;
use crate::server::session;
use crate::task;

pub(super) async fn initialize(request: &Request<'_>, session_required: bool) -> Result<Reply, RpcError> {
    let (revision, session) = (request.terms.revision, request.terms.new_session());
    if session_required {
        session::open(&request.sender, &session).await?;
    }
    let mut result = request.result(0);
    result.text("protocolVersion", revision.as_str()).raw("serverInfo", &server_info(request));
    introduce(request, &mut result);
    Ok(Reply { session: Some(session), ..result.finish() })
}

pub(super) fn discover(request: &Request<'_>) -> Reply {
    let (settings, server_info) = (request.sender.settings(), server_info(request));
    let mut result = request.result(0);
    result.server_info = &server_info;
    result.value("supportedVersions", &settings.revisions).cache_hints(settings.list_freshness);
    introduce(request, &mut result);
    result.finish()
}

pub(super) async fn set_log_level(request: &Request<'_>) -> Result<Reply, RpcError> {
    let level = log_level(request.params.fields.get("level").unwrap_or(&Json::Null))?;
    session::update(&request.sender, |session| session.level = Some(level)).await?;
    Ok(request.empty())
}

fn server_info(request: &Request<'_>) -> String {
    let settings = request.sender.settings();
    to_json(&settings.about.listing(request.terms.revision, json!({ "version": settings.version })))
}

fn introduce(request: &Request<'_>, result: &mut ResultWriter<'_>) {
    result.value("capabilities", &capabilities(request));
    if let Some(instructions) = &request.sender.settings().instructions {
        result.text("instructions", instructions);
    }
}

/// Only what this caller's view really has. With change notifications, any kind of item may yet appear.
fn capabilities(request: &Request<'_>) -> Value {
    let (view, changing) = (request.sender.view(), request.sender.settings().change_notifications);
    let mut capabilities = json!({});
    for kind in Kind::ALL {
        if changing {
            capabilities[kind.plural()] = json!({ "listChanged": true });
        } else if view.offered(kind).next().is_some() {
            capabilities[kind.plural()] = json!({});
        }
        if changing || view.offered(kind).any(|method| method.interactive) {
            capabilities["logging"] = json!({});
        }
        if changing || (kind != Kind::Tool && view.offered(kind).any(|method| completion::is_offered(method)))
        {
            capabilities["completions"] = json!({});
        }
    }
    if !request.terms.revision.has_handshake() && view.offered(Kind::Tool).any(|method| method.task.allowed) {
        capabilities["extensions"][task::EXTENSION] = json!({});
    }
    if view.tools().any(|tool| tool.ui.is_some()) {
        capabilities["extensions"]["io.modelcontextprotocol/ui"] = json!({});
    }
    if changing {
        capabilities["resources"]["subscribe"] = true.into();
    }
    capabilities
}
