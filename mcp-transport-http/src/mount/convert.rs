//! What the adapters share: bodies as streams, and requests from text.

use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use bytes::{Buf, Bytes};
use futures_util::{FutureExt, Stream};
use http::header::CONTENT_LENGTH;
use http::{Request, Response};
use http_body::{Body, Frame, SizeHint};
use http_body_util::{BodyDataStream, BodyExt};

use crate::{McpBody, McpHttp};

/// A response's body. Frameworks send bytes faster than a stream, and with their length.
pub(super) enum Payload {
    Whole(Bytes),
    Events(BodyDataStream<McpBody>),
}

impl From<McpBody> for Payload {
    fn from(mut body: McpBody) -> Self {
        if body.size_hint().exact().is_none() {
            return Self::Events(body.into_data_stream());
        }
        // A body of known length is at most one frame, which is ready.
        let frame = body.frame().now_or_never().flatten();
        Self::Whole(frame.and_then(|Ok(frame)| frame.into_data().ok()).unwrap_or_default())
    }
}

/// Answers a request whose body comes as a stream.
pub(super) async fn answer<D: Buf, E>(
    mcp: &McpHttp,
    head: Request<()>,
    chunks: impl Stream<Item = Result<D, E>>,
) -> Response<Payload> {
    let declared = head.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let chunks = pin!(chunks);
    mcp.handle(head.map(|()| Chunks { chunks, declared })).await.map(Payload::from)
}

/// Keeps the declared length with the stream, so that a body over the limit is refused unread.
struct Chunks<'a, S> {
    chunks: Pin<&'a mut S>,
    declared: Option<u64>,
}

impl<D: Buf, E, S: Stream<Item = Result<D, E>>> Body for Chunks<'_, S> {
    type Data = D;
    type Error = E;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<D>, E>>> {
        self.declared = None;
        self.chunks.as_mut().poll_next(cx).map_ok(Frame::data)
    }

    fn size_hint(&self) -> SizeHint {
        self.declared.map(SizeHint::with_exact).unwrap_or_default()
    }
}

/// A request's head, for frameworks whose types are not those of `http` 1.
#[cfg(any(feature = "actix", feature = "rocket"))]
pub(super) fn head(
    method: &str,
    target: &str,
    headers: impl Iterator<Item = http::Result<(http::HeaderName, http::HeaderValue)>>,
) -> http::Result<Request<()>> {
    let mut head = Request::builder().method(method).uri(target).body(())?;
    // Room for what clients usually send, so that the map does not grow on the way.
    head.headers_mut().reserve(12);
    for header in headers {
        let (name, value) = header?;
        head.headers_mut().try_append(name, value)?;
    }
    Ok(head)
}
