//! The items of one kind.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Gate;

/// An item of the catalog.
pub(crate) trait Gated {
    /// Its name, or its URI or template.
    fn key(&self) -> &str;

    /// Other keys that find it, but are not listed.
    fn aliases(&self) -> &[String] {
        &[]
    }

    fn gate(&self) -> &Gate;
}

fn keys(item: &impl Gated) -> impl Iterator<Item = &str> {
    std::iter::once(item.key()).chain(item.aliases().iter().map(String::as_str))
}

/// In the order of their registration, which lists keep so that clients can cache them.
pub(super) struct Shelf<T> {
    pub(super) items: Vec<Arc<T>>,
    by_key: HashMap<Box<str>, Arc<T>>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { items: Vec::new(), by_key: HashMap::new() }
    }
}

impl<T: Gated> Shelf<T> {
    pub(super) fn get(&self, key: &str) -> Option<&Arc<T>> {
        self.by_key.get(key)
    }

    /// Names each key that would be there twice if `new` were added.
    pub(super) fn clashes(&self, kind: &str, new: &[Arc<T>]) -> Vec<String> {
        let mut seen = HashSet::new();
        let keys = new.iter().flat_map(|item| keys(&**item));
        let clashing = keys.filter(|key| self.by_key.contains_key(*key) || !seen.insert(*key));
        clashing.map(|key| format!("{kind} `{key}` is defined more than once")).collect()
    }

    pub(super) fn add(&mut self, new: Vec<Arc<T>>) {
        for item in new {
            self.by_key.extend(keys(&*item).map(|key| (key.into(), Arc::clone(&item))));
            self.items.push(item);
        }
    }

    pub(super) fn remove(&mut self, key: &str) -> Option<Arc<T>> {
        let removed = Arc::clone(self.get(key)?);
        keys(&*removed).for_each(|key| drop(self.by_key.remove(key)));
        self.items.retain(|item| !Arc::ptr_eq(item, &removed));
        Some(removed)
    }
}
