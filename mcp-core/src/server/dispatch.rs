//! Takes a message to the code for its method.

use std::sync::Arc;

use tracing::Instrument;
use tracing::field::Empty;

use super::request::Request;
use super::{Server, lifecycle, tools};
use crate::envelope::{
    self, Body, Frame, Incoming, Message, Mirror, Mirrored, Params, Reply, RequestId, RpcError,
};
use crate::json::{Json, clip};
use crate::method::Sender;
use crate::revision::{self, SessionId};

/// What the messages of one [`Incoming`] have in common.
struct Exchange<'a> {
    sender: Arc<Sender>,
    revision: Option<&'a str>,
    mirror: Option<&'a dyn Mirror>,
    batched: bool,
}

impl Server {
    /// As [`handle`](Self::handle), for a transport that knows more than the bytes and the caller.
    pub async fn handle_incoming(&self, incoming: Incoming<'_>) -> Reply {
        let Incoming { body, caller, extensions, revision, session, mirror } = incoming;
        let session = session.and_then(SessionId::parse);
        let sender = Arc::new(Sender { server: self.clone(), caller, extensions, session });
        let exchange = Exchange { sender, revision, mirror, batched: false };
        let reply = match envelope::frame(body, &self.0.settings.limits) {
            Ok(Frame::Single(text)) => Ok(exchange.message(text).await),
            Ok(Frame::Batch(texts)) => Box::pin(Exchange { batched: true, ..exchange }.batch(texts)).await,
            Err(error) => Err(error),
        };
        reply.unwrap_or_else(|error| Reply::error(None, &error))
    }
}

impl Exchange<'_> {
    /// Members run in order, so that a batch weighs no more than its requests would one after another.
    async fn batch(self, texts: Vec<&str>) -> Result<Reply, RpcError> {
        let settings = &self.sender.server.0.settings;
        let terms = revision::agree(&Json::Null, self.revision, self.sender.session, &settings.revisions);
        if !terms.is_ok_and(|terms| terms.revision.has_batches()) {
            return Err(RpcError::invalid_request("batches exist only under revision 2025-03-26"));
        }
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

    async fn message(&self, text: &str) -> Reply {
        self.answer(Message::parse(text, self.sender.server.0.settings.limits.depth)).await
    }

    async fn answer(&self, message: Message<'_>) -> Reply {
        match message {
            Message::Request { id, method, params } => {
                let span = tracing::info_span!(
                    "mcp.request",
                    mcp.method.name = &*clip(&method),
                    mcp.protocol.version = Empty,
                    gen_ai.tool.name = Empty,
                    jsonrpc.request.id = &*clip(id.as_json()),
                );
                let reply = self.request(&id, &method, params).instrument(span).await;
                reply.unwrap_or_else(|error| Reply::error(Some(&id), &error))
            }
            Message::Notification { method, params } => {
                self.notification(&method, &params);
                Reply::accepted()
            }
            Message::Response => Reply::accepted(),
            Message::Invalid { id, error } => Reply::error(id.as_ref(), &error),
        }
    }

    fn notification(&self, method: &str, params: &Params<'_>) {
        if method == "notifications/cancelled"
            && let Some(id) = params.fields.get("requestId").and_then(RequestId::new)
        {
            self.sender.server.0.running.cancel(&self.sender, &id);
        }
    }

    async fn request(&self, id: &RequestId, method: &str, params: Params<'_>) -> Result<Reply, RpcError> {
        let terms = self.terms(method, &params)?;
        tracing::Span::current().record("mcp.protocol.version", terms.revision.as_str());
        let handshake = terms.revision.has_handshake();
        let mirror = self.mirror.filter(|_| !handshake);
        let request = Request { sender: &self.sender, id, method, params, terms, mirror };
        request.verify(Mirrored::Revision, Some(terms.revision.as_str()))?;
        request.verify(Mirrored::Method, Some(method))?;
        match method {
            "tools/call" => tools::call(request).await,
            "tools/list" => tools::list(request),
            "server/discover" if !handshake => Ok(lifecycle::discover(&request)),
            "initialize" if self.batched => {
                Err(RpcError::invalid_request("`initialize` cannot be in a batch"))
            }
            "initialize" if handshake => Ok(lifecycle::initialize(&request)),
            "ping" if handshake => Ok(request.result(0).finish()),
            _ => Err(request.not_found()),
        }
    }

    fn terms(&self, method: &str, params: &Params<'_>) -> Result<revision::Terms, RpcError> {
        let supported = &self.sender.server.0.settings.revisions;
        match method {
            "initialize" if revision::may_shake_hands(&params.meta) => {
                revision::shake_hands(&params.fields, supported)
            }
            _ => revision::agree(&params.meta, self.revision, self.sender.session, supported),
        }
    }
}
