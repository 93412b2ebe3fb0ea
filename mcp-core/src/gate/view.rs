//! The catalog as one caller sees it.

use std::sync::{Arc, RwLockReadGuard};

use super::catalog::Shelves;
use super::memo::ListMemo;
use super::shelf::Shelf;
use super::{Barrier, Gated};
use crate::json::Json;
use crate::method::{Kind, Method, Prompt, ResourceSource, Tool};
use crate::search::SearchIndex;
use crate::{CallError, CallerContext, Revision};

pub(crate) struct View<'a> {
    pub(super) shelves: RwLockReadGuard<'a, Shelves>,
    pub(super) caller: &'a CallerContext,
    pub(super) over_mcp: bool,
}

impl View<'_> {
    fn barrier<'i>(&self, item: &'i impl Gated) -> Option<Barrier<'i>> {
        let barrier = item.gate().barrier(self.caller, self.over_mcp);
        barrier.inspect(|reason| tracing::debug!(item = item.key(), ?reason, "hidden from this caller"))
    }

    fn open<'s, T: Gated>(&'s self, shelf: &'s Shelf<T>) -> impl Iterator<Item = &'s Arc<T>> {
        shelf.items.iter().filter(|item| self.barrier(&***item).is_none())
    }

    /// Those that lack only a scope too, since the caller may yet get it.
    fn within_reach<'s, T: Gated>(&'s self, shelf: &'s Shelf<T>) -> impl Iterator<Item = &'s Arc<T>> {
        shelf
            .items
            .iter()
            .filter(|item| matches!(self.barrier(&***item), None | Some(Barrier::LacksScope(_))))
    }

    fn find<T: Gated>(&self, shelf: &Shelf<T>, key: &str) -> Option<Arc<T>> {
        shelf.get(key).filter(|item| self.barrier(&***item).is_none()).cloned()
    }

    /// The methods of one kind that decide the capabilities which this caller is offered.
    pub(crate) fn offered(&self, kind: Kind) -> Box<dyn Iterator<Item = &Arc<Method>> + '_> {
        match kind {
            Kind::Tool => Box::new(self.within_reach(&self.shelves.tools).map(|item| &item.method)),
            Kind::Resource => Box::new(self.within_reach(&self.shelves.resources).map(|item| &item.method)),
            Kind::Prompt => Box::new(self.within_reach(&self.shelves.prompts).map(|item| &item.method)),
        }
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.open(&self.shelves.tools)
    }

    pub(crate) fn resources(&self) -> impl Iterator<Item = &Arc<ResourceSource>> {
        self.open(&self.shelves.resources)
    }

    pub(crate) fn prompts(&self) -> impl Iterator<Item = &Arc<Prompt>> {
        self.open(&self.shelves.prompts)
    }

    pub(crate) fn tool(&self, name: &str) -> Result<Arc<Tool>, CallError> {
        let tool = self.shelves.tools.get(name).ok_or(CallError::NotFound)?;
        match self.barrier(&**tool) {
            None => Ok(Arc::clone(tool)),
            Some(Barrier::LacksScope(_)) => {
                Err(CallError::ScopeInsufficient { scopes: tool.gate().scopes.clone() })
            }
            Some(_) => Err(CallError::NotFound),
        }
    }

    /// What `join` makes of this view's tools, if that is remembered or there is room to remember it.
    pub(crate) fn remembered_list(&self, revision: Revision, join: impl Fn() -> String) -> Option<&str> {
        // The log is to say of each tool why it is hidden.
        if tracing::enabled!(tracing::Level::DEBUG) {
            self.tools().for_each(drop);
        }
        self.shelves.lists.get_or_init(|| ListMemo::new(&self.shelves.tools.items)).get(
            self.caller,
            revision,
            join,
        )
    }

    pub(crate) fn search(&self, query: &str, limit: usize) -> Vec<&Arc<Tool>> {
        let index = self.shelves.search.get_or_init(|| SearchIndex::new(&self.shelves.tools.items));
        index.search(query, limit, |gate| gate.admits(self.caller))
    }

    pub(crate) fn prompt(&self, name: &str) -> Option<Arc<Prompt>> {
        self.find(&self.shelves.prompts, name)
    }

    /// A resource by its URI or template as it was declared.
    pub(crate) fn declared_resource(&self, template: &str) -> Option<Arc<ResourceSource>> {
        self.find(&self.shelves.resources, template)
    }

    /// The resource that serves `uri`, and its variables. A hidden one does not stand in the way of another.
    pub(crate) fn resource<'u>(&self, uri: &'u str) -> Option<(Arc<ResourceSource>, Json<'u>)> {
        self.shelves.templates.candidates(uri).find_map(|resource| {
            let variables = resource.template.matches(uri)?;
            self.barrier(&**resource).is_none().then(|| (Arc::clone(resource), variables))
        })
    }
}
