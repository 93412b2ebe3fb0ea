//! The stdio transport: one message a line.
//!
//! A thread of its own reads, and answers on the spot whatever is ready at once, so that a quick call costs a
//! read and a write. Anything that has to wait moves to a task.

use std::fmt;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use bytes::Bytes;
use http::Extensions;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, Receiver, Sender, WeakSender};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::envelope::{Body, Incoming, Reply, notification};
use crate::lock::lock;
use crate::method::Kind;
use crate::revision::{Capabilities, Terms};
use crate::server::Endpoint;
use crate::signal::Signal;
use crate::{CallerContext, Revision, Server};

/// How long reads may go on after the input has ended. Writes always run to their end.
const GRACE: Duration = Duration::from_secs(5);
/// The pause before a stream of changes that has ended is opened again.
const REOPEN: Duration = Duration::from_millis(250);
const BUFFER: usize = 64 << 10;

/// A server on standard input and output. Start one with [`Server::stdio`].
#[must_use]
pub struct Stdio {
    server: Server,
    caller: CallerContext,
    extensions: Extensions,
    input: Box<dyn Read + Send>,
    output: Box<dyn Write + Send>,
}

impl Server {
    /// Prepares to serve the client that started this process, as `caller`.
    ///
    /// Nothing else may write to standard output, so send your log to standard error.
    ///
    /// ```no_run
    /// # async fn run(server: mcp_core::Server) -> std::io::Result<()> {
    /// server.stdio(mcp_core::CallerContext::authenticated("local")).serve().await
    /// # }
    /// ```
    pub fn stdio(&self, caller: CallerContext) -> Stdio {
        let (input, output) = (Box::new(io::stdin()), Box::new(io::stdout()));
        Stdio { server: self.clone(), caller, extensions: Extensions::new(), input, output }
    }
}

impl Stdio {
    /// Gives each request a value for `#[mcp_param(inject)]`, as a host's middleware does over HTTP.
    pub fn extension(mut self, value: impl Clone + Send + Sync + 'static) -> Self {
        self.extensions.insert(value);
        self
    }

    /// Uses another pair of blocking streams, such as a Unix socket.
    pub fn streams(self, input: impl Read + Send + 'static, output: impl Write + Send + 'static) -> Self {
        Self { input: Box::new(input), output: Box::new(output), ..self }
    }

    /// Serves until the input ends or the server is [shut down](Server::shutdown). Writes then run to their
    /// end, and reads get five seconds.
    ///
    /// # Errors
    ///
    /// If reading or writing fails, other than by the client going away.
    pub async fn serve(self) -> io::Result<()> {
        let Self { server, caller, extensions, input, output } = self;
        let link = Arc::new(Link {
            endpoint: Endpoint::new(server),
            caller,
            extensions,
            output: Mutex::new(BufWriter::with_capacity(BUFFER, output)),
            input_ended: Signal::default(),
            closed: Signal::default(),
        });
        let closing = CloseOnDrop(Arc::clone(&link));
        let (later, queue) = mpsc::channel(64);
        let (reader, writer) = (Reader::new(&link, later.downgrade()), Arc::clone(&link));
        let reading = on_thread("mcp-stdin", move || reader.run(BufReader::with_capacity(BUFFER, input)))?;
        let writing = on_thread("mcp-stdout", move || writer.write_queue(queue))?;

        let shutdown = &link.endpoint.server.0.shutdown;
        let read = shutdown.begun.unless_raised(pin!(reading)).await.unwrap_or(Ok(()));
        link.input_ended.raise();
        // Each unanswered request has a sender of its own, so the writer ends with the last reply.
        drop(later);
        shutdown.writes_finished().await;
        let written = tokio::time::timeout(GRACE, writing).await.unwrap_or(Ok(()));
        drop(closing);
        // A write that had to wait for its budget may have begun only during the grace.
        shutdown.writes_finished().await;
        read.and(written).or_else(|error| match error.kind() {
            ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => Ok(()),
            _ => Err(error),
        })
    }
}

impl fmt::Debug for Stdio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stdio").field("server", &self.server).finish_non_exhaustive()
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

/// What the threads and the tasks share.
struct Link {
    endpoint: Endpoint,
    caller: CallerContext,
    extensions: Extensions,
    output: Mutex<BufWriter<Box<dyn Write + Send>>>,
    /// No more is read, so streams of changes end and questions go unanswered.
    input_ended: Signal,
    /// Serving is over, and what is left is dropped as in a hang-up.
    closed: Signal,
}

