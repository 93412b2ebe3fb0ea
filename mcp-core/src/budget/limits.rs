//! The limits that a host can set.

use std::time::Duration;

/// How much a server takes on. Past a limit comes a quick error that names it: nothing is cut short.
///
/// ```
/// use mcp_core::{Limits, Server};
///
/// let builder = Server::builder("my-site", "1.0.0").limits(Limits::new().request_bytes(16 << 20));
/// # builder.build().unwrap();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Limits {
    pub(crate) request_bytes: usize,
    pub(crate) result_bytes: usize,
    pub(crate) depth: usize,
    pub(crate) batch: usize,
    pub(crate) calls: usize,
    pub(crate) bytes_in_flight: usize,
    pub(crate) blocking_threads: usize,
    pub(crate) streams: usize,
    pub(crate) subscriptions: usize,
    pub(crate) sessions: usize,
    pub(crate) session_idle: Duration,
    pub(crate) answer_time: Duration,
    pub(crate) tasks: usize,
    pub(crate) task_lifetime: Duration,
    pub(crate) task_lease: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            request_bytes: 4 << 20,
            result_bytes: 8 << 20,
            depth: 64,
            batch: 64,
            calls: 4096,
            bytes_in_flight: 512 << 20,
            blocking_threads: 256,
            streams: 16_384,
            subscriptions: 256,
            sessions: 100_000,
            session_idle: Duration::from_secs(24 * 3600),
            answer_time: Duration::from_secs(600),
            tasks: 4096,
            task_lifetime: Duration::from_secs(3600),
            task_lease: Duration::from_secs(30),
        }
    }
}

impl Limits {
    /// serde_json, which reads answers and results back, goes no deeper.
    pub(crate) const DEEPEST: usize = 126;

    /// The default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// The size of a message from a client. The default is 4 MiB.
    pub fn request_bytes(self, request_bytes: usize) -> Self {
        Self { request_bytes, ..self }
    }

    /// The size of one result's JSON or content. The default is 8 MiB.
    pub fn result_bytes(self, result_bytes: usize) -> Self {
        Self { result_bytes, ..self }
    }

    /// How deep JSON may nest, in a message and in a result. The default is 64, and the most is 126.
    pub fn depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }

    /// The number of messages in a batch. The default is 64.
    pub fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// The number of calls in flight, of which one caller gets half at most. The default is 4,096.
    pub fn calls(self, calls: usize) -> Self {
        Self { calls, ..self }
    }

    /// The memory that the requests of those calls take once they are parsed, of which one caller gets half.
    /// The default is 512 MiB.
    pub fn bytes_in_flight(self, bytes_in_flight: usize) -> Self {
        Self { bytes_in_flight, ..self }
    }

    /// How many `blocking` methods run at once. Others wait their turn, as calls in flight. The default is 256,
    /// which leaves half of tokio's default pool to the rest of the service.
    pub fn blocking_threads(self, blocking_threads: usize) -> Self {
        Self { blocking_threads, ..self }
    }

    /// The number of open streams of changes, of which one caller gets half at most. The default is 16,384.
    pub fn streams(self, streams: usize) -> Self {
        Self { streams, ..self }
    }

    /// The number of resources that one stream or session may subscribe to. The default is 256.
    pub fn subscriptions(self, subscriptions: usize) -> Self {
        Self { subscriptions, ..self }
    }

    /// The number of stored sessions, of which one caller gets half at most. The default is 100,000.
    pub fn sessions(self, sessions: usize) -> Self {
        Self { sessions, ..self }
    }

    /// How long a stored session lasts without a request. The default is a day.
    pub fn session_idle(self, session_idle: Duration) -> Self {
        Self { session_idle, ..self }
    }

    /// How long a user has to answer a question. The default is ten minutes.
    pub fn answer_time(self, answer_time: Duration) -> Self {
        Self { answer_time, ..self }
    }

    /// The number of stored tasks, running or not, of which one caller gets half at most. The default is 4,096.
    pub fn tasks(self, tasks: usize) -> Self {
        Self { tasks, ..self }
    }

    /// How long a task is kept after it ends. The default is an hour.
    pub fn task_lifetime(self, task_lifetime: Duration) -> Self {
        Self { task_lifetime, ..self }
    }

    /// How long a running task's replica may be silent before the task counts as failed. The default is 30 seconds.
    pub fn task_lease(self, task_lease: Duration) -> Self {
        Self { task_lease, ..self }
    }
}
