//! The limits that a host can set.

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
}

impl Default for Limits {
    fn default() -> Self {
        Self { request_bytes: 4 << 20, result_bytes: 8 << 20, depth: 64, batch: 64, calls: 4096 }
    }
}

impl Limits {
    /// With a higher limit, serde_json would refuse a message before we could name the cause.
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
}
