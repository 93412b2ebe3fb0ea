use mcp_core::mcp_provider;

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool(blocking)]
    async fn blocking_future(&self) {}

    #[mcp_tool(timeout = "5s")]
    fn uninterruptible(&self) {}

    #[mcp_tool(timeout = "5 seconds")]
    async fn wordy(&self) {}
}

fn main() {}
