//! The SQLite file, which several processes may share.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use rusqlite::{Connection, ErrorCode, Params, Row, TransactionBehavior};

/// Each takes the schema to its next version. Add to the list, and never change what is in it.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
pub(crate) const SCHEMA_VERSION: u32 = MIGRATIONS.len() as u32;

/// How long to wait for another process's write.
const PATIENCE: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub(crate) struct Database(Arc<Mutex<Connection>>);

impl Database {
    pub(crate) fn open(file: &Path) -> anyhow::Result<Self> {
        let mut connection = Connection::open(file)?;
        connection.busy_timeout(PATIENCE)?;
        migrate(&mut connection)?;
        use_write_ahead_log(&connection)?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Runs one statement off the async threads, and reads each row that it returns.
    pub(crate) async fn query<T: Send + 'static>(
        &self,
        sql: &'static str,
        params: impl Params + Send + 'static,
        read: fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> anyhow::Result<Vec<T>> {
        let connection = Arc::clone(&self.0);
        let rows = tokio::task::spawn_blocking(move || {
            let connection = connection.lock().unwrap_or_else(PoisonError::into_inner);
            connection.prepare(sql)?.query_map(params, read)?.collect::<Result<_, _>>()
        });
        Ok(rows.await??)
    }

    /// Runs a statement whose rows do not matter, and tells whether it returned any.
    pub(crate) async fn run(
        &self,
        sql: &'static str,
        params: impl Params + Send + 'static,
    ) -> anyhow::Result<bool> {
        Ok(!self.query(sql, params, |_| Ok(())).await?.is_empty())
    }
}

/// The version is read under the write lock, so of two processes that start together only one migrates.
fn migrate(connection: &mut Connection) -> anyhow::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        version <= SCHEMA_VERSION,
        "its schema has version {version}, and this program knows only up to {SCHEMA_VERSION}"
    );
    for migration in &MIGRATIONS[version as usize..] {
        transaction.execute_batch(migration).context("its schema cannot be brought up to date")?;
    }
    transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
    Ok(transaction.commit()?)
}

/// Lets one process read while another writes. SQLite's own waiting does not cover this switch.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let switched = connection.pragma_update(None, "journal_mode", "wal");
        let code = switched.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
        if code != Some(ErrorCode::DatabaseBusy) || Instant::now() > deadline {
            return switched;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
