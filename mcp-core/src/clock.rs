//! Wall-clock time, for deadlines that another replica may have to read.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Milliseconds since 1970.
pub(crate) fn now() -> u64 {
    later(0, SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

pub(crate) fn later(time: u64, by: Duration) -> u64 {
    time.saturating_add(by.as_millis().try_into().unwrap_or(u64::MAX))
}
