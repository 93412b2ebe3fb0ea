//! An audit sink that a test can read, and can break.

use std::sync::{Arc, Mutex};

use mcp_core::async_trait;
use mcp_core::audit::{AuditError, AuditRecord, AuditSink, Outcome};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Fails,
    Hangs,
    Panics,
    /// It takes a second, and then succeeds.
    Dawdles,
}

#[derive(Default)]
pub struct Sink {
    records: Mutex<Vec<AuditRecord>>,
    fault: Option<(Fault, Outcome)>,
}

impl Sink {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    /// A sink that has `fault` on each record of this outcome.
    pub fn faulty(fault: Fault, on: Outcome) -> Arc<Self> {
        Arc::new(Self { fault: Some((fault, on)), ..Self::default() })
    }

    /// The records since the last look.
    pub fn take(&self) -> Vec<AuditRecord> {
        std::mem::take(&mut self.records.lock().unwrap())
    }

    pub fn outcomes(&self) -> Vec<Outcome> {
        self.take().iter().map(|record| record.outcome).collect()
    }

    #[track_caller]
    pub fn only(&self) -> AuditRecord {
        let [record] = self.take().try_into().expect("one record");
        record
    }
}

#[async_trait]
impl AuditSink for Sink {
    async fn record(&self, record: &AuditRecord) -> Result<(), AuditError> {
        match self.fault.filter(|(_, on)| *on == record.outcome).map(|(fault, _)| fault) {
            Some(Fault::Fails) => return Err("the disk is full".into()),
            Some(Fault::Hangs) => std::future::pending().await,
            Some(Fault::Panics) => panic!("the sink has a bug"),
            Some(Fault::Dawdles) => super::pass(1).await,
            None => {}
        }
        self.records.lock().unwrap().push(record.clone());
        Ok(())
    }
}
