use mcp_core::mcp_provider;

struct Site;

const NAME: &str = "purge";

#[mcp_provider]
impl Site {
    #[mcp_tool]
    fn delete_page(&self) {}

    #[mcp_tool]
    fn page_publish(&self) {}

    #[mcp_tool(name = "sendMail")]
    fn mail(&self) {}

    #[mcp_tool(name = NAME)]
    fn computed(&self) {}

    #[mcp_tool(destructive)]
    fn remove_all(&self) {}

    #[mcp_tool(read_only, destructive)]
    fn contradictory(&self) {}

    #[mcp_tool(name = "HTTPDelete")]
    fn after_an_acronym(&self) {}

    // These only look like writes.
    #[mcp_tool]
    fn settings(&self) {}

    #[mcp_tool]
    fn list_updated_pages(&self) {}
}

fn main() {}
