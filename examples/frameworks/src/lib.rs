//! What the programs in `src/bin` share: a server with two tools, a login, and their options.

mod login;
mod program;

use mcp_core::{CallerContext, Server, mcp_provider};
use mcp_transport_http::McpHttp;

pub use login::{Login, User, WrongToken};
pub use program::{Options, stopped};

struct Site;

#[mcp_provider]
impl Site {
    /// Greet someone by name.
    #[mcp_tool]
    fn greet(&self, #[mcp_param(default = "world")] name: String) -> String {
        format!("Hello, {name}!")
    }

    /// Admin-only diagnostics.
    #[mcp_tool(required_role = "admin")]
    fn admin_info(&self, #[mcp_param(inject)] user: &User) -> String {
        format!("Version {}, for {}", env!("CARGO_PKG_VERSION"), user.name)
    }
}

/// The server, and its endpoint, which takes the caller from the [`User`] that the host's middleware found.
///
/// # Errors
///
/// If a tool or a setting is invalid.
pub fn endpoint() -> anyhow::Result<(Server, McpHttp)> {
    let server = Server::builder("frameworks", env!("CARGO_PKG_VERSION")).provider(Site).build()?;
    let mcp = McpHttp::builder(server.clone())
        .caller_from(|request| match request.extensions.get::<User>() {
            Some(user) => CallerContext::authenticated(user.name).with_roles([user.role]),
            None => CallerContext::anonymous(),
        })
        .explorer()
        .build()?;
    Ok((server, mcp))
}

/// Compiles the snippets of the manual's page, which need these frameworks.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/mounting.md")]
mod manual {}
