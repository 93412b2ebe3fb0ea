//! The record of a call that is under way.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use super::{AuditError, AuditRecord, AuditSink, Outcome};
use crate::json::{Json, clip_to};
use crate::method::{Method, catch_panic};
use crate::server::Sender;
use crate::{CallError, random};

/// How long a call waits for the sink.
const PATIENCE: Duration = Duration::from_secs(5);
/// Room for any real URI, but not for a client to fill the sink with a few requests.
const LONGEST_NAME: usize = 2048;

/// Empty, and free, on a server without a sink. Dropped unfinished, it records a cancellation.
#[derive(Default)]
pub(crate) struct Entry(Option<Box<Open>>);

struct Open {
    sink: Arc<dyn AuditSink>,
    record: AuditRecord,
    since: Instant,
    with_arguments: bool,
}

impl Entry {
    pub(crate) fn open(sender: &Sender, method: &'static str, name: &str) -> Self {
        let settings = sender.settings();
        Self(settings.audit.as_ref().map(|sink| {
            let record = AuditRecord {
                id: random::reference(),
                at: SystemTime::now(),
                principal: sender.caller.principal().map(str::to_owned),
                route: sender.route,
                method,
                name: clip_to(name, LONGEST_NAME).into_owned(),
                write: false,
                arguments: None,
                outcome: Outcome::Cancelled,
                duration: Duration::ZERO,
            };
            let with_arguments = settings.audit_arguments;
            Box::new(Open { sink: Arc::clone(sink), record, since: Instant::now(), with_arguments })
        }))
    }

    /// The entry of a call that stops short of its method. The record may say more than the caller is told.
    pub(crate) fn refused(sender: &Sender, method: &'static str, name: &str) -> Self {
        let mut entry = Self::open(sender, method, name);
        if entry.0.is_some() {
            sender.server().catalog.identify(method, name, &mut entry);
        }
        entry
    }

    pub(crate) fn id(&self) -> Option<&str> {
        self.0.as_ref().map(|open| open.record.id.as_str())
    }

    /// Notes which method the call is for. A URI stays, unless a variable in it is sensitive.
    pub(crate) fn aims_at(&mut self, method: &Method) {
        let Some(open) = &mut self.0 else { return };
        open.record.write = method.write;
        if open.record.method != "resources/read" || method.signature.has_secrets() {
            open.record.name.clone_from(&method.name);
        }
    }

    /// Arguments that were refused are never noted, since a secret may be under a misspelt name.
    pub(crate) fn accepted(&mut self, method: &Method, arguments: &Json<'_>) {
        // A completion is of another method's argument, which may be a sensitive one.
        let wanted = |open: &Open| open.with_arguments && method.operation != "completion/complete";
        if let Some(open) = self.0.as_deref_mut().filter(|open| wanted(open)) {
            open.record.arguments = Some(method.signature.without_secrets(arguments));
        }
    }

    pub(crate) async fn start_write(&self) -> Result<(), CallError> {
        let Some(open) = &self.0 else { return Ok(()) };
        let record = AuditRecord { outcome: Outcome::Started, ..open.record.clone() };
        let refusal = "The write did not run, because its audit record could not be stored.";
        Box::pin(store(&*open.sink, &record)).await.map_err(|_| CallError::Unavailable(refusal.to_owned()))
    }

    pub(crate) async fn finish(mut self, error: Option<&CallError>) {
        let Some(mut open) = self.0.take() else { return };
        open.record.outcome = Outcome::of(error);
        // A hang-up while the sink is at work must not lose the record.
        let mut storing = FinishOnDrop(Some(Box::pin(open.store())));
        if let Some(work) = &mut storing.0 {
            work.await;
        }
        storing.0 = None;
    }
}

impl Open {
    async fn store(mut self: Box<Self>) {
        self.record.duration = self.since.elapsed();
        let _ = store(&*self.sink, &self.record).await;
    }
}

async fn store(sink: &dyn AuditSink, record: &AuditRecord) -> Result<(), AuditError> {
    let mut recording = catch_panic(sink.record(record));
    // A sink that is done at once needs no timer.
    let recorded = match poll_fn(|cx| Poll::Ready(Pin::new(&mut recording).poll(cx))).await {
        Poll::Ready(recorded) => Ok(recorded),
        Poll::Pending => Box::pin(tokio::time::timeout(PATIENCE, recording)).await,
    };
    let stored = match recorded {
        Ok(Ok(stored)) => stored,
        Ok(Err(panic)) => Err(panic.into()),
        Err(elapsed) => Err(elapsed.into()),
    };
    stored.inspect_err(|error| {
        tracing::error!(?record, error = error.to_string(), "an audit record was not stored")
    })
}

struct FinishOnDrop(Option<Pin<Box<dyn Future<Output = ()> + Send>>>);

impl Drop for FinishOnDrop {
    fn drop(&mut self) {
        if let Some(work) = self.0.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(work);
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if let Some(open) = self.0.take() {
            drop(FinishOnDrop(Some(Box::pin(open.store()))));
        }
    }
}
