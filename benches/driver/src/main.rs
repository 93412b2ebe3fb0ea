//! Builds the servers, loads them in turn, checks their replies and prints what each request cost.

mod chart;
mod expect;
mod http;
mod load;
mod measure;
mod reports;
mod request;
mod row;
mod rows;
mod server;
mod stdio;
mod table;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use chart::Bar;
use measure::{Plan, measure};
use row::{Group, PEERS};
use table::Table;

const USAGE: &str = "\
Usage: benches/run [OPTION...] [WORD...]

  WORD          Run only what has one of these in `table: workload`, such as `core:` or `echo`
  --peers LIST  The peers to run, separated by commas, or `none` [default: all]
  --cores N     Run every row on N cores, with N worker threads in each server
  --chart FILE  Draw the leads as SVG, at a path from the repository's root
  --rough       One short round
  --quick       Check the replies on a debug build, and report no times. Unless asked for, it leaves
                out what is slow to build: every peer but rmcp, other features, mounts, Redis and embedding";

const SLOW_TO_BUILD: [&str; 4] = ["Other features", "Mounts", "Redis", "Embedding"];

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let quick = arguments.contains("--quick");
    let plan = if arguments.contains("--rough") { Plan::ROUGH } else { Plan::FULL };
    let cores: Option<usize> = arguments.opt_value_from_str("--cores")?;
    let chart: Option<PathBuf> = arguments.opt_value_from_str("--chart")?;
    let peers: Option<String> = arguments.opt_value_from_str("--peers")?;
    let peers = peers.unwrap_or_else(|| if quick { "rmcp".to_owned() } else { PEERS.join(",") });
    let peers = Vec::from_iter(peers.split(',').filter(|&peer| peer != "none"));
    ensure!(peers.iter().all(|peer| PEERS.contains(peer)), "the peers are {}", PEERS.join(","));
    let words = Vec::from_iter(arguments.finish().iter().map(|word| word.to_string_lossy().to_lowercase()));

    let mut unused = BTreeSet::from_iter(&words);
    let mut wanted = |table: &str, workload: &str| {
        let title = format!("{table}: {workload}").to_lowercase();
        unused.retain(|&word| !title.contains(word));
        let by_default = words.is_empty() && !(quick && SLOW_TO_BUILD.contains(&table));
        by_default || words.iter().any(|word| title.contains(word))
    };
    let mut groups = rows::all();
    groups.retain_mut(|Group { name, rows }| {
        rows.retain(|row| wanted(name, &row.name));
        !rows.is_empty()
    });
    let reports = Vec::from_iter(reports::ALL.iter().filter(|report| wanted(report.name, "")));
    ensure!(unused.is_empty(), "nothing has {unused:?} in its name\n\n{USAGE}");

    let mut servers = BTreeSet::new();
    for row in groups.iter_mut().flat_map(|group| &mut group.rows) {
        row.peers.retain(|peer| peers.contains(&peer.server));
        row.cores = cores.unwrap_or(row.cores);
        servers.extend(row.contenders().map(|contender| contender.server));
    }
    servers.into_iter().try_for_each(server::build)?;

    let mut bars = Vec::new();
    for group in &groups {
        if quick { check(group) } else { time(group, &plan, &mut bars) }.context(group.name)?;
    }
    if let Some(path) = chart {
        std::fs::write(PathBuf::from("..").join(path), chart::draw(&bars))
            .context("cannot write the chart")?;
    }
    server::confine(None)?;
    reports.into_iter().try_for_each(|report| {
        println!("\n### {}\n", report.name);
        (report.print)().context(report.name)
    })
}

fn check(group: &Group) -> Result<()> {
    for row in &group.rows {
        measure(row, &Plan::QUICK).with_context(|| row.name.clone())?;
        println!("{}: {}: every reply was right", group.name, row.name);
    }
    Ok(())
}

fn time(group: &Group, plan: &Plan, bars: &mut Vec<Bar>) -> Result<()> {
    let table = Table::start(group);
    for row in &group.rows {
        let outcome = measure(row, plan).with_context(|| row.name.clone())?;
        table.print(row, &outcome);
        if let Some((peer, lead)) = outcome.fastest_peer().zip(outcome.lead()) {
            bars.push(Bar {
                group: group.name,
                name: row.name.clone(),
                peer: peer.server,
                lead,
                target: row.lead,
            });
        }
    }
    Ok(())
}
