//! The audit table: the server's sink, and the action that reads it.

use std::time::UNIX_EPOCH;

use mcp_core::audit::{AuditError, AuditRecord, AuditSink};
use mcp_core::{async_trait, mcp_provider};
use serde_json::Value;

use crate::database::Database;
use crate::scope;

pub(crate) struct AuditLog(pub(crate) Database);

#[async_trait]
impl AuditSink for AuditLog {
    async fn record(&self, record: &AuditRecord) -> Result<(), AuditError> {
        let sql =
            "INSERT INTO audit (id, at, principal, route, method, name, arguments, outcome, duration_ms)
                   VALUES (?, strftime('%Y-%m-%dT%H:%M:%fZ', ?, 'unixepoch'), ?, ?, ?, ?, ?, ?, ?)";
        let row = (
            record.id.clone(),
            record.at.duration_since(UNIX_EPOCH)?.as_secs_f64(),
            record.principal.clone(),
            record.route,
            record.method,
            record.name.clone(),
            record.arguments.as_ref().map(Value::to_string),
            record.outcome.as_str(),
            record.duration.as_secs_f64() * 1000.0,
        );
        self.0.run(sql, row).await?;
        Ok(())
    }
}

#[mcp_provider(domain = "administration", resource = "audit", required_scope = scope::ADMINISTRATION_READ)]
impl AuditLog {
    /// List the audit records, newest first. They quote what callers sent, so no model gets to read them.
    #[mcp_tool(verb = "list", internal)]
    async fn list(
        &self,
        /// The `number` of the last record of the list before.
        before: Option<i64>,
        #[mcp_param(default = 50, min = 1, max = 1000)] limit: u16,
    ) -> anyhow::Result<Vec<Value>> {
        let sql = "SELECT json_object(
                       'number', number, 'id', id, 'at', at, 'principal', principal, 'route', route,
                       'method', method, 'name', name, 'arguments', json(arguments), 'outcome', outcome,
                       'durationMs', duration_ms
                   ) FROM audit WHERE number < ? ORDER BY number DESC LIMIT ?";
        let rows: Vec<String> =
            self.0.query(sql, (before.unwrap_or(i64::MAX), limit), |row| row.get(0)).await?;
        rows.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
    }
}
