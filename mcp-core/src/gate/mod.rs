//! Who may see what. The catalog is reachable only through a [`View`], which is some caller's.

mod catalog;
mod memo;
mod scopes;
mod shelf;
mod view;

pub(crate) use catalog::{Additions, Catalog};
pub(crate) use scopes::Implications;
pub(crate) use shelf::Gated;
pub(crate) use view::View;

use crate::CallerContext;

/// What an item asks of a caller. A block's demands and a method's own must all be met.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Gate {
    /// It is for the host's own API, and MCP does not have it.
    pub(crate) internal: bool,
    pub(crate) authenticated: bool,
    /// The caller needs one role of each list.
    pub(crate) roles: Vec<Vec<String>>,
    pub(crate) scopes: Vec<String>,
}

/// Why a caller is kept out.
#[derive(Debug)]
enum Barrier<'a> {
    Internal,
    NotSignedIn,
    LacksRole(#[expect(dead_code, reason = "it is for the log")] &'a [String]),
    /// The item is unlisted, but a caller who names a tool is told which scopes to ask for.
    /// Behind any other barrier the item does not exist.
    LacksScope(#[expect(dead_code, reason = "it is for the log")] &'a str),
}

impl Gate {
    fn barrier(&self, caller: &CallerContext, over_mcp: bool) -> Option<Barrier<'_>> {
        if self.internal && over_mcp {
            return Some(Barrier::Internal);
        }
        if self.authenticated && !caller.is_authenticated() {
            return Some(Barrier::NotSignedIn);
        }
        let roles = self.roles.iter().find(|roles| !roles.iter().any(|role| caller.has_role(role)));
        let scope = || self.scopes.iter().find(|scope| !caller.has_scope(scope));
        roles
            .map(|roles| Barrier::LacksRole(roles))
            .or_else(|| scope().map(|scope| Barrier::LacksScope(scope)))
    }

    /// Whether everyone who passes this gate passes `other` too.
    fn implies(&self, other: &Self) -> bool {
        let within = |ours: &Vec<String>, theirs: &Vec<String>| ours.iter().all(|name| theirs.contains(name));
        (self.internal || !other.internal)
            && (self.authenticated || !other.authenticated)
            && other.roles.iter().all(|theirs| self.roles.iter().any(|ours| within(ours, theirs)))
            && within(&other.scopes, &self.scopes)
    }

    pub(crate) fn admits(&self, caller: &CallerContext) -> bool {
        self.barrier(caller, true).is_none()
    }
}
