//! The connections to Redis, and the task that keeps them open.
//!
//! The `redis` crate's own manager would make calls wait for a reconnection, and does not notice a server that
//! hangs. Here a call fails at once while Redis is away, and none is ever sent twice.

use std::convert::Infallible;
use std::mem::take;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use redis::aio::MultiplexedConnection;
use redis::{
    AsyncConnectionConfig, Client, FromRedisValue, Msg, PushInfo, PushKind, RedisError, RedisResult,
    ScriptInvocation,
};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout_at};

use super::scripts::{GET, SPEND, SWAP};
use crate::lock::lock;
use crate::signal::Signal;
use crate::store::inbox::Inboxes;
use crate::store::{Inbox, StoreError};

const HEARTBEAT: Duration = Duration::from_secs(1);
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);
const QUEUE_BYTES: usize = 16 << 20;

/// Published in place of events that this replica could not send.
const GAP: &[u8] = b"";

pub(super) struct Link {
    client: Client,
    channel: String,
    timeout: Duration,
    pub(super) inboxes: Inboxes,
    state: Mutex<State>,
    /// There are events to send.
    queued: Notify,
}

#[derive(Default)]
struct State {
    connections: Option<Arc<Connections>>,
    queue: Vec<Bytes>,
    queued_bytes: usize,
    /// An event may not have gone out, and the other replicas have yet to be told.
    gap: bool,
}

/// Redis drops a listener that has many bytes waiting, so large values need a connection of their own.
pub(super) struct Connections {
    commands: MultiplexedConnection,
    events: MultiplexedConnection,
    lost: Arc<Signal>,
}

impl Link {
    pub(super) fn new(client: Client, channel: String, timeout: Duration) -> Self {
        let (inboxes, state, queued) = Default::default();
        Self { client, channel, timeout, inboxes, state, queued }
    }

    pub(super) fn address(&self) -> String {
        self.client.get_connection_info().addr().to_string()
    }

