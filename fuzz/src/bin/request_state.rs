//! A confirmation's signed state, edited and then offered for any call by any caller.
//!
//! The write runs exactly when the state is whole, the caller and the arguments are those that it was issued
//! for, and the answer is a yes. Any other state is refused.
#![no_main]

use std::sync::LazyLock;

use arbitrary::Arbitrary;
use fuzz::{ask, server, stateless, text};
use mcp_core::transport::Incoming;
use mcp_core::{CallerContext, McpContext, Server, ToolError, mcp_provider};
use serde_json::{Value, json};

struct Pages;

#[mcp_provider]
impl Pages {
    #[mcp_tool(read_only = false)]
    async fn erase(&self, page: &str, context: &McpContext) -> Result<String, ToolError> {
        context.confirm("sure", "Erase it?").await?;
        Ok(page.to_owned())
    }
}

static SERVER: LazyLock<Server> = LazyLock::new(|| server(Pages).build().unwrap());

#[derive(Arbitrary, Debug, PartialEq)]
struct Call<'a> {
    principal: Option<&'a str>,
    page: &'a str,
}

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    yes: bool,
    /// Where to cut the state, how much, and what to put in.
    edits: Vec<(u8, u8, &'a str)>,
    asked: Call<'a>,
    other: Option<Call<'a>>,
}

impl Call<'_> {
    fn send(&self, state: Option<&str>, yes: bool) -> Value {
        let params = json!({
            "name": "erase",
            "arguments": { "page": self.page },
            "requestState": state,
            "inputResponses": { "sure": { "action": "accept", "content": { "confirm": yes } } },
        });
        let caller = self.principal.map(CallerContext::authenticated).unwrap_or_default();
        ask(&SERVER, Incoming::new(stateless("tools/call", params).as_bytes(), caller))
    }
}

libfuzzer_sys::fuzz_target!(|input: Input<'_>| {
    let first = input.asked.send(None, true);
    let issued = first["result"]["requestState"].as_str().expect("a yes that nobody asked for is no answer");
    let mut state: Vec<char> = issued.chars().collect();
    for (start, length, text) in input.edits {
        let start = state.len().min(start.into());
        state.splice(start..state.len().min(start + usize::from(length)), text.chars());
    }
    let state = String::from_iter(state);

    let call = input.other.as_ref().unwrap_or(&input.asked);
    let second = call.send(Some(&state), input.yes);
    let genuine = state == issued && *call == input.asked;
    assert_eq!(second["error"]["code"] == -32602, !genuine, "{second}");
    assert_eq!(text(&second), (genuine && input.yes).then_some(call.page), "{second}");
});
