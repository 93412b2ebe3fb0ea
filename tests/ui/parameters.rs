use mcp_core::mcp_provider;

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool]
    fn same_name(&self, _id: u8, #[mcp_param(name = "id")] _other: u8) {}

    #[mcp_tool]
    fn unnamed(&self, (_x, _y): (u8, u8)) {}

    #[mcp_tool]
    fn required_with_default(&self, #[mcp_param(required, default = 1)] _it: u8) {}

    #[mcp_tool]
    fn computed_flag(&self, #[mcp_param(required = 1 > 2)] _it: u8) {}

    #[mcp_tool]
    fn described_injection(&self, #[mcp_param(inject, default = 1)] _it: u8) {}

    #[mcp_tool]
    fn renamed_flatten(&self, #[mcp_param(flatten, name = "page")] _it: ()) {}

    #[mcp_tool]
    fn other_condition(&self, #[cfg_attr(all(), mcp_param(max = 1))] _it: u8) {}
}

fn main() {}
