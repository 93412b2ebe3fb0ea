//! Keeps an issuer's keys fresh, with one fetch at a time and a pause between two.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::Instant;

use super::fetch::KeySource;
use super::key_set::KeySet;
use crate::AuthError;

/// Anyone can send a token that names an unknown key, so this is all that bounds the load on the issuer.
pub(super) const PAUSE: Duration = Duration::from_secs(5);

pub(super) struct KeyStore {
    source: KeySource,
    lifetime: Duration,
    held: RwLock<Option<(Arc<KeySet>, Instant)>>,
    /// Locked for the length of a fetch.
    last: Arc<Mutex<Attempt>>,
}

struct Attempt {
    pause_began: Option<Instant>,
    outcome: Result<Arc<KeySet>, String>,
}

impl KeyStore {
    pub(super) fn new(source: KeySource, lifetime: Duration) -> Arc<Self> {
        let last =
            Attempt { pause_began: None, outcome: Err("no fetch of the keys has finished".to_owned()) };
        Arc::new(Self { source, lifetime, held: RwLock::default(), last: Arc::new(Mutex::new(last)) })
    }

    /// The keys, unless they are past their lifetime. Past half of it, they are renewed in the background.
    pub(super) fn current(self: &Arc<Self>) -> Option<Arc<KeySet>> {
        let (keys, fetched) = self.held.read().unwrap_or_else(PoisonError::into_inner).clone()?;
        let age = fetched.elapsed();
        if age > self.lifetime / 2
            && let Ok(last) = self.last.clone().try_lock_owned()
            && last.pause_is_over()
        {
            // A host such as Lambda can freeze this fetch, which then fails when it thaws. With the pause
            // counted from here, the request that thawed it can fetch again.
            drop(self.fetch(last, Some(Instant::now())));
        }
        (age < self.lifetime).then_some(keys)
    }

    /// The outcome of a fetch that is no older than the pause.
    pub(super) async fn latest(self: &Arc<Self>) -> Result<Arc<KeySet>, AuthError> {
        let mut last = self.last.clone().lock_owned().await;
        if last.pause_is_over() {
            last = self.fetch(last, None).await.map_err(AuthError::unavailable)?;
        }
        last.outcome.clone().map_err(AuthError::Unavailable)
    }

    /// The task owns the lock, so a caller who hangs up neither cancels the fetch nor lets another start.
    ///
    /// By default the pause begins at its end, so that all who have waited share its outcome.
    fn fetch(
        self: &Arc<Self>,
        mut last: OwnedMutexGuard<Attempt>,
        pause_began: Option<Instant>,
    ) -> JoinHandle<OwnedMutexGuard<Attempt>> {
        let store = self.clone();
        spawn_blocking(move || {
            let outcome = store.source.fetch().map(|keys| store.hold(keys));
            match &outcome {
                Ok(keys) if keys.is_empty() => tracing::warn!("the issuer publishes no usable signing key"),
                Ok(_) => tracing::debug!("fetched the issuer's keys"),
                Err(cause) => tracing::warn!(cause, "cannot fetch the issuer's keys"),
            }
            *last = Attempt { pause_began: pause_began.or(Some(Instant::now())), outcome };
            last
        })
    }

    fn hold(&self, fetched: KeySet) -> Arc<KeySet> {
        let mut held = self.held.write().unwrap_or_else(PoisonError::into_inner);
        // Unchanged keys keep the tokens that they have verified.
        let unchanged = held.take().map(|(keys, _)| keys).filter(|keys| keys.same_as(&fetched));
        let keys = unchanged.unwrap_or_else(|| Arc::new(fetched));
        *held = Some((keys.clone(), Instant::now()));
        keys
    }
}

impl Attempt {
    fn pause_is_over(&self) -> bool {
        self.pause_began.is_none_or(|began| began.elapsed() >= PAUSE)
    }
}
