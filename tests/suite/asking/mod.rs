//! Questions in the middle of a call: what is the same in both eras.

mod forms;
mod rounds;
mod stream;

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use mcp_core::{AskError, Content, McpContext, Message, ToolError, mcp_provider};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::events::{Events, each};
use crate::wire::{Client, STATELESS, assert_has};

const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Deserialize, JsonSchema)]
struct Guest {
    name: String,
    #[schemars(range(max = 9))]
    seats: Option<u8>,
}

#[derive(Default)]
struct Desk {
    begun: AtomicU32,
    deleted: AtomicU32,
    price: AtomicU32,
}

#[mcp_provider]
impl Desk {
    #[mcp_tool]
    #[mcp_prompt]
    #[mcp_resource(uri = "desk://guest", ttl = "1h", public_cache)]
    async fn greet(&self, context: &McpContext) -> Result<String, AskError> {
        let Guest { name, seats } = context.form("guest", "Who is coming?").await?;
        Ok(format!("{name} {seats:?}"))
    }

    #[mcp_tool(read_only = false)]
    #[mcp_tool(name = "purge", read_only = false)]
    async fn delete(&self, _id: u32, _force: Option<bool>, context: &McpContext) -> Result<&str, ToolError> {
        self.begun.fetch_add(1, SeqCst);
        context.confirm("sure", &format!("Delete it for {}?", self.price.load(SeqCst))).await?;
        self.deleted.fetch_add(1, SeqCst);
        Ok("deleted")
    }

    #[mcp_tool]
    #[mcp_tool(name = "hurried", timeout = "30s")]
    async fn outcome(&self, context: &McpContext) -> String {
        format!("{:?}", context.confirm("sure", "Sure?").await)
    }

    #[mcp_tool]
    async fn sign_in(&self, context: &McpContext) -> Result<&str, AskError> {
        context.open_url("page", "Sign in", "https://www.example.com/sign-in").await.map(|()| "opened")
    }

    #[mcp_tool]
    async fn book(&self, context: &McpContext) -> Result<String, AskError> {
        let (host, guest): (Guest, Guest) =
            tokio::try_join!(context.form("host", "Host?"), context.form("guest", "Guest?"))?;
        context.confirm("sure", "Book?").await?;
        Ok(format!("{} and {}", host.name, guest.name))
    }

    #[mcp_tool]
    async fn each_of_three(&self, context: &McpContext) -> Vec<bool> {
        let mut answers = Vec::new();
        for _ in 0..3 {
            answers.push(context.confirm("next", "The next one too?").await.is_ok());
        }
        answers
    }

    #[mcp_tool]
    #[expect(deprecated)]
    async fn sample_link(&self, context: &McpContext) -> Result<String, AskError> {
        context.sample("model", &[Message::user(Content::link("desk://guest", "guest"))], 20).await
    }

    #[mcp_tool]
    #[expect(deprecated)]
    async fn consult(&self, context: &McpContext) -> Result<String, AskError> {
        let text = context.sample("model", &[Message::user("Hello")], 20).await?;
        Ok(format!("{text} {:?}", context.roots("roots").await?))
    }
}

fn accept(content: Value) -> Value {
    json!({ "action": "accept", "content": content })
}

fn yes() -> Value {
    accept(json!({ "confirm": true }))
}

fn capable() -> Value {
    json!({ "elicitation": { "form": {}, "url": {} }, "sampling": {}, "roots": {} })
}

/// An older client in a session for which it has declared `capabilities`.
async fn declaring(client: &Client, capabilities: &Value) -> Client {
    let terms = json!({ "protocolVersion": client.revision, "capabilities": capabilities });
    client.header("mcp-session-id", client.request("initialize", terms).await.header("mcp-session-id"))
}

async fn respond(client: &Client, question: &Value, result: &Value) {
    let response = json!({ "jsonrpc": "2.0", "id": question["id"], "result": result });
    assert_eq!(client.send(response).await.status, 202);
}

/// Makes a request as a client of its era would, with `answers` in turn. Returns the questions and the reply.
async fn converse(
    client: &Client,
    method: &str,
    mut params: Value,
    answers: &[Value],
) -> (Vec<Value>, Value) {
    let mut questions = Vec::new();
    let mut answer = |question: &Value| {
        questions.push(json!({ "method": question["method"], "params": question["params"] }));
        answers.get(questions.len() - 1).unwrap_or_else(|| panic!("no answer to {question}")).clone()
    };
    if client.revision < STATELESS {
        let client = declaring(client, &capable()).await;
        let mut events = Events::request(&client, method, params).await;
        loop {
            match events.next().await.unwrap() {
                question if question["method"].is_string() => {
                    respond(&client, &question, &answer(&question)).await
                }
                reply => return (questions, reply),
            }
        }
    }
    params["_meta"][CAPABILITIES] = capable();
    loop {
        let reply = client.request(method, params.clone()).await.message();
        let Some(asked) = reply["result"]["inputRequests"].as_object() else { return (questions, reply) };
        params["inputResponses"] = asked.iter().map(|(name, question)| (name, answer(question))).collect();
        params["requestState"] = reply["result"]["requestState"].clone();
    }
}

/// The questions that a tool asks, and its text.
async fn call(client: &Client, tool: &str, answers: &[Value]) -> (Vec<Value>, String) {
    let (questions, reply) = converse(client, "tools/call", json!({ "name": tool }), answers).await;
    let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"));
    (questions, text.to_owned())
}

