//! Configures and connects a [`RedisStore`].

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use redis::io::tcp::TcpSettings;
use redis::{Client, IntoConnectionInfo, ProtocolVersion, RedisResult};
use tokio::task::JoinSet;

use super::{Keys, Link, RedisStore, StoreError};

/// Configures a [`RedisStore`]. Start with [`RedisStore::builder`].
#[must_use]
pub struct RedisStoreBuilder {
    url: String,
    prefix: String,
    timeout: Duration,
}

impl RedisStoreBuilder {
    pub(super) fn new(url: String) -> Self {
        Self { url, prefix: "inlay".to_owned(), timeout: Duration::from_secs(1) }
    }

    /// What every key and channel starts with. The default is `inlay`.
    ///
    /// Servers with the same prefix are replicas, so give each service on a Redis its own.
    pub fn prefix(self, prefix: impl Into<String>) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// How long Redis may take to connect or to answer. The default is a second.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Connects, and leaves a task on this tokio runtime that keeps the store connected.
    ///
    /// # Errors
    ///
    /// If the URL is invalid, or Redis is out of reach or refuses the credentials. No error has the password.
    pub async fn connect(self) -> Result<RedisStore, StoreError> {
        let client = client(self.url.trim()).map_err(|error| {
            StoreError::new(format!("{error} (write it like redis://user:password@host:6379/0)"))
        })?;
        let keys = Keys::new(&self.prefix);
        let channel = keys.channel(client.get_connection_info().redis_settings().db());
        let link = Arc::new(Link::new(client, channel, self.timeout));
        let connections = link.connect().await?;
        let mut keeper = JoinSet::new();
        keeper.spawn(Arc::clone(&link).keep(connections));
        Ok(RedisStore { keys, link, _keeper: Arc::new(keeper) })
    }
}

/// RESP3 lets a connection that listens also publish, and report that it has closed.
fn client(url: &str) -> RedisResult<Client> {
    let info = url.into_connection_info()?;
    let settings = info.redis_settings().clone().set_protocol(ProtocolVersion::RESP3);
    Client::open(info.set_redis_settings(settings).set_tcp_settings(TcpSettings::default().set_nodelay(true)))
}

/// Without the URL, which may have a password.
impl fmt::Debug for RedisStoreBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisStoreBuilder").field("prefix", &self.prefix).finish_non_exhaustive()
    }
}
