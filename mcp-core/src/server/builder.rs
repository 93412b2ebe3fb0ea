//! Configures and builds a [`Server`].

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use serde_json::json;

use super::{Server, Shared};
use crate::budget::Quota;
use crate::gate::Catalog;
use crate::method::{Exposer, Kind, Registry, Tool};
use crate::output::Shaping;
use crate::{Limits, Provider, Revision};

/// Keys that known clients add to the arguments of every tool.
const CLIENT_KEYS: [&str; 3] = ["toolCallId", "wait_for_previous", "random_string"];

/// All that is fixed once a server is built.
pub(crate) struct Settings {
    pub(crate) name: String,
    pub(crate) version: String,
    /// The `_meta` of each result under 2026-07-28.
    pub(crate) result_meta: String,
    pub(crate) public_url: Option<String>,
    /// Newest first.
    pub(crate) revisions: Vec<Revision>,
    pub(crate) limits: Limits,
    pub(crate) ignored_arguments: Vec<String>,
    pub(crate) exposers: Vec<Exposer>,
    pub(crate) shaping: Shaping,
}

/// Configures a [`Server`]. Start with [`Server::builder`].
#[must_use]
pub struct ServerBuilder {
    pub(crate) settings: Settings,
    registry: Registry,
}

/// Why a server could not be built. It names every offender.
#[derive(thiserror::Error)]
#[error("the MCP server cannot be built:\n- {}", .problems.join("\n- "))]
pub struct BuildError {
    problems: Vec<String>,
}

impl ServerBuilder {
    pub(super) fn new(name: String, version: String) -> Self {
        let info = json!({ "io.modelcontextprotocol/serverInfo": { "name": name, "version": version } });
        let settings = Settings {
            name,
            version,
            result_meta: info.to_string(),
            public_url: None,
            revisions: Revision::ALL.to_vec(),
            limits: Limits::default(),
            ignored_arguments: CLIENT_KEYS.map(str::to_owned).into(),
            exposers: Vec::new(),
            shaping: Shaping::default(),
        };
        Self { settings, registry: Registry::default() }
    }

    /// Offers a provider's annotated methods. Pass it by value, or as the `Arc` that you already share.
    pub fn provider(mut self, provider: impl Provider) -> Self {
        Arc::new(provider).register(&mut self.registry);
        self
    }

    /// The URL at which clients reach the endpoint, such as `https://www.example.com/mcp`.
    ///
    /// Pages of its origin may call the endpoint from a browser.
    pub fn public_url(mut self, url: impl Into<String>) -> Self {
        self.settings.public_url = Some(url.into());
        self
    }

    /// Replaces the default [`Limits`].
    pub fn limits(mut self, limits: Limits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// Speaks only these revisions, instead of all of them.
    pub fn revisions(mut self, revisions: impl IntoIterator<Item = Revision>) -> Self {
        let chosen: Vec<_> = revisions.into_iter().collect();
        self.settings.revisions = Revision::ALL.iter().copied().filter(|r| chosen.contains(r)).collect();
        self
    }

    /// Replaces the top-level argument names that are ignored where a tool has no such parameter.
    ///
    /// Other unknown names are refused, since an ignored typo is a wrong answer. The default is what known
    /// clients add: `toolCallId`, `wait_for_previous` and `random_string`.
    pub fn ignored_arguments(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.settings.ignored_arguments = names.into_iter().map(Into::into).collect();
        self
    }

    /// Opts an error type in: the model reads the message that `describe` gives, and `None` stays masked.
    /// It applies to every method, whether the error is returned or passes through `?`.
    ///
    /// ```
    /// #[derive(Debug, thiserror::Error)]
    /// enum NewsError {
    ///     #[error("there is no article {0}")]
    ///     NotFound(u64),
    ///     #[error(transparent)]
    ///     Storage(#[from] std::io::Error),
    /// }
    ///
    /// let builder = mcp_core::Server::builder("my-site", "1.0.0")
    ///     .expose_error(|error: &NewsError| matches!(error, NewsError::NotFound(_)).then(|| error.to_string()));
    /// # builder.build().unwrap();
    /// ```
    pub fn expose_error<E: Error + 'static>(
        mut self,
        describe: impl Fn(&E) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.settings.exposers.push(Box::new(move |error| describe(error.downcast_ref()?)));
        self
    }

    /// Checks every definition, and prepares what can be prepared.
    ///
    /// # Errors
    ///
    /// If a name is repeated or is one that clients reject, a schema cannot be enforced, a default breaks its
    /// own constraints, or a setting is invalid.
    pub fn build(self) -> Result<Server, BuildError> {
        let Self { mut settings, registry } = self;
        let mut problems = settings.problems();
        problems.extend(settings.shaping.prepare(settings.public_url.as_deref()));
        let mut catalog = Catalog::default();
        for (kind, spec) in registry.specs {
            let name = spec.name.clone();
            let added = match kind {
                Kind::Tool => Tool::new(spec, &settings)
                    .map_err(|problem| format!("tool `{name}`: {problem}"))
                    .and_then(|tool| catalog.add_tool(tool)),
            };
            problems.extend(added.err());
        }
        if !problems.is_empty() {
            return Err(BuildError { problems });
        }
        let calls = Quota::new("calls in flight", settings.limits.calls);
        Ok(Server(Arc::new(Shared { settings, catalog, calls, running: Arc::default() })))
    }
}

impl Settings {
    fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if self.revisions.is_empty() {
            problems.push("`revisions` is empty".to_owned());
        }
        if self.limits.depth > Limits::DEEPEST {
            problems.push(format!("the depth limit can be {} at most", Limits::DEEPEST));
        }
        if let Some(url) = &self.public_url
            && !url.parse::<http::Uri>().is_ok_and(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
        {
            problems.push(format!("`public_url` must be like https://www.example.com/mcp, and is {url:?}"));
        }
        problems
    }
}

impl fmt::Debug for ServerBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerBuilder").field("name", &self.settings.name).finish_non_exhaustive()
    }
}

/// As `Display`, since `main` prints a returned error with `Debug`.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
