//! Each operation is one script, so that it is atomic and takes one round trip.

use std::sync::LazyLock;

use redis::Script;

const CLOCK: &str = include_str!("lua/clock.lua");
const TABLE: &str = include_str!("lua/table.lua");

pub(super) static GET: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[CLOCK, TABLE, include_str!("lua/get.lua")].concat()));

pub(super) static SWAP: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[CLOCK, TABLE, include_str!("lua/swap.lua")].concat()));

pub(super) static SPEND: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[CLOCK, include_str!("lua/spend.lua")].concat()));
