//! The benchmark's server on Inlay. Every setting is at its default, but for those that an option names.

mod extras;
mod providers;

use std::time::Duration;

use axum::http::request::Parts;
use fixture::{Article, ROLES, Record, flag};
use mcp_core::audit::{AuditError, AuditRecord, AuditSink};
use mcp_core::{CallerContext, Limits, Mixin, RateLimit, Server, ServerBuilder, async_trait};
use mcp_transport_http::{BearerTokens, ConfigError, McpHttp, Sessions};

use extras::{Extras, Permissive};
use providers::{Collection, Jobs, Listed, Search, Site};

struct NullSink;

#[async_trait]
impl AuditSink for NullSink {
    async fn record(&self, record: &AuditRecord) -> Result<(), AuditError> {
        std::hint::black_box(record);
        Ok(())
    }
}

/// The server that the options ask for.
pub fn server() -> ServerBuilder {
    let mut server = Server::builder("bench", "1.0.0");
    if flag("search") {
        server = server.tool_search();
    }
    if flag("company") {
        return fixture::company::tools().into_iter().map(Listed).fold(server, ServerBuilder::provider);
    }
    server = server.provider(Site);
    let (roles, write) = (flag("roles"), flag("writes"));
    for index in 0..fixture::searches() {
        let role = roles.then(|| format!("team-{}", index % ROLES));
        server = server.provider(Search { name: fixture::search_name(index), role, write });
    }
    for start in fixture::collections() {
        server = server.provider(Collection(start));
    }
    if flag("jobs") {
        server = server.provider(Jobs);
    }
    if flag("extras") {
        // Every request makes a task, and none is collected.
        let limits = Limits::new().tasks(usize::MAX).task_lifetime(Duration::from_secs(5));
        server = server.provider(Extras).limits(limits);
    }
    if flag("hook") {
        server = server.hook(Permissive);
    }
    if flag("hides") {
        server = server.mixin(Mixin::<Article>::new().hide("id")).mixin(Mixin::<Record>::new().hide("id"));
    }
    if flag("renames") {
        server = server
            .mixin(Mixin::<Article>::new().rename("id", "no"))
            .mixin(Mixin::<Record>::new().rename("id", "no"));
    }
    if flag("governed") {
        server = server.rate_limit(RateLimit::per_minute(u32::MAX)).audit(NullSink);
    }
    server
}

/// Stands for the host's middleware.
fn caller(request: &Parts) -> CallerContext {
    let roles = request.headers.get("x-roles").and_then(|roles| roles.to_str().ok()).unwrap_or_default();
    CallerContext::authenticated("editor").with_roles(roles.split(','))
}

/// The endpoint that the options ask for.
pub fn endpoint(server: Server) -> Result<McpHttp, ConfigError> {
    let mut mcp = McpHttp::builder(server);
    if flag("governed") || flag("token") {
        let roles = (0..ROLES / 2).map(|role| format!("team-{role}"));
        let tokens = BearerTokens::new()
            .token(fixture::TOKEN, CallerContext::authenticated("editor").with_roles(roles));
        mcp = mcp.authenticator(tokens).require_authentication();
    } else if flag("roles") {
        mcp = mcp.caller_from(caller);
    }
    if flag("governed") {
        mcp = mcp.sessions(Sessions::Required);
    }
    mcp.build()
}
