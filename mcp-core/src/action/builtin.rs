//! Resources that describe the catalog itself.

use std::sync::Arc;

use serde_json::json;

use super::dispatch::call_tool;
use crate::envelope::to_json;
use crate::json::Json;
use crate::method::{Body, Call, Registry, Returned, must_be_send};
use crate::output::{Output, plain};
use crate::{Provider, Revision};

/// A ready resource, to give to [`ServerBuilder::provider`](crate::ServerBuilder::provider).
///
/// ```
/// use mcp_core::action::BuiltIn;
/// use mcp_core::Server;
///
/// let builder = Server::builder("cms", "1.0.0")
///     .provider(BuiltIn::manifest("cms://system/manifest").authenticated())
///     .provider(BuiltIn::snapshot("cms://system/snapshot").required_scope("administration.read"));
/// # builder.build().unwrap();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct BuiltIn {
    snapshot: bool,
    uri: String,
    authenticated: bool,
    roles: Vec<String>,
    scopes: Vec<String>,
}

impl BuiltIn {
    /// The actions that the reader may use over MCP, with their metadata.
    pub fn manifest(uri: impl Into<String>) -> Self {
        Self { snapshot: false, uri: uri.into(), authenticated: false, roles: Vec::new(), scopes: Vec::new() }
    }

    /// The results of the tools marked `snapshot` that the reader may call, under `parts`. One that fails is
    /// under `errors` instead. Each is a call like any other, with its budget and its audit record.
    pub fn snapshot(uri: impl Into<String>) -> Self {
        Self { snapshot: true, ..Self::manifest(uri) }
    }

    /// Offers it to signed-in callers only.
    pub fn authenticated(self) -> Self {
        Self { authenticated: true, ..self }
    }

    /// Offers it only to callers with this role, or with any other that this method is given.
    pub fn required_role(mut self, role: impl Into<String>) -> Self {
        self.roles.push(role.into());
        self
    }

    /// Offers it only to callers with this scope.
    pub fn required_scope(mut self, scope: impl Into<String>) -> Self {
        self.scopes.push(scope.into());
        self
    }
}

#[diagnostic::do_not_recommend]
impl Provider for BuiltIn {
    fn register(self: Arc<Self>, registry: &mut Registry) {
        let spec = if self.snapshot {
            let body = Body::future(&self, |_, call| must_be_send(snapshot(call)));
            registry
                .resource("snapshot", body)
                .description("The current state, from the read actions that you may use.")
        } else {
            let body = Body::sync(&self, |_, call| manifest(call));
            registry
                .resource("manifest", body)
                .description("The actions that you may use, with their metadata.")
        };
        spec.uri(&self.uri)
            .mime_type("application/json")
            .authenticated(self.authenticated)
            .required_role(Some(&self.roles).filter(|roles| !roles.is_empty()))
            .required_scope(&self.scopes);
    }
}

// Both are text, since their parts are shaped already and must not be shaped twice.

fn manifest(call: &Call<'_>) -> Returned {
    let view = call.sender.view();
    let actions = view.tools().filter(|tool| tool.placement.is_hosts()).map(|tool| {
        // Two objects with no key in common, as one.
        let (listing, action) = (tool.listing(Revision::ALL[0]), to_json(&tool.action));
        format!("{},{}", &listing[..listing.len() - 1], &action[1..])
    });
    plain(Output::Text(format!(r#"{{"actions":[{}]}}"#, actions.collect::<Vec<_>>().join(","))), call)
}

async fn snapshot(call: &Call<'_>) -> Returned {
    let tools: Vec<_> = call.sender.view().tools().filter(|tool| tool.action.snapshot).cloned().collect();
    let (mut parts, mut errors) = (Vec::new(), json!({}));
    let limit = call.sender.settings().limits.result_bytes;
    let mut room = limit;
    for tool in tools {
        let name = tool.method.name.clone();
        let (settled, _) = call_tool(&call.sender, &name, Ok((tool, Json::EMPTY_OBJECT)), Vec::new()).await;
        match settled.map(|output| format!("{}:{}", to_json(&name), output.into_json())) {
            Ok(part) if part.len() <= room => {
                room -= part.len();
                parts.push(part);
            }
            Ok(_) => {
                let advice = format!("This would take the snapshot past {limit} bytes. Call it by itself.");
                errors[name] = advice.into();
            }
            Err(error) => errors[name] = error.to_string().into(),
        }
    }
    // The limit is on the parts, so that reporting one that has no room cannot fail the whole.
    Ok(Output::Text(format!(r#"{{"parts":{{{}}},"errors":{errors}}}"#, parts.join(","))))
}
