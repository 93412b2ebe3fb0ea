//! What all the messages of one exchange share.

use std::sync::Mutex;

use http::Extensions;

use super::{Server, Settings, Shared};
use crate::envelope::RequestId;
use crate::gate::View;
use crate::revision::Terms;
use crate::{CallerContext, LogLevel};

/// Whom a message came from, and which server it came to.
#[derive(Debug)]
pub(crate) struct Sender {
    pub(crate) server: Server,
    pub(crate) caller: CallerContext,
    pub(crate) extensions: Extensions,
    pub(crate) route: &'static str,
    /// What the session's handshake agreed.
    pub(crate) session: Option<Terms>,
    pub(crate) conversation: Option<String>,
    /// The log level in the session's record, if that was read for this message.
    pub(crate) log_level: Mutex<Option<LogLevel>>,
}

/// Session and principal together, so that nobody reaches another's calls, streams or session.
pub(crate) fn conversation(session: &str, caller: &CallerContext) -> String {
    caller.principal().map_or_else(|| session.to_owned(), |principal| [session, ":", principal].concat())
}

impl Sender {
    pub(crate) fn new(
        server: &Server,
        caller: CallerContext,
        extensions: Extensions,
        session: Option<&str>,
        route: &'static str,
    ) -> Self {
        let (session, text) = session.and_then(|text| Some((Terms::of_session(text)?, text))).unzip();
        let conversation = text.map(|text| conversation(text, &caller));
        let caller = server.0.settings.implications.widen(caller);
        let log_level = Mutex::default();
        Self { server: server.clone(), caller, extensions, route, session, conversation, log_level }
    }

    pub(crate) fn server(&self) -> &Shared {
        &self.server.0
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.server.0.settings
    }

    pub(crate) fn view(&self) -> View<'_> {
        self.server.0.catalog.view(&self.caller)
    }

    /// Names a request of this conversation, in either direction. Without a session there is no such name.
    pub(crate) fn address(&self, id: &RequestId) -> Option<String> {
        self.conversation.as_ref().map(|conversation| [id.as_json(), "\n", conversation].concat())
    }
}
