use mcp_core::mcp_provider;

struct Page;

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool]
    fn plain(&self) -> Page {
        Page
    }

    #[mcp_tool]
    async fn in_result(&self) -> std::io::Result<Vec<Page>> {
        Ok(Vec::new())
    }
}

fn main() {}
