//! Builds the servers, loads them in turn, checks their replies and prints what each request cost.

mod connection;
mod expect;
mod load;
mod measure;
mod request;
mod rows;
mod server;
mod table;

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use measure::{Plan, measure};
use rows::Row;

const USAGE: &str = "\
Usage: benches/run [--quick] [--cores N] [WORD...]

  WORD       Run only the rows with one of these words in their name
  --quick    Check every server's replies on a debug build, and report no times
  --cores N  Run on N cores, with N worker threads in each server [default: 1]";

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let quick = arguments.contains("--quick");
    let cores = arguments.opt_value_from_str("--cores")?.unwrap_or(1);
    let words: Vec<_> = arguments.finish().iter().map(|word| word.to_string_lossy().to_lowercase()).collect();
    let rows = select(rows::all(), &words)?;

    let servers: BTreeSet<_> = rows.iter().flat_map(|row| row.lineup.all()).collect();
    servers.into_iter().try_for_each(server::build)?;
    server::confine(cores)?;

    match quick {
        true => check(&rows),
        false => time(&rows),
    }
}

fn select(mut rows: Vec<Row>, words: &[String]) -> Result<Vec<Row>> {
    let named = |row: &Row, word: &str| row.name.to_lowercase().contains(word);
    let names: Vec<_> = rows.iter().map(|row| row.name).collect();
    for word in words {
        ensure!(
            rows.iter().any(|row| named(row, word)),
            "no row has {word:?} in its name: {names:?}\n\n{USAGE}"
        );
    }
    rows.retain(|row| words.is_empty() || words.iter().any(|word| named(row, word)));
    Ok(rows)
}

fn check(rows: &[Row]) -> Result<()> {
    for row in rows {
        measure(row, &Plan::QUICK).context(row.name)?;
        println!("{}: every reply was right", row.name);
    }
    Ok(())
}

fn time(rows: &[Row]) -> Result<()> {
    let peers =
        Vec::from_iter(rows.iter().flat_map(|row| row.lineup.peers).copied().collect::<BTreeSet<_>>());
    println!("Server CPU microseconds per request:\n");
    table::print_head(&peers);
    for row in rows {
        table::print_row(row, &measure(row, &Plan::FULL).context(row.name)?, &peers);
    }
    Ok(())
}
