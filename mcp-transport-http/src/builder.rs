//! Configures and builds an [`McpHttp`].

use std::fmt;
use std::sync::Arc;

use mcp_core::Server;
use mcp_core::transport::Endpoint;

use crate::auth::AuthSettings;
use crate::origin::{Origin, OriginPolicy};
use crate::service::{McpHttp, Route, Shared};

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

/// Why an endpoint could not be built. It names every problem.
#[derive(thiserror::Error)]
#[error("the MCP endpoint cannot be built:\n- {}", .problems.join("\n- "))]
pub struct ConfigError {
    problems: Vec<String>,
}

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

    /// Refuses pages on `localhost`, such as a developer's inspector, unless another setting allows them.
    pub fn deny_loopback_origins(mut self) -> Self {
        self.origins.loopback = false;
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
    /// If an allowed origin is not a scheme, a host and perhaps a port, a setting of authentication is
    /// invalid, or a setting lacks another that it needs.
    pub fn build(self) -> Result<McpHttp, ConfigError> {
        let Self { server, auth, listed_origins, mut origins, sessions, .. } = self;
        origins.own = server.public_url().and_then(Origin::of_url);
        let mut problems = Vec::new();
        for text in &listed_origins {
            let advice =
                if text == "*" { "use `allow_any_origin`" } else { "write it like https://app.example.com" };
            match Origin::parse(text) {
                Some(origin) => origins.listed.push(origin),
                None => problems.push(format!("{text:?} is no origin: {advice}")),
            }
        }
        if origins.credentials && listed_origins.is_empty() {
            problems.push("`allow_credentials` needs `allow_origins`, and applies to no others".to_owned());
        }
        let guard = auth.build(&server, &mut problems);
        if !problems.is_empty() {
            return Err(ConfigError { problems });
        }
        let shared = Shared {
            endpoint: Endpoint::new(server),
            guard,
            origins,
            sessions,
            #[cfg(feature = "explorer")]
            explorer: self.explorer,
        };
        Ok(McpHttp(Arc::new(shared), Route::Mcp))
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
