//! What tool search saves, and how often it finds the right tool.

use anyhow::{Result, ensure};
use fixture::company;
use serde_json::json;

use crate::expect::{self, Expect};
use crate::{load::Load, request::Request, row::Contender, rows, server};

pub fn print() -> Result<()> {
    server::build("inlay")?;
    let names = Vec::from_iter(company::tools().into_iter().map(|tool| tool.name));
    let queries = company::queries();
    let unknown =
        queries.iter().flat_map(|query| &query.right).find(|right| !names.iter().any(|name| name == *right));
    ensure!(unknown.is_none(), "a query is labelled {unknown:?}, which is no tool");

    let list = |options, names| -> Result<usize> {
        Ok(start(options, vec![(Request::new("tools/list", json!({})), Expect::Tools(names))])?.reply().len())
    };
    let relays = ["search_tools", "call_read_tool", "call_write_tool"].map(String::from);
    let (whole, short) = (list("company", names)?, list("company search", relays.into())?);
    println!(
        "The first list is {whole} bytes, and {short} with tool search: {} times smaller.\n",
        whole / short
    );

    let mut load = start("company search", queries.iter().map(rows::search).collect())?;
    let mut ranks = Vec::new();
    for query in &queries {
        let found = expect::found(load.step()?)?;
        ranks.push((query.kind, found.iter().position(|name| query.right.contains(&name.as_str()))));
    }
    println!("| Queries | Number | Right tool first | In the top five |\n|---|---:|---:|---:|");
    for ranks in ranks.chunk_by(|a, b| a.0 == b.0) {
        print_share(ranks[0].0, ranks);
    }
    print_share("All", &ranks);
    Ok(())
}

fn start(options: &str, script: Vec<(Request, Expect)>) -> Result<Load> {
    let mut contender = Contender { server: "inlay", options: Vec::new(), script };
    contender.add(options);
    Load::start(&contender, 1, &[])
}

fn print_share(kind: &str, ranks: &[(&str, Option<usize>)]) {
    let within = |top| {
        let hits = ranks.iter().filter(|(_, rank)| rank.is_some_and(|rank| rank < top)).count();
        format!("{hits} ({:.0}%)", 100.0 * hits as f64 / ranks.len() as f64)
    };
    println!("| {kind} | {} | {} | {} |", ranks.len(), within(1), within(5));
}
