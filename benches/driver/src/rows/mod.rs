//! Every table of timings.

mod features;
mod hosts;
mod shapes;

use serde_json::{Value, json};

use crate::row::{Group, Row};
use crate::{expect::Expect, request::Request};

pub use features::search;

pub fn all() -> Vec<Group> {
    let each = |change: fn(Row) -> Row| {
        Vec::from(core().map(|row| change(Row { lead: 2.0, overhead: None, ..row })))
    };
    let one_at_a_time = small().stdio().lanes(1).named("Small call, one at a time");
    let groups = [
        ("Core", core().into()),
        ("Shapes", shapes::all()),
        ("Catalogs", features::catalogs()),
        ("Protocol", features::protocol()),
        ("Governed", features::governed()),
        ("Mixins", features::mixins()),
        ("Tool search", features::tool_search()),
        ("Other features", features::others()),
        ("Mounts", hosts::mounts()),
        ("Redis", hosts::redis()),
        ("Older revision", each(Row::older)),
        ("In process", each(|row| row.with("in-process").lanes(1))),
        (
            "Stdio",
            [
                each(Row::stdio),
                vec![one_at_a_time, small().stdio().older().named("Small call, older revision")],
            ]
            .concat(),
        ),
        ("Two workers", each(|row| Row { cores: 2, ..row })),
    ];
    groups.map(|(name, rows)| Group { name, rows }).into()
}

fn core() -> [Row; 4] {
    [
        small().lead(3.0).overhead(1.3),
        list(100).named("`tools/list`").lead(5.0).overhead(1.3),
        articles().lead(3.5),
        echo("Echo of 64 KiB", fixture::prose(64 << 10, 0)),
    ]
}

/// A call with a structured result.
fn call(name: &str, tool: &str, arguments: Value, result: Value) -> Row {
    Row::new(name, Request::call(tool, arguments), Expect::Structured(result))
}

fn small() -> Row {
    call("Small call", "add", json!({ "a": 1200, "b": 34 }), json!({ "sum": 1234 }))
}

fn articles() -> Row {
    call("20 articles of 1 KB", "articles", json!({ "limit": 20 }), json!(fixture::articles(20)))
}

fn records() -> Row {
    call("1,000 small records", "records", json!({ "limit": 1000 }), json!(fixture::records(1000)))
}

fn echo(name: &str, text: String) -> Row {
    Row::new(name, Request::call("echo", json!({ "text": text })), Expect::Text(text))
}

fn list(tools: usize) -> Row {
    let (request, expect) = listing(tools, |_| true);
    Row::new(&format!("List of {tools} tools"), request, expect).with(&format!("tools={tools}"))
}

/// `tools/list` of a catalog of `tools`, for a caller who sees some of the searches.
fn listing(tools: usize, sees: impl Fn(usize) -> bool) -> (Request, Expect) {
    let searches = (0..tools - fixture::NAMED.len()).filter(|&index| sees(index)).map(fixture::search_name);
    let names = fixture::NAMED.map(str::to_owned).into_iter().chain(searches);
    (Request::new("tools/list", json!({})), Expect::Tools(names.collect()))
}
