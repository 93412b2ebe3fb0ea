//! A reply of several messages.

use std::collections::VecDeque;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use http::StatusCode;
use serde::Serialize;

use super::{Body, Reply, to_json};
use crate::lock::lock;
use crate::signal::Signal;

/// Past this many unread bytes, a client is behind: it gets only the latest progress, and no log messages.
const BACKLOG: usize = 256 << 10;

/// The messages that wait for a client. Sending never blocks, and a slow reader cannot make it grow.
#[derive(Debug, Default)]
pub(crate) struct Outbox {
    queue: Mutex<Queue>,
    /// Nothing more will come from the client, or nobody is reading: a stream that only waits should end.
    pub(crate) ended: Signal,
}

#[derive(Debug, Default)]
struct Queue {
    messages: VecDeque<Bytes>,
    bytes: usize,
    /// The latest progress, while the client is behind.
    progress: Option<Bytes>,
    dropped_logs: usize,
    reader: Option<Waker>,
}

impl Queue {
    fn push(&mut self, message: Bytes) {
        self.bytes += message.len();
        self.messages.push_back(message);
    }

    fn pop(&mut self) -> Option<Bytes> {
        let message = self.messages.pop_front().inspect(|message| self.bytes -= message.len());
        message.or_else(|| self.progress.take()).or_else(|| {
            let dropped = std::mem::take(&mut self.dropped_logs);
            let data =
                (dropped > 0).then(|| format!("{dropped} log messages were dropped: they came too fast"))?;
            Some(notification(
                "notifications/message",
                &serde_json::json!({ "level": "warning", "data": data }),
            ))
        })
    }
}

fn notification(method: &str, params: &impl Serialize) -> Bytes {
    format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{}}}"#, to_json(params)).into()
}

impl Outbox {
    fn send(&self, add: impl FnOnce(&mut Queue)) {
        let mut queue = lock(&self.queue);
        add(&mut queue);
        let reader = queue.reader.take();
        drop(queue);
        reader.into_iter().for_each(Waker::wake);
    }

    /// The method waits for the answer, so requests cannot pile up.
    pub(crate) fn request(&self, id: &str, method: &str, params: &impl Serialize) {
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{}}}"#, to_json(params));
        self.send(|queue| queue.push(request.into()));
    }

    /// A notification that says nothing new while an equal one is unread.
    pub(crate) fn announce(&self, method: &str, params: &impl Serialize) {
        let message = notification(method, params);
        self.send(|queue| {
            if !queue.messages.contains(&message) {
                queue.push(message);
            }
        });
    }

    pub(crate) fn progress(&self, params: &impl Serialize) {
        let message = notification("notifications/progress", params);
        self.send(|queue| match queue.progress.is_none() && queue.bytes < BACKLOG {
            true => queue.push(message),
            false => queue.progress = Some(message),
        });
    }

    pub(crate) fn log(&self, params: &impl Serialize) {
        let message = notification("notifications/message", params);
        self.send(|queue| if queue.bytes < BACKLOG { queue.push(message) } else { queue.dropped_logs += 1 });
    }
}

/// The JSON-RPC messages of a [`Body::Stream`], each on one line. The last is the reply itself, if any.
pub struct Messages {
    outbox: Arc<Outbox>,
    /// It makes progress as the stream is read.
    work: Option<Pin<Box<dyn Future<Output = Reply> + Send>>>,
    last: Option<Box<Reply>>,
}

impl Messages {
    pub(crate) fn new(outbox: Arc<Outbox>, work: impl Future<Output = Reply> + Send + 'static) -> Self {
        Self { outbox, work: Some(Box::pin(work)), last: None }
    }

    /// A plain reply if the work ends before anything is sent, and this stream otherwise.
    pub(crate) async fn into_reply(mut self) -> Reply {
        poll_fn(|cx| {
            self.advance(cx);
            let mut queue = lock(&self.outbox.queue);
            if self.work.is_some() && queue.messages.is_empty() {
                queue.reader = Some(cx.waker().clone());
                return Poll::Pending;
            }
            Poll::Ready(self.last.take_if(|_| queue.messages.is_empty()))
        })
        .await
        .map_or_else(|| self.into_stream(), |reply| *reply)
    }

    pub(crate) fn into_stream(self) -> Reply {
        Reply::new(StatusCode::OK, Body::Stream(self))
    }

    fn advance(&mut self, cx: &mut Context<'_>) {
        // What the work sends now is read next, so it need wake nobody.
        lock(&self.outbox.queue).reader = None;
        if let Some(Poll::Ready(reply)) = self.work.as_mut().map(|work| work.as_mut().poll(cx)) {
            (self.work, self.last) = (None, Some(Box::new(reply)));
        }
    }

    /// Polls for the next message, as a `Stream` does.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<Bytes>> {
        if let Some(message) = lock(&self.outbox.queue).pop() {
            return Poll::Ready(Some(message));
        }
        self.advance(cx);
        let mut queue = lock(&self.outbox.queue);
        match queue.pop() {
            None if self.work.is_some() => {
                queue.reader = Some(cx.waker().clone());
                Poll::Pending
            }
            None => Poll::Ready(self.last.take().and_then(|reply| match reply.body {
                Body::Json(json) => Some(json),
                Body::Empty | Body::Stream(_) => None,
            })),
            message => Poll::Ready(message),
        }
    }

    /// The next message, or `None` at the end.
    pub async fn next(&mut self) -> Option<Bytes> {
        poll_fn(|cx| self.poll_next(cx)).await
    }

    /// Says that the client will send nothing more. A stream of changes ends, and questions go unanswered.
    pub fn end_input(&self) {
        self.outbox.ended.raise();
    }
}

impl Drop for Messages {
    fn drop(&mut self) {
        self.end_input();
    }
}

impl fmt::Debug for Messages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Messages").finish_non_exhaustive()
    }
}
