use mcp_core::mcp_provider;

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool]
    fn exclusive(&mut self) {}

    #[mcp_tool]
    fn consuming(self) {}

    #[mcp_tool]
    fn generic<T>(&self, _it: T) {}

    #[mcp_tool]
    fn opaque(&self, _it: impl ToString) {}

    #[mcp_tool]
    unsafe fn unchecked(&self) {}

    #[mcp_tool]
    fn mutable(&self, _it: &mut String) {}
}

fn main() {}
