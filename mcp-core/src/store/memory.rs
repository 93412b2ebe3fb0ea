//! The default store.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use tokio::time::Instant;

use super::inbox::Inboxes;
use super::{Budget, FOR_EVER, Inbox, Owner, SPENDERS, Slot, Store, StoreError, Swap};
use crate::budget::{Permit, Quota};
use crate::caller::Account;
use crate::lock::lock;

/// A [`Store`] in this process. Clones are the same store, so servers that are given one act as replicas.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Contents>);

#[derive(Default)]
struct Contents {
    tables: Mutex<Vec<Values>>,
    budgets: Mutex<Expiring<Account, Vec<Window>>>,
    inboxes: Inboxes,
}

struct Values {
    name: &'static str,
    quota: Arc<Quota>,
    /// Boxed, since over half of a map's slots can be empty.
    values: Expiring<Box<str>, Box<Stored>>,
}

struct Stored {
    /// A copy of the exact size. For a session, `Bytes` would take more room than the value.
    value: Box<[u8]>,
    expires: Instant,
    _place: Permit,
}

struct Window {
    budget: Box<str>,
    calls: u32,
    closes: Instant,
}

/// A map that is swept as it is added to, so that it needs no task of its own.
struct Expiring<K, V> {
    map: HashMap<K, V>,
    swept: Option<Instant>,
}

impl<K, V> Default for Expiring<K, V> {
    fn default() -> Self {
        Self { map: HashMap::new(), swept: None }
    }
}

impl<K, V> Expiring<K, V> {
    /// A sweep visits every entry, so it waits a minute, or a second when room is short.
    fn sweep(&mut self, now: Instant, urgent: bool, live: impl Fn(&V) -> bool) {
        let pause = Duration::from_secs(if urgent { 1 } else { 60 });
        if self.swept.is_none_or(|swept| now >= swept + pause) {
            self.map.retain(|_, value| live(value));
            self.swept = Some(now);
        }
    }
}

fn after(now: Instant, lifetime: Duration) -> Instant {
    now + lifetime.min(FOR_EVER)
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    fn with_table<R>(&self, slot: Slot<'_>, work: impl FnOnce(&mut Values, Instant) -> R) -> R {
        let mut tables = lock(&self.0.tables);
        let index = tables.iter().position(|table| table.name == slot.table.name).unwrap_or_else(|| {
            let (name, limit) = (slot.table.name, slot.table.limit);
            tables.push(Values { name, quota: Quota::new(name, limit), values: Expiring::default() });
            tables.len() - 1
        });
        work(&mut tables[index], Instant::now())
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn get(&self, slot: Slot<'_>) -> Result<Option<Bytes>, StoreError> {
        Ok(self.with_table(slot, |table, now| {
            let stored = table.values.map.get_mut(slot.key).filter(|stored| stored.expires > now)?;
            if slot.table.sliding {
                stored.expires = after(now, slot.table.lifetime);
            }
            Some(Bytes::copy_from_slice(&stored.value))
        }))
    }

    async fn swap(
        &self,
        slot: Slot<'_>,
        expected: Option<&[u8]>,
        new: Option<Bytes>,
    ) -> Result<Swap, StoreError> {
        let new = new.as_deref().map(Box::from);
        Ok(self.with_table(slot, |Values { quota, values, .. }, now| {
            let expires = after(now, slot.table.lifetime);
            let current = values.map.get_mut(slot.key).filter(|stored| stored.expires > now);
            match (current, new) {
                (current, _) if current.as_ref().map(|stored| &*stored.value) != expected => {
                    return Swap::Changed;
                }
                (_, None) => drop(values.map.remove(slot.key)),
                (Some(stored), Some(value)) => (stored.value, stored.expires) = (value, expires),
                (None, Some(value)) => {
                    let place = quota.acquire(slot.owner.0);
                    values.sweep(now, place.is_err(), |stored| stored.expires > now);
                    let Ok(_place) = place.or_else(|_| quota.acquire(slot.owner.0)) else {
                        return Swap::Full;
                    };
                    values.map.insert(slot.key.into(), Box::new(Stored { value, expires, _place }));
                }
            }
            Swap::Done
        }))
    }

    async fn spend(&self, owner: Owner<'_>, budgets: &[Budget<'_>]) -> Result<Option<Duration>, StoreError> {
        let (spenders, now) = (&mut *lock(&self.0.budgets), Instant::now());
        if let Some(windows) = spenders.map.get_mut(owner.0) {
            return Ok(spend(windows, budgets, now));
        }
        let crowded = spenders.map.len() >= SPENDERS / 2;
        spenders.sweep(now, crowded, |windows| windows.iter().any(|window| window.closes > now));
        let account = match spenders.map.len() {
            count if owner.is_anonymous() && count >= SPENDERS / 2 => Account::Anonymous,
            count if count >= SPENDERS => {
                return Err(StoreError::new(format!("{count} callers have open budgets")));
            }
            _ => owner.0.clone(),
        };
        Ok(spend(spenders.map.entry(account).or_default(), budgets, now))
    }

    fn publish(&self, event: Bytes) -> Result<(), StoreError> {
        self.0.inboxes.each(|inbox| inbox.deliver(&event));
        Ok(())
    }

    fn subscribe(&self, inbox: Inbox) {
        self.0.inboxes.add(inbox);
    }
}

fn spend(windows: &mut Vec<Window>, budgets: &[Budget<'_>], now: Instant) -> Option<Duration> {
    windows.retain(|window| window.closes > now);
    let wait = |budget: &Budget<'_>| {
        let window =
            windows.iter().find(|window| *window.budget == *budget.name && window.calls >= budget.calls);
        window.map(|window| window.closes - now)
    };
    if let Some(wait) = budgets.iter().filter_map(wait).max() {
        return Some(wait);
    }
    for budget in budgets {
        match windows.iter_mut().find(|window| *window.budget == *budget.name) {
            Some(window) => window.calls += 1,
            None => windows.push(Window {
                budget: budget.name.into(),
                calls: 1,
                closes: after(now, budget.window),
            }),
        }
    }
    None
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}
