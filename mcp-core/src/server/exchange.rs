//! Takes the messages of one exchange to the code for their methods.

use std::sync::Arc;

use http::StatusCode;
use tracing::Instrument;

use super::methods::{self, subscriptions};
use super::observe::{Observation, Verdict};
use super::request::{Request, Responder};
use super::session::{self, Session, Stage};
use super::{Event, Sender, Server};
use crate::envelope::{
    self, Body, Frame, Incoming, Mirror, Mirrored, Params, Reply, RequestId, RpcError, RpcMessage,
};
use crate::json::Json;
use crate::revision::{self, Revision, Terms};

/// What the messages of one [`Incoming`] have in common.
pub(super) struct Exchange<'a> {
    sender: Arc<Sender>,
    revision: Option<&'a str>,
    mirror: Option<&'a dyn Mirror>,
    streams: bool,
    body: &'a [u8],
    /// The client sent a session id, whether or not it is one of ours.
    names_session: bool,
    session_required: bool,
    batched: bool,
}

fn outside_a_request(reply: Result<Reply, RpcError>) -> Reply {
    reply.unwrap_or_else(|error| Reply::error(None, &error.outside_a_request()))
}

impl<'a> Exchange<'a> {
    pub(super) fn new(server: &Server, incoming: Incoming<'a>) -> Self {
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
            body,
            names_session: session.is_some(),
            session_required,
            batched: false,
        }
    }

    pub(super) async fn answer(self) -> Reply {
        let limits = &self.sender.settings().limits;
        let reply = match envelope::frame(self.body, limits) {
            Ok(Frame::Single(text)) => return self.message(RpcMessage::parse(text, limits.depth)).await,
            Ok(Frame::Batch(texts)) => {
                Box::pin(Self { batched: true, streams: false, ..self }.batch(texts)).await
            }
            Err(error) => Err(error),
        };
        reply.unwrap_or_else(|error| Reply::error(None, &error))
    }

    pub(super) async fn open_stream(self) -> Reply {
        let opened = async {
            self.require_session(Stage::Opened).await?;
            Ok(subscriptions::open_session_stream(&self.sender).await?)
        };
        outside_a_request(opened.await)
    }

    pub(super) async fn end_session(self) -> Reply {
        let ended = async {
            self.check_revision()?;
            session::require(&self.sender, self.names_session, Stage::Opened).await?;
            session::update(&self.sender, |session| *session = Session::default()).await?;
            let session = self.sender.conversation.clone().unwrap_or_default();
            self.sender.server().broadcast(&Event::StreamsEnded { session, except: None })?;
            Ok(Reply::new(StatusCode::NO_CONTENT, Body::Empty))
        };
        outside_a_request(ended.await)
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
            let reply = match RpcMessage::parse(text, depth) {
                RpcMessage::Request { id, .. } if replies.len() > limit => {
                    Reply::error(Some(&id), &RpcError::batch_too_large(limit))
                }
                message => self.message(message).await,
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

    async fn message(&self, message: RpcMessage<'_>) -> Reply {
        match message {
            RpcMessage::Request { id, method, params } => {
                let observation = Observation::begin(&method, &id, &params);
                let span = observation.span.clone();
                std::pin::pin!(self.request(id, &method, params, observation)).instrument(span).await
            }
            RpcMessage::Invalid { id, error } => Reply::error(id.as_ref(), &error),
            message => outside_a_request(Box::pin(self.take_note(message)).await.map(|()| Reply::accepted())),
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
                observation.end(Verdict::Error(error.code()));
                return Reply::error(Some(&id), &error);
            }
        };
        observation.agreed(terms.revision);
        let responder =
            Box::new(Responder { sender: Arc::clone(&self.sender), id, terms, audit_id: None, observation });
        let mirror = self.mirror.filter(|_| !terms.revision.has_handshake());
        let request = Box::new(Request {
            responder,
            method,
            params,
            mirror,
            streams: self.streams,
            size: self.body.len(),
            footprint: Default::default(),
        });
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
    async fn take_note(&self, message: RpcMessage<'_>) -> Result<(), RpcError> {
        self.require_session(Stage::Opened).await?;
        let address = |id: Option<RequestId>| self.sender.address(&id?);
        let event = match message {
            RpcMessage::Response { id, result } => {
                address(id).map(|question| Event::Answered { question, answer: result.to_string() })
            }
            RpcMessage::Notification { method, params } => match &*method {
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
            RpcMessage::Request { .. } | RpcMessage::Invalid { .. } => None,
        };
        event.map_or(Ok(()), |event| self.sender.server().broadcast(&event)).map_err(RpcError::from)
    }
}
