//! The rows of the table: what is asked, of which servers, and what the answer must be.

use serde_json::json;

use crate::{expect::Expect, request::Request};

/// One workload.
pub struct Row {
    pub name: &'static str,
    pub request: Request,
    pub expect: Expect,
    pub lineup: Lineup,
}

/// The servers that a row compares, each named by its folder in `servers/`.
pub struct Lineup {
    pub floor: &'static str,
    pub inlay: &'static str,
    pub peers: &'static [&'static str],
}

impl Lineup {
    pub fn all(&self) -> impl Iterator<Item = &'static str> {
        [self.floor, self.inlay].into_iter().chain(self.peers.iter().copied())
    }
}

const AXUM: Lineup = Lineup { floor: "floor", inlay: "inlay", peers: &["rmcp"] };

pub fn all() -> Vec<Row> {
    let text = fixture::prose(64 * 1024, 0);
    vec![
        Row {
            name: "Small call",
            request: Request::call("add", json!({ "a": 1200, "b": 34 })),
            expect: Expect::Structured(json!({ "sum": 1234 })),
            lineup: AXUM,
        },
        Row {
            name: "`tools/list`",
            request: Request::new("tools/list", json!({})),
            expect: Expect::Tools(fixture::TOOL_COUNT),
            lineup: AXUM,
        },
        Row {
            name: "20 articles of 1 KB",
            request: Request::call("articles", json!({ "limit": 20 })),
            expect: Expect::Structured(json!(fixture::page(20))),
            lineup: AXUM,
        },
        Row {
            name: "Echo of 64 KiB",
            request: Request::call("echo", json!({ "text": text })),
            expect: Expect::Text(text),
            lineup: AXUM,
        },
    ]
}
