//! Captures what a test's own thread logs.

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::Once;

thread_local!(static CAPTURED: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) });

/// Runs `work`, and returns with its value all that it logged at DEBUG or above.
pub async fn logged<T>(work: impl Future<Output = T>) -> (T, String) {
    // One subscriber serves all tests, since `tracing` caches for the whole process what is enabled.
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG);
        subscriber.with_ansi(false).with_writer(|| Capture).init();
    });
    CAPTURED.set(Some(Vec::new()));
    let value = work.await;
    (value, String::from_utf8(CAPTURED.take().unwrap()).unwrap())
}

struct Capture;

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        CAPTURED.with_borrow_mut(|log| log.as_mut().map_or(Ok(bytes.len()), |log| log.write(bytes)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
