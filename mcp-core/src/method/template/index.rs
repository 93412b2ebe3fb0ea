//! Narrows many templates down to the few that a URI could fit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::{Specificity, Template};

/// Templates by their text before the first variable, grouped by that text's length.
pub(crate) struct TemplateIndex<T>(BTreeMap<usize, HashMap<Box<str>, Vec<Ranked<T>>>>);

type Ranked<T> = (Reverse<Specificity>, Arc<T>);

impl<T> Default for TemplateIndex<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> TemplateIndex<T> {
    pub(crate) fn add(&mut self, template: &Template, item: &Arc<T>) {
        let (prefix, rank) = (template.prefix(), Reverse(template.specificity()));
        let items = self.0.entry(prefix.len()).or_default().entry(prefix.into()).or_default();
        items.insert(items.partition_point(|(other, _)| *other <= rank), (rank, Arc::clone(item)));
    }

    pub(crate) fn remove(&mut self, template: &Template, item: &Arc<T>) {
        let prefix = template.prefix();
        let Some(prefixes) = self.0.get_mut(&prefix.len()) else { return };
        prefixes.entry(prefix.into()).or_default().retain(|(_, other)| !Arc::ptr_eq(other, item));
        if prefixes[prefix].is_empty() {
            prefixes.remove(prefix);
        }
    }

    /// The longest prefix first, then the most specific, then the first registered.
    pub(crate) fn candidates<'a>(&'a self, uri: &'a str) -> impl Iterator<Item = &'a Arc<T>> {
        let lengths = self.0.range(..=uri.len()).rev();
        lengths
            .filter_map(|(length, prefixes)| prefixes.get(uri.get(..*length)?))
            .flatten()
            .map(|(_, item)| item)
    }
}
