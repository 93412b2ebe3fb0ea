//! The REST API, and the rules that it shares with MCP.

use serde_json::{Value, json};

use crate::program::Site;

#[test]
fn a_page_is_drafted_published_changed_and_deleted() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    assert_eq!(
        admin.draft("home", "One").json,
        json!({ "slug": "home", "title": "Title", "status": "draft" })
    );
    assert_eq!(admin.resource("cms://pages/home"), None);
    assert_eq!(admin.ask("POST /api/pages/home/publish").json["status"], "published");
    assert_eq!(admin.draft("home", "Two").json["status"], "changed");
    assert_eq!(admin.resource("cms://pages/home").unwrap(), "# Title\n\nOne");

    assert_eq!(admin.ask("DELETE /api/pages/home").status, 409);
    assert_eq!(admin.ask("GET /api/pages/home").json["body"], "Two");
    assert_eq!(admin.ask("DELETE /api/pages/home?confirm=true").status, 204);
    for line in ["GET /api/pages/home", "POST /api/pages/home/publish", "DELETE /api/pages/home?confirm=true"]
    {
        assert_eq!(admin.ask(line).status, 404, "{line}");
    }
}

#[test]
fn pages_are_listed_a_few_at_a_time() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    for slug in ["d", "b", "a", "c"] {
        admin.draft(slug, "");
    }
    let first = admin.ask("GET /api/pages?limit=2").json;
    assert_eq!((&first["pages"][0]["slug"], &first["next"]), (&json!("a"), &json!("b")));
    let last = admin.ask("GET /api/pages?limit=2&after=b").json;
    assert_eq!((&last["pages"][1]["slug"], &last["next"]), (&json!("d"), &Value::Null));
}

#[test]
fn bad_input_gets_the_words_that_a_model_would() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    let rest = admin.send("PUT /api/pages/home", json!({ "titel": "Home", "body": "" }));
    let mcp = admin.call("content_page_draft", json!({ "slug": "home", "titel": "Home", "body": "" }));
    assert_eq!((rest.status, &rest.json["error"]), (400, &mcp["result"]["content"][0]["text"]));
    assert_eq!(admin.draft("Not%20a%20slug", "").status, 400);
    assert_eq!(admin.ask("GET /api/pages?limit=0").status, 400);
    assert_eq!(admin.send("PUT /api/design-tokens/accent", json!({ "value": "red;\n```" })).status, 400);
}

#[test]
fn a_token_has_its_scopes_and_those_they_include_until_it_is_revoked() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    let writer = admin.grant("writer", &["content.write"]);
    assert_eq!((writer.draft("home", "").status, writer.ask("GET /api/pages").status), (200, 200));
    for line in ["POST /api/pages/home/publish", "GET /api/audit", "DELETE /api/tokens/writer"] {
        assert_eq!(writer.ask(line).status, 403, "{line}");
    }
    let create =
        |name, scope| admin.send("POST /api/tokens", json!({ "name": name, "scopes": [scope] })).status;
    assert_eq!((create("writer", "design.read"), create("other", "admin")), (409, 400));

    assert_eq!(admin.ask("DELETE /api/tokens/writer").status, 204);
    for reply in [writer.ask("GET /api/pages"), writer.rpc("tools/list", json!({}))] {
        assert_eq!(reply.status, 401);
        assert!(reply.headers["www-authenticate"].as_bytes().starts_with(b"Bearer"));
    }
}

#[test]
fn one_budget_covers_both_routes() {
    let site = Site::new();
    let (_process, admin) = site.start(&["--calls-per-minute", "2"]);
    let reader = admin.grant("reader", &["content.read"]);
    assert_eq!(reader.ask("GET /api/pages").status, 200);
    assert!(reader.call("content_page_list", json!({}))["result"].is_object());

    assert_eq!(reader.call("content_page_list", json!({}))["error"]["data"]["code"], "MCP_RATE_LIMITED");
    let limited = reader.ask("GET /api/pages");
    let wait: u32 = limited.headers["retry-after"].to_str().unwrap().parse().unwrap();
    assert!(limited.status == 429 && (1..=60).contains(&wait), "{limited:?}");
    assert_eq!(admin.ask("GET /api/pages").status, 200);
}

#[test]
fn the_audit_table_has_both_routes_and_no_page_text() {
    let site = Site::new();
    let (_process, admin) = site.start(&[]);
    let reader = admin.grant("reader", &["content.read"]);
    let drafted = admin.draft("home", "Under embargo");
    let read = reader.call("get_page", json!({ "slug": "home" }));
    reader.ask("POST /api/pages/home/publish");

    let Value::Array(records) = admin.ask("GET /api/audit?limit=4").json else { panic!("no list") };
    let columns = ["principal", "route", "name", "outcome"];
    assert_eq!(
        Vec::from_iter(records.iter().map(|record| columns.map(|column| record[column].as_str().unwrap()))),
        [
            ["token:reader", "rest", "content_page_publish", "scope_insufficient"],
            ["token:reader", "http", "content_page_get", "succeeded"],
            ["admin", "rest", "content_page_draft", "succeeded"],
            ["admin", "rest", "content_page_draft", "started"],
        ]
    );
    assert_eq!(records[1]["id"], read["result"]["_meta"]["inlay/auditId"]);
    assert_eq!(records[2]["id"], drafted.headers["x-audit-id"].to_str().unwrap());
    assert_eq!(records[2]["arguments"], json!({ "slug": "home", "title": "Title" }));
}
