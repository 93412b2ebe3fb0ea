//! The server: how it is built, and how it answers each JSON-RPC method.

mod as_task;
mod broadcast;
mod builder;
mod endpoint;
mod exchange;
mod invoke;
mod methods;
mod observe;
mod request;
mod sender;
mod session;
mod settings;
mod shutdown;

use std::fmt;
use std::sync::Arc;

use tokio::sync::{Notify, Semaphore};

pub(crate) use broadcast::Event;
pub use builder::{BuildError, ServerBuilder};
pub use endpoint::Endpoint;
pub(crate) use sender::{Sender, conversation};
pub(crate) use settings::Settings;

use self::shutdown::Shutdown;
use crate::budget::Quota;
use crate::changes::Listeners;
use crate::context::AnswerSlot;
use crate::envelope::{Incoming, Reply};
use crate::gate::Catalog;
use crate::signal::Signal;
use crate::store::Inbox;
use crate::switchboard::Switchboard;
use crate::{CallerContext, random};

/// An MCP server: a catalog of providers' methods, and the protocol around them. Clones are cheap, and are
/// the same server.
///
/// It does no I/O. Mount it with a transport, or pass it messages with [`handle`](Self::handle). The
/// [crate's documentation](crate) has an example.
#[derive(Clone)]
pub struct Server(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) settings: Settings,
    pub(crate) catalog: Catalog,
    /// Tells this server from others on the same store.
    pub(crate) replica: String,
    pub(crate) calls: Arc<Quota>,
    /// The memory that the requests of those calls take.
    pub(crate) bytes: Arc<Quota>,
    /// Our part of the blocking pool, which the host needs too.
    pub(crate) threads: Arc<Semaphore>,
    streams: Arc<Quota>,
    /// The calls that a notification can cancel.
    pub(crate) running: Arc<Switchboard<Signal>>,
    /// Our own requests that wait for a client's answer.
    pub(crate) questions: Arc<Switchboard<AnswerSlot>>,
    /// Wakes a running task when a client has written to its record.
    pub(crate) tasks: Arc<Switchboard<Notify>>,
    pub(crate) listeners: Listeners,
    pub(crate) shutdown: Shutdown,
}

impl Server {
    /// Starts a server with the name and version that clients will show.
    pub fn builder(name: impl Into<String>, version: impl Into<String>) -> ServerBuilder {
        ServerBuilder::new(name.into(), version.into())
    }

    fn new(settings: Settings, catalog: Catalog) -> Self {
        let shared = Arc::new(Shared {
            catalog,
            replica: random::id(),
            threads: Arc::new(Semaphore::new(
                settings.limits.blocking_threads.clamp(1, Semaphore::MAX_PERMITS),
            )),
            calls: Quota::new("calls in flight", settings.limits.calls),
            bytes: Quota::new("bytes in flight", settings.limits.bytes_in_flight),
            streams: Quota::new("open streams", settings.limits.streams),
            running: Arc::default(),
            questions: Arc::default(),
            tasks: Arc::default(),
            listeners: Listeners::default(),
            shutdown: Shutdown::default(),
            settings,
        });
        shared.settings.store.subscribe(Inbox(Arc::downgrade(&shared)));
        Self(shared)
    }

    /// Answers one JSON-RPC message from `caller` with one message at most, on a tokio runtime.
    ///
    /// Dropping the future is a hang-up: a read-only method is dropped with it, and a write runs on.
    pub async fn handle(&self, message: &[u8], caller: CallerContext) -> Reply {
        Endpoint::new(self.clone()).answer(Incoming::new(message, caller)).await
    }

    /// What [`ServerBuilder::public_url`] was given.
    pub fn public_url(&self) -> Option<&str> {
        self.0.settings.public_url.as_deref()
    }

    /// The scopes that items ask for, in order, but for those of items that a role hides.
    pub fn scopes(&self) -> Vec<String> {
        self.0.catalog.public_scopes()
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("name", &self.0.settings.about.name).finish_non_exhaustive()
    }
}
