use mcp_core::{ResourcePage, mcp_provider};

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_resource(uri = "a://one/{id}", list = missing)]
    fn unknown_lister(&self, _id: u8) {}

    #[mcp_resource(uri = "a://two/{id}", list = exclusive)]
    fn faulty_lister(&self, _id: u8) {}

    fn exclusive(&mut self, _cursor: Option<&str>) -> ResourcePage {
        ResourcePage::new([], None)
    }

    #[mcp_prompt]
    fn faulty_completer(&self, #[mcp_param(complete = generic)] topic: String) -> String {
        topic
    }

    fn generic(&self, typed: impl ToString) -> Vec<String> {
        vec![typed.to_string()]
    }

    #[mcp_resource(uri = "a://three", ttl = "1 day")]
    fn wordy(&self) {}

    #[mcp_resource(uri = "a://four", read_only = false)]
    fn writing(&self) {}

    #[mcp_prompt(required_roles = "admin")]
    fn misspelt_gate(&self) -> &str {
        ""
    }

    #[mcp_tool(required_role = "admin")]
    fn users(&self, typed: &str) -> Vec<String> {
        vec![typed.to_owned()]
    }

    #[mcp_prompt]
    fn past_the_gate(&self, #[mcp_param(complete = users)] user: String) -> String {
        user
    }
}

fn main() {}
