//! The endpoint as an OAuth protected resource: its identifier, and its metadata (RFC 9728).

use bytes::Bytes;
use http::header::{self, HeaderValue};
use http::request::Parts;
use http::{Method, Response, StatusCode, Uri};
use mcp_core::transport::Reply;
use serde_json::json;

use super::challenge::is_scope;
use crate::media::JSON;
use crate::origin::{self, Origin};
use crate::service::Route;
use crate::{McpBody, McpHttp, response};

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

/// A URL that names a party to OAuth, split where a well-known path goes in.
#[derive(Default)]
pub(super) struct Identifier {
    /// In lower case, and without a default port.
    pub(super) origin: String,
    /// Without a trailing slash.
    pub(super) path: String,
}

impl Identifier {
    pub(super) fn parse(what: &str, url: &str) -> Result<Self, String> {
        let parse = || {
            let uri: Uri = url.parse().ok().filter(|_| !url.contains(['?', '#']))?;
            let has_user = uri.authority()?.as_str().contains('@');
            let origin = Origin::of_url(url).filter(|origin| origin.is_http() && !has_user)?;
            Some(Self { origin: origin.to_string(), path: uri.path().trim_end_matches('/').to_owned() })
        };
        // The URL is not repeated, since the parts that are refused are those that hold secrets.
        parse().ok_or_else(|| format!("{what} must be an http(s) URL without a user, a query or a fragment"))
    }
}

pub(super) struct Resource {
    /// What clients ask a token for, and so its audience.
    #[cfg(feature = "jwt")]
    pub(super) url: String,
    pub(super) metadata_url: String,
    /// What a client should ask for at first, separated by spaces.
    pub(super) scope: String,
    metadata_path: String,
    metadata: Bytes,
}

impl Resource {
    pub(super) fn new(
        public_url: Option<&str>,
        issuers: &[String],
        scopes: &[String],
        problems: &mut Vec<String>,
    ) -> Self {
        let identifier = match public_url {
            Some(url) => Identifier::parse("under OAuth, `public_url`", url),
            None => Err("OAuth needs the server's `public_url`, which tokens are issued for".to_owned()),
        };
        let Identifier { origin, path } =
            identifier.map_err(|problem| problems.push(problem)).unwrap_or_default();
        problems.extend(issuers.iter().filter_map(|issuer| Identifier::parse("an issuer", issuer).err()));
        for scope in scopes.iter().filter(|scope| !is_scope(scope)) {
            problems
                .push(format!("{scope:?} is no OAuth scope: use printable ASCII without spaces or quotes"));
        }
        let url = format!("{origin}{path}");
        let mut metadata = json!({ "resource": url, "authorization_servers": issuers, "bearer_methods_supported": ["header"] });
        if !scopes.is_empty() {
            metadata["scopes_supported"] = scopes.into();
        }
        Self {
            #[cfg(feature = "jwt")]
            url,
            metadata_url: format!("{origin}{WELL_KNOWN}{path}"),
            scope: scopes.join(" "),
            metadata_path: format!("{WELL_KNOWN}{path}"),
            metadata: metadata.to_string().into(),
        }
    }

    /// The document is public, so any page may read it.
    fn serve(&self, request: &Parts) -> Response<McpBody> {
        let mut response = response::empty(StatusCode::OK);
        match request.method {
            Method::GET | Method::HEAD => {
                *response.body_mut() = McpBody::bytes(self.metadata.clone());
                response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
                response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("max-age=300"));
            }
            Method::OPTIONS => {
                *response.status_mut() = StatusCode::NO_CONTENT;
                origin::answer_preflight(&request.headers, response.headers_mut());
            }
            _ => {
                *response.status_mut() = StatusCode::METHOD_NOT_ALLOWED;
                response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("GET, HEAD, OPTIONS"));
            }
        }
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
        response
    }
}

impl McpHttp {
    /// A service for the endpoint's OAuth metadata, to mount at [`metadata_path`](Self::metadata_path) in the
    /// way that the endpoint is mounted. It answers nothing else, and 404 unless OAuth is configured.
    ///
    /// ```
    /// # use {axum::Router, mcp_core::Server, mcp_transport_http::McpHttp};
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let tokens = mcp_transport_http::BearerTokens::new();
    /// let server = Server::builder("my-site", "1.0.0").public_url("https://example.com/api/mcp").build()?;
    /// let mcp = McpHttp::builder(server)
    ///     .authorization_server("https://login.example.com")
    ///     .authenticator(tokens)
    ///     .build()?;
    /// assert_eq!(mcp.metadata_path(), "/.well-known/oauth-protected-resource/api/mcp");
    ///
    /// let app: Router = Router::new()
    ///     .route_service(mcp.metadata_path(), mcp.metadata())
    ///     .nest_service("/api/mcp", mcp);
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn metadata(&self) -> Self {
        Self(self.0.clone(), Route::Metadata)
    }

    /// Where clients look for the [`metadata`](Self::metadata), from the root of the public URL's host.
    pub fn metadata_path(&self) -> &str {
        self.0.guard.resource.as_ref().map_or(WELL_KNOWN, |resource| &resource.metadata_path)
    }

    pub(crate) fn serve_metadata(&self, request: &Parts) -> Response<McpBody> {
        match &self.0.guard.resource {
            Some(resource) => resource.serve(request),
            None => {
                response::refuse(Reply::refusal(StatusCode::NOT_FOUND, "This endpoint does not use OAuth"))
            }
        }
    }
}
