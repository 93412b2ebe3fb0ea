use mcp_core::mcp_provider;

struct Site;

#[mcp_provider(requires_role = "admin")]
impl Site {
    #[mcp_tool(required_roles = "admin")]
    fn misspelt(&self) {}

    #[mcp_tool(colour = "red")]
    fn unheard_of(&self) {}

    #[mcp_tool]
    fn misspelt_on_a_parameter(&self, #[mcp_param(defualt = 1)] _limit: u8) {}

    #[mcp_tool(title = "A", title = "B")]
    fn twice(&self) {}

    #[mcp_tool(required_role)]
    fn without_a_value(&self) {}

    #[mcp_tool(required_role("admin"))]
    fn called(&self) {}

    #[mcp_tool = "search"]
    fn assigned(&self) {}

    #[mcp_tool(required_role = [])]
    fn no_role(&self) {}

    #[mcp_tool(required_scope = "")]
    fn no_scope(&self) {}
}

fn main() {}
