//! Measurements that are not the time of a request.

mod embedding;
mod search;

use anyhow::Result;

pub struct Report {
    pub name: &'static str,
    pub print: fn() -> Result<()>,
}

pub const ALL: [Report; 2] = [
    Report { name: "Search quality", print: search::print },
    Report { name: "Embedding", print: embedding::print },
];
