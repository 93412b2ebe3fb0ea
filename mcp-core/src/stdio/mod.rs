//! The stdio transport: one message a line, with a thread that reads and one that writes.

mod link;
mod reader;

use std::fmt;
use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Write};
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::Extensions;
use tokio::sync::{mpsc, oneshot};

use self::link::Link;
use self::reader::Reader;
use crate::server::Endpoint;
use crate::signal::Signal;
use crate::{CallerContext, Server};

/// How long reads may go on after the input has ended. Writes always run to their end.
const GRACE: Duration = Duration::from_secs(5);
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

struct CloseOnDrop(Arc<Link>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        self.0.input_ended.raise();
        self.0.closed.raise();
    }
}
