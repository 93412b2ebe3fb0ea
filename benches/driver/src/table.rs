//! The results, as Markdown tables.

use crate::measure::{Outcome, Timing};
use crate::row::{Baseline, Group, PEERS, Row};

/// A group's columns: those for which any of its rows has a figure.
pub struct Table {
    baseline: Option<&'static str>,
    peers: Vec<&'static str>,
}

impl Table {
    /// Prints the heading and the head.
    pub fn start(group: &Group) -> Self {
        let runs = |peer: &&str| group.rows.iter().flat_map(|row| &row.peers).any(|it| it.server == *peer);
        let baseline = group.rows.iter().find_map(|row| match row.baseline {
            Baseline::None => None,
            Baseline::Floor(_) => Some("Floor"),
            Baseline::Plain(_) => Some("Without"),
        });
        let table = Self { baseline, peers: PEERS.iter().copied().filter(runs).collect() };

        let mut columns = Vec::from_iter(
            baseline.into_iter().chain(["Inlay"]).chain(table.peers.clone()).map(String::from),
        );
        columns.extend(table.peers.first().map(|_| "Lead".to_owned()));
        columns.extend(baseline.map(|name| format!("Inlay ÷ {}", name.to_lowercase())));
        columns.extend(["Spread", "Reply bytes"].map(String::from));
        println!(
            "\n### {}\n\n| Workload | {} |\n|---|{}",
            group.name,
            columns.join(" | "),
            "---:|".repeat(columns.len())
        );
        table
    }

    pub fn print(&self, row: &Row, outcome: &Outcome) {
        let Outcome { inlay, baseline, peers } = outcome;
        let of_peer = |name: &&str| peers.iter().find(|timing| timing.server == *name);
        let timed = self.baseline.map(|_| baseline.as_ref()).into_iter().chain([Some(inlay)]);
        let timed = Vec::from_iter(timed.chain(self.peers.iter().map(of_peer)));

        // A dash stands for a server that does not run the row.
        let mut cells =
            Vec::from_iter(timed.iter().map(|timing| timing.map(|it| format!("{:.1}", it.micros()))));
        let lead = outcome.lead().map(|lead| ratio(lead, Some(row.lead).filter(|&least| lead < least)));
        let overhead =
            outcome.overhead().map(|times| ratio(times, row.overhead.filter(|&most| times > most)));
        cells.extend(self.peers.first().map(|_| lead));
        cells.extend(self.baseline.map(|_| overhead));

        let compared =
            Vec::from_iter([inlay].into_iter().chain(outcome.fastest_peer().or(baseline.as_ref())));
        let spread = compared.iter().copied().filter_map(Timing::spread).reduce(f64::max);
        cells.push(spread.map(|spread| format!("±{:.0}%", 100.0 * spread)));
        cells.push(Some(Vec::from_iter(compared.iter().map(|it| it.reply_bytes.to_string())).join(", ")));
        let cells = Vec::from_iter(cells.iter().map(|cell| cell.as_deref().unwrap_or("–")));
        println!("| {} | {} |", row.name, cells.join(" | "));
    }
}

fn ratio(times: f64, missed: Option<f64>) -> String {
    match missed {
        Some(target) => format!("**{times:.2}x** (target {target}x)"),
        None => format!("{times:.2}x"),
    }
}
