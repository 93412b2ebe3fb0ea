//! The method: rounds of short bursts, with the servers taking turns.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::{expect::Expect, load::Load, rows::Row};

/// How often each server runs a row.
pub struct Plan {
    rounds: usize,
    bursts: usize,
}

impl Plan {
    pub const FULL: Self = Self { rounds: 3, bursts: 45 };
    pub const QUICK: Self = Self { rounds: 1, bursts: 1 };
}

const WARM_UP: Duration = Duration::from_millis(150);
/// Short, so that whatever else the machine is doing falls on every server alike.
const BURST: Duration = Duration::from_millis(25);

/// What one server did on one row.
pub struct Timing {
    pub server: &'static str,
    pub reply_bytes: usize,
    /// CPU microseconds per request, in each round.
    rounds: Vec<f64>,
}

impl Timing {
    pub fn micros(&self) -> f64 {
        percentile(&self.rounds, 50)
    }

    /// How far the worst round is from the median, as a fraction of it.
    pub fn spread(&self) -> f64 {
        self.rounds.iter().map(|round| (round / self.micros() - 1.0).abs()).fold(0.0, f64::max)
    }
}

/// Times every server of the row, in the order of its lineup.
pub fn measure(row: &Row, plan: &Plan) -> Result<Vec<Timing>> {
    let inlay = row.lineup.inlay;
    let ready = Load::start(inlay, &[], &row.request, row.expect.clone())
        .and_then(|mut load| load.reply())
        .context(inlay)?;
    let mut timings: Vec<_> =
        row.lineup.all().map(|server| Timing { server, reply_bytes: 0, rounds: Vec::new() }).collect();

    for _ in 0..plan.rounds {
        // New processes each time, so that no row inherits another's heap, and no figure rests on one
        // memory layout.
        let mut turns = Vec::new();
        for timing in &mut timings {
            let load = warmed_up(timing, row, &ready).context(timing.server)?;
            turns.push((timing, load, Vec::new()));
        }
        for _ in 0..plan.bursts {
            for (timing, load, bursts) in &mut turns {
                bursts.push(load.burst(BURST).context(timing.server)?);
            }
        }
        for (timing, _, bursts) in turns {
            // Other work on the machine only ever adds time, so the low end is the server's own cost.
            timing.rounds.push(percentile(&bursts, 10));
        }
    }
    Ok(timings)
}

/// Starts a server on a row and notes its reply's size. The floor answers with `ready`, Inlay's reply.
fn warmed_up(timing: &mut Timing, row: &Row, ready: &[u8]) -> Result<Load> {
    let (input, expect) = match timing.server == row.lineup.floor {
        true => (ready, Expect::Bytes(ready.to_vec())),
        false => (&[][..], row.expect.clone()),
    };
    let mut load = Load::start(timing.server, input, &row.request, expect)?;
    timing.reply_bytes = load.reply()?.len();
    load.burst(WARM_UP)?;
    Ok(load)
}

fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * percent / 100]
}
