//! Who is calling: the admin, or the holder of a token that the admin made.

use axum::http::request::Parts;
use mcp_core::{CallerContext, ToolError, async_trait, mcp_provider};
use mcp_transport_http::{AuthError, Authenticator, BearerTokens, bearer_token};
use serde_json::{Value, json};

use crate::database::Database;
use crate::pages::SLUG;
use crate::scope;

/// Checks the bearer token of each request, for REST and MCP alike.
pub(crate) struct Login {
    admin: BearerTokens,
    database: Database,
}

impl Login {
    pub(crate) fn new(admin_token: &str, database: Database) -> Self {
        let admin = CallerContext::authenticated("admin").with_scopes([scope::ADMIN]);
        Self { admin: BearerTokens::new().token(admin_token, admin), database }
    }
}

#[async_trait]
impl Authenticator for Login {
    async fn authenticate(&self, request: &mut Parts) -> Result<Option<CallerContext>, AuthError> {
        if let Some(admin) = self.admin.authenticate(request).await? {
            return Ok(Some(admin));
        }
        let Some(secret) = bearer_token(request) else { return Ok(None) };
        let sql = "SELECT 'token:' || name, scopes FROM access_tokens WHERE digest = ?";
        let found = self.database.query(sql, [digest(secret)], |row| {
            let (principal, scopes): (String, String) = row.try_into()?;
            Ok(CallerContext::authenticated(principal).with_scopes(scopes.split_whitespace()))
        });
        Ok(found.await.map_err(AuthError::unavailable)?.pop())
    }

    fn validate(&self) -> Result<(), String> {
        self.admin.validate()
    }
}

pub(crate) struct Tokens(pub(crate) Database);

#[mcp_provider(domain = "identity", resource = "token", class = "identity", required_scope = scope::ADMIN)]
impl Tokens {
    /// Make a token with fewer scopes than the admin's. It is shown this once.
    #[mcp_tool(verb = "create", read_only = false, destructive = false)]
    async fn create(
        &self,
        #[mcp_param(pattern = SLUG, max_length = 100)] name: String,
        #[mcp_param(schema = json!({ "type": "array", "items": { "type": "string", "enum": scope::GRANTABLE } }))]
        scopes: Vec<String>,
    ) -> Result<Value, ToolError> {
        let secret = new_secret()?;
        let sql = "INSERT INTO access_tokens VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1";
        if !self.0.run(sql, (name, digest(&secret), scopes.join(" "))).await? {
            return Err(ToolError::new("There is a token with this name. Revoke it, or choose another.")
                .code("exists"));
        }
        Ok(json!({ "token": secret }))
    }

    /// Revoke a token, from its next request on.
    #[mcp_tool(verb = "revoke", read_only = false)]
    async fn revoke(&self, name: String) -> Result<(), ToolError> {
        let revoked = self.0.run("DELETE FROM access_tokens WHERE name = ? RETURNING 1", [name]).await?;
        if revoked {
            Ok(())
        } else {
            Err(ToolError::new("There is no token with this name.").code("not_found"))
        }
    }
}

pub(crate) fn new_secret() -> anyhow::Result<String> {
    Ok(format!("cms_{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}

/// Only this is stored, so a copy of the database lets nobody in.
fn digest(secret: &str) -> [u8; 32] {
    hmac_sha256::Hash::hash(secret.as_bytes())
}
