//! A reply of several messages.

use std::collections::VecDeque;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use http::StatusCode;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::{Body, Reply, RequestId, to_json};
use crate::lock::lock;
use crate::signal::Signal;

/// Past this many unread bytes, a client is behind: it gets only the latest progress, and no log messages.
const BACKLOG: usize = 256 << 10;
/// Changes cannot be dropped in silence. Past this many unread bytes their stream ends, so that its client
/// looks afresh.
const CHANGES_BACKLOG: usize = 1 << 20;

/// The messages that wait for a client. Sending never blocks, and a slow reader cannot make it grow.
#[derive(Debug, Default)]
pub(crate) struct Outbox {
    queue: Mutex<Queue>,
    /// Nothing more will come from the client, or nobody is reading: a stream that only waits should end.
    pub(crate) ended: Signal,
    /// The subscription that the stream was for, once the server has ended it.
    pub(crate) torn_down: OnceLock<RequestId>,
}

#[derive(Debug, Default)]
struct Queue {
    messages: VecDeque<Bytes>,
    bytes: usize,
    /// The latest progress, while the client is behind.
    progress: Option<Bytes>,
    /// How many log messages were dropped, and the level of the last, which the client is known to want.
    dropped_logs: (usize, Value),
    /// The reply is made. A write may outlive it, but nothing may follow it.
    closed: bool,
    reader: Option<Waker>,
}

impl Queue {
    fn push(&mut self, message: Bytes) {
        self.bytes += message.len();
        self.messages.push_back(message);
    }

    fn move_to(&mut self, ready: &mut VecDeque<Bytes>) {
        self.bytes = 0;
        ready.append(&mut self.messages);
        ready.extend(self.progress.take());
        if let (dropped @ 1.., level) = std::mem::take(&mut self.dropped_logs) {
            let data = format!("{dropped} log messages were dropped: they came too fast");
            ready.push_back(notification("notifications/message", &json!({ "level": level, "data": data })));
        }
    }
}

pub(crate) fn notification(method: &str, params: &impl Serialize) -> Bytes {
    format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{}}}"#, to_json(params)).into()
}

impl Outbox {
    fn send(&self, add: impl FnOnce(&mut Queue)) {
        let mut queue = lock(&self.queue);
        if !queue.closed {
            add(&mut queue);
        }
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
            if queue.bytes >= CHANGES_BACKLOG {
                self.ended.raise();
            } else if !queue.messages.contains(&message) {
                queue.push(message);
            }
        });
    }

    pub(crate) fn progress(&self, params: &impl Serialize) {
        let message = notification("notifications/progress", params);
        self.send(|queue| match queue.bytes < BACKLOG {
            true => queue.push(message),
            false => queue.progress = Some(message),
        });
    }

    pub(crate) fn log(&self, params: &Value) {
        let message = notification("notifications/message", params);
        self.send(|queue| match queue.bytes < BACKLOG {
            true => queue.push(message),
            false => queue.dropped_logs = (queue.dropped_logs.0 + 1, params["level"].clone()),
        });
    }
}

/// The JSON-RPC messages of a [`Body::Stream`], each on one line. The last is the reply itself, if any.
pub struct ReplyStream {
    outbox: Arc<Outbox>,
    /// It is polled as the stream is read.
    work: Option<Pin<Box<dyn Future<Output = Reply> + Send>>>,
    /// Boxed, so that every [`Reply`] stays small.
    ready: Box<Ready>,
}

#[derive(Default)]
struct Ready {
    /// The outbox is emptied in one go, so that a busy sender cannot keep the work from its turn.
    messages: VecDeque<Bytes>,
    last: Option<Reply>,
}

impl ReplyStream {
    pub(crate) fn new(outbox: Arc<Outbox>, work: impl Future<Output = Reply> + Send + 'static) -> Self {
        Self { outbox, work: Some(Box::pin(work)), ready: Box::default() }
    }

    /// A plain reply if the work ends before anything is sent, and this stream otherwise.
    pub(crate) async fn into_reply(mut self) -> Reply {
        poll_fn(|cx| self.poll_ready(cx)).await;
        let Ready { messages, last } = &mut *self.ready;
        last.take_if(|_| messages.is_empty()).unwrap_or_else(|| self.detached().into_stream())
    }

    /// Gives the work a task, which ends when this is dropped. Otherwise a client that stopped reading would
    /// stop the method too, with its timeout and whatever lock or connection it holds.
    fn detached(mut self) -> Self {
        if let Some(work) = self.work.take() {
            let (mut task, outbox) = (JoinSet::new(), Arc::clone(&self.outbox));
            task.spawn(async move {
                let reply = work.await;
                lock(&outbox.queue).closed = true;
                reply
            });
            self.work = Some(Box::pin(async move {
                task.join_next().await.and_then(Result::ok).unwrap_or_else(Reply::accepted)
            }));
        }
        self
    }

    pub(crate) fn into_stream(self) -> Reply {
        Reply::new(StatusCode::OK, Body::Stream(self))
    }

    /// Waits until a message is ready or the work is over.
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let Some(work) = self.work.as_mut().filter(|_| self.ready.messages.is_empty()) else {
            return Poll::Ready(());
        };
        // What the work sends now is read next, so it need wake nobody.
        lock(&self.outbox.queue).reader = None;
        if let Poll::Ready(reply) = work.as_mut().poll(cx) {
            (self.work, self.ready.last) = (None, Some(reply));
        }
        let mut queue = lock(&self.outbox.queue);
        queue.closed |= self.work.is_none();
        queue.move_to(&mut self.ready.messages);
        if self.ready.messages.is_empty() && self.work.is_some() {
            queue.reader = Some(cx.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(())
    }

    /// Polls for the next message, as a `Stream` does.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<Bytes>> {
        self.poll_ready(cx).map(|()| {
            self.ready.messages.pop_front().or_else(|| match self.ready.last.take()?.body {
                Body::Json(json) => Some(json),
                Body::Empty | Body::Stream(_) => None,
            })
        })
    }

    /// The next message, or `None` at the end.
    pub async fn next(&mut self) -> Option<Bytes> {
        poll_fn(|cx| self.poll_next(cx)).await
    }

    /// What a transport that has no stream to close sends in its place.
    #[cfg(feature = "stdio")]
    pub(crate) fn farewell(&self) -> Option<Bytes> {
        let id = self.outbox.torn_down.get()?;
        Some(notification("notifications/cancelled", &json!({ "requestId": id.to_raw() })))
    }

    /// Says that the client will send nothing more. A stream of changes ends, and questions go unanswered.
    pub fn end_input(&self) {
        self.outbox.ended.raise();
    }
}

impl Drop for ReplyStream {
    fn drop(&mut self) {
        self.end_input();
    }
}

impl fmt::Debug for ReplyStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyStream").finish_non_exhaustive()
    }
}
