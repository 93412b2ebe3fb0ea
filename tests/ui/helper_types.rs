use mcp_core::mcp_provider;

struct Site;
struct Opaque;

#[mcp_provider]
impl Site {
    #[mcp_prompt]
    fn number(&self) -> u32 {
        7
    }

    #[mcp_resource(uri = "a://opaque")]
    fn opaque(&self) -> Option<Opaque> {
        None
    }

    #[mcp_resource(uri = "a://{id}", list = names)]
    fn listed(&self, #[mcp_param(complete = count)] _id: u8) {}

    fn names(&self, _cursor: Option<&str>) -> Vec<String> {
        Vec::new()
    }

    fn count(&self, typed: &str) -> usize {
        typed.len()
    }
}

fn main() {}
