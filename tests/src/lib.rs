//! Compiles and runs the Rust snippets of the manual, as doctests. Every page with a snippet is listed here.
#![cfg(doctest)]

#[doc = include_str!("../../docs/confinement.md")]
mod confinement {}

#[doc = include_str!("../../docs/shaping.md")]
mod shaping {}

#[doc = include_str!("../../docs/arguments.md")]
mod arguments {}

#[doc = include_str!("../../docs/attributes.md")]
mod attributes {}

#[doc = include_str!("../../docs/authentication.md")]
mod authentication {}

#[doc = include_str!("../../docs/actions.md")]
mod actions {}

#[doc = include_str!("../../docs/audit.md")]
mod audit {}

#[doc = include_str!("../../docs/budgets.md")]
mod budgets {}

#[doc = include_str!("../../docs/sessions.md")]
mod sessions {}

#[doc = include_str!("../../docs/callers.md")]
mod callers {}

#[doc = include_str!("../../docs/explorer.md")]
mod explorer {}

#[cfg(feature = "redis")]
#[doc = include_str!("../../docs/deploying.md")]
mod deploying {}

#[doc = include_str!("../../docs/http.md")]
mod http {}

#[doc = include_str!("../../docs/limits.md")]
mod limits {}

#[doc = include_str!("../../docs/apps.md")]
mod apps {}

#[doc = include_str!("../../docs/tasks.md")]
mod tasks {}

#[doc = include_str!("../../docs/tool-search.md")]
mod tool_search {}

#[doc = include_str!("../../docs/resources.md")]
mod resources {}

#[doc = include_str!("../../docs/prompts.md")]
mod prompts {}

#[doc = include_str!("../../docs/interaction.md")]
mod interaction {}

#[doc = include_str!("../../docs/changes.md")]
mod changes {}

#[doc = include_str!("../../docs/stdio.md")]
mod stdio {}

#[doc = include_str!("../../docs/testing.md")]
mod testing {}

#[doc = include_str!("../../docs/tools.md")]
mod tools {}

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/from-rmcp.md")]
mod from_rmcp {}

#[doc = include_str!("../../docs/writes.md")]
mod writes {}
