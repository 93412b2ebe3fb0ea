//! Which failures a model reads, and which go only to the log.

use std::collections::BTreeMap;
use std::io;

use mcp_core::{ToolError, mcp_provider};
use serde::Serialize;
use serde_json::json;

use crate::log::logged;
use crate::wire::{Client, assert_has, server};

const SECRET: &str = "password=hunter2";

#[derive(Debug, thiserror::Error)]
enum StoreError {
    #[error("no such page")]
    Missing,
    #[error("the store failed")]
    Storage(#[from] io::Error),
}

fn store(missing: bool) -> Result<(), StoreError> {
    Err(if missing { StoreError::Missing } else { io::Error::other(SECRET).into() })
}

#[derive(Debug, Serialize)]
struct Serializable(&'static str);

struct Failing;

#[mcp_provider]
impl Failing {
    #[mcp_tool]
    fn declared(&self) -> Result<u8, ToolError> {
        Err(ToolError::new("Try another page."))
    }

    #[mcp_tool]
    fn returned(&self, missing: Option<bool>) -> Result<(), StoreError> {
        store(missing == Some(true))
    }

    #[mcp_tool]
    async fn propagated(&self, missing: Option<bool>) -> Result<(), ToolError> {
        Ok(store(missing == Some(true))?)
    }

    #[mcp_tool]
    fn string(&self) -> Result<u8, String> {
        Err(SECRET.into())
    }

    #[mcp_tool]
    fn boxed(&self) -> Result<u8, Box<dyn std::error::Error>> {
        Err(SECRET.into())
    }

    #[mcp_tool]
    fn serializable(&self) -> Result<u8, Serializable> {
        Err(Serializable(SECRET))
    }

    #[mcp_tool]
    fn in_option(&self) -> Option<Result<u8, Serializable>> {
        Some(Err(Serializable(SECRET)))
    }

    #[mcp_tool]
    fn in_result(&self) -> io::Result<Result<u8, Serializable>> {
        Ok(Err(Serializable(SECRET)))
    }

    #[mcp_tool]
    fn panics(&self) {
        panic!("{SECRET}")
    }

    #[mcp_tool]
    async fn panics_later(&self) {
        tokio::task::yield_now().await;
        panic!("{SECRET}")
    }

    #[mcp_tool(read_only = false)]
    async fn panics_writing(&self) {
        panic!("{SECRET}")
    }

    #[mcp_tool(blocking, expose_errors)]
    fn panics_blocking(&self) {
        panic!("{SECRET}")
    }

    #[mcp_tool(read_only = false)]
    fn unserializable(&self) -> BTreeMap<(u8, u8), u8> {
        [((1, 2), 3)].into()
    }

    #[mcp_tool(expose_errors)]
    fn exposed(&self) -> Result<(), StoreError> {
        store(false)
    }
}

#[tokio::test]
async fn a_declared_failure_reaches_the_model() {
    for client in Client::of(Failing).eras() {
        assert_eq!(client.call("declared", json!({})).await.refusal(), "Try another page.");
    }
}

#[tokio::test]
async fn any_other_failure_is_masked_by_a_reference_that_finds_it_in_the_log() {
    let client = Client::of(Failing);
    let errors = ["returned", "propagated", "string", "boxed", "serializable", "in_option"];
    for tool in errors.into_iter().chain(["panics", "panics_later", "panics_writing"]) {
        let (reply, log) = logged(client.call(tool, json!({}))).await;
        assert!(!reply.body.contains(SECRET), "{tool}");
        let refusal = reply.refusal();
        let reference = refusal.trim_end_matches('.').rsplit(' ').next().unwrap();
        assert_eq!(reference.len(), 32);
        assert_has(log.lines().find(|line| line.contains(reference)).expect(tool), &["ERROR", tool, SECRET]);
    }
}

#[tokio::test]
async fn an_error_inside_a_success_is_no_success() {
    assert!(!Client::of(Failing).call("in_result", json!({})).await.refusal().contains(SECRET));
}

#[tokio::test]
async fn a_panic_is_masked_even_where_errors_are_exposed() {
    let refusal = Client::of(Failing).call("panics_blocking", json!({})).await.refusal();
    assert!(refusal.contains("reference") && !refusal.contains(SECRET));
}

#[tokio::test]
async fn a_write_whose_result_cannot_be_sent_says_that_it_ran() {
    assert_has(&Client::of(Failing).call("unserializable", json!({})).await.refusal(), &["The write ran"]);
}

#[tokio::test]
async fn an_error_type_opts_in_variant_by_variant() {
    let describe = |error: &StoreError| matches!(error, StoreError::Missing).then(|| error.to_string());
    let client = Client::new(server(Failing).expose_error(describe));
    for tool in ["returned", "propagated"] {
        assert_eq!(client.call(tool, json!({ "missing": true })).await.refusal(), "no such page");
        assert_has(&client.call(tool, json!({})).await.refusal(), &["reference"]);
    }
}

struct Candid;

#[mcp_provider(expose_errors)]
impl Candid {
    #[mcp_tool]
    fn inherits(&self) -> Result<(), &'static str> {
        Err("told")
    }

    #[mcp_tool(expose_errors = false)]
    fn opts_out(&self) -> Result<(), &'static str> {
        Err(SECRET)
    }
}

#[tokio::test]
async fn a_tool_or_a_block_exposes_its_errors_but_not_their_sources() {
    let client = Client::new(server(Failing).provider(Candid));
    assert_eq!(client.call("exposed", json!({})).await.refusal(), "the store failed");
    assert_eq!(client.call("inherits", json!({})).await.refusal(), "told");
    assert!(!client.call("opts_out", json!({})).await.refusal().contains(SECRET));
}

#[derive(Debug, thiserror::Error)]
#[error("while loading with {SECRET}")]
struct Context(#[source] StoreError);

#[derive(Debug, thiserror::Error)]
struct Unprintable;

impl std::fmt::Display for Unprintable {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        panic!("{SECRET}")
    }
}

struct Awkward;

#[mcp_provider]
impl Awkward {
    #[mcp_tool]
    fn wrapped(&self) -> Result<(), Context> {
        Err(Context(StoreError::Missing))
    }

    #[mcp_tool]
    fn in_anyhow(&self, missing: bool) -> anyhow::Result<()> {
        Ok(store(missing)?)
    }

    #[mcp_tool(read_only = false)]
    fn unprintable(&self) -> Result<(), Unprintable> {
        Err(Unprintable)
    }
}

#[tokio::test]
async fn an_error_that_opted_in_is_found_under_its_context() {
    let client = Client::new(server(Awkward).expose_error(|error: &StoreError| Some(error.to_string())));
    assert_eq!(client.call("wrapped", json!({})).await.refusal(), "no such page");
}

#[tokio::test]
async fn an_error_that_opted_in_is_found_in_anyhow() {
    let describe = |error: &StoreError| matches!(error, StoreError::Missing).then(|| error.to_string());
    let client = Client::new(server(Awkward).expose_error(describe));
    assert_eq!(client.call("in_anyhow", json!({ "missing": true })).await.refusal(), "no such page");
    let (reply, log) = logged(client.call("in_anyhow", json!({ "missing": false }))).await;
    assert!(log.contains(SECRET) && !reply.refusal().contains(SECRET));
}

#[tokio::test]
async fn a_panic_in_showing_an_error_is_masked_like_any_other() {
    let refusal = Client::of(Awkward).call("unprintable", json!({})).await.refusal();
    assert!(refusal.contains("reference") && !refusal.contains(SECRET), "{refusal}");
}
