//! The benchmark's server on Inlay. Every setting is at its default, but for those that an option names.

mod providers;

use axum::http::request::Parts;
use fixture::{Article, ROLES, Record, flag};
use mcp_core::audit::{AuditError, AuditRecord, AuditSink};
use mcp_core::{CallerContext, Mixin, RateLimit, Server, ServerBuilder, async_trait};
use mcp_transport_http::{BearerTokens, ConfigError, McpHttp, Sessions};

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
    if flag("governed") {
        let roles = (0..ROLES / 2).map(|role| format!("team-{role}"));
        let tokens = BearerTokens::new()
            .token(fixture::TOKEN, CallerContext::authenticated("editor").with_roles(roles));
        mcp = mcp.authenticator(tokens).require_authentication().sessions(Sessions::Required);
    } else if flag("roles") {
        mcp = mcp.caller_from(caller);
    }
    mcp.build()
}
