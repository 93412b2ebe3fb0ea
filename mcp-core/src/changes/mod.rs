//! Changing the catalog while it runs, and telling those who may know.

mod listener;

use std::sync::Arc;

pub(crate) use listener::{Interest, Listener, Listeners, topic};

use crate::gate::Additions;
use crate::method::{Kind, Registry};
use crate::server::Event;
use crate::{BuildError, Provider, Server};

/// Clients hear of changes if the server was built with
/// [`change_notifications`](crate::ServerBuilder::change_notifications), and only of items that they can see.
///
/// A method reaches its server through a parameter `#[mcp_param(inject)] server: &Server`.
impl Server {
    /// Offers another provider's methods, from now on. Each replica has a catalog of its own.
    ///
    /// An attribute's values are expressions, and may read `self`. So a tool that is defined at run time is an
    /// ordinary provider:
    ///
    /// ```
    /// # use mcp_core::{Server, mcp_provider};
    /// use serde_json::{Value, json};
    ///
    /// struct SavedQuery {
    ///     name: String,
    ///     schema: Value,
    /// }
    ///
    /// #[mcp_provider]
    /// impl SavedQuery {
    ///     #[mcp_tool(name = &self.name, input_schema = self.schema.clone(), read_only = true)]
    ///     fn run(&self, #[mcp_param(flatten)] arguments: Value) -> String {
    ///         format!("ran {} with {arguments}", self.name)
    ///     }
    /// }
    ///
    /// # let server = Server::builder("my-site", "1.0.0").build()?;
    /// let schema = json!({ "type": "object", "properties": { "year": { "type": "integer" } } });
    /// server.add(SavedQuery { name: "sales_by_year".into(), schema })?;
    /// assert!(server.remove_tool("sales_by_year"));
    /// # Ok::<(), mcp_core::BuildError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`ServerBuilder::build`](crate::ServerBuilder::build). Nothing is added then.
    pub fn add(&self, provider: impl Provider) -> Result<(), BuildError> {
        let mut registry = Registry::default();
        Arc::new(provider).register(&mut registry);
        let additions = Additions::prepare(registry, &self.0.settings);
        let gates = additions.gates();
        self.0.catalog.add(additions).map_err(BuildError::new)?;
        self.0.listeners.lists_changed(&gates);
        Ok(())
    }

    /// Removes a tool, and tells whether there was one. Calls of it that are under way finish.
    pub fn remove_tool(&self, name: &str) -> bool {
        self.remove(Kind::Tool, name)
    }

    /// Removes a resource by its URI or template, and tells whether there was one.
    pub fn remove_resource(&self, uri: &str) -> bool {
        self.remove(Kind::Resource, uri)
    }

    /// Removes a prompt, and tells whether there was one.
    pub fn remove_prompt(&self, name: &str) -> bool {
        self.remove(Kind::Prompt, name)
    }

    fn remove(&self, kind: Kind, key: &str) -> bool {
        self.0.catalog.remove(kind, key).map(|gate| self.0.listeners.lists_changed(&[(kind, gate)])).is_some()
    }

    /// Tells the subscribers of `uri`, on every replica, that its content has changed.
    pub fn resource_updated(&self, uri: impl Into<String>) {
        self.announce(&Event::ResourceUpdated { uri: uri.into() });
    }

    /// Tells clients, on every replica, that a provider's own list of resources has gained or lost `uri`.
    /// Those whom the gate would let read it are told that the list changed, but not of the URI.
    pub fn resource_list_changed(&self, uri: impl Into<String>) {
        self.announce(&Event::ResourceListChanged { uri: uri.into() });
    }

    fn announce(&self, event: &Event) {
        if let Err(error) = self.0.broadcast(event) {
            tracing::warn!(error = error.to_string(), "other replicas were not told of a change");
        }
    }
}
