//! Locking that survives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Our tables are whole between any two statements, so a panic under the lock leaves nothing to repair.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
