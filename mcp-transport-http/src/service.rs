//! The endpoint: from an HTTP request to the server, and back.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use http::header::ALLOW;
use http::request::Parts;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body::Body;
use mcp_core::transport::{Endpoint, Incoming, Reply};
use mcp_core::{CallerContext, Server};

use crate::auth::Guard;
use crate::media::{self, Accepted};
use crate::mirror::Headers;
use crate::origin::{self, OriginPolicy};
use crate::{McpBody, McpHttpBuilder, Sessions, request, response};

/// An MCP endpoint, as a tower service. Clones are cheap, and are the same endpoint.
///
/// It answers on whatever path it is mounted. The [crate's documentation](crate) has an example.
#[derive(Clone)]
pub struct McpHttp(pub(crate) Arc<Shared>, pub(crate) Route);

/// The OAuth metadata is a service of the same type, so that whatever mounts one mounts the other.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Route {
    Mcp,
    Metadata,
}

pub(crate) struct Shared {
    pub(crate) endpoint: Endpoint,
    pub(crate) guard: Guard,
    pub(crate) origins: OriginPolicy,
    pub(crate) sessions: Sessions,
    #[cfg(feature = "explorer")]
    pub(crate) explorer: bool,
}

impl McpHttp {
    /// Starts an endpoint for `server`.
    pub fn builder(server: Server) -> McpHttpBuilder {
        McpHttpBuilder::new(server)
    }

    /// Answers one request, for a host that does not use tower. Dropping the future is a hang-up.
    pub async fn handle<B: Body>(&self, request: Request<B>) -> Response<McpBody> {
        let (mut parts, body) = request.into_parts();
        if self.1 == Route::Metadata {
            return self.serve_metadata(&parts);
        }
        let grant = match self.0.origins.admit(&parts.headers) {
            Ok(grant) => grant,
            Err(refusal) => return response::refuse(refusal),
        };
        let mut response = match parts.method {
            Method::OPTIONS => {
                let mut response = response::empty(StatusCode::NO_CONTENT);
                origin::answer_preflight(&parts.headers, response.headers_mut());
                response
            }
            #[cfg(feature = "explorer")]
            _ if self.0.explorer && crate::explorer::is_wanted(&parts) => crate::explorer::page(),
            _ => match self.0.guard.admit(&mut parts).await {
                Err(refusal) => refusal,
                Ok(_) if !self.0.allows(&parts.method) => self.0.method_not_allowed(),
                Ok(caller) => {
                    let (accepted, remembered) =
                        (Accepted::read(&parts.headers), self.0.guard.remember(&caller));
                    let (Ok(reply) | Err(reply)) = self.0.serve(parts, body, caller, accepted).await;
                    self.0.guard.respond(reply, accepted, remembered)
                }
            },
        };
        if let Some(grant) = grant {
            grant.add_to(response.headers_mut());
        }
        response
    }
}

impl Shared {
    fn allows(&self, method: &Method) -> bool {
        match *method {
            Method::POST | Method::OPTIONS => true,
            Method::GET => self.endpoint.notifies_of_changes(),
            Method::DELETE => self.sessions == Sessions::Required,
            _ => false,
        }
    }

    fn method_not_allowed(&self) -> Response<McpBody> {
        let methods = [Method::POST, Method::GET, Method::DELETE, Method::OPTIONS];
        let allowed: Vec<_> =
            methods.iter().filter(|method| self.allows(method)).map(Method::as_str).collect();
        let allowed = allowed.join(", ");
        let message = format!("This MCP endpoint takes {allowed}");
        let mut response = response::refuse(Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, &message));
        response.headers_mut().extend(HeaderValue::try_from(allowed).map(|allowed| (ALLOW, allowed)));
        response
    }

    async fn serve<B: Body>(
        &self,
        parts: Parts,
        body: B,
        caller: CallerContext,
        accepted: Accepted,
    ) -> Result<Reply, Reply> {
        let unacceptable = |message| Err(Reply::refusal(StatusCode::NOT_ACCEPTABLE, message));
        let body = match parts.method {
            Method::POST if !media::is_json(&parts.headers) => {
                return Err(Reply::refusal(
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    "Content-Type must be application/json",
                ));
            }
            Method::POST if !accepted.json && !accepted.events => {
                return unacceptable("Accept must allow application/json or text/event-stream");
            }
            Method::POST => request::read(body, self.endpoint.request_limit()).await?,
            Method::GET if !accepted.events => return unacceptable("Accept must allow text/event-stream"),
            _ => Bytes::new(),
        };

        let headers = Headers::new(&parts.headers);
        let mut incoming = Incoming::new(&body, caller);
        incoming.extensions = parts.extensions;
        incoming.revision = headers.revision.text();
        incoming.session = headers.session.text();
        incoming.mirror = Some(&headers);
        incoming.streams = accepted.events;
        incoming.session_required = self.sessions == Sessions::Required;
        incoming.route = "http";
        Ok(match parts.method {
            Method::GET => Box::pin(self.endpoint.open_stream(incoming)).await,
            Method::DELETE => Box::pin(self.endpoint.end_session(incoming)).await,
            _ => self.endpoint.answer(incoming).await,
        })
    }
}

impl<B: Body<Data: Send> + Send + 'static> tower_service::Service<Request<B>> for McpHttp {
    type Response = Response<McpBody>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let this = self.clone();
        Box::pin(async move { Ok(this.handle(request).await) })
    }
}

impl fmt::Debug for McpHttp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpHttp").field("endpoint", &self.0.endpoint).finish_non_exhaustive()
    }
}
