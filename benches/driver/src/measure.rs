//! The method: rounds of short bursts, with the servers taking turns.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::row::{Baseline, Contender, Row};
use crate::{expect::Expect, load::Load, server};

/// How long each server runs a row.
pub struct Plan {
    rounds: usize,
    bursts: u32,
}

impl Plan {
    pub const FULL: Self = Self { rounds: 3, bursts: 15 };
    pub const ROUGH: Self = Self { rounds: 1, bursts: 10 };
    pub const QUICK: Self = Self { rounds: 1, bursts: 1 };
}

/// Short, so that whatever else the machine is doing falls on every server alike.
const BURST: Duration = Duration::from_millis(20);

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

    /// How far the worst round is from the median, as a fraction of it. One round has no spread.
    pub fn spread(&self) -> Option<f64> {
        let distances = self.rounds.iter().map(|round| (round / self.micros() - 1.0).abs());
        distances.reduce(f64::max).filter(|_| self.rounds.len() > 1)
    }
}

/// What every server did on one row.
pub struct Outcome {
    pub inlay: Timing,
    pub baseline: Option<Timing>,
    pub peers: Vec<Timing>,
}

impl Outcome {
    pub fn fastest_peer(&self) -> Option<&Timing> {
        self.peers.iter().min_by(|a, b| a.micros().total_cmp(&b.micros()))
    }

    pub fn lead(&self) -> Option<f64> {
        Some(self.fastest_peer()?.micros() / self.inlay.micros())
    }

    pub fn overhead(&self) -> Option<f64> {
        Some(self.inlay.micros() / self.baseline.as_ref()?.micros())
    }
}

pub fn measure(row: &Row, plan: &Plan) -> Result<Outcome> {
    server::confine(Some(row.cores))?;
    let timing = |it: &Contender| Timing { server: it.server, reply_bytes: 0, rounds: Vec::new() };
    let mut timings = Vec::from_iter(row.clone().contenders().map(|it| timing(it)));
    for _ in 0..plan.rounds {
        // New processes each time, so that no row inherits another's heap, and no figure rests on one
        // memory layout.
        let mut turns =
            Vec::from_iter(timings.iter_mut().zip(start(row)?).map(|(it, load)| (it, load, Vec::new())));
        turns.iter_mut().for_each(|(timing, load, _)| timing.reply_bytes = load.reply().len());
        let end = Instant::now() + BURST * plan.bursts * 3 * turns.len() as u32;
        // A very slow server overruns its bursts, and then there are fewer.
        for _ in (0..plan.bursts).take_while(|&burst| burst < 4 || Instant::now() < end) {
            for (timing, load, bursts) in &mut turns {
                bursts.push(load.burst(BURST).context(timing.server)?);
            }
        }
        for (timing, _, bursts) in turns {
            // Other work on the machine, and warming up, only ever add time. The low end is the server's own.
            timing.rounds.push(percentile(&bursts, 10));
        }
    }
    let inlay = timings.remove(0);
    let baseline = (!matches!(row.baseline, Baseline::None)).then(|| timings.remove(0));
    Ok(Outcome { inlay, baseline, peers: timings })
}

/// Starts each of the row's contenders, in their order.
fn start(row: &Row) -> Result<Vec<Load>> {
    let start = |it: &Contender, input: &[u8]| Load::start(it, row.lanes, input).context(it.server);
    let inlay = start(&row.inlay, &[])?;
    let baseline = match &row.baseline {
        Baseline::None => None,
        Baseline::Plain(plain) => Some(start(plain, &[])?),
        Baseline::Floor(floor) => {
            let request = row.inlay.script[0].0.clone();
            let script = vec![(request, Expect::Bytes(inlay.reply().to_vec()))];
            Some(start(&Contender { script, ..floor.clone() }, inlay.reply())?)
        }
    };
    let peers = row.peers.iter().map(|peer| start(peer, &[]));
    [inlay].into_iter().chain(baseline).map(Ok).chain(peers).collect()
}

fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * percent / 100]
}
