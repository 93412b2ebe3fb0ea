//! Turns the server's reply into an HTTP response.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, Response, StatusCode};
use http_body::{Frame, SizeHint};
use mcp_core::transport::{Body, Reply};

use crate::media::{Accepted, EVENT_STREAM, JSON};

pub(crate) static SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

/// The body of the endpoint's responses.
#[derive(Debug, Default)]
pub struct McpBody(Option<Bytes>);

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
        headers.insert(&SESSION_ID, session);
    }
    let bytes = match reply.body {
        Body::Empty => return response,
        // Clients read the body of a failed request as JSON, whatever they asked for.
        Body::Json(json) if accepted.json || reply.status != StatusCode::OK => {
            headers.insert(CONTENT_TYPE, const { HeaderValue::from_static(JSON) });
            json
        }
        Body::Json(json) => {
            headers.insert(CONTENT_TYPE, const { HeaderValue::from_static(EVENT_STREAM) });
            headers.insert(CACHE_CONTROL, const { HeaderValue::from_static("no-cache") });
            headers.insert("x-accel-buffering", const { HeaderValue::from_static("no") });
            [b"event: message\ndata: ", &*json, b"\n\n"].concat().into()
        }
    };
    *response.body_mut() = McpBody(Some(bytes));
    response
}

impl http_body::Body for McpBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(self.0.take().map(|bytes| Ok(Frame::data(bytes))))
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_none()
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.0.as_ref().map_or(0, |bytes| bytes.len() as u64))
    }
}
