//! Tool search: for a catalog whose list alone would fill a model's context.

mod index;
mod terms;

use std::any::type_name;
use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value};

pub(crate) use index::SearchIndex;
pub(crate) use terms::words;

use crate::arguments::Param;
use crate::method::{Body, Call, Registry, Returned, Spec};
use crate::output::{Output, plain};
use crate::{Revision, ServerBuilder, ToolError};

const SEARCH: &str = "search_tools";
const READ_RELAY: &str = "call_read_tool";
const WRITE_RELAY: &str = "call_write_tool";

/// How a tool is offered on a server with tool search.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Placement {
    /// Only a search shows it.
    #[default]
    Found,
    Pinned,
    /// The search itself.
    Search,
    /// It stands for the tool that its arguments name.
    Relay,
}

impl Placement {
    /// Whether the tool is one of the host's, and not one of those that search adds.
    pub(crate) fn is_hosts(self) -> bool {
        matches!(self, Self::Found | Self::Pinned)
    }
}

impl ServerBuilder {
    /// Lists only the tools marked `pinned`, with `search_tools` to find the others and `call_read_tool` and
    /// `call_write_tool` to call them. Gate, budget and audit see the real tool.
    pub fn tool_search(mut self) -> Self {
        if !std::mem::replace(&mut self.settings.tool_search, true) {
            register(&mut self.registry);
        }
        self
    }
}

fn param<'a, T: JsonSchema>(spec: &'a mut Spec, name: &'static str, description: &str) -> &'a mut Param {
    spec.param(name, type_name::<T>(), Some(SchemaGenerator::subschema_for::<T>)).description(description)
}

fn register(registry: &mut Registry) {
    let spec = registry.tool(SEARCH, Body::sync(&Arc::new(()), |_, call| search(call)));
    spec.placement = Placement::Search;
    spec.description(format!(
        "Find more tools: this server has others than those listed. Returns the best matches with their input \
         schemas. Call one through `{READ_RELAY}` if its `readOnlyHint` is true, else through `{WRITE_RELAY}`."
    ));
    param::<&str>(spec, "query", "A few words for what you want to do.").max_length(500);
    param::<u8>(spec, "limit", "How many tools to return.").default(5).min(1).max(25);

    // Clients skip confirmation for read-only tools, so writes have a way in of their own.
    for (name, read_only, kind) in
        [(READ_RELAY, true, "a read-only tool"), (WRITE_RELAY, false, "a tool that changes something")]
    {
        let body =
            Body::sync(&Arc::new(()), |_, _| Err(ToolError::new("Dispatch the tool by its own name.")));
        let spec = registry
            .tool(name, body)
            .read_only(read_only)
            .description(format!("Call {kind}, as found by `{SEARCH}`."));
        spec.placement = Placement::Relay;
        param::<&str>(spec, "name", "The tool's name.");
        param::<Option<Map<String, Value>>>(
            spec,
            "arguments",
            "The arguments that its input schema asks for.",
        );
    }
}

/// What a relay says of a write that is sent through the read-only one.
pub(crate) fn not_read_only(name: &str) -> String {
    format!("`{name}` changes something, so call it through `{WRITE_RELAY}`.")
}

/// Text, since mixins have no business with definitions, and one copy is enough for a model.
fn search(call: &Call<'_>) -> Returned {
    let view = call.sender.view();
    let found = view.search(call.argument(Some("query"))?, call.argument(Some("limit"))?);
    let definitions: Vec<_> = found.iter().map(|tool| tool.listing(Revision::ALL[0])).collect();
    plain(Output::Text([r#"{"tools":["#, &definitions.join(","), "]}"].concat()), call)
}
