//! Names, aliases, exposure and scopes, over MCP and in process.

use std::collections::HashMap;

use mcp_core::action::CallError;
use mcp_core::{CallerContext, mcp_provider};
use serde_json::{Value, json};

use super::{Cms, Prompts, admin, assert_refused, dispatch, read, routes, server, with_scopes};
use crate::wire::{Client, assert_has};

/// An action that is defined at run time.
struct Named([&'static str; 3], &'static str);

#[mcp_provider]
impl Named {
    #[mcp_tool(domain = self.0[0], resource = self.0[1], verb = self.0[2], class = self.1, read_only = true)]
    fn run(&self) -> &str {
        "ran"
    }
}

#[tokio::test]
async fn domain_resource_and_verb_give_a_name_in_snake_case() {
    for parts in [
        ["design", "color_token", "list"],
        ["Design", "colorToken", "LIST"],
        ["design.", "Color-Token", " list"],
    ] {
        assert_eq!(Client::of(Named(parts, "")).tool_names().await, ["design_color_token_list"], "{parts:?}");
    }
}

#[tokio::test]
async fn an_action_added_later_obeys_the_hidden_classes() {
    let (server, client) = routes(server(&Cms::new()));
    server.add(Named(["a", "b", "open"], "plain")).unwrap();
    server.add(Named(["a", "b", "hidden"], "identity")).unwrap();
    assert_eq!(client.call("a_b_open", json!({})).await.text(), "ran");
    assert_eq!(client.call("a_b_hidden", json!({})).await.error()["message"], "Unknown tool: a_b_hidden");
    assert_eq!(dispatch(&server, "a_b_hidden", admin()).await, Ok(json!("ran")));
}

#[tokio::test]
async fn an_alias_is_called_but_not_listed_and_goes_with_its_tool() {
    let (server, client) = routes(server(&Cms::new()));
    assert!(!client.request("tools/list", json!({})).await.body.contains("pages.list"));
    for client in client.eras() {
        assert_eq!(client.call("pages.list", json!({ "limit": 1 })).await.value()["result"], json!(["home"]));
    }
    assert_eq!(dispatch(&server, "pages.list", admin()).await, Ok(json!(["home", "about"])));
    server.remove_tool("content_page_list");
    assert_eq!(dispatch(&server, "pages.list", admin()).await, Err(CallError::NotFound));
}

#[test]
fn an_alias_cannot_take_another_name() {
    let error = server(&Cms::new()).provider(Named(["", "", "find"], "")).build().unwrap_err();
    assert_has(&error.to_string(), &["`find` is defined more than once"]);
}

#[tokio::test]
async fn an_alias_has_its_tools_gate_by_both_routes() {
    let cms = Cms::new();
    let (server, client) = routes(server(&cms));
    let reader = with_scopes("ada", &["content.read"]);
    let client = client.caller(reader.clone());
    assert_refused(&client.call("publish", json!({})).await, 200, "MCP_SCOPE_INSUFFICIENT");
    assert_eq!(client.call("delete", json!({})).await.error()["message"], "Unknown tool: delete");
    let scopes = vec!["content.write".to_owned()];
    assert_eq!(
        dispatch(&server, "publish", reader.clone()).await,
        Err(CallError::ScopeInsufficient { scopes })
    );
    assert_eq!(dispatch(&server, "delete", reader).await, Err(CallError::NotFound));
    assert_eq!(cms.writes(), 0);
}

#[tokio::test]
async fn unexposed_and_hidden_actions_exist_only_in_process_and_keep_their_gate() {
    let cms = Cms::new();
    let (server, client) = routes(server(&cms));
    let list = client.request("tools/list", json!({})).await.body;
    for (done, name) in ["content_page_purge", "purge", "grant_trust", "trust"].into_iter().enumerate() {
        assert!(!list.contains(name));
        for client in [client.clone(), client.caller(with_scopes("ada", &[]))] {
            let unknown = json!({ "code": -32602, "message": format!("Unknown tool: {name}") });
            assert_eq!(client.call(name, json!({})).await.error(), unknown);
        }
        let refused = dispatch(&server, name, with_scopes("ada", &["content.write"])).await;
        assert_eq!(refused, Err(CallError::ScopeInsufficient { scopes: vec!["admin".into()] }));
        assert_eq!(cms.writes(), done);
        assert_eq!(dispatch(&server, name, admin()).await, Ok(Value::Null));
    }
    assert_eq!(server.scopes(), ["content.read", "content.write", "design.read"]);
}

#[tokio::test]
async fn a_hidden_block_takes_its_resources_and_prompts_with_it() {
    struct Users(&'static str);

    #[mcp_provider(class = self.0)]
    impl Users {
        #[mcp_resource(uri = "cms://users")]
        fn users(&self) -> &str {
            "ada"
        }

        #[mcp_prompt]
        fn greet(&self) -> &str {
            "Greet ada."
        }
    }

    for (class, served) in [("plain", true), ("identity", false)] {
        let (_, client) = routes(server(&Cms::new()).provider(Users(class)));
        let prompt = client.request("prompts/get", json!({ "name": "greet" })).await;
        for reply in [read(&client, "cms://users").await, prompt] {
            assert_eq!(reply.body.contains("ada"), served, "{reply:?}");
        }
    }
}

#[tokio::test]
async fn a_broad_scope_includes_narrow_ones_at_any_remove_and_never_the_reverse() {
    let cycle = server(&Cms::new())
        .scope_includes("editor", ["author"])
        .scope_includes("author", ["editor", "content.read"]);
    let (server, client) = routes(cycle);
    let cases = [
        ("admin", [true, true]),
        ("content.write", [true, true]),
        ("content.read", [true, false]),
        ("editor", [true, false]),
        ("content", [false, false]),
        ("Admin", [false, false]),
    ];
    for (scope, allowed) in cases {
        let caller = with_scopes("ada", &[scope]);
        let listed = client.caller(caller.clone()).tool_names().await;
        for (tool, allowed) in ["content_page_list", "content_page_publish"].into_iter().zip(allowed) {
            assert_eq!(listed.iter().any(|name| name == tool), allowed, "{tool} with {scope}");
            assert_eq!(dispatch(&server, tool, caller.clone()).await.is_ok(), allowed, "{tool} with {scope}");
        }
    }
}

#[tokio::test]
async fn a_prompt_needs_all_its_scopes() {
    let (_, client) = routes(server(&Cms::new()).provider(Prompts));
    let get = async |client: &Client| client.request("prompts/get", json!({ "name": "review" })).await;
    assert_eq!(get(&client).await.result()["messages"][0]["content"]["text"], "Review the site.");
    let designer = client.caller(with_scopes("ada", &["design.read"]));
    assert_eq!(designer.request("prompts/list", json!({})).await.result()["prompts"], json!([]));
    assert_eq!(get(&designer).await.error()["message"], "Unknown prompt: review");
}

#[tokio::test]
async fn authenticated_admits_any_signed_in_caller_and_no_visitor() {
    let (_, client) = routes(server(&Cms::new()));
    assert!(
        read(&client.caller(with_scopes("ada", &[])), "cms://status").await.result()["contents"].is_array()
    );
    let visitor = client.caller(CallerContext::anonymous().with_quota_key("ada").with_scopes(["admin"]));
    assert_has(read(&visitor, "cms://status").await.error()["message"].as_str().unwrap(), &["not found"]);
}

#[tokio::test]
async fn a_dispatch_has_a_typed_outcome_in_the_words_that_a_client_gets() {
    let (server, client) = routes(server(&Cms::new()));
    let run = async |name, arguments: Value| {
        server.dispatch(name, admin()).arguments(arguments).run::<Vec<String>>().await
    };
    let listed = run("content_page_list", json!({ "limit": "1" })).await.unwrap();
    assert_eq!((listed.value, listed.audit_id), (vec!["home".to_owned()], None));

    let refusal = client.call("content_page_list", json!({ "limt": 1 })).await.refusal();
    assert_eq!(
        run("content_page_list", json!({ "limt": 1 })).await.unwrap_err(),
        CallError::InvalidArguments(refusal)
    );
    assert!(matches!(run("content_page_list", json!([1])).await, Err(CallError::InvalidArguments(_))));
    assert_eq!(
        run("fail", json!({ "masked": false })).await.unwrap_err(),
        CallError::Failed { message: "No such page".into(), code: Some("not_found") }
    );
    let masked = run("fail", json!({ "masked": true })).await.unwrap_err();
    assert!(matches!(&masked, CallError::Internal(text) if !text.contains("secret")), "{masked}");
    assert_has(&run("search", Value::Null).await.unwrap_err().to_string(), &["ran", "not of the type"]);
}

#[tokio::test]
async fn arguments_that_are_not_json_are_refused_after_the_gate() {
    let (server, _) = routes(server(&Cms::new()));
    let run = async |caller| {
        let arguments = HashMap::from([((1, 2), 3)]);
        server.dispatch("delete", caller).arguments(arguments).run::<()>().await.unwrap_err()
    };
    assert!(matches!(run(admin()).await, CallError::InvalidArguments(_)));
    assert_eq!(run(CallerContext::anonymous()).await, CallError::NotFound);
}

#[tokio::test]
async fn a_dispatch_answers_only_the_question_that_the_host_confirmed() {
    let cms = Cms::new();
    let (server, _) = routes(server(&cms));
    let delete = async |question| server.dispatch("delete", admin()).confirmed(question).run::<()>().await;
    assert!(matches!(delete("another").await, Err(CallError::NeedsInput(_))));
    assert_eq!(cms.writes(), 0);
    delete("really").await.unwrap();
    assert_eq!(cms.writes(), 1);
}

#[tokio::test]
async fn a_dispatched_method_gets_the_extensions_and_the_included_scopes() {
    struct Probe;

    #[mcp_provider]
    impl Probe {
        #[mcp_tool]
        fn probe(&self, caller: &CallerContext, #[mcp_param(inject)] tenant: &u8) -> (bool, u8) {
            (caller.has_scope("content.read"), *tenant)
        }
    }

    let (server, _) = routes(server(&Cms::new()).provider(Probe));
    let probed = server.dispatch("probe", admin()).extension(7_u8).run::<(bool, u8)>().await;
    assert_eq!(probed.unwrap().value, (true, 7));
}

#[test]
fn a_class_to_hide_must_exist() {
    let error = server(&Cms::new()).hide_classes(["identiy"]).build().unwrap_err();
    assert_has(&error.to_string(), &["`hide_classes` names `identiy`"]);
}
