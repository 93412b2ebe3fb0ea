//! The JSON-RPC methods.

mod completion;
mod lifecycle;
mod list;
mod prompts;
mod resources;
pub(super) mod subscriptions;
mod tasks;
mod tools;

use super::request::Request;
use crate::envelope::{Reply, RpcError};

/// The methods that run an item may become a stream, and so take the request with them.
pub(super) async fn answer(mut request: Box<Request<'_>>, session_required: bool) -> Reply {
    let handshake = request.terms.revision.has_handshake();
    let reply = match request.method {
        "tools/call" => return tools::call(request).await,
        "resources/read" => return Box::pin(resources::read(request)).await,
        "prompts/get" => return Box::pin(prompts::get(request)).await,
        "subscriptions/listen" if !handshake => return Box::pin(subscriptions::listen(request)).await,
        "tools/list" => tools::list(&mut request),
        "prompts/list" => prompts::list(&mut request),
        "resources/templates/list" => resources::list_templates(&mut request),
        "server/discover" if !handshake => Ok(lifecycle::discover(&request)),
        "ping" if handshake => Ok(request.empty()),
        _ => Box::pin(less_common(&mut request, session_required)).await,
    };
    reply.unwrap_or_else(|error| request.error(error))
}

/// Boxed apart, so that the future of a plain call stays small.
async fn less_common(request: &mut Request<'_>, session_required: bool) -> Result<Reply, RpcError> {
    match (request.method, request.terms.revision.has_handshake()) {
        ("resources/list", _) => resources::list(request).await,
        ("completion/complete", _) => completion::complete(request).await,
        ("tasks/get", false) => tasks::get(request).await,
        ("tasks/update", false) => tasks::update(request).await,
        ("tasks/cancel", false) => tasks::cancel(request).await,
        ("initialize", true) => lifecycle::initialize(request, session_required).await,
        ("logging/setLevel", true) => lifecycle::set_log_level(request).await,
        ("resources/subscribe", true) => subscriptions::subscribe(request, true).await,
        ("resources/unsubscribe", true) => subscriptions::subscribe(request, false).await,
        _ => Err(request.not_found()),
    }
}