    pub(super) async fn run<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
    ) -> Result<T, StoreError> {
        let connections = lock(&self.state).connections.clone().ok_or_else(|| self.disconnected())?;
        script.invoke_async(&mut connections.commands.clone()).await.map_err(|error| {
            // After a failover, a new connection to the same name reaches the new primary.
            if is_from_a_replica(&error) {
                connections.lost.raise();
            }
            self.failure(error)
        })
    }

    pub(super) fn publish(&self, event: Bytes) -> Result<(), StoreError> {
        let mut state = lock(&self.state);
        let refusal = if state.connections.is_none() {
            self.disconnected()
        } else if state.queued_bytes >= QUEUE_BYTES {
            self.failure(format_args!("{QUEUE_BYTES} bytes of events are waiting to be sent"))
        } else {
            state.queued_bytes += event.len();
            state.queue.push(event);
            self.queued.notify_one();
            return Ok(());
        };
        state.gap = true;
        Err(refusal)
    }

    pub(super) async fn connect(&self) -> Result<Arc<Connections>, StoreError> {
        let connections = Arc::new(self.open().await.map_err(|error| match error.code() {
            // What Redis says of a handshake that it does not know repeats the password.
            Some(code) => self.failure(format_args!(
                "refused with {code}. Check the credentials and their permissions, and that it has RESP3"
            )),
            None => self.failure(error),
        })?);
        lock(&self.state).connections = Some(Arc::clone(&connections));
        Ok(connections)
    }

    async fn open(&self) -> RedisResult<Connections> {
        let lost = Arc::<Signal>::default();
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(self.timeout))
            .set_response_timeout(Some(self.timeout))
            .set_push_sender(receiver(self.inboxes.clone(), Arc::clone(&lost)));
        let mut commands = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        let mut events = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        events.subscribe(&self.channel).await?;
        for script in [&GET, &SWAP, &SPEND] {
            script.load_async(&mut commands).await?;
        }
        Ok(Connections { commands, events, lost })
    }

    /// Sends events and reconnects, until it is dropped.
    pub(super) async fn keep(self: Arc<Self>, mut connections: Arc<Connections>) {
        loop {
            let error = match connections.lost.unless_raised(pin!(self.pump(&connections))).await {
                Some(Err(error)) => self.failure(error),
                None => self.failure("the connection closed, or no longer leads to a primary"),
            };
            tracing::error!(error = error.to_string(), "lost the connection to Redis");
            drop(connections);
            self.disconnect();
            connections = self.reconnect().await;
            tracing::info!(address = self.address(), "reconnected to Redis");
        }
    }

    async fn pump(&self, connections: &Connections) -> RedisResult<Infallible> {
        let (mut commands, mut events) = (connections.commands.clone(), connections.events.clone());
        loop {
            let beat = Instant::now() + HEARTBEAT;
            while Instant::now() < beat {
                self.flush(&mut events).await?;
                let _ = timeout_at(beat, self.queued.notified()).await;
            }
            for connection in [&mut commands, &mut events] {
                redis::cmd("PING").exec_async(connection).await?;
            }
        }
    }

    async fn flush(&self, connection: &mut MultiplexedConnection) -> RedisResult<()> {
        let (queue, gap) = {
            let mut state = lock(&self.state);
            state.queued_bytes = 0;
            (take(&mut state.queue), take(&mut state.gap))
        };
        let mut batch = redis::pipe();
        for event in queue.iter().map(|event| &**event).chain(gap.then_some(GAP)) {
            batch.publish(&self.channel, event);
        }
        if !batch.is_empty() {
            let mut unsent = Unsent(Some(&self.state));
            batch.exec_async(connection).await?;
            unsent.0 = None;
        }
        Ok(())
    }

    /// In this order, so that no stream opens between the two and misses both.
    fn disconnect(&self) {
        {
            let mut state = lock(&self.state);
            *state = State { gap: state.gap || !state.queue.is_empty(), ..State::default() };
        }
        self.inboxes.each(Inbox::interrupted);
    }

    async fn reconnect(&self) -> Arc<Connections> {
        let mut reported = String::new();
        loop {
            sleep(RECONNECT_PAUSE).await;
            match self.connect().await.map_err(|error| error.to_string()) {
                Ok(connections) => return connections,
                Err(error) if error == reported => {}
                Err(error) => {
                    tracing::warn!(error, "cannot reconnect to Redis, and will keep trying");
                    reported = error;
                }
            }
        }
    }

    fn disconnected(&self) -> StoreError {
        self.failure("not connected")
    }

    fn failure(&self, cause: impl std::fmt::Display) -> StoreError {
        StoreError::new(format!("Redis at {}: {cause}", self.address()))
    }
}

/// Before version 7, Redis wraps this error in a general one when a script meets it.
fn is_from_a_replica(error: &RedisError) -> bool {
    error.code() == Some("READONLY") || error.detail().is_some_and(|detail| detail.contains("-READONLY"))
}

/// Notes a gap if a batch fails, or is dropped on its way.
struct Unsent<'a>(Option<&'a Mutex<State>>);

impl Drop for Unsent<'_> {
    fn drop(&mut self) {
        self.0.inspect(|state| lock(state).gap = true);
    }
}

/// Takes what Redis sends unasked.
fn receiver(inboxes: Inboxes, lost: Arc<Signal>) -> impl Fn(PushInfo) -> Result<(), RedisError> {
    move |push| {
        if push.kind == PushKind::Disconnection {
            lost.raise();
        }
        match Msg::from_push_info(push).as_ref().map(Msg::get_payload_bytes) {
            Some(GAP) => inboxes.each(Inbox::interrupted),
            Some(event) => inboxes.each(|inbox| inbox.deliver(event)),
            None => {}
        }
        Ok(())
    }
}
