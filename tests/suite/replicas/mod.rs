//! Two servers on one store. This module runs against each store, as its binary's `backend` chooses.

pub mod fleet;

mod budgets;
mod changes;
mod conversations;
mod formats;
mod sessions;
mod tasks;
