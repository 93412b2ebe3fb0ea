use mcp_core::{mcp_param, mcp_provider, mcp_tool};

#[mcp_provider]
struct Site;

impl Site {
    #[mcp_tool]
    fn stray(&self, #[mcp_param(max = 1)] _it: u8) {}
}

#[mcp_provider]
impl Site {
    fn unmarked(&self, #[mcp_param(max = 1)] _it: u8) {}

    #[mcp_param(max = 1)]
    fn on_the_method(&self) {}
}

fn main() {}
