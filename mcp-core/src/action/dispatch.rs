//! Calls an action from the host's own code.

use std::fmt;
use std::sync::Arc;

use http::Extensions;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::CallError;
use crate::audit::Entry;
use crate::json::Json;
use crate::method::{Call, Settled, Tool};
use crate::server::Sender;
use crate::{CallerContext, Server};

/// A call of an action in process. Start one with [`Server::dispatch`].
#[must_use]
pub struct Dispatch<'a> {
    server: &'a Server,
    name: &'a str,
    caller: CallerContext,
    arguments: Result<Value, serde_json::Error>,
    extensions: Extensions,
    confirmed: Vec<String>,
    route: &'static str,
}

/// The result of a [`Dispatch`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dispatched<T> {
    /// What the method returned, shaped as for any client, and never wrapped.
    pub value: T,
    /// The id of the call's audit record, if the server keeps any.
    pub audit_id: Option<String>,
}

impl Server {
    /// Calls a tool as `caller`, with the gate, budget, checks, hooks and audit of any other call.
    ///
    /// This is how the host's own API shares its actions with MCP. It also reaches those that MCP does not
    /// expose.
    ///
    /// ```
    /// # use mcp_core::action::CallError;
    /// # use mcp_core::{CallerContext, Server, mcp_provider};
    /// # struct Pages;
    /// #[mcp_provider]
    /// impl Pages {
    ///     #[mcp_tool(required_role = "editor")]
    ///     fn page_titles(&self, limit: usize) -> Vec<&str> {
    ///         ["Home", "About"].into_iter().take(limit).collect()
    ///     }
    /// }
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let server = Server::builder("cms", "1.0.0").provider(Pages).build()?;
    /// let editor = CallerContext::authenticated("user-42").with_roles(["editor"]);
    /// let call = server.dispatch("page_titles", editor).arguments(serde_json::json!({ "limit": 1 }));
    /// assert_eq!(call.run::<Vec<String>>().await?.value, ["Home"]);
    ///
    /// let call = server.dispatch("page_titles", CallerContext::anonymous());
    /// assert_eq!(call.run::<Vec<String>>().await.unwrap_err(), CallError::NotFound);
    /// # Ok(()) }
    /// ```
    pub fn dispatch<'a>(&'a self, name: &'a str, caller: CallerContext) -> Dispatch<'a> {
        let (arguments, extensions) = (Ok(Value::Null), Extensions::new());
        Dispatch {
            server: self,
            name,
            caller,
            arguments,
            extensions,
            confirmed: Vec::new(),
            route: "in-process",
        }
    }
}

impl Dispatch<'_> {
    /// The arguments, as a struct or a map. They are checked and repaired as a client's are.
    pub fn arguments(self, arguments: impl Serialize) -> Self {
        Self { arguments: serde_json::to_value(arguments), ..self }
    }

    /// Adds a value for `#[mcp_param(inject)]`.
    pub fn extension(mut self, value: impl Clone + Send + Sync + 'static) -> Self {
        self.extensions.insert(value);
        self
    }

    /// Says that the user has confirmed the question of this name. Any other question is
    /// [`CallError::NeedsInput`].
    pub fn confirmed(mut self, question: impl Into<String>) -> Self {
        self.confirmed.push(question.into());
        self
    }

    /// Names the route in audit records, such as `rest`. The default is `in-process`.
    pub fn route(self, route: &'static str) -> Self {
        Self { route, ..self }
    }

    /// Runs the action, and reads its result as a `T`. Text is a JSON string, and `()` is null.
    ///
    /// # Errors
    ///
    /// If the call is refused or fails, or its result is not a `T`.
    pub async fn run<T: DeserializeOwned>(self) -> Result<Dispatched<T>, CallError> {
        let sender = Arc::new(Sender::new(self.server, self.caller, self.extensions, None, self.route));
        let tool = sender.server().catalog.view_in_process(&sender.caller).tool(self.name);
        let target = tool.and_then(|tool| match self.arguments {
            Ok(Value::Null) => Ok((tool, Json::EMPTY_OBJECT)),
            Ok(arguments) => Ok((tool, Json::from(&arguments))),
            Err(error) => Err(CallError::InvalidArguments(error.to_string())),
        });
        let (settled, audit_id) = call_tool(&sender, self.name, target, self.confirmed).await;
        let value = serde_json::from_str(&settled?.into_json()).map_err(|error| {
            CallError::Internal(format!(
                "The action ran, but its result is not of the type asked for: {error}"
            ))
        })?;
        Ok(Dispatched { value, audit_id })
    }
}

/// A call with no client behind it. Returns the id of its audit record too.
pub(super) async fn call_tool(
    sender: &Arc<Sender>,
    name: &str,
    target: Result<(Arc<Tool>, Json<'_>), CallError>,
    confirmed: Vec<String>,
) -> (Settled, Option<String>) {
    let open = if target.is_ok() { Entry::open } else { Entry::refused };
    let entry = open(sender, "tools/call", name);
    let audit_id = entry.id().map(str::to_owned);
    let settled = match target {
        Ok((tool, arguments)) => {
            let call = Call::new(sender, arguments).unattended(&tool.method, confirmed);
            tool.method.perform(call, entry).await
        }
        Err(refusal) => {
            entry.finish(Some(&refusal)).await;
            Err(refusal)
        }
    };
    (settled, audit_id)
}

impl fmt::Debug for Dispatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dispatch")
            .field("name", &self.name)
            .field("caller", &self.caller)
            .finish_non_exhaustive()
    }
}
