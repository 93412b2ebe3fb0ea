//! Rows that each time one feature.

use fixture::{NAMED, ROLES, TOKEN, company};
use serde_json::{Value, json};

use super::{articles, call, hosts, list, listing, records, small};
use crate::{expect::Expect, request::Request, row::Row};

pub fn catalogs() -> Vec<Row> {
    let among =
        |tools| small().named(&format!("Small call among {tools} tools")).with(&format!("tools={tools}"));
    let role_sets =
        (0_u32..).filter(|set| set.count_ones() as usize == ROLES / 2).step_by(11).take(4096).map(|set| {
            let has = move |role: usize| set >> role & 1 == 1;
            let roles =
                Vec::from_iter((0..ROLES).filter(|&role| has(role)).map(|role| format!("team-{role}")));
            let (request, expect) = listing(100, |index| has(index % ROLES));
            (request.header("x-roles", &roles.join(",")), expect)
        });
    vec![
        among(10),
        among(1000),
        among(10000),
        list(10),
        list(1000).lanes(4),
        list(10000).lanes(1),
        half_list("List for each of 4,096 role sets", "roles", role_sets),
    ]
}

/// Inlay filters 100 tools by role. Each peer has a catalog of as many as are left, and no filter.
fn half_list(name: &str, options: &str, script: impl IntoIterator<Item = (Request, Expect)>) -> Row {
    let mut row = list(NAMED.len() + (100 - NAMED.len()) / 2).named(name);
    row.inlay.options.clear();
    row.inlay(options, script)
}

pub fn protocol() -> Vec<Row> {
    let read = |name, templates: usize| {
        let request = Request::new(
            "resources/read",
            json!({ "uri": format!("site://collection-{}/42", templates / 2) }),
        );
        Row::new(name, request, Expect::At("/contents/0/text", fixture::document(42)))
            .with(&format!("templates={templates}"))
    };
    let prompt = json!({ "name": "brief", "arguments": { "topic": "the ferry", "audience": "islanders" } });
    let brief = Expect::At("/messages/0/content/text", fixture::brief("the ferry", "islanders"));
    let job = json!({ "name": "job", "arguments": {}, "_meta": { "progressToken": "job-1" } });
    vec![
        read("`resources/read`, 1 template", 1),
        read("`resources/read`, 1,000 templates", 1000),
        Row::new("`prompts/get`", Request::new("prompts/get", prompt), brief),
        Row::new("Call with progress", Request::new("tools/call", job), Expect::Progress("done"))
            .with("jobs")
            .without("pmcp"),
    ]
}

/// Inlay checks a token and a stored session, spends a budget and audits. The peers do none of it.
pub fn governed() -> Vec<Row> {
    let signed = |(request, expect): (Request, Expect)| {
        [(request.header("authorization", &format!("Bearer {TOKEN}")), expect)]
    };
    let call = small().inlay("governed", signed(small().inlay.script.remove(0)));
    let script = signed(listing(100, |index| index % ROLES < ROLES / 2));
    let list = half_list("Role-filtered list", "governed roles", script).lead(5.0);
    vec![
        call.clone().older().named("Small call, in a required session"),
        call.named("Small call, 2026-07-28"),
        list.clone().older().named("Role-filtered list, in a required session"),
        list.named("Role-filtered list, 2026-07-28"),
    ]
}

/// Hiding a field shortens the reply, which helps to pay for the mixin. Renaming it does not.
pub fn mixins() -> Vec<Row> {
    let shaped = |row: Row, option, change, key: Option<&str>| {
        let (request, mut expect) = row.inlay.script[0].clone();
        if let Expect::Structured(page) = &mut expect {
            for item in page["items"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
                let id = item.remove("id");
                item.extend(key.map(String::from).zip(id));
            }
        }
        let name = format!("{}, a field {change}", row.name);
        row.against_itself().inlay(option, [(request, expect)]).overhead(1.15).named(&name)
    };
    let both = |row: Row| {
        [shaped(row.clone(), "hides", "hidden", None), shaped(row, "renames", "renamed", Some("no"))]
    };
    let disguised = |name, tool| {
        let row = call(name, tool, json!({ "limit": 1000 }), json!(fixture::records(1000))).with("extras");
        Row { overhead: None, ..shaped(row, "hides", "hidden", None) }
    };
    let disguised =
        [disguised("1,000 flattened records", "flattened"), disguised("1,000 records as `Value`", "untyped")];
    [both(articles()), both(records()), disguised].concat()
}

/// What no peer is set up for, each beside a small call.
pub fn others() -> Vec<Row> {
    let (add, sum) = small().inlay.script.remove(0);
    let row = |name, options, request, expect| {
        small().against_itself().named(name).inlay(options, [(request, expect)])
    };
    let bearer = |token| add.clone().header("authorization", &format!("Bearer {token}"));
    let asks = Request::call("confirmed", json!({})).declaring(json!({ "elicitation": {} }));
    let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let argument = json!({ "name": "topic", "value": "f" });
    let completion = json!({ "ref": { "type": "ref/prompt", "name": "notice" }, "argument": argument });
    let at = |pointer, text: &str| Expect::At(pointer, text.to_owned());
    vec![
        row("Small call with a static token", "token", bearer(TOKEN), sum.clone()),
        hosts::hosted(row("Small call with a JWT", "jwt", bearer(fixture::JWT), sum.clone()), "axum"),
        row("Small call through a hook", "hook", add.clone(), sum),
        row("Call that asks a question", "extras", asks, at("/resultType", "input_required")),
        row(
            "Call that becomes a task",
            "extras",
            Request::call("later", json!({})).declaring(tasks),
            at("/status", "working"),
        ),
        row(
            "`completion/complete`",
            "extras",
            Request::new("completion/complete", completion),
            at("/completion/values/0", "ferry"),
        ),
    ]
}

/// The baseline is a small call, so the search's larger reply counts against it.
pub fn tool_search() -> Vec<Row> {
    let row = small().against_itself().named("Search of 1,000 tools, beside a small call").overhead(2.0);
    vec![row.inlay("company search", company::queries().iter().map(search))]
}

pub fn search(query: &company::Query) -> (Request, Expect) {
    (Request::call("search_tools", json!({ "query": query.text })), Expect::Found)
}
