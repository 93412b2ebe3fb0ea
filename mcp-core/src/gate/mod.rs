//! Who may see what. The catalog is reachable only through a [`View`], which is some caller's.

mod catalog;

pub(crate) use catalog::{Catalog, Gated};

use crate::CallerContext;

/// What an item asks of a caller. A block's demands and a method's own must all be met.
#[derive(Clone, Debug, Default)]
pub(crate) struct Gate {
    pub(crate) authenticated: bool,
    /// The caller needs one role of each list.
    pub(crate) roles: Vec<Vec<String>>,
    pub(crate) scopes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Open,
    /// The item is unlisted, but a caller who names a tool is told which scopes to ask for.
    NeedsScope,
    /// To this caller the item does not exist.
    Hidden,
}

impl Gate {
    fn access(&self, caller: &CallerContext, item: &str) -> Access {
        if self.authenticated && !caller.is_authenticated() {
            tracing::debug!(item, "hidden: the caller is anonymous");
            Access::Hidden
        } else if let Some(roles) = self.roles.iter().find(|roles| !roles.iter().any(|r| caller.has_role(r)))
        {
            tracing::debug!(item, ?roles, "hidden: the caller has none of the roles");
            Access::Hidden
        } else if let Some(scope) = self.scopes.iter().find(|scope| !caller.has_scope(scope)) {
            tracing::debug!(item, scope, "unlisted: the caller lacks a scope");
            Access::NeedsScope
        } else {
            Access::Open
        }
    }
}
