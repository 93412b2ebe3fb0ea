//! The side of a server that transports see.

use super::Server;
use super::exchange::Exchange;
use crate::envelope::{Incoming, Reply};

/// A [`Server`], for a transport that knows more than a message's bytes and its caller.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub(crate) server: Server,
}

impl Endpoint {
    /// The endpoint of `server`.
    pub fn new(server: Server) -> Self {
        Self { server }
    }

    /// Answers a message or a batch. Dropping the future is a hang-up.
    pub async fn answer(&self, incoming: Incoming<'_>) -> Reply {
        Exchange::new(&self.server, incoming).answer().await
    }

    /// Opens an older client's stream of changes, which HTTP has as GET. The body is not read.
    pub async fn open_stream(&self, incoming: Incoming<'_>) -> Reply {
        Exchange::new(&self.server, incoming).open_stream().await
    }

    /// Ends a required session, which HTTP has as DELETE. The body is not read.
    pub async fn end_session(&self, incoming: Incoming<'_>) -> Reply {
        Exchange::new(&self.server, incoming).end_session().await
    }

    /// The size past which to stop reading a message.
    pub fn request_limit(&self) -> usize {
        self.server.0.settings.limits.request_bytes
    }

    /// Whether the server was built with [`change_notifications`](crate::ServerBuilder::change_notifications).
    pub fn notifies_of_changes(&self) -> bool {
        self.server.0.settings.change_notifications
    }
}

#[cfg(test)]
mod tests {
    use super::{Endpoint, Incoming, Server};
    use crate::CallerContext;

    #[tokio::test]
    async fn an_unsupported_revision_is_refused_outside_a_request_too() {
        let endpoint = Endpoint::new(Server::builder("test", "1").change_notifications().build().unwrap());
        let under = |revision| {
            let note = br#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
            Incoming { revision: Some(revision), ..Incoming::new(note, CallerContext::anonymous()) }
        };
        assert_eq!(endpoint.answer(under("2025-06-18")).await.status, 202);
        for reply in [
            endpoint.answer(under("2040-01-01")).await,
            endpoint.open_stream(under("2040-01-01")).await,
            endpoint.end_session(under("2040-01-01")).await,
        ] {
            assert_eq!(reply.status, 400);
            assert!(reply.json().unwrap().contains("-32022"), "{reply:?}");
        }
    }
}