#[tokio::test]
async fn tools_prompts_and_resources_can_ask() {
    let ada = [accept(json!({ "name": "Ada", "seats": "2" }))];
    for client in Client::of(Desk::default()).eras() {
        for (method, params, place) in [
            ("tools/call", json!({ "name": "greet" }), "/result/content/0/text"),
            ("prompts/get", json!({ "name": "greet" }), "/result/messages/0/content/text"),
            ("resources/read", json!({ "uri": "desk://guest" }), "/result/contents/0/text"),
        ] {
            let (questions, reply) = converse(&client, method, params, &ada).await;
            assert_eq!(each(&questions, "/method"), ["elicitation/create"]);
            assert_eq!(each(&questions, "/params/message"), ["Who is coming?"]);
            assert_eq!(each([&reply], place), ["Ada Some(2)"]);
        }
    }
}

#[tokio::test]
async fn each_answer_to_a_confirmation_has_its_outcome() {
    for client in Client::of(Desk::default()).eras() {
        for (answer, outcome) in [
            (yes(), "Ok(())"),
            (accept(json!({ "confirm": false })), "Err(Declined)"),
            (json!({ "action": "accept" }), "Err(Declined)"),
            (json!({ "action": "decline", "content": { "confirm": true } }), "Err(Declined)"),
            (json!({ "action": "cancel" }), "Err(Unanswered)"),
        ] {
            assert_eq!(call(&client, "outcome", &[answer]).await.1, outcome);
        }
        assert_eq!(client.call("outcome", json!({})).await.text(), "Err(Unsupported)");
    }
}

#[tokio::test]
async fn an_outcome_that_is_passed_on_tells_the_model() {
    for client in Client::of(Desk::default()).eras() {
        for (answer, cause) in [
            (json!({ "action": "decline" }), "The user declined."),
            (json!({ "action": "cancel" }), "The user did not answer."),
            (accept(json!({ "name": "Ada", "seats": 10 })), "`seats`"),
            (json!({ "action": "accept" }), "`name`"),
        ] {
            let (_, reply) = converse(&client, "tools/call", json!({ "name": "greet" }), &[answer]).await;
            assert_eq!(reply["result"]["isError"], true);
            assert_has(&reply.to_string(), &[cause]);
        }
    }
}

#[tokio::test]
async fn a_client_is_never_asked_what_it_has_not_declared() {
    let [older, stateless] = Client::of(Desk::default()).eras();
    for (tool, declared, needed) in [
        ("greet", json!({}), json!({ "elicitation": { "form": {} } })),
        ("greet", json!({ "elicitation": { "url": {} } }), json!({ "elicitation": { "form": {} } })),
        ("sign_in", json!({ "elicitation": {} }), json!({ "elicitation": { "url": {} } })),
        ("consult", json!({ "roots": {} }), json!({ "sampling": {} })),
    ] {
        assert_has(
            &declaring(&older, &declared).await.call(tool, json!({})).await.refusal(),
            &["cannot ask"],
        );
        let reply = stateless
            .request("tools/call", json!({ "name": tool, "_meta": { CAPABILITIES: declared } }))
            .await;
        assert_eq!((reply.codes(), &reply.error()["data"]["requiredCapabilities"]), ((400, -32021), &needed));
    }
}

#[tokio::test]
async fn a_url_has_an_id_only_in_the_revision_that_has_them() {
    for client in Client::of(Desk::default()).eras() {
        let (mut questions, text) = call(&client, "sign_in", &[json!({ "action": "accept" })]).await;
        let id = questions[0]["params"].as_object_mut().unwrap().remove("elicitationId");
        assert_eq!((&*text, id.is_some()), ("opened", client.revision < STATELESS));
        assert_eq!(
            questions[0]["params"],
            json!({ "mode": "url", "message": "Sign in", "url": "https://www.example.com/sign-in" })
        );
    }
}

#[tokio::test]
async fn sampling_and_roots_go_the_same_way() {
    let sampled = json!({ "role": "assistant", "model": "m", "content": { "type": "text", "text": "Hi" } });
    let answers = [sampled, json!({ "roots": [{ "uri": "file:///a" }] })];
    for client in Client::of(Desk::default()).eras() {
        let (questions, text) = call(&client, "consult", &answers).await;
        assert_eq!(each(&questions, "/method"), ["sampling/createMessage", "roots/list"]);
        let messages = json!([{ "role": "user", "content": { "type": "text", "text": "Hello" } }]);
        assert_eq!(questions[0]["params"], json!({ "messages": messages, "maxTokens": 20 }));
        assert_eq!(text, r#"Hi ["file:///a"]"#);
    }
}

#[tokio::test]
async fn a_question_in_a_loop_is_asked_each_time() {
    for client in Client::of(Desk::default()).eras() {
        let (_, text) = call(&client, "each_of_three", &[yes(), json!({ "action": "decline" }), yes()]).await;
        assert_eq!(text, r#"{"result":[true,false,true]}"#);
    }
}

#[tokio::test]
async fn the_code_before_a_question_runs_again_only_where_there_are_rounds() {
    for (era, runs) in [1, 2].into_iter().enumerate() {
        let desk = std::sync::Arc::new(Desk::default());
        let params = json!({ "name": "delete", "arguments": { "id": 7 } });
        converse(&Client::of(desk.clone()).eras()[era], "tools/call", params, &[yes()]).await;
        assert_eq!((desk.begun.load(SeqCst), desk.deleted.load(SeqCst)), (runs, 1));
    }
}

#[tokio::test]
async fn sampling_takes_no_link() {
    for client in Client::of(Desk::default()).eras() {
        assert_has(&call(&client, "sample_link", &[]).await.1, &["no resources or links"]);
    }
}
