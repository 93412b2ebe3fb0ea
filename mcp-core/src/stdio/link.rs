//! The way out, for replies that are ready and for those that come later.

use std::io::{self, BufWriter, Write};
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use http::Extensions;
use tokio::sync::mpsc::{Receiver, Sender};

use crate::CallerContext;
use crate::envelope::{Body, Incoming, Reply, notification};
use crate::lock::lock;
use crate::method::Kind;
use crate::server::Endpoint;
use crate::signal::Signal;

/// The pause before a stream of changes that has ended is opened again.
const REOPEN: Duration = Duration::from_millis(250);

/// What the threads and the tasks share.
pub(super) struct Link {
    pub(super) endpoint: Endpoint,
    pub(super) caller: CallerContext,
    pub(super) extensions: Extensions,
    pub(super) output: Mutex<BufWriter<Box<dyn Write + Send>>>,
    /// No more is read, so streams of changes end and questions go unanswered.
    pub(super) input_ended: Signal,
    /// Serving is over, and what is left is dropped as in a hang-up.
    pub(super) closed: Signal,
}

impl Link {
    pub(super) fn incoming<'a>(&self, body: &'a [u8], session: &'a str) -> Incoming<'a> {
        Incoming {
            session: Some(session),
            extensions: self.extensions.clone(),
            streams: true,
            route: "stdio",
            ..Incoming::new(body, self.caller.clone())
        }
    }

    pub(super) fn write_line(&self, message: &[u8]) -> io::Result<()> {
        let mut output = lock(&self.output);
        output.write_all(message)?;
        output.write_all(b"\n")
    }

    pub(super) fn flush(&self) -> io::Result<()> {
        lock(&self.output).flush()
    }

    pub(super) fn write_queue(&self, mut queue: Receiver<Bytes>) -> io::Result<()> {
        while let Some(message) = queue.blocking_recv() {
            self.write_line(&message)?;
            if queue.is_empty() {
                self.flush()?;
            }
        }
        self.flush()
    }

    /// Queues a reply's messages for the writer, on a task of its own.
    pub(super) fn send_later(
        self: &Arc<Self>,
        reply: impl Future<Output = Reply> + Send + 'static,
        later: Sender<Bytes>,
    ) {
        let link = Arc::clone(self);
        tokio::spawn(async move {
            link.closed.unless_raised(pin!(async { link.send(reply.await, &later).await })).await;
        });
    }

    /// Gives up if the writer is gone.
    async fn send(&self, reply: Reply, later: &Sender<Bytes>) -> Option<()> {
        let mut messages = match reply.body {
            Body::Empty => return None,
            Body::Json(json) => return later.send(json).await.ok(),
            Body::Stream(messages) => messages,
        };
        while let Some(Some(message)) = self.input_ended.unless_raised(pin!(messages.next())).await {
            later.send(message).await.ok()?;
        }
        messages.end_input();
        while let Some(message) = messages.next().await {
            later.send(message).await.ok()?;
        }
        later.send(messages.farewell()?).await.ok()
    }

    /// A stream of changes ends when some may have been lost. This client cannot see that, or open another.
    pub(super) async fn follow_changes(
        &self,
        mut stream: Reply,
        session: &str,
        later: &Sender<Bytes>,
    ) -> Option<()> {
        loop {
            if let Body::Stream(_) = stream.body {
                self.send(stream, later).await;
            }
            self.input_ended.unless_raised(pin!(tokio::time::sleep(REOPEN))).await?;
            stream = self.endpoint.open_stream(self.incoming(&[], session)).await;
            if let Body::Stream(_) = stream.body {
                for kind in Kind::ALL {
                    later.send(notification(&kind.list_changed(), &serde_json::json!({}))).await.ok()?;
                }
            }
        }
    }
}
