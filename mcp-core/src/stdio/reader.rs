//! Reads lines, and answers on the spot whatever is ready at once, so that a quick call costs a read and a
//! write. Anything that has to wait moves to a task.

use std::io::{self, BufRead, BufReader, Read};
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{Sender, WeakSender};
use tokio::task::JoinHandle;

use super::link::Link;
use crate::Revision;
use crate::envelope::{Body, Reply};
use crate::revision::{Capabilities, Terms};

pub(super) struct Reader {
    link: Arc<Link>,
    /// Weak, since a reader that waits for input must not keep the writer from ending.
    later: WeakSender<Bytes>,
    session: Arc<str>,
    /// The session's stream of changes.
    changes: Option<JoinHandle<()>>,
    runtime: Handle,
}

impl Reader {
    pub(super) fn new(link: &Arc<Link>, later: WeakSender<Bytes>) -> Self {
        // Cancellations match on a session, which under 2026-07-28 no handshake will give.
        let session = Terms { revision: Revision::V2025_03_26, capabilities: Capabilities::default() }
            .new_session()
            .into();
        Self { link: Arc::clone(link), later, session, changes: None, runtime: Handle::current() }
    }

    pub(super) fn run(mut self, mut input: BufReader<impl Read>) -> io::Result<()> {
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
