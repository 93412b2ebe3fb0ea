//! The results, as a Markdown table.

use crate::{measure::Timing, rows::Row};

/// Prints the head, with a column for each of `peers`.
pub fn print_head(peers: &[&str]) {
    let ratios = ["Fastest peer ÷ Inlay", "Inlay ÷ floor", "Spread", "Reply bytes (Inlay, peer)"];
    let columns = [&["Floor", "Inlay"], peers, &ratios].concat();
    println!("| Workload | {} |", columns.join(" | "));
    println!("|---|{}", "---:|".repeat(columns.len()));
}

pub fn print_row(row: &Row, timings: &[Timing], peers: &[&str]) {
    let [floor, inlay, rivals @ ..] = timings else { unreachable!("a lineup has a floor and Inlay") };
    let fastest = rivals.iter().min_by(|a, b| a.micros().total_cmp(&b.micros()));
    let of_peer = |name: &&str| rivals.iter().find(|timing| timing.server == *name);
    let timed = [Some(floor), Some(inlay)].into_iter().chain(peers.iter().map(of_peer));

    let mut cells: Vec<_> = timed.map(|timing| cell(timing, |it| format!("{:.1}", it.micros()))).collect();
    cells.extend([
        cell(fastest, |peer| format!("{:.2}x", peer.micros() / inlay.micros())),
        format!("{:.2}x", inlay.micros() / floor.micros()),
        format!("±{:.0}%", 100.0 * timings.iter().map(Timing::spread).fold(0.0, f64::max)),
        format!("{}, {}", inlay.reply_bytes, cell(fastest, |peer| peer.reply_bytes.to_string())),
    ]);
    println!("| {} | {} |", row.name, cells.join(" | "));
}

/// A dash stands for a peer that does not run the row.
fn cell(timing: Option<&Timing>, show: impl Fn(&Timing) -> String) -> String {
    timing.map_or_else(|| "–".to_owned(), show)
}
