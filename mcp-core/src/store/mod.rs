//! The state that outlives a request, behind a trait so that replicas can share it.
//!
//! A plain call touches none of it. Stored sessions, budgets and tasks live in a [`Store`], and replicas tell
//! each other through it of changes, cancellations and answers. The default is a [`MemoryStore`], and
//! the `redis` feature adds `RedisStore`.

mod inbox;
mod memory;
#[cfg(feature = "redis")]
mod redis;

use std::error::Error;
use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;

#[cfg(feature = "redis")]
pub use self::redis::{RedisStore, RedisStoreBuilder};
pub use inbox::Inbox;
pub use memory::MemoryStore;

use crate::caller::Account;
use crate::{CallError, RateLimit};

/// How many callers may have an open budget window. Anonymous keys past half of it share the anonymous pool.
const SPENDERS: usize = 1 << 18;

/// What longer times are cut to, so that `Duration::MAX` can mean for ever.
const FOR_EVER: Duration = Duration::from_secs(u32::MAX as u64);

/// Where a server keeps sessions, budgets and tasks, and how it reaches its replicas.
///
/// Keys, values and events are opaque. Each method must be atomic, and must fail quickly when the store is
/// out of reach: whatever needed it is then refused.
#[async_trait]
pub trait Store: Send + Sync + 'static {
    /// The value in `slot`, unless it has expired. In a [sliding](Table::sliding) table this renews it.
    async fn get(&self, slot: Slot<'_>) -> Result<Option<Bytes>, StoreError>;

    /// Replaces the value in `slot` if it is `expected`, and renews it. `None` stands for no value.
    async fn swap(
        &self,
        slot: Slot<'_>,
        expected: Option<&[u8]>,
        new: Option<Bytes>,
    ) -> Result<Swap, StoreError>;

    /// Counts one call against each of `owner`'s budgets. If any is used up, counts none, and returns how long
    /// it is until all have room. A budget's window opens with its first call.
    async fn spend(&self, owner: Owner<'_>, budgets: &[Budget<'_>]) -> Result<Option<Duration>, StoreError>;

    /// Queues `event` for the [`Inbox`] of every server on this store, in order.
    ///
    /// # Errors
    ///
    /// If the store is known to be out of reach, or the queue is full.
    fn publish(&self, event: Bytes) -> Result<(), StoreError>;

    /// Delivers events to `inbox` from now on. Each server calls it once, when it is built.
    fn subscribe(&self, inbox: Inbox);
}

#[async_trait]
impl<S: Store + ?Sized> Store for std::sync::Arc<S> {
    async fn get(&self, slot: Slot<'_>) -> Result<Option<Bytes>, StoreError> {
        (**self).get(slot).await
    }

    async fn swap(
        &self,
        slot: Slot<'_>,
        expected: Option<&[u8]>,
        new: Option<Bytes>,
    ) -> Result<Swap, StoreError> {
        (**self).swap(slot, expected, new).await
    }

    async fn spend(&self, owner: Owner<'_>, budgets: &[Budget<'_>]) -> Result<Option<Duration>, StoreError> {
        (**self).spend(owner, budgets).await
    }

    fn publish(&self, event: Bytes) -> Result<(), StoreError> {
        (**self).publish(event)
    }

    fn subscribe(&self, inbox: Inbox) {
        (**self).subscribe(inbox);
    }
}

/// A kind of stored value, with its bounds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Table {
    /// Such as `sessions`.
    pub name: &'static str,
    /// How many values it may hold. An owner may add one only while they hold fewer than there is room for,
    /// and so may all anonymous owners together.
    pub limit: usize,
    /// How long a value lasts after it was last renewed.
    pub lifetime: Duration,
    /// Whether reading a value renews it, as writing does.
    pub sliding: bool,
}

/// The place of one value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Slot<'a> {
    /// The table that it is in.
    pub table: Table,
    /// Its key, which is unique in the table.
    pub key: &'a str,
    /// Whose share of the table it takes.
    pub owner: Owner<'a>,
}

/// A caller, as far as limits tell callers apart. It displays as a key that no other owner has.
#[derive(Clone, Copy, Debug)]
pub struct Owner<'a>(pub(crate) &'a Account);

impl Owner<'_> {
    /// Whether the caller has not signed in.
    pub fn is_anonymous(self) -> bool {
        !matches!(self.0, Account::Principal(_))
    }
}

impl fmt::Display for Owner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Account::Principal(principal) => write!(f, "principal:{principal}"),
            Account::Visitor(key) => write!(f, "visitor:{key}"),
            Account::Anonymous => f.write_str("anonymous"),
        }
    }
}

/// One of an owner's allowances of calls.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Budget<'a> {
    /// The tool that it is for, or the empty string for the whole server.
    pub name: &'a str,
    /// How many calls one window has room for.
    pub calls: u32,
    /// How long a window lasts.
    pub window: Duration,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(name: &'a str, limit: RateLimit) -> Self {
        Self { name, calls: limit.calls, window: limit.window }
    }
}

/// What became of a [`Store::swap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swap {
    /// The slot has the new value.
    Done,
    /// The slot did not have the expected value, and is unchanged.
    Changed,
    /// The slot is empty, and the owner has no room in the table.
    Full,
}

/// A store's failure. Its cause goes to the log, and never to a client.
#[derive(Debug, thiserror::Error)]
#[error("the store is unavailable: {0}")]
pub struct StoreError(Box<dyn Error + Send + Sync>);

impl StoreError {
    /// Wraps the cause.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }
}

impl From<StoreError> for CallError {
    fn from(error: StoreError) -> Self {
        tracing::error!(error = error.to_string(), "the store failed");
        Self::Unavailable("The server's shared store is unavailable. Try again shortly.".to_owned())
    }
}

impl dyn Store {
    /// The value in `slot`, which is stored as JSON.
    pub(crate) async fn load<T: serde::de::DeserializeOwned>(
        &self,
        slot: Slot<'_>,
    ) -> Result<Option<T>, CallError> {
        self.get(slot).await?.as_deref().map(decode).transpose()
    }

    /// Applies `change` to the value in `slot`, again if another got there first. Returns what it returned.
    pub(crate) async fn update<T: serde::Serialize + serde::de::DeserializeOwned, R>(
        &self,
        slot: Slot<'_>,
        mut change: impl FnMut(&mut Option<T>) -> R,
    ) -> Result<R, CallError> {
        // Each conflict is another writer's success, so this many rounds outlast any burst from one client.
        for _ in 0..1024 {
            let old = self.get(slot).await?;
            let (returned, new) = {
                let mut value = old.as_deref().map(decode).transpose()?;
                (change(&mut value), value.map(|value| crate::envelope::to_json(&value)))
            };
            if old.as_deref() == new.as_deref().map(str::as_bytes) {
                return Ok(returned);
            }
            match self.swap(slot, old.as_deref(), new.map(Bytes::from)).await? {
                Swap::Done => return Ok(returned),
                Swap::Full => return Err(CallError::overloaded(slot.table.name, slot.table.limit)),
                Swap::Changed => {}
            }
        }
        Err(StoreError::new("a value keeps changing").into())
    }
}

fn decode<T: serde::de::DeserializeOwned>(json: &[u8]) -> Result<T, CallError> {
    Ok(serde_json::from_slice(json).map_err(StoreError::new)?)
}
