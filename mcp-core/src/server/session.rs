//! What is stored of an older client's session.
//!
//! By default that is nothing until the client sets a log level or subscribes, and a missing record is never
//! an error. Where sessions are required, `initialize` makes the record and every request needs it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::sender::{Sender, conversation};
use crate::envelope::RpcError;
use crate::lock::lock;
use crate::store::{Owner, Slot, Table};
use crate::{CallError, LogLevel};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Session {
    /// Only where sessions are required.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) stage: Option<Stage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) level: Option<LogLevel>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) topics: BTreeSet<u64>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Stage {
    Opened,
    Ready,
}

fn slot<'a>(sender: &'a Sender, conversation: &'a str) -> Slot<'a> {
    let limits = &sender.settings().limits;
    let table =
        Table { name: "sessions", limit: limits.sessions, lifetime: limits.session_idle, sliding: true };
    Slot { table, key: conversation, owner: Owner(&sender.caller.account) }
}

pub(super) async fn open(sender: &Sender, id: &str) -> Result<(), CallError> {
    let conversation = conversation(id, &sender.caller);
    let opened =
        |session: &mut _| *session = Some(Session { stage: Some(Stage::Opened), ..Session::default() });
    sender.settings().store.update(slot(sender, &conversation), opened).await
}

pub(super) async fn load(sender: &Sender) -> Result<Session, CallError> {
    let Some(conversation) = &sender.conversation else { return Ok(Session::default()) };
    Ok(sender.settings().store.load(slot(sender, conversation)).await?.unwrap_or_default())
}

/// A record with nothing in it is not kept. Without a session, nothing is.
pub(super) async fn update<R>(
    sender: &Sender,
    mut change: impl FnMut(&mut Session) -> R,
) -> Result<R, CallError> {
    let Some(conversation) = &sender.conversation else { return Ok(change(&mut Session::default())) };
    let update =
        sender.settings().store.update(slot(sender, conversation), |stored: &mut Option<Session>| {
            let returned = change(stored.get_or_insert_default());
            stored.take_if(|session| *session == Session::default());
            returned
        });
    update.await
}

/// Checks that the session that the client `named` exists, is this principal's, and has reached `stage`.
pub(super) async fn require(sender: &Sender, named: bool, stage: Stage) -> Result<(), RpcError> {
    if !named {
        return Err(RpcError::session_required());
    }
    let session = load(sender).await?;
    *lock(&sender.log_level) = Some(session.level.unwrap_or(LogLevel::Info));
    match session.stage {
        None => Err(RpcError::session_not_found()),
        Some(reached) if reached < stage => Err(RpcError::session_not_initialized()),
        Some(_) => Ok(()),
    }
}

/// A call is not worth refusing for want of its log level.
pub(super) async fn log_level(sender: &Sender) -> LogLevel {
    if let Some(level) = *lock(&sender.log_level) {
        return level;
    }
    load(sender).await.ok().and_then(|session| session.level).unwrap_or(LogLevel::Info)
}
