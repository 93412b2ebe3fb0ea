//! Tools that change the catalog and a resource, so that listeners have something to hear of.

use std::sync::atomic::{AtomicU64, Ordering};

use mcp_core::{BuildError, Server, mcp_provider};

const WATCHED: &str = "test://watched-resource";

#[derive(Default)]
pub(crate) struct Changes {
    version: AtomicU64,
}

#[mcp_provider]
impl Changes {
    /// A resource that `test_trigger_resource_update` changes.
    #[mcp_resource(uri = WATCHED)]
    fn watched(&self) -> String {
        format!("Version {}", self.version.load(Ordering::Relaxed))
    }

    /// Change the watched resource.
    #[mcp_tool(read_only = false, destructive = false)]
    fn test_trigger_resource_update(&self, #[mcp_param(inject)] server: &Server) {
        self.version.fetch_add(1, Ordering::Relaxed);
        server.resource_updated(WATCHED);
    }

    /// Add `transient_tool`, or remove it if it is there.
    #[mcp_tool(read_only = false)]
    fn test_trigger_tool_change(&self, #[mcp_param(inject)] server: &Server) -> Result<(), BuildError> {
        if server.remove_tool("transient_tool") { Ok(()) } else { server.add(TransientTool) }
    }

    /// Add `transient_prompt`, or remove it if it is there.
    #[mcp_tool(read_only = false)]
    fn test_trigger_prompt_change(&self, #[mcp_param(inject)] server: &Server) -> Result<(), BuildError> {
        if server.remove_prompt("transient_prompt") { Ok(()) } else { server.add(TransientPrompt) }
    }
}

struct TransientTool;

#[mcp_provider]
impl TransientTool {
    /// A tool that was added while the server ran.
    #[mcp_tool]
    fn transient_tool(&self) -> &str {
        "Here for now."
    }
}

struct TransientPrompt;

#[mcp_provider]
impl TransientPrompt {
    /// A prompt that was added while the server ran.
    #[mcp_prompt]
    fn transient_prompt(&self) -> &str {
        "Here for now."
    }
}
