//! Everything that a server offers.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Access, Gate};
use crate::CallerContext;
use crate::envelope::RpcError;
use crate::method::Tool;

/// An item of the catalog.
pub(crate) trait Gated {
    /// What a client asks for it by.
    fn key(&self) -> &str;
    fn gate(&self) -> &Gate;
}

/// Items in the order of their registration, which lists keep so that clients can cache them.
struct Shelf<T> {
    items: Vec<Arc<T>>,
    by_key: HashMap<Box<str>, Arc<T>>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { items: Vec::new(), by_key: HashMap::new() }
    }
}

impl<T: Gated> Shelf<T> {
    fn add(&mut self, kind: &str, item: T) -> Result<(), String> {
        if self.by_key.contains_key(item.key()) {
            return Err(format!("{kind} `{}` is defined more than once", item.key()));
        }
        let item = Arc::new(item);
        self.by_key.insert(item.key().into(), Arc::clone(&item));
        self.items.push(item);
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Catalog {
    tools: Shelf<Tool>,
}

impl Catalog {
    pub(crate) fn add_tool(&mut self, tool: Tool) -> Result<(), String> {
        self.tools.add("tool", tool)
    }

    pub(crate) fn view<'a>(&'a self, caller: &'a CallerContext) -> View<'a> {
        View { catalog: self, caller }
    }
}

/// The catalog as one caller sees it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    catalog: &'a Catalog,
    caller: &'a CallerContext,
}

impl<'a> View<'a> {
    fn access(self, item: &impl Gated) -> Access {
        item.gate().access(self.caller, item.key())
    }

    pub(crate) fn has_tools(self) -> bool {
        self.catalog.tools.items.iter().any(|tool| self.access(&**tool) != Access::Hidden)
    }

    pub(crate) fn tools(self) -> impl Iterator<Item = &'a Tool> {
        self.catalog
            .tools
            .items
            .iter()
            .map(|tool| &**tool)
            .filter(move |tool| self.access(*tool) == Access::Open)
    }

    pub(crate) fn tool(self, name: &str) -> Result<&'a Arc<Tool>, RpcError> {
        match self.catalog.tools.by_key.get(name).map(|tool| (tool, self.access(&**tool))) {
            Some((tool, Access::Open)) => Ok(tool),
            Some((tool, Access::NeedsScope)) => Err(RpcError::scope_insufficient(&tool.gate().scopes)),
            Some((_, Access::Hidden)) | None => Err(RpcError::unknown("tool", name)),
        }
    }
}
