//! A store in Redis or Valkey.

mod builder;
mod keys;
mod link;
mod scripts;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use redis::{Script, ScriptInvocation};
use tokio::task::JoinSet;

pub use self::builder::RedisStoreBuilder;
use self::keys::Keys;
use self::link::Link;
use super::{Budget, FOR_EVER, Inbox, Owner, SPENDERS, Slot, Store, StoreError, Swap};
use crate::caller::Account;

/// A [`Store`] in Redis or Valkey, which makes the servers that use it replicas of each other.
///
/// ```no_run
/// use mcp_core::{Server, store::RedisStore};
///
/// # async fn start(secret: &[u8]) -> Result<(), Box<dyn std::error::Error>> {
/// let store = RedisStore::connect("redis://127.0.0.1:6379").await?;
/// let server = Server::builder("my-site", "1.0.0").store(store).signing_key(secret).build()?;
/// # Ok(())
/// # }
/// ```
///
/// It needs one primary of version 6.2 or newer, and supports neither Cluster nor Sentinel. While that is out of
/// reach, whatever needs it is refused, and it reconnects by itself. For a `rediss://` URL, turn on a TLS
/// feature of the `redis` crate in your own manifest, such as `tokio-rustls-comp`.
///
/// Clones share their connections, which close when the last is dropped.
#[derive(Clone)]
pub struct RedisStore {
    keys: Keys,
    link: Arc<Link>,
    _keeper: Arc<JoinSet<()>>,
}

impl RedisStore {
    /// Connects with the default settings.
    ///
    /// # Errors
    ///
    /// As [`RedisStoreBuilder::connect`].
    pub async fn connect(url: impl Into<String>) -> Result<Self, StoreError> {
        Self::builder(url).connect().await
    }

    /// Starts a store at `url`, such as `redis://user:password@host:6379/0` or `redis+unix:///run/redis.sock`.
    pub fn builder(url: impl Into<String>) -> RedisStoreBuilder {
        RedisStoreBuilder::new(url.into())
    }

    /// The key and arguments that every script on a table starts with.
    fn invocation<'a>(&self, script: &'a Script, slot: Slot<'_>) -> ScriptInvocation<'a> {
        let (table, member) = (slot.table, keys::digest(slot.key));
        let mut invocation = script.key(self.keys.value(table.name, &member));
        invocation.arg(self.keys.index(table.name, "")).arg(member).arg(milliseconds(table.lifetime));
        invocation
    }
}

#[async_trait]
impl Store for RedisStore {
    async fn get(&self, slot: Slot<'_>) -> Result<Option<Bytes>, StoreError> {
        let mut get = self.invocation(&scripts::GET, slot);
        self.link.run(get.arg(slot.table.sliding)).await
    }

    async fn swap(
        &self,
        slot: Slot<'_>,
        expected: Option<&[u8]>,
        new: Option<Bytes>,
    ) -> Result<Swap, StoreError> {
        let mut swap = self.invocation(&scripts::SWAP, slot);
        swap.arg(keys::owner(slot.owner)).arg(slot.table.limit);
        for value in [expected, new.as_deref()] {
            swap.arg(value.is_some()).arg(value.unwrap_or_default());
        }
        Ok(match &*self.link.run::<String>(&swap).await? {
            "done" => Swap::Done,
            "changed" => Swap::Changed,
            _ => Swap::Full,
        })
    }

    async fn spend(&self, owner: Owner<'_>, budgets: &[Budget<'_>]) -> Result<Option<Duration>, StoreError> {
        let mut spend = scripts::SPEND.key(self.keys.index("budgets", "all"));
        for owner in [owner, Owner(&Account::Anonymous)] {
            spend.key(self.keys.value("budgets", &keys::owner(owner)));
        }
        spend.arg(owner.is_anonymous()).arg(SPENDERS);
        for budget in budgets {
            spend.arg(budget.name).arg(budget.calls).arg(milliseconds(budget.window));
        }
        let wait = self.link.run(&spend).await?;
        Ok((wait > 0).then(|| Duration::from_millis(wait)))
    }

    fn publish(&self, event: Bytes) -> Result<(), StoreError> {
        self.link.publish(event)
    }

    fn subscribe(&self, inbox: Inbox) {
        self.link.inboxes.add(inbox);
    }
}

fn milliseconds(duration: Duration) -> u128 {
    duration.min(FOR_EVER).as_millis()
}

impl fmt::Debug for RedisStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisStore").field("address", &self.link.address()).finish_non_exhaustive()
    }
}
