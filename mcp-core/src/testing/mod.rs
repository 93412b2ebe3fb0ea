//! A client for a host's own tests. It runs in process, but through the real wire format.
//!
//! ```
//! use mcp_core::testing::TestClient;
//! use mcp_core::{CallerContext, Server, mcp_provider};
//! use serde_json::json;
//!
//! struct Site;
//!
//! #[mcp_provider]
//! impl Site {
//!     #[mcp_tool(required_role = "admin")]
//!     fn page_count(&self) -> u32 {
//!         12
//!     }
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::builder("my-site", "1.0.0").provider(Site).build()?;
//! assert!(TestClient::new(&server).tools().await?.is_empty());
//!
//! let admin = TestClient::new(&server).caller(CallerContext::authenticated("root").with_roles(["admin"]));
//! assert_eq!(admin.call("page_count", json!({})).await?.json(), json!({ "result": 12 }));
//! # Ok(()) }
//! ```

mod contract;
mod exchange;

use http::Extensions;
use serde_json::{Map, Value, json};

use self::exchange::Exchange;
use crate::{CallerContext, Revision, Server};

/// Sends requests to a [`Server`] as one caller, under one revision.
#[derive(Clone, Debug)]
#[must_use]
pub struct TestClient {
    server: Server,
    caller: CallerContext,
    revision: Revision,
    extensions: Extensions,
    /// The result of each elicitation, by its question's name.
    answers: Map<String, Value>,
}

/// Why a request had no result. A tool's own failure is a result: see [`ToolResult::is_error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TestError {
    /// The server sent a JSON-RPC error.
    #[error("{message} ({code})")]
    #[non_exhaustive]
    Rpc {
        /// The error's number.
        code: i64,
        /// The error's text.
        message: String,
        /// The error's `data`, or null.
        data: Value,
    },
    /// A real client would reject the reply, for instance because it breaks the tool's output schema.
    #[error("{0}")]
    Rejected(String),
    /// The method asked the question of this name, and the client was given no answer to it.
    #[error("the test client has no answer to the question `{0}`")]
    Unanswered(String),
}

impl TestClient {
    /// An anonymous client of the newest revision.
    pub fn new(server: &Server) -> Self {
        let (caller, revision) = (CallerContext::anonymous(), Revision::ALL[0]);
        Self { server: server.clone(), caller, revision, extensions: Extensions::new(), answers: Map::new() }
    }

    /// Calls as this caller.
    pub fn caller(self, caller: CallerContext) -> Self {
        Self { caller, ..self }
    }

    /// Speaks this revision.
    pub fn revision(self, revision: Revision) -> Self {
        Self { revision, ..self }
    }

    /// Sends a value for `#[mcp_param(inject)]` with each request, as the host's middleware would.
    pub fn extension(mut self, value: impl Clone + Send + Sync + 'static) -> Self {
        self.extensions.insert(value);
        self
    }

    /// Fills in the form of this name with `content`, whenever a method asks.
    ///
    /// A client that has no answer at all is one that cannot be asked.
    pub fn answer(mut self, name: &str, content: Value) -> Self {
        self.answers.insert(name.to_owned(), json!({ "action": "accept", "content": content }));
        self
    }

    /// Says yes to the confirmation or the URL of this name.
    pub fn confirm(self, name: &str) -> Self {
        self.answer(name, json!({ "confirm": true }))
    }

    /// Says no to the question of this name.
    pub fn decline(mut self, name: &str) -> Self {
        self.answers.insert(name.to_owned(), json!({ "action": "decline" }));
        self
    }

    /// Sends any request, answers its questions, and returns its `result`.
    ///
    /// # Errors
    ///
    /// If the server answers with a JSON-RPC error, or asks a question that has no answer.
    pub async fn request(&self, method: &str, params: Value) -> Result<Value, TestError> {
        Exchange::new(self).request(method, params).await
    }

    /// The definitions of the tools that this caller sees.
    ///
    /// # Errors
    ///
    /// If the server refuses the request.
    pub async fn tools(&self) -> Result<Vec<Value>, TestError> {
        let (mut tools, mut params) = (Vec::new(), json!({}));
        loop {
            let mut page = match self.request("tools/list", params).await {
                Err(TestError::Rpc { code: -32601, .. }) => return Ok(tools),
                page => page?,
            };
            tools.append(&mut take_list(&mut page, "tools"));
            let Some(cursor) = page.get("nextCursor") else { return Ok(tools) };
            params = json!({ "cursor": cursor });
        }
    }

    /// Reads a resource, and returns its `contents`. Each has `uri`, `mimeType`, and `text` or `blob`.
    ///
    /// # Errors
    ///
    /// If there is no such resource for this caller, or its method fails.
    pub async fn read(&self, uri: &str) -> Result<Vec<Value>, TestError> {
        Ok(take_list(&mut self.request("resources/read", json!({ "uri": uri })).await?, "contents"))
    }

    /// Gets a prompt, and returns its `messages`. Each has `role` and `content`.
    ///
    /// # Errors
    ///
    /// If the prompt is unknown to this caller, its arguments are refused, or its method fails.
    pub async fn prompt(&self, name: &str, arguments: Value) -> Result<Vec<Value>, TestError> {
        let params = json!({ "name": name, "arguments": arguments });
        Ok(take_list(&mut self.request("prompts/get", params).await?, "messages"))
    }

    /// Calls a tool, and checks its result against its output schema as a real client does.
    ///
    /// # Errors
    ///
    /// If the tool is unknown to this caller, or its result breaks its schema.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<ToolResult, TestError> {
        let result =
            ToolResult(self.request("tools/call", json!({ "name": tool, "arguments": arguments })).await?);
        // Not from the list, which has neither aliases nor the tools that only a search finds.
        let caller = self.server.0.settings.implications.widen(self.caller.clone());
        let found = self.server.0.catalog.view(&caller).tool(tool).ok();
        let listing: Option<Value> =
            found.and_then(|tool| serde_json::from_str(tool.listing(self.revision)).ok());
        if let Some(schema) =
            listing.as_ref().and_then(|tool| tool.get("outputSchema")).filter(|_| !result.is_error())
        {
            let rejected = |error: jsonschema::ValidationError<'_>| {
                TestError::Rejected(format!(
                    "`{tool}` breaks its output schema at `{}`: {error}",
                    error.instance_path()
                ))
            };
            let validator = jsonschema::validator_for(schema).map_err(rejected)?;
            validator.validate(&result.0["structuredContent"]).map_err(rejected)?;
        }
        Ok(result)
    }
}

fn take_list(result: &mut Value, key: &str) -> Vec<Value> {
    result[key].as_array_mut().map(std::mem::take).unwrap_or_default()
}

/// What a tool call gave.
#[derive(Clone, Debug)]
pub struct ToolResult(Value);

impl ToolResult {
    /// Whether the tool failed, or its arguments were refused.
    pub fn is_error(&self) -> bool {
        self.0["isError"] == true
    }

    /// The text that the model reads: all text blocks, a line each.
    pub fn text(&self) -> String {
        let blocks = self.0["content"].as_array().into_iter().flatten();
        blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// The value that the tool returned, under `result` if it is not an object.
    ///
    /// # Panics
    ///
    /// If the call failed or gave no JSON, showing the text that it gave.
    #[track_caller]
    pub fn json(&self) -> Value {
        let text = self.text();
        match serde_json::from_str(&text) {
            Ok(value) if !self.is_error() => value,
            _ => panic!("the tool gave no JSON, but: {text}"),
        }
    }

    /// The whole `result`, as it was on the wire.
    pub fn raw(&self) -> &Value {
        &self.0
    }
}
