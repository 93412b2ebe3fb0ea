//! Salvo, whose tower support leaves behind the depot, and the response headers that middleware has set.

use http::Extensions;
use http_body_util::BodyExt;
use salvo_core::http::ReqBody;
use salvo_core::{Depot, FlowCtrl, Handler, Request, Response, async_trait};

use super::convert::{self, Payload};
use crate::McpHttp;

/// Mounts an endpoint on Salvo.
///
/// ```
/// # use mcp_transport_http::{McpHttp, mount::SalvoMount};
/// # use salvo_core::Router;
/// # #[derive(Clone)] struct User;
/// # let mcp = McpHttp::builder(mcp_core::Server::builder("site", "1").build().unwrap()).build().unwrap();
/// let router = Router::with_path("mcp").goal(SalvoMount::new(mcp).extension::<User>());
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SalvoMount {
    mcp: McpHttp,
    extensions: Vec<fn(&Depot, &mut Extensions)>,
}

impl SalvoMount {
    /// Starts a mount of `mcp`.
    pub fn new(mcp: McpHttp) -> Self {
        Self { mcp, extensions: Vec::new() }
    }

    /// Passes on the `T` that your middleware put in the depot with `insert_typed`, where there is one. The
    /// request's own extensions are always passed on.
    pub fn extension<T: Clone + Send + Sync + 'static>(mut self) -> Self {
        self.extensions.push(|depot, extensions| {
            if let Ok(value) = depot.get_typed::<T>() {
                extensions.insert(value.clone());
            }
        });
        self
    }
}

#[async_trait]
impl Handler for SalvoMount {
    async fn handle(
        &self,
        request: &mut Request,
        depot: &mut Depot,
        response: &mut Response,
        _: &mut FlowCtrl,
    ) {
        // Copied, since middleware may read the request again after the handler.
        let mut head = http::Request::new(());
        *head.method_mut() = request.method().clone();
        *head.uri_mut() = request.uri().clone();
        *head.headers_mut() = request.headers().clone();
        *head.extensions_mut() = request.extensions().clone();
        for copy in &self.extensions {
            copy(depot, head.extensions_mut());
        }

        let body = if request.body().is_none() {
            // Middleware has read it, and Salvo has kept the bytes.
            ReqBody::Once(request.payload().await.cloned().unwrap_or_default())
        } else {
            request.take_body()
        };
        let (parts, payload) = convert::answer(&self.mcp, head, body.into_data_stream()).await.into_parts();
        response.status_code(parts.status).headers_mut().extend(parts.headers);
        match payload {
            Payload::Whole(bytes) => *response.body_mut() = bytes.into(),
            Payload::Events(events) => response.stream(events),
        }
    }
}
