//! The replica tests against Redis, and what only Redis can do to us. Each test starts its own `redis-server`.
//!
//! `cargo test -p tests --features redis --test redis`

mod backend;
#[allow(dead_code, reason = "the main suite uses the rest")]
#[path = "../suite/events.rs"]
mod events;
#[path = "../suite/log.rs"]
mod log;
#[allow(dead_code, reason = "the main suite uses the rest")]
#[path = "../suite/wire.rs"]
mod wire;

mod connecting;
mod layout;
mod outages;
#[path = "../suite/replicas/mod.rs"]
mod replicas;
