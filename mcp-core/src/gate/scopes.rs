//! Scopes that include others.

use crate::CallerContext;

/// Pairs of a broad scope and a narrow one that it includes.
#[derive(Debug, Default)]
pub(crate) struct Implications(pub(crate) Vec<(String, String)>);

impl Implications {
    /// Adds all that the caller's scopes include, at any remove, so that gates and methods see the same set.
    pub(crate) fn widen(&self, mut caller: CallerContext) -> CallerContext {
        while let Some((_, narrow)) = self.0.iter().find(|(b, n)| caller.has_scope(b) && !caller.has_scope(n))
        {
            caller = caller.with_scopes([narrow]);
        }
        caller
    }
}
