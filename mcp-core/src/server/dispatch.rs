//! Takes a message to the code for its method.

use std::sync::Arc;

use http::StatusCode;
use tracing::Instrument;

use super::methods::{self, subscriptions};
use super::observe::{Ending, Observation};
use super::request::{Request, Responder};
use super::session::{self, Session, Stage};
use super::{Event, Sender, Server};
use crate::envelope::{
    self, Body, Frame, Incoming, Message, Mirror, Mirrored, Params, Reply, RequestId, RpcError,
};
use crate::json::Json;
use crate::revision::{self, Revision, Terms};

/// What the messages of one [`Incoming`] have in common.
struct Exchange<'a> {
    sender: Arc<Sender>,
    revision: Option<&'a str>,
    mirror: Option<&'a dyn Mirror>,
    streams: bool,
    size: usize,
    /// The client sent a session id, whether or not it is one of ours.
    names_session: bool,
    session_required: bool,
    batched: bool,
}

/// For transports.
impl Server {
    /// As [`handle`](Self::handle), for a transport that knows more than the bytes and the caller.
    pub async fn handle_incoming(&self, incoming: Incoming<'_>) -> Reply {
        let frame = envelope::frame(incoming.body, &self.0.settings.limits);
        let exchange = Exchange::new(self, incoming);
        let reply = match frame {
            Ok(Frame::Single(text)) => {
                Ok(exchange.answer(Message::parse(text, self.0.settings.limits.depth)).await)
            }
            Ok(Frame::Batch(texts)) => {
                Box::pin(Exchange { batched: true, streams: false, ..exchange }.batch(texts)).await
            }
            Err(error) => Err(error),
        };
        reply.unwrap_or_else(|error| Reply::error(None, &error))
    }

    /// Opens an older client's stream of changes, which HTTP has as GET. The body is not read.
    pub async fn open_stream(&self, incoming: Incoming<'_>) -> Reply {
        let exchange = Exchange::new(self, incoming);
        let opened = async {
            exchange.require_session(Stage::Opened).await?;
            Ok(subscriptions::open_session_stream(&exchange.sender).await?)
        };
        outside_a_request(None, opened.await)
    }

    /// Ends a required session, which HTTP has as DELETE. The body is not read.
    pub async fn end_session(&self, incoming: Incoming<'_>) -> Reply {
        let exchange = Exchange::new(self, incoming);
        let sender = &exchange.sender;
        let ended = async {
            exchange.check_revision()?;
            session::require(sender, exchange.names_session, Stage::Opened).await?;
            session::update(sender, |session| *session = Session::default()).await?;
            let session = sender.conversation.clone().unwrap_or_default();
            self.0.broadcast(&Event::StreamsEnded { session, except: None })?;
            Ok(Reply::new(StatusCode::NO_CONTENT, Body::Empty))
        };
        outside_a_request(None, ended.await)
    }
}

fn outside_a_request(id: Option<&RequestId>, reply: Result<Reply, RpcError>) -> Reply {
    reply.unwrap_or_else(|error| Reply::error(id, &error.outside_a_request()))
}

impl<'a> Exchange<'a> {
    fn new(server: &Server, incoming: Incoming<'a>) -> Self {
        let Incoming {
            body,
            caller,
            extensions,
            revision,
            session,
            mirror,
            streams,
            session_required,
            route,
        } = incoming;
        let sender = Arc::new(Sender::new(server, caller, extensions, session, route));
        Self {
            sender,
            revision,
            mirror,
            streams,
            size: body.len(),
            names_session: session.is_some(),
            session_required,
            batched: false,
        }
    }

    /// Members run in order, so that a batch weighs no more than its requests would one after another.
    async fn batch(self, texts: Vec<&str>) -> Result<Reply, RpcError> {
        let settings = self.sender.settings();
        let terms = revision::agree(&Json::Null, self.revision, self.sender.session, &settings.revisions);
        if !terms.is_ok_and(|terms| terms.revision.has_batches()) {
            return Err(RpcError::invalid_request("batches exist only under revision 2025-03-26"));
        }
        self.require_session(Stage::Opened).await.map_err(RpcError::outside_a_request)?;
        let (limit, depth) = (settings.limits.result_bytes, settings.limits.depth);
        let mut replies = Vec::new();
        for text in texts {
            let reply = match Message::parse(text, depth) {
                Message::Request { id, .. } if replies.len() > limit => {
                    Reply::error(Some(&id), &RpcError::batch_too_large(limit))
                }
                message => self.answer(message).await,
            };
            if let Body::Json(json) = reply.body {
                replies.push(if replies.is_empty() { b'[' } else { b',' });
                replies.extend_from_slice(&json);
            }
        }
        if replies.is_empty() {
            return Ok(Reply::accepted());
        }
        replies.push(b']');
        Ok(Reply::message(replies))
    }

