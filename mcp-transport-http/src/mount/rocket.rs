//! Rocket, which has no tower support and HTTP types of its own.

use std::io::{self, Cursor};

use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use http::Extensions;
use rocket::data::ByteUnit;
use rocket::http::{Method, Status};
use rocket::outcome::Outcome;
use rocket::request::FromRequest;
use rocket::response::Body;
use rocket::route::{self, Handler};
use rocket::{Data, Request, Response, Route};
use tokio_util::io::{ReaderStream, StreamReader};

use super::convert::{self, Payload};
use crate::McpHttp;

type Guard = for<'r> fn(&'r Request<'_>, &'r mut Extensions) -> BoxFuture<'r, Result<(), Status>>;

/// Mounts an endpoint on Rocket.
///
/// ```
/// # use mcp_transport_http::{McpHttp, mount::RocketMount};
/// # let mcp = McpHttp::builder(mcp_core::Server::builder("site", "1").build().unwrap()).build().unwrap();
/// let app = rocket::build().mount("/mcp", RocketMount::new(mcp).extension::<std::net::IpAddr>());
/// ```
///
/// Rocket reports a hang-up only once a reply has begun to stream. Until then a call runs on.
#[derive(Clone, Debug)]
#[must_use]
pub struct RocketMount {
    mcp: McpHttp,
    guards: Vec<Guard>,
}

impl RocketMount {
    /// Starts a mount of `mcp`.
    pub fn new(mcp: McpHttp) -> Self {
        Self { mcp, guards: Vec::new() }
    }

    /// Runs the request guard `T`, and passes on its value.
    ///
    /// If the guard fails, so does the request, with the guard's status. If it forwards, the request is served
    /// without the value.
    pub fn extension<T: for<'r> FromRequest<'r> + Clone + Send + Sync + 'static>(mut self) -> Self {
        self.guards.push(|request, extensions| {
            Box::pin(async move {
                match T::from_request(request).await {
                    Outcome::Success(value) => drop(extensions.insert(value)),
                    Outcome::Forward(_) => {}
                    Outcome::Error((status, _)) => return Err(status),
                }
                Ok(())
            })
        });
        self
    }

    async fn answer(&self, request: &Request<'_>, data: Data<'_>) -> Result<Response<'static>, Status> {
        let headers = request
            .headers()
            .iter()
            .map(|header| Ok((header.name().as_str().parse()?, header.value().parse()?)));
        let mut head = convert::head(request.method().as_str(), &request.uri().to_string(), headers)
            .map_err(|_| Status::BadRequest)?;
        for guard in &self.guards {
            guard(request, head.extensions_mut()).await?;
        }

        // The endpoint stops reading at its own limit. Rocket's would cut the body short in silence.
        let body = ReaderStream::new(data.open(ByteUnit::max_value()));
        let (parts, payload) = convert::answer(&self.mcp, head, body).await.into_parts();
        let mut response = Response::new();
        response.set_status(Status::new(parts.status.as_u16()));
        for (name, value) in &parts.headers {
            response
                .adjoin_raw_header(name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned());
        }
        match payload {
            Payload::Whole(bytes) => {
                let length = bytes.len();
                response.set_sized_body(length, Cursor::new(bytes));
                // Each chunk passes between two tasks, so a large reply goes in large ones.
                response.set_max_chunk_size(length.clamp(Body::DEFAULT_MAX_CHUNK, 64 << 10));
            }
            Payload::Events(events) => {
                response.set_streamed_body(StreamReader::new(events.map_err(io::Error::other)));
            }
        }
        Ok(response)
    }
}

#[rocket::async_trait]
impl Handler for RocketMount {
    async fn handle<'r>(&self, request: &'r Request<'_>, data: Data<'r>) -> route::Outcome<'r> {
        self.answer(request, data).await.map_or_else(Outcome::Error, Outcome::Success)
    }
}

impl From<RocketMount> for Vec<Route> {
    fn from(mount: RocketMount) -> Self {
        // The endpoint decides which methods it takes. Without a route, HEAD would be served as GET.
        use Method::{Delete, Get, Head, Options, Patch, Post, Put};
        [Post, Get, Delete, Options, Head, Put, Patch]
            .map(|method| Route::new(method, "/", mount.clone()))
            .into()
    }
}
