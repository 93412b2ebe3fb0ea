//! Configures and builds an [`McpHttp`].

use std::fmt;
use std::sync::Arc;

use mcp_core::Server;

use crate::auth::AuthSettings;
use crate::origin::{Origin, OriginPolicy};
use crate::service::{Endpoint, McpHttp, Route};

/// Configures an [`McpHttp`]. Start with [`McpHttp::builder`].
#[must_use]
pub struct McpHttpBuilder {
    server: Server,
    pub(crate) auth: AuthSettings,
    listed_origins: Vec<String>,
    origins: OriginPolicy,
    sessions: Sessions,
    #[cfg(feature = "explorer")]
    explorer: bool,
}

/// Whether clients of the revisions before 2026-07-28 must keep a session. Later ones have none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sessions {
    /// A missing or unknown session id is never an error, so a restart or another replica loses nothing.
    #[default]
    Optional,
    /// The strict handshake: `initialize`, then `initialized`, then the id with each request until DELETE or
    /// expiry. A session belongs to its principal, and is kept in the server's store.
    Required,
}

/// Why an endpoint could not be built.
#[derive(thiserror::Error)]
#[error("the MCP endpoint cannot be built: {0}")]
pub struct ConfigError(pub(crate) String);

impl McpHttpBuilder {
    pub(crate) fn new(server: Server) -> Self {
        Self {
            server,
            auth: AuthSettings::default(),
            listed_origins: Vec::new(),
            origins: OriginPolicy::default(),
            sessions: Sessions::default(),
            #[cfg(feature = "explorer")]
            explorer: false,
        }
    }

    /// Whether older clients must keep a session. The default is [`Sessions::Optional`].
    pub fn sessions(self, sessions: Sessions) -> Self {
        Self { sessions, ..self }
    }

    /// Serves pages of these origins, such as `https://app.example.com`, and answers their CORS preflights.
    ///
    /// Requests without an `Origin`, from a loopback one, or from that of the server's public URL are served
    /// anyway. All others get 403, which stops DNS rebinding.
    pub fn allow_origins(mut self, origins: impl IntoIterator<Item: Into<String>>) -> Self {
        self.listed_origins.extend(origins.into_iter().map(Into::into));
        self
    }

    /// Serves pages of every origin. Use it only where anyone on the internet may call the endpoint.
    pub fn allow_any_origin(mut self) -> Self {
        self.origins.any = true;
        self
    }

    /// Whether to serve pages on `localhost`, such as a developer's inspector. The default is yes.
    pub fn allow_loopback_origins(mut self, allow: bool) -> Self {
        self.origins.loopback = allow;
        self
    }

    /// Lets pages of the origins in [`allow_origins`](Self::allow_origins), and no others, send cookies.
    pub fn allow_credentials(mut self) -> Self {
        self.origins.credentials = true;
        self
    }

    /// Gives a browser that opens the endpoint a page for trying its tools, resources and prompts.
    ///
    /// The page is an ordinary client and holds nothing of the server's, so it is served without credentials.
    /// Away from loopback, its calls need the server's public URL or [`allow_origins`](Self::allow_origins).
    ///
    /// ```
    /// # use mcp_core::Server;
    /// # use mcp_transport_http::McpHttp;
    /// let server = Server::builder("my-site", "1.0.0").build()?;
    /// let mcp = McpHttp::builder(server).explorer().build()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "explorer")]
    pub fn explorer(self) -> Self {
        Self { explorer: true, ..self }
    }

    /// Builds the service.
    ///
    /// # Errors
    ///
    /// If an allowed origin is not a scheme, a host and perhaps a port, or a setting of authentication is
    /// invalid.
    pub fn build(self) -> Result<McpHttp, ConfigError> {
        let Self { server, auth, listed_origins, mut origins, sessions, .. } = self;
        origins.own = server.public_url().and_then(Origin::of_url);
        for text in listed_origins {
            let advice =
                if text == "*" { "use `allow_any_origin`" } else { "write it like https://app.example.com" };
            let origin =
                Origin::parse(&text).ok_or_else(|| ConfigError(format!("{text:?} is no origin: {advice}")));
            origins.listed.push(origin?);
        }
        let guard = auth.build(&server).map_err(ConfigError)?;
        let endpoint = Endpoint {
            server,
            guard,
            origins,
            sessions,
            #[cfg(feature = "explorer")]
            explorer: self.explorer,
        };
        Ok(McpHttp(Arc::new(endpoint), Route::Mcp))
    }
}

impl fmt::Debug for McpHttpBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpHttpBuilder").field("server", &self.server).finish_non_exhaustive()
    }
}

/// As `Display`, since `main` prints a returned error with `Debug`.
impl fmt::Debug for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
