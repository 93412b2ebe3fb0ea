//! Streams of changes: `subscriptions/listen`, and the older session stream with `resources/subscribe`.

use std::pin::pin;
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::changes::{Interest, Listener, topic};
use crate::envelope::{Outbox, Reply, ReplyStream, RpcError};
use crate::json::Json;
use crate::lock::lock;
use crate::method::Kind;
use crate::server::Event;
use crate::server::Sender;
use crate::server::invoke::Target;
use crate::server::observe::Verdict;
use crate::server::request::Request;
use crate::server::session;
use crate::signal::Signal;
use crate::{CallError, random};

fn too_many(limit: usize) -> RpcError {
    RpcError::invalid_params(format!("Too many subscriptions: the limit is {limit}"))
}

/// Only the method knows whether a document is there for this caller, and one that is not must stay unheard of.
async fn can_read(request: &Request<'_>, uri: &str) -> Result<bool, CallError> {
    let found = request.sender.view().resource(uri);
    let Some((source, arguments)) = found else { return Ok(false) };
    match request.consult(Target { method: Arc::clone(&source.method), name: uri, arguments }).await {
        Err(refusal @ (CallError::RateLimited { .. } | CallError::Unavailable(_))) => Err(refusal),
        read => Ok(read.is_ok()),
    }
}

pub(super) async fn listen(request: Box<Request<'_>>) -> Reply {
    // First of all, since the client may cancel while its resources are being checked.
    let (address, cancelled) = (request.sender.address(&request.id), Arc::<Signal>::default());
    let cancellable = address.map(|address| request.sender.server().running.plug(&address, &cancelled));
    let opened = async {
        let (interest, honoured) = interest(&request).await?;
        let listener = listener(&request.sender, interest, Some(&request));
        listener.tell("notifications/subscriptions/acknowledged", json!({ "notifications": honoured }));
        Ok::<_, RpcError>((open(&request.sender, None, &listener)?, Arc::clone(&listener.outbox)))
    };
    let (ended, outbox) = match opened.await {
        _ if cancelled.is_raised() => return Reply::cancelled(),
        Ok(opened) => opened,
        Err(error) => return request.error(error),
    };
    // Closing the stream is how a client ends it, and no failure.
    request.observation.end(Verdict::Result);
    let responder = request.responder;
    let stream = ReplyStream::new(Arc::clone(&outbox), async move {
        let _cancellable = cancellable;
        let Some(()) = cancelled.unless_raised(pin!(ended)).await else { return Reply::cancelled() };
        outbox.torn_down.get_or_init(|| responder.id.clone());
        let mut result = responder.result(0);
        result.meta = Some(("io.modelcontextprotocol/subscriptionId", responder.id.as_json()));
        result.finish()
    });
    stream.into_stream()
}

/// What the client will hear of, and the part of its filter that this honours.
async fn interest(request: &Request<'_>) -> Result<(Interest, serde_json::Value), RpcError> {
    let settings = request.sender.settings();
    if !settings.change_notifications {
        return Err(request.not_found());
    }
    if !request.streams {
        return Err(RpcError::invalid_request("`subscriptions/listen` needs a client that accepts a stream"));
    }
    request.id.ensure_repeatable("the id of a subscription")?;
    let filter = request.params.fields.get("notifications").filter(|filter| filter.is_object());
    let filter = filter.ok_or_else(|| RpcError::invalid_params("`notifications` must be an object"))?;
    let (mut interest, mut honoured) = (Interest::default(), json!({}));
    for kind in Kind::ALL {
        let key = format!("{}ListChanged", kind.plural());
        if filter.get(&key) == Some(&Json::Bool(true)) {
            interest.lists.push(kind);
            honoured[key] = true.into();
        }
    }
    let not_uris = || RpcError::invalid_params("`resourceSubscriptions` must be an array of URIs");
    let Some(uris) = filter.get("resourceSubscriptions") else { return Ok((interest, honoured)) };
    let Json::List(uris) = uris else { return Err(not_uris()) };
    if uris.len() > settings.limits.subscriptions {
        return Err(too_many(settings.limits.subscriptions));
    }
    let mut readable = Vec::new();
    for uri in uris {
        let uri = uri.as_str().ok_or_else(not_uris)?;
        if can_read(request, uri).await? && interest.topics.insert(topic(uri)) {
            readable.push(uri);
        }
    }
    honoured["resourceSubscriptions"] = readable.into();
    Ok((interest, honoured))
}

pub(super) async fn subscribe(request: &mut Request<'_>, subscribed: bool) -> Result<Reply, RpcError> {
    let uri = request.params.text("uri")?;
    let (sender, settings) = (&request.sender, request.sender.settings());
    if !settings.change_notifications {
        return Err(request.not_found());
    }
    let Some(session) = sender.conversation.clone() else {
        return if subscribed { Err(RpcError::session_required()) } else { Ok(request.empty()) };
    };
    if subscribed && !can_read(request, &uri).await? {
        return Err(RpcError::resource_not_found(&uri, request.terms.revision));
    }
    let (topic, limit) = (topic(&uri), settings.limits.subscriptions);
    let fits = session::update(sender, |session| {
        session.topics.remove(&topic);
        !subscribed || (session.topics.len() < limit && session.topics.insert(topic))
    });
    if !fits.await? {
        return Err(too_many(limit));
    }
    sender.server().broadcast(&Event::Subscribed { session, topic, subscribed })?;
    Ok(request.empty())
}

pub(in crate::server) async fn open_session_stream(sender: &Arc<Sender>) -> Result<Reply, CallError> {
    let listener = listener(sender, Interest { lists: Kind::ALL.into(), ..Interest::default() }, None);
    // It listens before it loads, so that it misses no subscription that is made in between.
    let ended = open(sender, sender.conversation.as_deref(), &listener)?;
    let stored = session::load(sender).await?.topics;
    lock(&listener.interest).topics.extend(stored);
    let stream = ReplyStream::new(Arc::clone(&listener.outbox), async move {
        ended.await;
        Reply::accepted()
    });
    Ok(stream.into_stream())
}

fn listener(sender: &Sender, interest: Interest, request: Option<&Request<'_>>) -> Arc<Listener> {
    Arc::new(Listener {
        id: random::id(),
        caller: sender.caller.clone(),
        interest: Mutex::new(interest),
        subscription: request.map(|request| request.id.to_raw()),
        outbox: Arc::<Outbox>::default(),
    })
}

/// Starts telling `listener`, until the future that this returns ends or is dropped.
fn open(
    sender: &Arc<Sender>,
    session: Option<&str>,
    listener: &Arc<Listener>,
) -> Result<impl Future<Output = ()> + Send + use<>, CallError> {
    let server = sender.server();
    if server.shutdown.begun.is_raised() {
        return Err(CallError::shutting_down());
    }
    let held = (server.streams.acquire(&sender.caller.account)?, server.listeners.add(session, listener));
    // A session has one stream, so that it hears each change once. This also shows that replicas can be heard.
    let (session, except) = (session.unwrap_or(&listener.id).to_owned(), Some(listener.id.clone()));
    server.broadcast(&Event::StreamsEnded { session, except })?;
    let (sender, outbox) = (Arc::clone(sender), Arc::clone(&listener.outbox));
    Ok(async move {
        let _held = held;
        sender.server().shutdown.begun.unless_raised(pin!(outbox.ended.raised())).await;
    })
}
