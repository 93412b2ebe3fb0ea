//! Allowances of calls.

use std::time::Duration;

/// How many calls each caller may make in a window of time. A window opens with the caller's first call.
///
/// Give one to [`ServerBuilder::rate_limit`](crate::ServerBuilder::rate_limit), or to a tool's `rate_limit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RateLimit {
    pub(crate) calls: u32,
    pub(crate) window: Duration,
}

impl RateLimit {
    /// `calls` in each `window`.
    ///
    /// # Panics
    ///
    /// If there are no calls, or the window is under a millisecond.
    pub const fn new(calls: u32, window: Duration) -> Self {
        assert!(
            calls > 0 && window.as_millis() > 0,
            "a rate limit needs at least one call and one millisecond"
        );
        Self { calls, window }
    }

    /// `calls` a second.
    pub const fn per_second(calls: u32) -> Self {
        Self::new(calls, Duration::from_secs(1))
    }

    /// `calls` a minute.
    pub const fn per_minute(calls: u32) -> Self {
        Self::new(calls, Duration::from_secs(60))
    }

    /// `calls` an hour.
    pub const fn per_hour(calls: u32) -> Self {
        Self::new(calls, Duration::from_secs(3600))
    }
}