    async fn answer(&self, message: Message<'_>) -> Reply {
        match message {
            Message::Request { id, method, params } => {
                let observation = Observation::begin(&method, &id, &params);
                let span = observation.span.clone();
                std::pin::pin!(self.request(id, &method, params, observation)).instrument(span).await
            }
            Message::Invalid { id, error } => Reply::error(id.as_ref(), &error),
            message => {
                outside_a_request(None, Box::pin(self.take_note(message)).await.map(|()| Reply::accepted()))
            }
        }
    }

    async fn request(
        &self,
        id: RequestId,
        method: &str,
        params: Params<'_>,
        mut observation: Observation,
    ) -> Reply {
        let terms = match self.terms(method, &params).await {
            Ok(terms) => terms,
            Err(error) => {
                observation.end(Ending::Error(error.code()));
                return Reply::error(Some(&id), &error);
            }
        };
        observation.agreed(terms.revision);
        let responder =
            Box::new(Responder { sender: Arc::clone(&self.sender), id, terms, audit_id: None, observation });
        let mirror = self.mirror.filter(|_| !terms.revision.has_handshake());
        let request =
            Box::new(Request { responder, method, params, mirror, streams: self.streams, size: self.size });
        let revision = request.verify(Mirrored::Revision, Some(terms.revision.as_str()));
        match revision.and_then(|()| request.verify(Mirrored::Method, Some(method))) {
            Ok(()) => methods::answer(request, self.session_required).await,
            Err(error) => request.error(error),
        }
    }

    async fn terms(&self, method: &str, params: &Params<'_>) -> Result<Terms, RpcError> {
        let supported = &self.sender.settings().revisions;
        match method {
            "initialize" if self.batched => {
                return Err(RpcError::invalid_request("`initialize` cannot be in a batch"));
            }
            "initialize" if revision::may_shake_hands(&params.meta) => {
                return revision::shake_hands(&params.fields, supported);
            }
            _ => {}
        }
        let terms = revision::agree(&params.meta, self.revision, self.sender.session, supported)?;
        // A ping may come at any time, though not in a session that has ended.
        if self.session_required && terms.revision.has_handshake() && (method != "ping" || self.names_session)
        {
            let stage = if method == "ping" { Stage::Opened } else { Stage::Ready };
            Box::pin(session::require(&self.sender, self.names_session, stage)).await?;
        }
        Ok(terms)
    }

    /// The transport's revision binds whatever it carries, and not just requests.
    fn check_revision(&self) -> Result<(), RpcError> {
        let supported = &self.sender.settings().revisions;
        let unsupported = self.revision.filter(|told| !supported.iter().any(|ours| ours.as_str() == *told));
        unsupported.map_or(Ok(()), |told| Err(RpcError::unsupported_revision(told, supported)))
    }

    /// For messages that state no revision of their own.
    async fn require_session(&self, stage: Stage) -> Result<(), RpcError> {
        self.check_revision()?;
        let has_sessions = self.revision.and_then(Revision::parse).is_none_or(Revision::has_handshake);
        match self.session_required && has_sessions {
            true => session::require(&self.sender, self.names_session, stage).await,
            false => Ok(()),
        }
    }

    /// Acts on a notification, or on an answer to a request of ours. Those that we do not know are ignored.
    async fn take_note(&self, message: Message<'_>) -> Result<(), RpcError> {
        self.require_session(Stage::Opened).await?;
        let address = |id: Option<RequestId>| self.sender.address(&id?);
        let event = match message {
            Message::Response { id, result } => {
                address(id).map(|question| Event::Answered { question, answer: result.to_string() })
            }
            Message::Notification { method, params } => match &*method {
                "notifications/cancelled" => address(params.fields.get("requestId").and_then(RequestId::new))
                    .map(|call| Event::Cancelled { call }),
                "notifications/initialized" | "initialized" if self.session_required => {
                    session::update(&self.sender, |session| {
                        session.stage = session.stage.and(Some(Stage::Ready))
                    })
                    .await?;
                    None
                }
                _ => None,
            },
            Message::Request { .. } | Message::Invalid { .. } => None,
        };
        event.map_or(Ok(()), |event| self.sender.server().broadcast(&event)).map_err(RpcError::from)
    }
}

#[cfg(test)]
mod tests {
    use super::{Incoming, Server};
    use crate::CallerContext;

    #[tokio::test]
    async fn an_unsupported_revision_is_refused_outside_a_request_too() {
        let server = Server::builder("test", "1").change_notifications().build().unwrap();
        let under = |revision| {
            let note = br#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
            Incoming { revision: Some(revision), ..Incoming::new(note, CallerContext::anonymous()) }
        };
        assert_eq!(server.handle_incoming(under("2025-06-18")).await.status, 202);
        for reply in [
            server.handle_incoming(under("2040-01-01")).await,
            server.open_stream(under("2040-01-01")).await,
            server.end_session(under("2040-01-01")).await,
        ] {
            assert_eq!(reply.status, 400);
            assert!(reply.json().unwrap().contains("-32022"), "{reply:?}");
        }
    }
}
