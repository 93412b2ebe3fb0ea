//! The client that hosts use in their own tests.

use mcp_core::testing::{TestClient, TestError};
use mcp_core::{LogLevel, McpContext, Revision, ToolError, mcp_provider};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::wire::{assert_has, server, user};

#[derive(Serialize, JsonSchema)]
struct Rating {
    #[schemars(range(max = 5))]
    stars: u8,
}

struct Reviews;

#[mcp_provider(required_role = "reader")]
impl Reviews {
    #[mcp_tool(alias = "score")]
    fn rate(&self, stars: u8, #[mcp_param(inject)] bonus: Option<u8>) -> Result<Rating, ToolError> {
        match stars {
            0 => Err(ToolError::new("Give at least one star.")),
            _ => Ok(Rating { stars: stars + bonus.unwrap_or(0) }),
        }
    }
}

fn reader() -> TestClient {
    TestClient::new(&server(Reviews).build().unwrap()).caller(user("ada", &["reader"]))
}

#[tokio::test]
async fn it_calls_as_a_given_caller_and_revision() {
    for &revision in Revision::ALL {
        let client = reader().revision(revision).extension(1u8);
        let result = client.call("rate", json!({ "stars": "3" })).await.unwrap();
        assert_eq!(result.json(), json!({ "stars": 4 }));
        assert_eq!(result.raw().get("structuredContent").is_some(), revision >= Revision::V2025_06_18);
        assert_eq!(client.tools().await.unwrap()[0]["name"], "rate");

        let stranger = client.caller(user("bob", &[]));
        assert!(stranger.tools().await.unwrap().is_empty());
        assert!(matches!(stranger.call("rate", json!({})).await, Err(TestError::Rpc { code: -32602, .. })));
    }
}

#[tokio::test]
async fn a_failure_is_a_result() {
    let result = reader().call("rate", json!({ "stars": 0 })).await.unwrap();
    assert_eq!((result.is_error(), &*result.text()), (true, "Give at least one star."));
}

#[tokio::test]
#[should_panic(expected = "Give at least one star.")]
async fn the_json_of_a_failure_panics_with_its_text() {
    reader().call("rate", json!({ "stars": 0 })).await.unwrap().json();
}

#[tokio::test]
async fn a_result_that_breaks_its_schema_is_rejected() {
    let searching = TestClient::new(&server(Reviews).tool_search().build().unwrap());
    for (client, name) in
        [(reader(), "rate"), (reader(), "score"), (searching.caller(user("ada", &["reader"])), "rate")]
    {
        let error = client.call(name, json!({ "stars": 6 })).await.unwrap_err();
        assert_has(&error.to_string(), &["breaks its output schema", "/stars"]);
    }
}

#[derive(serde::Deserialize, JsonSchema)]
struct Reason {
    reason: String,
}

struct Shelf;

#[mcp_provider]
impl Shelf {
    #[mcp_resource(uri = "shelf://{title}")]
    #[mcp_prompt]
    #[mcp_tool]
    fn book(&self, title: &str) -> String {
        format!("About {title}")
    }

    #[mcp_tool(read_only = false)]
    async fn discard(&self, context: &McpContext) -> Result<String, ToolError> {
        context.log(LogLevel::Error, "asking");
        let Reason { reason } = context.form("why", "Why?").await?;
        context.confirm("sure", "Discard it?").await?;
        Ok(reason)
    }
}

#[tokio::test]
async fn it_reads_resources_gets_prompts_and_follows_pages() {
    for &revision in Revision::ALL {
        let client = TestClient::new(&server(Shelf).page_size(1).build().unwrap()).revision(revision);
        assert_eq!(client.read("shelf://Emma").await.unwrap()[0]["text"], "About Emma");
        assert!(matches!(client.read("shelf://a/b").await, Err(TestError::Rpc { .. })));
        let messages = client.prompt("book", json!({ "title": "Emma" })).await.unwrap();
        assert_eq!(messages[0]["content"]["text"], "About Emma");
        assert_eq!(client.tools().await.unwrap().len(), 2);
    }
}

#[tokio::test]
async fn it_answers_questions_by_name() {
    for &revision in &Revision::ALL[..3] {
        let mute = TestClient::new(&server(Shelf).build().unwrap()).revision(revision);
        let client = mute.clone().answer("why", json!({ "reason": "torn" }));
        let discard = async |client: TestClient| client.call("discard", json!({})).await;
        assert_eq!(discard(client.clone().confirm("sure")).await.unwrap().text(), "torn");
        assert_eq!(discard(client.clone().decline("sure")).await.unwrap().text(), "The user declined.");
        assert!(matches!(discard(client).await, Err(TestError::Unanswered(name)) if name == "sure"));
        match discard(mute).await {
            Ok(result) => assert_has(&result.text(), &["cannot ask"]),
            Err(error) => assert_has(&error.to_string(), &["-32021"]),
        }
    }
}

struct Reports {
    role: Option<&'static str>,
    most: u32,
}

#[mcp_provider]
impl Reports {
    #[mcp_tool(required_role = self.role)]
    fn revenue(&self) {}

    #[mcp_tool]
    fn visits(&self, #[mcp_param(max = self.most)] days: u32) -> u32 {
        days
    }

    #[mcp_resource(uri = "site://reports/{year}")]
    fn report(&self, year: u16) -> String {
        year.to_string()
    }
}

#[test]
fn a_contract_catches_a_tool_that_became_public_or_changed() {
    let visitor =
        |role, most| TestClient::new(&server(Reports { role, most }).tool_search().build().unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    let contract = visitor(Some("admin"), 30).contract();
    assert_has(
        &contract,
        &["\"tool visits\": {", "\"resource site://reports/{year}\": {", "\"maximum\": 30"],
    );
    // As an editor on Windows may save it.
    std::fs::write(&file, format!("\u{feff}{}", contract.replace('\n', "\r\n"))).unwrap();
    visitor(Some("admin"), 30).assert_contract(&file);

    let check = std::panic::AssertUnwindSafe(|| visitor(None, 31).assert_contract(&file));
    let message = std::panic::catch_unwind(check).unwrap_err().downcast::<String>().unwrap();
    assert_has(&message, &["tool revenue is new to this caller", "tool visits has changed"]);
    assert!(!message.contains("resource"), "{message}");
}
