//! Finds what is waiting under a key: a call to cancel, a question to answer, a stream to tell.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::lock::lock;

/// Some clients reuse ids, so a key may have several entries. An entry lasts only as long as its [`Plug`], so
/// whatever bounds the calls and streams bounds this too.
#[derive(Debug)]
pub(crate) struct Switchboard<T>(Mutex<HashMap<Arc<str>, Vec<Arc<T>>>>);

/// Takes its entry off the board on drop.
#[derive(Debug)]
pub(crate) struct Plug<T> {
    board: Arc<Switchboard<T>>,
    key: Arc<str>,
    entry: Arc<T>,
}

impl<T> Default for Switchboard<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Switchboard<T> {
    pub(crate) fn plug(self: &Arc<Self>, key: &str, entry: &Arc<T>) -> Plug<T> {
        let key = Arc::<str>::from(key);
        lock(&self.0).entry(Arc::clone(&key)).or_default().push(Arc::clone(entry));
        Plug { board: Arc::clone(self), key, entry: Arc::clone(entry) }
    }

    /// Visits the entries under `key`, and tells whether there were any.
    pub(crate) fn each(&self, key: &str, mut visit: impl FnMut(&T)) -> bool {
        lock(&self.0).get(key).map(|entries| entries.iter().for_each(|entry| visit(entry))).is_some()
    }

    pub(crate) fn all(&self) -> Vec<Arc<T>> {
        lock(&self.0).values().flatten().cloned().collect()
    }
}

impl<T> Drop for Plug<T> {
    fn drop(&mut self) {
        let mut board = lock(&self.board.0);
        if let Some(entries) = board.get_mut(&self.key) {
            entries.retain(|entry| !Arc::ptr_eq(entry, &self.entry));
            if entries.is_empty() {
                board.remove(&self.key);
            }
        }
    }
}
