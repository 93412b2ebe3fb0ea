//! What makes a reply right.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

#[derive(Clone)]
pub enum Expect {
    /// A tool result of this text alone.
    Text(String),
    /// A tool result with this value, both as structured content and as JSON text.
    Structured(Value),
    /// A result with this text at this JSON pointer.
    At(&'static str, String),
    /// One report of progress, then a tool result of this text.
    Progress(&'static str),
    /// An error, of the tool or of the protocol, that quotes this.
    Refusal(&'static str),
    /// A list of these tools, in any order, each with a description and parameters.
    Tools(Vec<String>),
    /// A search's result, of five whole definitions at most.
    Found,
    /// These very bytes, whatever the request's id.
    Bytes(Vec<u8>),
}

impl Expect {
    /// Checks a body: one JSON-RPC message, or an event stream of them.
    pub fn check(&self, id: usize, body: &[u8]) -> Result<()> {
        self.judge(id, body).with_context(|| format!("{:.400}", String::from_utf8_lossy(body)))
    }

    fn judge(&self, id: usize, body: &[u8]) -> Result<()> {
        if let Self::Bytes(expected) = self {
            ensure!(body == expected, "wrong bytes");
            return Ok(());
        }
        let mut messages = messages(body)?;
        let reply = messages.pop().context("no message")?;
        ensure!(reply["jsonrpc"] == "2.0" && reply["id"] == id, "not the reply to request {id}");
        let result = &reply["result"];
        let failed = !result.is_object() || result["isError"] == true;
        ensure!(failed == matches!(self, Self::Refusal(_)), "wrong outcome");

        let right = match self {
            Self::Text(expected) => text(result)? == expected,
            Self::Structured(expected) => {
                result["structuredContent"] == *expected && text(result)?.parse::<Value>()? == *expected
            }
            Self::At(pointer, expected) => result.pointer(pointer).is_some_and(|found| found == expected),
            Self::Progress(expected) => {
                matches!(&messages[..], [report] if report["method"] == "notifications/progress")
                    && text(result)? == *expected
            }
            Self::Refusal(quote) => reply.to_string().contains(quote),
            Self::Tools(expected) => {
                let tools = result["tools"].as_array().context("no tools")?;
                sorted(tools.iter().map(whole_tool)) == sorted(expected.iter().map(|name| Some(&**name)))
            }
            Self::Found => found(body)?.len() <= 5,
            Self::Bytes(_) => unreachable!("checked above"),
        };
        ensure!(right, "wrong content");
        Ok(())
    }
}

/// The names of the tools in the reply to a search, best first.
pub fn found(body: &[u8]) -> Result<Vec<String>> {
    let found: Value = text(&serde_json::from_slice::<Value>(body)?["result"])?.parse()?;
    let tools = found["tools"].as_array().context("no tools")?;
    tools.iter().map(|tool| Ok(whole_tool(tool).context("half a tool")?.to_owned())).collect()
}

fn messages(body: &[u8]) -> Result<Vec<Value>> {
    let body = str::from_utf8(body)?;
    if body.starts_with('{') {
        return Ok(vec![body.parse()?]);
    }
    let events = body.lines().filter_map(|line| line.strip_prefix("data:"));
    Ok(events.filter(|data| !data.trim().is_empty()).map(str::parse).collect::<Result<_, _>>()?)
}

fn text(result: &Value) -> Result<&str> {
    let content = &result["content"];
    ensure!(content[0]["type"] == "text" && content[1].is_null(), "not one block of text");
    content[0]["text"].as_str().context("no text")
}

fn whole_tool(tool: &Value) -> Option<&str> {
    let whole = tool["description"].is_string() && tool["inputSchema"]["properties"].is_object();
    tool["name"].as_str().filter(|_| whole)
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn passes(expect: &Expect, id: usize, result: Value) -> bool {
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
        let expect = Expect::Tools(vec!["b".into(), "a".into()]);
        let tool = |name| json!({ "name": name, "description": "", "inputSchema": { "properties": {} } });
        assert!(passes(&expect, 7, json!({ "tools": [tool("a"), tool("b")] })));
        assert!(!passes(&expect, 7, json!({ "tools": [tool("a"), tool("a")] })));
        assert!(!passes(&expect, 7, json!({ "tools": [tool("a"), { "name": "b" }] })));
    }

    #[test]
    fn a_refusal_must_fail_and_give_its_cause() {
        let result = |text, failed| json!({ "content": [{ "text": text }], "isError": failed });
        assert!(passes(&Expect::Refusal("lots"), 7, result("got lots", true)));
        assert!(!passes(&Expect::Refusal("lots"), 7, result("got lots", false)));
        assert!(!passes(&Expect::Refusal("lots"), 7, result("internal error", true)));
    }

    #[test]
    fn progress_must_come_before_the_result() {
        let report = json!({ "method": "notifications/progress" });
        let reply = json!({ "jsonrpc": "2.0", "id": 7, "result": { "content": [{ "type": "text", "text": "done" }] } });
        let passes = |body: String| Expect::Progress("done").check(7, body.as_bytes()).is_ok();
        assert!(passes(format!("data: {report}\n\ndata: {reply}\n\n")));
        assert!(!passes(format!("data: {reply}\n\n")));
    }
}
