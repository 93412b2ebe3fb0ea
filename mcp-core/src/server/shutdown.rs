//! Stopping without losing a write.

use tokio::sync::watch;

use super::Server;
use crate::signal::Signal;

#[derive(Default)]
pub(crate) struct Shutdown {
    pub(crate) begun: Signal,
    /// Each unfinished write holds a receiver.
    writes: watch::Sender<()>,
}

impl Shutdown {
    /// Keeps shutdown waiting until it is dropped. `None` if shutdown has begun.
    pub(crate) fn hold(&self) -> Option<watch::Receiver<()>> {
        Some(self.writes.subscribe()).filter(|_| !self.begun.is_raised())
    }

    pub(crate) async fn writes_finished(&self) {
        self.writes.closed().await;
    }
}

impl Server {
    /// Ends every stream of changes and every open question, refuses new writes, and waits for those that
    /// are running.
    ///
    /// Await it when your service is told to stop, and before its own graceful shutdown, which would otherwise
    /// wait for streams that never end.
    ///
    /// ```no_run
    /// # async fn stop_signal() {}
    /// # async fn serve(server: mcp_core::Server) {
    /// let stopped = async move {
    ///     stop_signal().await;
    ///     server.shutdown().await;
    /// };
    /// // axum::serve(listener, app).with_graceful_shutdown(stopped).await
    /// # }
    /// ```
    pub async fn shutdown(&self) {
        self.0.shutdown.begun.raise();
        self.0.shutdown.writes_finished().await;
    }
}
