//! The stdio transport: one message a line.
//!
//! A thread of its own reads, and answers on the spot whatever is ready at once, so that a quick call costs a
//! read and a write. Anything that has to wait moves to a task.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use bytes::Bytes;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use crate::envelope::{Body, Incoming, Reply};
use crate::lock::lock;
use crate::revision::{Capabilities, SessionId};
use crate::signal::Signal;
use crate::{CallerContext, Revision, Server};

/// How long reads may go on after the input has ended. Writes always run to their end.
const GRACE: Duration = Duration::from_secs(5);

type Output = Arc<Mutex<BufWriter<Box<dyn Write + Send>>>>;

impl Server {
    /// Serves the client that started this process, as `caller`, until standard input ends.
    ///
    /// Nothing else may write to standard output, so send your log to standard error.
    ///
    /// # Errors
    ///
    /// If reading or writing fails, other than by the client going away.
    pub async fn serve_stdio(&self, caller: CallerContext) -> io::Result<()> {
        self.serve_lines(io::stdin(), io::stdout(), caller).await
    }

    /// As [`serve_stdio`](Self::serve_stdio), over any pair of blocking streams, such as a Unix socket.
    ///
    /// # Errors
    ///
    /// If reading or writing fails, other than by the client going away.
    pub async fn serve_lines(
        &self,
        input: impl Read + Send + 'static,
        output: impl Write + Send + 'static,
        caller: CallerContext,
    ) -> io::Result<()> {
        let output: Output = Arc::new(Mutex::new(BufWriter::with_capacity(64 << 10, Box::new(output))));
        let (later, queue) = mpsc::channel(64);
        let link = Arc::new(Link {
            server: self.clone(),
            caller,
            input_ended: Signal::default(),
            closed: Signal::default(),
        });
        let _closing = CloseOnDrop(Arc::clone(&link));
        // Cancellations match on a session, which under 2026-07-28 no handshake will give.
        let session = SessionId::issue(Revision::V2025_03_26, Capabilities::default()).to_string().into();
        let reader = Reader {
            link: Arc::clone(&link),
            output: Arc::clone(&output),
            later,
            session,
            runtime: Handle::current(),
        };
        let reading = on_thread("mcp-stdin", move || reader.run(BufReader::with_capacity(64 << 10, input)))?;
        let mut writing = pin!(on_thread("mcp-stdout", move || write_queue(queue, &output))?);

        let read = self.0.shutdown.begun.unless_raised(pin!(reading)).await;
        link.input_ended.raise();
        // The queue closes once the reader and every task are gone. After a shutdown, the reader may never be.
        let drained =
            tokio::time::timeout(if read.is_some() { GRACE } else { GRACE / 50 }, &mut writing).await;
        self.0.shutdown.writes_finished().await;
        let written = match drained {
            Err(_) => tokio::time::timeout(GRACE / 50, writing).await.unwrap_or(Ok(())),
            Ok(written) => written,
        };
        match read.unwrap_or(Ok(())).and(written) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            ended => ended,
        }
    }
}

/// The thread is not joined, since nothing can interrupt a read of standard input.
fn on_thread<F>(name: &str, work: F) -> io::Result<impl Future<Output = io::Result<()>> + use<F>>
where
    F: FnOnce() -> io::Result<()> + Send + 'static,
{
    let (done, ended) = oneshot::channel();
    std::thread::Builder::new().name(name.to_owned()).stack_size(8 << 20).spawn(move || done.send(work()))?;
    Ok(async { ended.await.map_err(io::Error::other)? })
}

fn write_line(output: &Output, message: &[u8]) -> io::Result<()> {
    let mut output = lock(output);
    output.write_all(message)?;
    output.write_all(b"\n")
}

fn write_queue(mut queue: mpsc::Receiver<Bytes>, output: &Output) -> io::Result<()> {
    while let Some(message) = queue.blocking_recv() {
        write_line(output, &message)?;
        if queue.is_empty() {
            lock(output).flush()?;
        }
    }
    Ok(())
}

