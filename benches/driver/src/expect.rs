//! What makes a reply right.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

#[derive(Clone)]
pub enum Expect {
    /// A tool result of this text alone.
    Text(String),
    /// A tool result with this value, both as structured content and as JSON text.
    Structured(Value),
    /// A list of this many different tools, each with a description and parameters.
    Tools(usize),
    /// These very bytes, whatever the request's id.
    Bytes(Vec<u8>),
}

impl Expect {
    pub fn check(&self, id: usize, body: &[u8]) -> Result<()> {
        match self {
            Self::Text(expected) => ensure!(text(&result(id, body)?)? == expected, "wrong text"),
            Self::Structured(expected) => {
                let result = result(id, body)?;
                ensure!(result["structuredContent"] == *expected, "wrong structured content");
                ensure!(serde_json::from_str::<Value>(text(&result)?)? == *expected, "wrong text copy");
            }
            Self::Tools(expected) => {
                let result = result(id, body)?;
                let tools = result["tools"].as_array().context("no tools")?;
                let whole = tools.iter().filter(|tool| {
                    tool["description"].is_string() && tool["inputSchema"]["properties"].is_object()
                });
                let names: HashSet<_> = whole.filter_map(|tool| tool["name"].as_str()).collect();
                ensure!(names.len() == *expected && tools.len() == *expected, "wrong tools");
            }
            Self::Bytes(expected) => ensure!(body == expected, "wrong bytes"),
        }
        Ok(())
    }
}

fn result(id: usize, body: &[u8]) -> Result<Value> {
    let mut reply: Value = serde_json::from_slice(body)?;
    ensure!(reply["jsonrpc"] == "2.0" && reply["id"] == id, "not the reply to request {id}");
    let result = reply["result"].take();
    ensure!(result["resultType"] == "complete" && result["isError"] != true, "not a success");
    Ok(result)
}

fn text(result: &Value) -> Result<&str> {
    let content = &result["content"];
    ensure!(content[0]["type"] == "text" && content[1].is_null(), "not one block of text");
    content[0]["text"].as_str().context("no text")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn passes(expect: &Expect, id: usize, mut result: Value) -> bool {
        result["resultType"] = json!("complete");
        expect
            .check(7, json!({ "jsonrpc": "2.0", "id": id, "result": result }).to_string().as_bytes())
            .is_ok()
    }

    #[test]
    fn text_must_match_and_answer_the_request() {
        let expect = Expect::Text("fog".into());
        let result =
            |text, failed| json!({ "content": [{ "type": "text", "text": text }], "isError": failed });
        assert!(passes(&expect, 7, result("fog", false)));
        assert!(!passes(&expect, 8, result("fog", false)));
        assert!(!passes(&expect, 7, result("fo", false)));
        assert!(!passes(&expect, 7, result("fog", true)));
    }

    #[test]
    fn both_copies_of_a_structured_result_must_match() {
        let expect = Expect::Structured(json!({ "sum": 3 }));
        let result = |text, sum| json!({ "content": [{ "type": "text", "text": text }], "structuredContent": { "sum": sum } });
        assert!(passes(&expect, 7, result(r#"{"sum":3}"#, 3)));
        assert!(!passes(&expect, 7, result(r#"{"sum":4}"#, 3)));
        assert!(!passes(&expect, 7, result(r#"{"sum":3}"#, 4)));
    }

    #[test]
    fn listed_tools_must_be_whole_and_distinct() {
        let expect = Expect::Tools(2);
        let tool = |name| json!({ "name": name, "description": "", "inputSchema": { "properties": {} } });
        assert!(passes(&expect, 7, json!({ "tools": [tool("a"), tool("b")] })));
        assert!(!passes(&expect, 7, json!({ "tools": [tool("a"), tool("a")] })));
        assert!(!passes(&expect, 7, json!({ "tools": [tool("a"), { "name": "b" }] })));
    }
}
