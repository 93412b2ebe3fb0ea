//! A response's body: ready bytes, or server-sent events.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http_body::{Frame, SizeHint};
use mcp_core::transport::ReplyStream;
use tokio::time::{Instant, Sleep};

/// Well under the minute of silence after which proxies close a connection.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// The body of the endpoint's responses.
#[derive(Debug, Default)]
pub struct McpBody {
    ready: Option<Bytes>,
    events: Option<Box<Events>>,
}

#[derive(Debug)]
struct Events {
    /// Locked only so that the body is `Sync`, which some frameworks ask for.
    messages: std::sync::Mutex<ReplyStream>,
    /// Set when the stream first goes quiet. Until then, the client may not even have the headers.
    silence: Option<Pin<Box<Sleep>>>,
}

pub(crate) fn push_event(out: &mut Vec<u8>, message: &[u8]) {
    out.reserve(message.len() + 32);
    out.extend_from_slice(b"event: message\ndata: ");
    out.extend_from_slice(message);
    out.extend_from_slice(b"\n\n");
}

impl McpBody {
    pub(crate) fn bytes(bytes: Bytes) -> Self {
        Self { ready: Some(bytes), events: None }
    }

    pub(crate) fn events(messages: ReplyStream) -> Self {
        Self { ready: None, events: Some(Box::new(Events { messages: messages.into(), silence: None })) }
    }
}

impl Events {
    /// All the events that are ready, as one chunk, and whether they are the last.
    fn poll_chunk(&mut self, cx: &mut Context<'_>) -> Poll<(Vec<u8>, bool)> {
        let messages = self.messages.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        let mut chunk = Vec::new();
        while chunk.len() < 16 << 10 {
            match messages.poll_next(cx) {
                Poll::Ready(Some(message)) => push_event(&mut chunk, &message),
                Poll::Ready(None) => return Poll::Ready((chunk, true)),
                Poll::Pending => break,
            }
        }
        if chunk.is_empty() {
            // Some proxies hold back the headers until a body begins, so a quiet stream opens with a comment.
            if let Some(silence) = &mut self.silence {
                ready!(silence.as_mut().poll(cx));
            }
            chunk.extend_from_slice(b":\n\n");
        }
        match &mut self.silence {
            Some(silence) => silence.as_mut().reset(Instant::now() + KEEP_ALIVE),
            None => self.silence = Some(Box::pin(tokio::time::sleep(KEEP_ALIVE))),
        }
        Poll::Ready((chunk, false))
    }
}

impl http_body::Body for McpBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        if let Some(events) = &mut self.events {
            let (chunk, last) = ready!(events.poll_chunk(cx));
            self.ready = (!chunk.is_empty()).then(|| chunk.into());
            self.events.take_if(|_| last);
        }
        Poll::Ready(self.ready.take().map(|bytes| Ok(Frame::data(bytes))))
    }

    fn is_end_stream(&self) -> bool {
        self.ready.is_none() && self.events.is_none()
    }

    fn size_hint(&self) -> SizeHint {
        match self.events {
            Some(_) => SizeHint::default(),
            None => SizeHint::with_exact(self.ready.as_ref().map_or(0, |bytes| bytes.len() as u64)),
        }
    }
}
