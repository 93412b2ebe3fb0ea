//! Turns the server's reply into an HTTP response.

use http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, Response, StatusCode};
use mcp_core::transport::{Body, Reply};

use crate::body::{McpBody, push_event};
use crate::media::{Accepted, EVENT_STREAM, JSON};
use crate::mirror::SESSION_ID;

pub(crate) fn empty(status: StatusCode) -> Response<McpBody> {
    let mut response = Response::new(McpBody::default());
    *response.status_mut() = status;
    response
}

pub(crate) fn refuse(reply: Reply) -> Response<McpBody> {
    respond(reply, Accepted { json: true, events: false })
}

pub(crate) fn respond(reply: Reply, accepted: Accepted) -> Response<McpBody> {
    let mut response = empty(reply.status);
    let headers = response.headers_mut();
    if let Some(session) = reply.session.and_then(|id| HeaderValue::try_from(id).ok()) {
        headers.insert(SESSION_ID, session);
    }
    if let Some(wait) = reply.retry_after {
        headers.insert(RETRY_AFTER, (wait.as_secs() + u64::from(wait.subsec_nanos() > 0)).into());
    }
    let (body, is_json) = match reply.body {
        // A request must be answered with JSON or a stream, so a cancelled one gets a stream of nothing.
        Body::Empty if reply.status == StatusCode::OK => (McpBody::default(), false),
        Body::Empty => return response,
        // Clients read the body of a failed request as JSON, whatever they asked for.
        Body::Json(json) if accepted.json || reply.status != StatusCode::OK => (McpBody::bytes(json), true),
        Body::Json(json) => {
            let mut event = Vec::new();
            push_event(&mut event, &json);
            (McpBody::bytes(event.into()), false)
        }
        Body::Stream(messages) => (McpBody::events(messages), false),
    };
    if is_json {
        headers.insert(CONTENT_TYPE, const { HeaderValue::from_static(JSON) });
    } else {
        headers.insert(CONTENT_TYPE, const { HeaderValue::from_static(EVENT_STREAM) });
        headers.insert(CACHE_CONTROL, const { HeaderValue::from_static("no-cache, no-transform") });
        headers.insert("x-accel-buffering", const { HeaderValue::from_static("no") });
    }
    *response.body_mut() = body;
    response
}
