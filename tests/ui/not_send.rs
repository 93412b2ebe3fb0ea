use mcp_core::mcp_provider;

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool]
    async fn count(&self) -> u8 {
        let count = std::rc::Rc::new(1);
        std::future::ready(()).await;
        *count
    }
}

fn main() {}