struct CloseOnDrop(Arc<Link>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        self.0.input_ended.raise();
        self.0.closed.raise();
    }
}

impl Link {
    fn incoming<'a>(&self, body: &'a [u8], session: &'a str) -> Incoming<'a> {
        Incoming {
            session: Some(session),
            extensions: self.extensions.clone(),
            streams: true,
            route: "stdio",
            ..Incoming::new(body, self.caller.clone())
        }
    }

    fn write_line(&self, message: &[u8]) -> io::Result<()> {
        let mut output = lock(&self.output);
        output.write_all(message)?;
        output.write_all(b"\n")
    }

    fn flush(&self) -> io::Result<()> {
        lock(&self.output).flush()
    }

    fn write_queue(&self, mut queue: Receiver<Bytes>) -> io::Result<()> {
        while let Some(message) = queue.blocking_recv() {
            self.write_line(&message)?;
            if queue.is_empty() {
                self.flush()?;
            }
        }
        self.flush()
    }

    /// Queues a reply's messages for the writer, on a task of its own.
    fn send_later(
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
    async fn follow_changes(&self, mut stream: Reply, session: &str, later: &Sender<Bytes>) -> Option<()> {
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

struct Reader {
    link: Arc<Link>,
    /// Weak, since a reader that waits for input must not keep the writer from ending.
    later: WeakSender<Bytes>,
    session: Arc<str>,
    /// The session's stream of changes.
    changes: Option<JoinHandle<()>>,
    runtime: Handle,
}

impl Reader {
    fn new(link: &Arc<Link>, later: WeakSender<Bytes>) -> Self {
        // Cancellations match on a session, which under 2026-07-28 no handshake will give.
        let session = Terms { revision: Revision::V2025_03_26, capabilities: Capabilities::default() }
            .new_session()
            .into();
        Self { link: Arc::clone(link), later, session, changes: None, runtime: Handle::current() }
    }

    fn run(mut self, mut input: BufReader<impl Read>) -> io::Result<()> {
        let runtime = self.runtime.clone();
        let _entered = runtime.enter();
        let limit = self.link.endpoint.request_limit();
        loop {
            // Replies wait only while more requests are at hand. A client that does not read stops us here.
            if !input.buffer().contains(&b'\n') {
                self.link.flush()?;
            }
            let mut line = Vec::new();
            let length = (&mut input).take((limit as u64).saturating_add(2)).read_until(b'\n', &mut line)?;
            let serving = length > 0 && !self.link.input_ended.is_raised();
            let Some(later) = self.later.upgrade().filter(|_| serving) else { return Ok(()) };
            if !line.ends_with(b"\n") && length > limit {
                self.reply(Reply::too_large(limit), later)?;
                self.link.flush()?;
                input.skip_until(b'\n')?;
            } else if !line.trim_ascii().is_empty() {
                self.answer(line, later)?;
            }
        }
    }

    fn answer(&mut self, line: Vec<u8>, later: Sender<Bytes>) -> io::Result<()> {
        let (link, session) = (Arc::clone(&self.link), Arc::clone(&self.session));
        let reply = async move { link.endpoint.answer(link.incoming(line.trim_ascii(), &session)).await };
        let mut reply = Box::pin(reply);
        match reply.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(reply) => return self.reply(reply, later),
            Poll::Pending => self.link.send_later(reply, later),
        }
        Ok(())
    }

    fn reply(&mut self, reply: Reply, later: Sender<Bytes>) -> io::Result<()> {
        match &reply.body {
            Body::Empty => {}
            Body::Stream(_) => self.link.send_later(async { reply }, later),
            Body::Json(json) => {
                self.link.write_line(json)?;
                if let Some(session) = &reply.session {
                    self.begin_session(session, later);
                }
            }
        }
        Ok(())
    }

    /// An older client hears of changes on this same channel, from its handshake on.
    fn begin_session(&mut self, session: &str, later: Sender<Bytes>) {
        self.session = session.into();
        self.changes.take().inspect(|earlier| earlier.abort());
        if self.link.endpoint.notifies_of_changes() {
            let opening = self.link.endpoint.open_stream(self.link.incoming(&[], session));
            let stream = self.runtime.block_on(opening);
            let (link, session) = (Arc::clone(&self.link), Arc::clone(&self.session));
            self.changes = Some(tokio::spawn(async move {
                link.closed.unless_raised(pin!(link.follow_changes(stream, &session, &later))).await;
            }));
        }
    }
}
