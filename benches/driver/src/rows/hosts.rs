//! Inlay on each framework, and with Redis.

use super::{features, small};
use crate::row::{Baseline, Row};

pub fn hosted(mut row: Row, framework: &str) -> Row {
    row.peers.clear();
    row.contenders().for_each(|contender| contender.server = "hosted");
    row.with(&format!("on={framework}"))
}

pub fn mounts() -> Vec<Row> {
    let mount = |framework| {
        let mut row = hosted(small(), framework).named(&format!("Small call on {framework}")).overhead(1.4);
        if let Baseline::Floor(floor) = &mut row.baseline {
            floor.add("bare");
        }
        row
    };
    ["actix-web", "axum", "hyper", "poem", "rocket", "salvo", "warp"].map(mount).into()
}

pub fn redis() -> Vec<Row> {
    let stored = |row: &Row, name, options| {
        let mut row = hosted(row.clone(), "axum").against_itself().named(name);
        row.inlay.add(options);
        row
    };
    let governed = features::governed().remove(0);
    vec![
        stored(&small(), "Small call", "redis"),
        stored(&governed, "Governed call, in a required session", "redis"),
        stored(&governed, "The same, with Redis's own CPU", "redis count-redis"),
    ]
}
