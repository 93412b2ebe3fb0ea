//! Prompts, and the completion of their arguments and of templates' variables.

use mcp_core::{CallerContext, Content, Message, Revision, ToolError, mcp_provider};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::events::each;
use crate::wire::{Client, Reply, assert_has, user};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    /// Visible to editors only.
    Draft,
    Pending,
    Published,
}

struct Desk;

#[mcp_provider]
impl Desk {
    /// Summarize articles.
    #[mcp_prompt]
    fn summarize(
        &self,
        /// How many words.
        #[mcp_param(default = 50, max = 500)]
        words: u32,
        status: Status,
        formal: Option<bool>,
    ) -> String {
        format!("{status:?} in {words} words, {formal:?}")
    }

    #[mcp_prompt(required_role = "admin")]
    #[mcp_resource(uri = "desk://review/{status}", required_role = "admin")]
    fn review(&self, status: Option<Status>) -> String {
        format!("Review {status:?}")
    }

    #[mcp_prompt]
    async fn media(&self) -> Vec<Message> {
        vec![
            Message::user(Content::image(vec![1], "image/png")),
            Message::user(Content::resource("desk://a", "A", "text/plain")),
            Message::user(Content::audio(vec![2], "audio/wav")),
            Message::user(Content::link("desk://b", "B")),
            Message::assistant("Seen."),
        ]
    }

    #[mcp_prompt]
    fn failing(&self, #[mcp_param(complete = broken)] openly: bool) -> Result<&str, ToolError> {
        Err(if openly { ToolError::new("No articles yet.") } else { "SECRET-PASSWORD".into() })
    }

    fn broken(&self, _typed: &str) -> Result<Vec<String>, String> {
        Err("SECRET-PASSWORD".into())
    }

    #[mcp_prompt]
    #[mcp_resource(uri = "desk://{year}/{title}")]
    fn article(
        &self,
        #[mcp_param(complete = years)] year: u16,
        #[mcp_param(complete = titles)] title: &str,
    ) -> String {
        format!("{title} of {year}")
    }

    fn years(&self, typed: &str) -> impl Iterator<Item = u16> {
        (1..3000).filter(move |year| year.to_string().starts_with(typed))
    }

    async fn titles(&self, typed: &str, year: u16, caller: &CallerContext) -> Vec<String> {
        vec![format!("{typed} of {year} by {}", caller.principal().unwrap_or("nobody"))]
    }
}

async fn get(client: &Client, name: &str, arguments: Value) -> Reply {
    client.request("prompts/get", json!({ "name": name, "arguments": arguments })).await
}

/// `of` is a prompt's name or a template.
async fn complete(client: &Client, of: &str, argument: &str, typed: &str, filled: Value) -> Reply {
    let reference = match of.contains(':') {
        true => json!({ "type": "ref/resource", "uri": of }),
        false => json!({ "type": "ref/prompt", "name": of }),
    };
    let argument = json!({ "name": argument, "value": typed });
    let params = json!({ "ref": reference, "argument": argument, "context": { "arguments": filled } });
    client.request("completion/complete", params).await
}

#[tokio::test]
async fn arguments_are_listed_in_the_order_of_their_declaration() {
    for client in Client::of(Desk).eras() {
        let listed = client.request("prompts/list", json!({})).await.result()["prompts"][0].take();
        assert_eq!(
            (&listed["name"], &listed["description"]),
            (&json!("summarize"), &json!("Summarize articles."))
        );
        let arguments = listed["arguments"].as_array().unwrap();
        assert_eq!(each(arguments, "/name"), ["words", "status", "formal"]);
        assert_eq!(
            arguments[0],
            json!({ "name": "words", "description": "How many words.", "required": false })
        );
        assert_eq!(arguments[1]["required"], true);
    }
}

#[tokio::test]
async fn arguments_arrive_as_strings_and_reach_typed_parameters() {
    for client in Client::of(Desk).eras() {
        for (arguments, text) in [
            (json!({ "status": "draft", "words": "20", "formal": "true" }), "Draft in 20 words, Some(true)"),
            (json!({ "status": "Published", "words": "", "formal": "" }), "Published in 50 words, None"),
        ] {
            let result = get(&client, "summarize", arguments).await.result();
            assert_eq!(
                result["messages"],
                json!([{ "role": "user", "content": { "type": "text", "text": text } }])
            );
            assert_eq!(result["description"], "Summarize articles.");
        }
    }
}

