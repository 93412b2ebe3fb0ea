//! actix-web, which has its own service trait and the types of `http` 0.2.

use std::rc::Rc;

use actix_web::dev::HttpServiceFactory;
use actix_web::error::{ErrorBadRequest, ErrorInternalServerError};
use actix_web::http::StatusCode;
use actix_web::{HttpMessage, HttpRequest, HttpResponse, web};
use http::Extensions;

use super::convert::{self, Payload};
use crate::McpHttp;

/// Mounts an endpoint on actix-web.
///
/// ```
/// # use mcp_transport_http::{McpHttp, mount::ActixMount};
/// # #[derive(Clone)] struct User;
/// # let mcp = McpHttp::builder(mcp_core::Server::builder("site", "1").build().unwrap()).build().unwrap();
/// let app = actix_web::App::new().service(ActixMount::new(mcp).extension::<User>().at("/mcp"));
/// ```
///
/// actix-web notices a hang-up at once only with `HttpServer::h1_allow_half_closed(false)`.
#[derive(Clone, Debug)]
#[must_use]
pub struct ActixMount {
    mcp: McpHttp,
    extensions: Vec<fn(&HttpRequest, &mut Extensions)>,
}

impl ActixMount {
    /// Starts a mount of `mcp`.
    pub fn new(mcp: McpHttp) -> Self {
        Self { mcp, extensions: Vec::new() }
    }

    /// Passes on the `T` that your middleware put in the request's extensions, where there is one.
    pub fn extension<T: Clone + Send + Sync + 'static>(mut self) -> Self {
        self.extensions.push(|request, extensions| {
            if let Some(value) = request.extensions().get::<T>() {
                extensions.insert(value.clone());
            }
        });
        self
    }

    /// A service for `path`, with or without a trailing slash.
    pub fn at(self, path: &str) -> impl HttpServiceFactory + use<> {
        let (mount, path) = (Rc::new(self), path.trim_end_matches('/'));
        // One resource with both paths would be matched by a regular expression, which is slow.
        let resource = |path: String| {
            let mount = Rc::clone(&mount);
            web::resource(path).to(move |request, body| Rc::clone(&mount).answer(request, body))
        };
        (resource(path.to_owned()), resource(format!("{path}/")))
    }

    async fn answer(
        self: Rc<Self>,
        request: HttpRequest,
        body: web::Payload,
    ) -> actix_web::Result<HttpResponse> {
        let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
        let headers = request.headers().iter();
        let headers = headers.map(|(name, value)| Ok((name.as_str().parse()?, value.as_bytes().try_into()?)));
        let mut head = convert::head(request.method().as_str(), target, headers).map_err(ErrorBadRequest)?;
        for copy in &self.extensions {
            copy(&request, head.extensions_mut());
        }

        let (parts, payload) = convert::answer(&self.mcp, head, body).await.into_parts();
        let status = StatusCode::from_u16(parts.status.as_u16()).map_err(ErrorInternalServerError)?;
        let mut response = HttpResponse::build(status);
        for (name, value) in &parts.headers {
            response.append_header((name.as_str(), value.as_bytes()));
        }
        Ok(match payload {
            Payload::Whole(bytes) => response.body(bytes),
            Payload::Events(events) => response.streaming(events),
        })
    }
}
