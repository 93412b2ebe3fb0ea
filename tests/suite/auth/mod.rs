//! Authentication, and the endpoint as an OAuth resource server.

mod credentials;
#[cfg(feature = "jwt")]
mod issuer;
#[cfg(feature = "jwt")]
mod jwt;
#[cfg(feature = "jwt")]
mod keys;
mod oauth;

use mcp_core::{CallerContext, mcp_provider};
use mcp_transport_http::McpHttpBuilder;
use serde_json::{Value, json};

use crate::wire::{self, Client, Reply};

const URL: &str = "https://www.example.com/api/mcp";

struct Desk;

#[mcp_provider]
impl Desk {
    /// Who is calling.
    #[mcp_tool]
    fn whoami(&self, caller: &CallerContext) -> Value {
        let (roles, scopes): (Vec<_>, Vec<_>) = (caller.roles().collect(), caller.scopes().collect());
        json!({ "principal": caller.principal(), "roles": roles, "scopes": scopes })
    }

    /// Needs two scopes.
    #[mcp_tool(required_scope = ["pages.read", "pages.review"])]
    fn review(&self) -> &'static str {
        "reviewed"
    }

    /// Needs a role as well as a scope.
    #[mcp_tool(required_role = "admin", required_scope = "secrets.read")]
    fn secrets(&self) -> &'static str {
        "secrets"
    }
}

fn desk() -> McpHttpBuilder {
    wire::endpoint(wire::server(Desk).public_url(URL))
}

#[track_caller]
fn build_error(endpoint: McpHttpBuilder) -> String {
    endpoint.build().unwrap_err().to_string()
}

impl Client {
    fn bearer(&self, token: &str) -> Self {
        self.header("authorization", &*format!("Bearer {token}"))
    }

    async fn whoami(&self) -> Reply {
        self.call("whoami", json!({})).await
    }

    async fn principal(&self) -> Value {
        self.whoami().await.value()["principal"].take()
    }
}

impl Reply {
    /// The first challenge of a 401.
    #[track_caller]
    fn challenge(&self) -> &str {
        assert_eq!((self.status, &self.error()["data"]["code"]), (401, &json!("MCP_AUTH_REQUIRED")));
        self.header("www-authenticate").unwrap()
    }
}