#[tokio::test]
async fn bad_arguments_and_failures_are_errors() {
    for client in Client::of(Desk).eras() {
        for (name, arguments, code, cause) in [
            ("summarize", json!({}), -32602, "`status`"),
            ("summarize", json!({ "status": "draft", "words": "501" }), -32602, "`words`"),
            ("summarize", json!([]), -32602, "must be an object"),
            ("failing", json!({ "openly": "true" }), -32603, "No articles yet."),
            ("failing", json!({ "openly": "false" }), -32603, "reference"),
        ] {
            let reply = get(&client, name, arguments).await;
            assert_eq!(reply.codes(), (200, code));
            assert!(reply.body.contains(cause) && !reply.body.contains("SECRET"), "{reply:?}");
        }
    }
}

#[tokio::test]
async fn messages_have_any_content_that_their_revision_can_carry() {
    for &revision in Revision::ALL {
        let result = get(&Client::of(Desk).speaking(revision), "media", json!(null)).await.result();
        let messages = result["messages"].as_array().unwrap();
        let audio = if revision >= Revision::V2025_03_26 { "audio" } else { "text" };
        let link = if revision >= Revision::V2025_06_18 { "resource_link" } else { "text" };
        assert_eq!(each(messages, "/content/type"), ["image", "resource", audio, link, "text"]);
        assert_eq!(each(messages, "/role"), ["user", "user", "user", "user", "assistant"]);
    }
}

#[tokio::test]
async fn enums_and_booleans_complete_themselves() {
    for client in Client::of(Desk).caller(user("root", &["admin"])).eras() {
        for (of, argument, typed, values) in [
            ("summarize", "status", "P", json!(["pending", "published"])),
            ("summarize", "status", "x", json!([])),
            ("summarize", "formal", "", json!(["true", "false"])),
            ("summarize", "words", "1", json!([])),
            ("review", "status", "pu", json!(["published"])),
            ("desk://review/{status}", "status", "d", json!(["draft"])),
        ] {
            let result = complete(&client, of, argument, typed, json!({})).await.result();
            assert_eq!(result["completion"], json!({ "values": values, "hasMore": false }));
        }
    }
}

#[tokio::test]
async fn a_method_completes_from_the_text_so_far_and_the_other_arguments() {
    for client in Client::of(Desk).caller(user("ada", &[])).eras() {
        for of in ["article", "desk://{year}/{title}"] {
            let titles = async |filled| complete(&client, of, "title", "Sp", filled).await.result();
            assert_eq!(
                titles(json!({ "year": "1999", "x": "" })).await["completion"]["values"],
                json!(["Sp of 1999 by ada"])
            );
            assert_eq!(titles(json!({})).await["completion"]["values"], json!([]));

            for (typed, count, has_more) in [("", 100, true), ("199", 11, false)] {
                let years =
                    complete(&client, of, "year", typed, json!({})).await.result()["completion"].take();
                assert_eq!(
                    (years["values"].as_array().unwrap().len(), &years["hasMore"]),
                    (count, &json!(has_more))
                );
            }
        }
        let failed = complete(&client, "failing", "openly", "", json!({})).await;
        assert!(failed.codes() == (200, -32603) && !failed.body.contains("SECRET"));
        assert_has(
            &complete(&client, "article", "yaer", "", json!({})).await.body,
            &["Unknown argument: yaer"],
        );
        assert_eq!(client.request("completion/complete", json!({})).await.codes(), (200, -32602));
    }
}

#[tokio::test]
async fn a_gated_prompt_and_its_completions_answer_as_unknown_ones() {
    for client in Client::of(Desk).eras() {
        assert!(!client.request("prompts/list", json!({})).await.body.contains("review"));
        let replies = async |name: &str| {
            let replies = [
                get(&client, name, json!([])).await,
                complete(&client, name, "status", "", json!({})).await,
                complete(&client, &format!("desk://{name}/{{status}}"), "status", "", json!({})).await,
            ];
            replies.map(|reply| (reply.codes(), reply.body.replace(name, "")))
        };
        assert_eq!(replies("review").await, replies("nobody").await);
        assert_eq!(replies("review").await.map(|(codes, _)| codes), [(200, -32602); 3]);
    }
}