/// What the reader and the tasks share.
struct Link {
    server: Server,
    caller: CallerContext,
    input_ended: Signal,
    /// Serving is over, and what is left is dropped as in a hang-up.
    closed: Signal,
}

struct CloseOnDrop(Arc<Link>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        self.0.closed.raise();
    }
}

impl Link {
    fn incoming<'a>(&self, body: &'a [u8], session: &'a str) -> Incoming<'a> {
        Incoming {
            session: Some(session),
            streams: true,
            route: "stdio",
            ..Incoming::new(body, self.caller.clone())
        }
    }

    async fn send(&self, reply: Reply, later: &mpsc::Sender<Bytes>) {
        let mut messages = match reply.body {
            Body::Empty => return,
            Body::Json(json) => return drop(later.send(json).await),
            Body::Stream(messages) => messages,
        };
        loop {
            let next = self.input_ended.unless_raised(pin!(messages.next())).await;
            let next = if let Some(next) = next {
                next
            } else {
                messages.end_input();
                messages.next().await
            };
            let Some(message) = next else { return };
            if later.send(message).await.is_err() {
                return;
            }
        }
    }
}

struct Reader {
    link: Arc<Link>,
    output: Output,
    later: mpsc::Sender<Bytes>,
    session: Arc<str>,
    runtime: Handle,
}

impl Reader {
    fn run(mut self, mut input: BufReader<impl Read>) -> io::Result<()> {
        let runtime = self.runtime.clone();
        let _entered = runtime.enter();
        let limit = self.link.server.request_limit();
        loop {
            // Replies wait only while more requests are at hand. A client that does not read stops us here.
            if !input.buffer().contains(&b'\n') {
                lock(&self.output).flush()?;
            }
            let mut line = Vec::new();
            let length = (&mut input).take((limit as u64).saturating_add(2)).read_until(b'\n', &mut line)?;
            if length == 0 || self.link.closed.is_raised() {
                return Ok(());
            }
            if !line.ends_with(b"\n") && length > limit {
                input.skip_until(b'\n')?;
                self.reply(Reply::too_large(limit))?;
            } else if !line.trim_ascii().is_empty() {
                self.answer(line)?;
            }
        }
    }

    fn answer(&mut self, line: Vec<u8>) -> io::Result<()> {
        let (link, session) = (Arc::clone(&self.link), Arc::clone(&self.session));
        let mut reply =
            Box::pin(
                async move { link.server.handle_incoming(link.incoming(line.trim_ascii(), &session)).await },
            );
        match reply.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(reply) => self.reply(reply),
            Poll::Pending => {
                self.send_later(reply);
                Ok(())
            }
        }
    }

    fn reply(&mut self, mut reply: Reply) -> io::Result<()> {
        if let Some(session) = reply.session.take() {
            self.session = session.into();
            // An older client hears of changes on this same channel.
            if self.link.server.notifies_of_changes() {
                let stream = self
                    .runtime
                    .block_on(self.link.server.open_stream(self.link.incoming(&[], &self.session)));
                self.write(reply)?;
                return if matches!(stream.body, Body::Stream(_)) { self.write(stream) } else { Ok(()) };
            }
        }
        self.write(reply)
    }

    fn write(&self, reply: Reply) -> io::Result<()> {
        match &reply.body {
            Body::Empty => {}
            Body::Json(json) => write_line(&self.output, json)?,
            Body::Stream(_) => self.send_later(async { reply }),
        }
        Ok(())
    }

    fn send_later(&self, reply: impl Future<Output = Reply> + Send + 'static) {
        let (link, later) = (Arc::clone(&self.link), self.later.clone());
        self.runtime.spawn(async move {
            link.closed.unless_raised(pin!(async { link.send(reply.await, &later).await })).await;
        });
    }
}
