//! warp, whose filters become tower services but cannot be made from one.

use std::fmt;

use http::{Extensions, HeaderMap, Method, Request};
use warp::filters::BoxedFilter;
use warp::path::FullPath;
use warp::reply::Response;
use warp::{Filter, Rejection, Reply};

use super::convert::{self, Payload};
use crate::McpHttp;

/// Mounts an endpoint on warp.
///
/// ```
/// # use mcp_transport_http::{McpHttp, mount::WarpMount};
/// # use warp::Filter;
/// # let mcp = McpHttp::builder(mcp_core::Server::builder("site", "1").build().unwrap()).build().unwrap();
/// let route = warp::path!("mcp").and(WarpMount::new(mcp).extension(warp::addr::remote()).filter());
/// ```
#[derive(Clone)]
#[must_use]
pub struct WarpMount {
    mcp: McpHttp,
    extensions: BoxedFilter<(Extensions,)>,
}

impl WarpMount {
    /// Starts a mount of `mcp`.
    pub fn new(mcp: McpHttp) -> Self {
        Self { mcp, extensions: warp::any().map(Extensions::new).boxed() }
    }

    /// Runs `filter`, and passes on the value that it extracts, where there is one. If it rejects the request,
    /// so does the mount.
    pub fn extension<T, F>(self, filter: F) -> Self
    where
        T: Clone + Send + Sync + 'static,
        F: Filter<Extract = (Option<T>,), Error: Into<Rejection>> + Send + Sync + 'static,
    {
        let insert = |mut extensions: Extensions, value: Option<T>| {
            if let Some(value) = value {
                extensions.insert(value);
            }
            extensions
        };
        Self { extensions: self.extensions.and(filter.boxed()).map(insert).boxed(), ..self }
    }

    /// A filter that answers every request, to follow your filter of its path.
    pub fn filter(self) -> BoxedFilter<(Response,)> {
        let Self { mcp, extensions } = self;
        let query = warp::query::raw().or(warp::any().map(String::new)).unify();
        let head = warp::method()
            .and(warp::path::full())
            .and(query)
            .and(warp::header::headers_cloned())
            .and(extensions)
            .map(head);
        let answer = move |head, body| {
            let mcp = mcp.clone();
            async move { reply(convert::answer(&mcp, head, body).await) }
        };
        head.and(warp::body::stream()).then(answer).boxed()
    }
}

fn head(
    method: Method,
    path: FullPath,
    query: String,
    headers: HeaderMap,
    extensions: Extensions,
) -> Request<()> {
    let mut head = Request::new(());
    let target = if query.is_empty() { path.as_str() } else { &format!("{}?{query}", path.as_str()) };
    *head.method_mut() = method;
    *head.uri_mut() = target.parse().unwrap_or_default();
    *head.headers_mut() = headers;
    *head.extensions_mut() = extensions;
    head
}

fn reply(response: http::Response<Payload>) -> Response {
    response.map(|payload| match payload {
        Payload::Whole(bytes) => bytes.into(),
        Payload::Events(events) => warp::reply::stream(events).into_response().into_body(),
    })
}

impl fmt::Debug for WarpMount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WarpMount").field("mcp", &self.mcp).finish_non_exhaustive()
    }
}
