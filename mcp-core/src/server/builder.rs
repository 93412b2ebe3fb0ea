//! Configures and builds a [`Server`].

use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::{Server, Settings};
use crate::action::Hook;
use crate::audit::AuditSink;
use crate::gate::{Additions, Catalog};
use crate::method::Registry;
use crate::store::Store;
use crate::{Icon, Limits, Provider, RateLimit, Revision};

/// Configures a [`Server`]. Start with [`Server::builder`].
#[must_use]
pub struct ServerBuilder {
    pub(crate) settings: Settings,
    pub(crate) registry: Registry,
    problems: Vec<String>,
}

/// Why a server could not be built. It names every offender.
#[derive(thiserror::Error)]
#[error("the MCP server cannot be built:\n- {}", .problems.join("\n- "))]
pub struct BuildError {
    problems: Vec<String>,
}

impl BuildError {
    pub(crate) fn new(problems: Vec<String>) -> Self {
        Self { problems }
    }
}

impl ServerBuilder {
    pub(super) fn new(name: String, version: String) -> Self {
        Self { settings: Settings::new(name, version), registry: Registry::default(), problems: Vec::new() }
    }

    /// Offers a provider's annotated methods. Pass it by value, or as the `Arc` that you already share.
    pub fn provider(mut self, provider: impl Provider) -> Self {
        Arc::new(provider).register(&mut self.registry);
        self
    }

    /// The server's name for people.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.settings.about.title = Some(title.into());
        self
    }

    /// Adds an icon for the server.
    pub fn icon(mut self, icon: impl Into<Icon>) -> Self {
        self.settings.about.icons.push(icon.into());
        self
    }

    /// Tells the model how to use the server. Every caller gets the same text.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.settings.instructions = Some(instructions.into());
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

    /// Cuts lists into pages of this many items. By default they are whole, since some clients read one page.
    pub fn page_size(mut self, items: usize) -> Self {
        self.settings.page_size = Some(items);
        self
    }

    /// Lets each caller's client reuse a list for this long. The default is not at all.
    pub fn list_ttl(mut self, ttl: Duration) -> Self {
        self.settings.list_freshness.ttl = ttl;
        self
    }

    /// Lets clients open a stream to hear of changes: see [`Server::add`] and [`Server::resource_updated`].
    pub fn change_notifications(mut self) -> Self {
        self.settings.change_notifications = true;
        self
    }

    /// The secret, of at least 32 bytes, that signs the state which a client carries between the rounds of
    /// a question. The default is a random one, so replicas must be given the same.
    pub fn signing_key(mut self, key: impl AsRef<[u8]>) -> Self {
        self.settings.signing_key = key.as_ref().to_vec();
        self
    }

    /// Where sessions, budgets and tasks are kept. The default is this process's memory.
    pub fn store(mut self, store: impl Store) -> Self {
        self.settings.store = Box::new(store);
        self
    }

    /// Says that a caller with the scope `broad` has the `narrow` ones too, and all that those include.
    pub fn scope_includes(mut self, broad: &str, narrow: impl IntoIterator<Item: Into<String>>) -> Self {
        self.settings.implications.0.extend(narrow.into_iter().map(|scope| (broad.to_owned(), scope.into())));
        self
    }

    /// Keeps the actions of these classes out of MCP, whoever calls. [`Server::dispatch`] still has them.
    /// Each must be the class of something that the server is built with.
    pub fn hide_classes(mut self, classes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.settings.hidden_classes.extend(classes.into_iter().map(Into::into));
        self
    }

    /// Each caller's budget for everything that runs one of your methods. A tool may have its own as well.
    pub fn rate_limit(mut self, limit: RateLimit) -> Self {
        self.settings.rate_limit = Some(limit);
        self
    }

    /// Adds a [`Hook`] around every call. The first that is added is the outermost.
    pub fn hook(mut self, hook: impl Hook) -> Self {
        self.settings.hooks.push(Box::new(hook));
        self
    }

    /// Records every call, refused or not, to `sink`.
    pub fn audit(mut self, sink: impl AuditSink) -> Self {
        if self.settings.audit.replace(Arc::new(sink)).is_some() {
            self.problems.push("`audit` takes one sink: give it one that writes to both".to_owned());
        }
        self
    }

    /// Puts each call's arguments in its audit record, but for those marked `sensitive`.
    pub fn audit_arguments(mut self) -> Self {
        self.settings.audit_arguments = true;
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
        let Self { mut settings, registry, mut problems } = self;
        // A misspelt class would leave exposed what it was meant to hide.
        let unknown = settings.hidden_classes.iter().filter(|class| !registry.has_class(class));
        problems.extend(
            unknown.map(|class| format!("`hide_classes` names `{class}`, but nothing has that class")),
        );
        let unshapable = settings.shaping.prepare(settings.public_url.as_deref());
        let mut additions = Additions::prepare(registry, &settings);
        additions.problems.extend(problems.into_iter().chain(settings.problems()).chain(unshapable));
        let catalog = Catalog::default();
        catalog.add(additions).map_err(BuildError::new)?;
        Ok(Server::new(settings, catalog))
    }
}

impl fmt::Debug for ServerBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerBuilder").field("name", &self.settings.about.name).finish_non_exhaustive()
    }
}

/// As `Display`, since `main` prints a returned error with `Debug`.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
