//! The endpoint: from an HTTP request to the server, and back.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::header::ALLOW;
use http::request::Parts;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body::Body;
use mcp_core::transport::{Incoming, Reply};
use mcp_core::{CallerContext, Server};

use crate::media::{self, Accepted};
use crate::mirror::{Headers, PROTOCOL_VERSION};
use crate::origin::{self, OriginPolicy};
use crate::response::{self, McpBody, SESSION_ID};
use crate::{McpHttpBuilder, request};

pub(crate) type CallerFrom = Box<dyn Fn(&Parts) -> CallerContext + Send + Sync>;

/// An MCP endpoint, as a tower service. Clones are cheap, and are the same endpoint.
///
/// It answers on whatever path it is mounted. The [crate's documentation](crate) has an example.
#[derive(Clone)]
pub struct McpHttp(pub(crate) Arc<Endpoint>);

pub(crate) struct Endpoint {
    pub(crate) server: Server,
    pub(crate) caller_from: Option<CallerFrom>,
    pub(crate) origins: OriginPolicy,
}

impl McpHttp {
    /// Starts an endpoint for `server`.
    pub fn builder(server: Server) -> McpHttpBuilder {
        McpHttpBuilder::new(server)
    }

    /// Answers one request, for a host that does not use tower. Dropping the future is a hang-up.
    pub async fn handle<B: Body>(&self, request: Request<B>) -> Response<McpBody> {
        let (parts, body) = request.into_parts();
        let grant = match self.0.origins.admit(&parts.headers) {
            Ok(grant) => grant,
            Err(refusal) => return response::refuse(refusal),
        };
        let mut response = match parts.method {
            Method::POST => self.0.post(parts, body).await.unwrap_or_else(response::refuse),
            Method::OPTIONS => {
                let mut response = response::empty(StatusCode::NO_CONTENT);
                origin::answer_preflight(&parts.headers, response.headers_mut());
                response
            }
            _ => {
                let refusal = Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, "This MCP endpoint takes POST");
                let mut response = response::refuse(refusal);
                response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST, OPTIONS"));
                response
            }
        };
        if let Some(grant) = grant {
            grant.add_to(response.headers_mut());
        }
        response
    }
}

impl Endpoint {
    async fn post<B: Body>(&self, parts: Parts, body: B) -> Result<Response<McpBody>, Reply> {
        if !media::is_json(&parts.headers) {
            return Err(Reply::refusal(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "Content-Type must be application/json",
            ));
        }
        let accepted = Accepted::read(&parts.headers);
        if !accepted.json && !accepted.events {
            let message = "Accept must allow application/json or text/event-stream";
            return Err(Reply::refusal(StatusCode::NOT_ACCEPTABLE, message));
        }
        let caller =
            self.caller_from.as_ref().map_or_else(CallerContext::anonymous, |identify| identify(&parts));
        let body = request::read(body, self.server.request_limit()).await?;

        let header =
            |name| parts.headers.get(name).map(|value| value.to_str().unwrap_or_default().trim_ascii());
        let mirror = Headers(&parts.headers);
        let mut incoming = Incoming::new(&body, caller);
        incoming.extensions = parts.extensions;
        incoming.revision = header(&PROTOCOL_VERSION);
        incoming.session = header(&SESSION_ID);
        incoming.mirror = Some(&mirror);
        Ok(response::respond(self.server.handle_incoming(incoming).await, accepted))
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
        f.debug_struct("McpHttp").field("server", &self.0.server).finish_non_exhaustive()
    }
}
