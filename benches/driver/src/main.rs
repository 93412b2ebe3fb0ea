//! Builds the servers, loads them in turn, checks their replies and prints what each request cost.

mod expect;
mod http;
mod load;
mod measure;
mod request;
mod row;
mod rows;
mod server;
mod stdio;
mod table;

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use measure::{Plan, measure};
use row::{Group, PEERS};
use table::Table;

const USAGE: &str = "\
Usage: benches/run [OPTION...] [WORD...]

  WORD          Run only the rows that have one of these in `table: workload`, such as `core:` or `echo`
  --peers LIST  The peers to run, separated by commas, or `none` [default: all, or rmcp with --quick]
  --cores N     Run every row on N cores, with N worker threads in each server
  --rough       One short round
  --quick       Check the replies on a debug build, and report no times";

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let quick = arguments.contains("--quick");
    let plan = if arguments.contains("--rough") { Plan::ROUGH } else { Plan::FULL };
    let cores: Option<usize> = arguments.opt_value_from_str("--cores")?;
    let peers: Option<String> = arguments.opt_value_from_str("--peers")?;
    let peers = peers.unwrap_or_else(|| if quick { "rmcp".to_owned() } else { PEERS.join(",") });
    let peers = Vec::from_iter(peers.split(',').filter(|&peer| peer != "none"));
    ensure!(peers.iter().all(|peer| PEERS.contains(peer)), "the peers are {}", PEERS.join(","));
    let words = Vec::from_iter(arguments.finish().iter().map(|word| word.to_string_lossy().to_lowercase()));

    let mut groups = select(rows::all(), &words)?;
    let mut servers = BTreeSet::new();
    for row in groups.iter_mut().flat_map(|group| &mut group.rows) {
        row.peers.retain(|peer| peers.contains(&peer.server));
        row.cores = cores.unwrap_or(row.cores);
        servers.extend(row.contenders().map(|contender| contender.server));
    }
    servers.into_iter().try_for_each(server::build)?;
    groups
        .iter()
        .try_for_each(|group| if quick { check(group) } else { time(group, &plan) }.context(group.name))
}

fn select(mut groups: Vec<Group>, words: &[String]) -> Result<Vec<Group>> {
    let mut unused = BTreeSet::from_iter(words);
    for Group { name, rows } in &mut groups {
        rows.retain(|row| {
            let title = format!("{name}: {}", row.name).to_lowercase();
            unused.retain(|&word| !title.contains(word));
            words.is_empty() || words.iter().any(|word| title.contains(word))
        });
    }
    ensure!(unused.is_empty(), "no row has {unused:?} in its name\n\n{USAGE}");
    groups.retain(|group| !group.rows.is_empty());
    Ok(groups)
}

fn check(group: &Group) -> Result<()> {
    for row in &group.rows {
        measure(row, &Plan::QUICK).with_context(|| row.name.clone())?;
        println!("{}: {}: every reply was right", group.name, row.name);
    }
    Ok(())
}

fn time(group: &Group, plan: &Plan) -> Result<()> {
    let table = Table::start(group);
    for row in &group.rows {
        table.print(row, &measure(row, plan).with_context(|| row.name.clone())?);
    }
    Ok(())
}
