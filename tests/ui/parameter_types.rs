use mcp_core::mcp_provider;

struct Neither;

#[derive(serde::Deserialize)]
struct NoSchema;

#[derive(schemars::JsonSchema)]
struct NoDeserialize;

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool]
    fn neither(&self, _it: Neither) {}

    #[mcp_tool]
    async fn no_schema(&self, _it: &NoSchema) {}

    #[mcp_tool]
    fn no_deserialize(&self, _it: Vec<NoDeserialize>) {}

    #[mcp_tool]
    fn namesake(&self, _caller: &CallerContext) {}
}

struct CallerContext;

fn main() {}
