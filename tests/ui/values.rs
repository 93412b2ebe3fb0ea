use mcp_core::mcp_provider;

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool(required_role = 7)]
    fn numbered_role(&self) {}

    #[mcp_tool(read_only = "no")]
    fn worded_flag(&self) {}
}

fn main() {}
