//! The tasks extension: a call that goes on after its request, which the client polls for.
//!
//! A task is an ordinary call with a [`Desk`] in its context. All that clients can see or say is in its
//! [`Record`] in the store, so any replica answers for it, and the replica that runs it keeps that up to date.

mod desk;
mod record;

pub(crate) use desk::Desk;
pub(crate) use record::{Ending, Record, TaskKey};

/// The extension's key in capabilities.
pub(crate) const EXTENSION: &str = "io.modelcontextprotocol/tasks";

/// How a tool takes to being a task.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TaskPolicy {
    pub(crate) allowed: bool,
    pub(crate) required: bool,
    /// The method says when, so that it can ask questions first.
    pub(crate) deferred: bool,
}
