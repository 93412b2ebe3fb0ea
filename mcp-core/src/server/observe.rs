//! A request's span and metrics, as OpenTelemetry's conventions for MCP name them.
//!
//! Only our own words and the catalog's become a span's name or a label. Whatever a client made up, or may
//! not see, is `_OTHER` or is left out.

use std::sync::{Arc, OnceLock};

use tracing::Span;
use tracing::field::Empty;

use crate::Revision;
use crate::envelope::{Params, RequestId};
use crate::json::clip;
use crate::method::Method;

const METHODS: [&str; 18] = [
    "tools/call",
    "tools/list",
    "resources/read",
    "resources/list",
    "resources/templates/list",
    "resources/subscribe",
    "resources/unsubscribe",
    "prompts/get",
    "prompts/list",
    "completion/complete",
    "subscriptions/listen",
    "server/discover",
    "initialize",
    "ping",
    "logging/setLevel",
    "tasks/get",
    "tasks/update",
    "tasks/cancel",
];

#[derive(Clone, Copy)]
pub(super) enum Verdict {
    Result,
    ToolError,
    Error(i32),
}

/// It reports when it is dropped, so a request that never got a verdict was cancelled.
pub(super) struct Observation {
    pub(super) span: Span,
    method: &'static str,
    revision: Option<Revision>,
    target: OnceLock<Arc<Method>>,
    verdict: OnceLock<Verdict>,
    closed: bool,
    #[cfg(feature = "metrics")]
    since: std::time::Instant,
}

impl Observation {
    pub(super) fn begin(method: &str, id: &RequestId, params: &Params<'_>) -> Self {
        let method = METHODS.into_iter().find(|known| *known == method).unwrap_or("_OTHER");
        let span = tracing::info_span!(
            "mcp.request",
            otel.kind = "server",
            otel.name = method,
            otel.status_code = Empty,
            mcp.method.name = method,
            mcp.protocol.version = Empty,
            mcp.resource.uri = Empty,
            gen_ai.operation.name = (method == "tools/call").then_some("execute_tool"),
            gen_ai.tool.name = Empty,
            gen_ai.prompt.name = Empty,
            jsonrpc.request.id = &*clip(id.as_json().trim_matches('"')),
            rpc.response.status_code = Empty,
            "error.type" = Empty,
        );
        if !span.is_disabled() {
            trace::continue_from(&span, params);
        }
        Self {
            span,
            method,
            revision: None,
            target: OnceLock::new(),
            verdict: OnceLock::new(),
            closed: false,
            #[cfg(feature = "metrics")]
            since: std::time::Instant::now(),
        }
    }

    fn is_watched(&self) -> bool {
        cfg!(feature = "metrics") || !self.span.is_disabled()
    }

    pub(super) fn agreed(&mut self, revision: Revision) {
        self.revision = Some(revision);
        self.span.record("mcp.protocol.version", revision.as_str());
    }

    /// Notes the item that the gate let through, which the client `asked` for by a name or a URI.
    pub(super) fn reached(&self, method: &Arc<Method>, asked: &str) {
        if !self.is_watched() {
            return;
        }
        self.target.get_or_init(|| Arc::clone(method));
        match self.named_target() {
            Some((attribute, name)) => {
                trace::rename(&self.span, self.method, name);
                self.span.record(attribute, name)
            }
            None if method.signature.has_secrets() => &self.span,
            None => self.span.record("mcp.resource.uri", &*clip(asked)),
        };
    }

    /// The first verdict stands.
    pub(super) fn end(&self, verdict: Verdict) {
        if self.is_watched() {
            self.verdict.get_or_init(|| verdict);
        }
    }

    fn named_target(&self) -> Option<(&'static str, &str)> {
        let name = &self.target.get()?.name;
        match self.method {
            "tools/call" => Some(("gen_ai.tool.name", name)),
            "prompts/get" => Some(("gen_ai.prompt.name", name)),
            _ => None,
        }
    }

    #[cfg(feature = "metrics")]
    fn measure(&self, error: Option<String>) {
        use metrics::Label;
        let revision = self.revision.map(|revision| Label::new("mcp.protocol.version", revision.as_str()));
        let template = || self.target.get().map(|target| ("inlay.resource.template", target.name.as_str()));
        let target =
            self.named_target().or_else(template).map(|(key, name)| Label::new(key, name.to_owned()));
        let error = error.map(|error| Label::new("error.type", error));
        let method = Some(Label::new("mcp.method.name", self.method));
        let labels: Vec<_> = [method, revision, target, error].into_iter().flatten().collect();
        metrics::counter!("mcp.server.operations", labels.clone()).increment(1);
        metrics::histogram!("mcp.server.operation.duration", labels).record(self.since.elapsed());
    }

    pub(super) fn close(&mut self) {
        if !self.is_watched() || std::mem::replace(&mut self.closed, true) {
            return;
        }
        let error = match self.verdict.get() {
            Some(Verdict::Result) => None,
            Some(Verdict::ToolError) => Some("tool_error".to_owned()),
            Some(Verdict::Error(code)) => Some(code.to_string()),
            None => Some("cancelled".to_owned()),
        };
        if !self.span.is_disabled() {
            let code = error.as_deref().filter(|_| matches!(self.verdict.get(), Some(Verdict::Error(_))));
            self.span.record("rpc.response.status_code", code).record("error.type", error.as_deref());
            self.span.record("otel.status_code", error.as_ref().map(|_| "error"));
        }
        #[cfg(feature = "metrics")]
        self.measure(error);
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        self.close();
    }
}

/// What the fields of a span cannot say.
#[cfg(feature = "opentelemetry")]
mod trace {
    use std::collections::HashMap;

    use opentelemetry::Context;
    use opentelemetry::propagation::TextMapPropagator;
    use opentelemetry::trace::TraceContextExt;
    use opentelemetry_sdk::propagation::TraceContextPropagator;
    use tracing_opentelemetry::OpenTelemetrySpanExt;

    use super::{Params, Span};

    /// The client's span becomes the parent, and the transport's own is linked instead.
    pub(super) fn continue_from(span: &Span, params: &Params<'_>) {
        let entry = |key: &str| Some((key.to_owned(), params.meta.get(key)?.as_str()?.to_owned()));
        let carrier: HashMap<_, _> = ["traceparent", "tracestate"].into_iter().filter_map(entry).collect();
        let parent = TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier);
        if parent.span().span_context().is_valid() && span.set_parent(parent).is_ok() {
            span.add_link(Span::current().context().span().span_context().clone());
        }
    }

    pub(super) fn rename(span: &Span, method: &str, target: &str) {
        if !span.is_disabled() {
            span.context().span().update_name(format!("{method} {target}"));
        }
    }
}

#[cfg(not(feature = "opentelemetry"))]
mod trace {
    use super::{Params, Span};

    pub(super) fn continue_from(_: &Span, _: &Params<'_>) {}

    pub(super) fn rename(_: &Span, _: &str, _: &str) {}
}
