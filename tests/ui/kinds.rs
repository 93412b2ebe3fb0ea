use mcp_core::mcp_provider;

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_resource]
    fn without_a_uri(&self) -> String {
        String::new()
    }

    #[mcp_tool]
    fn completed_tool(&self, #[mcp_param(complete = topics)] _topic: &str) {}

    #[mcp_prompt]
    fn unknown_completer(&self, #[mcp_param(complete = topics)] topic: String) -> String {
        topic
    }

    #[mcp_prompt]
    fn routed_prompt(&self, #[mcp_param(header = "Topic")] topic: String) -> String {
        topic
    }

    #[mcp_tool(name = "pages", resource = "page", verb = "list")]
    fn named_twice(&self) {}

    #[mcp_tool(resource = "page")]
    fn without_a_verb(&self) {}

    #[mcp_tool(resource = "page", verb = "delete")]
    fn unstated_write(&self) {}
}

fn main() {}
