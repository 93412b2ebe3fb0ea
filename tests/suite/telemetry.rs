//! Spans as OpenTelemetry exports them, and metrics as a recorder gets them.

use std::sync::{Arc, Mutex};

use mcp_core::{McpContext, ToolError, mcp_provider};
use metrics::{Counter, Gauge, Histogram, Key, KeyName, Metadata, Recorder, SharedString, Unit};
use opentelemetry::trace::{SpanKind, Status, TracerProvider};
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SdkTracerProvider, SpanData, SpanExporter};
use serde_json::json;
use tracing::Instrument;
use tracing_subscriber::layer::SubscriberExt;

use crate::log::logged;
use crate::wire::Client;

struct Site;

#[mcp_provider]
impl Site {
    #[mcp_tool]
    async fn check(&self, fail: bool, context: &McpContext) -> Result<(), ToolError> {
        context.progress(1, None, "");
        tokio::task::yield_now().await;
        if fail { Err(ToolError::new("no")) } else { Ok(()) }
    }

    #[mcp_tool(required_role = "admin")]
    fn hidden(&self) {}

    #[mcp_resource(uri = "site://pages/{name}")]
    fn page(&self, name: String) -> String {
        name
    }
}

#[derive(Clone, Debug, Default)]
struct Exported(Arc<Mutex<Vec<SpanData>>>);

impl SpanExporter for Exported {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        self.0.lock().unwrap().extend(batch);
        Ok(())
    }
}

/// The spans that end during `work`, which runs in the span of a host's HTTP layer. That one comes last.
async fn spans(work: impl Future) -> Vec<SpanData> {
    // With the shared subscriber in place, no other test's thread can cache our spans as disabled.
    logged(async {}).await;
    let exported = Exported::default();
    let provider = SdkTracerProvider::builder().with_simple_exporter(exported.clone()).build();
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("test"));
    let _default = tracing::subscriber::set_default(tracing_subscriber::registry().with(layer));
    work.instrument(tracing::info_span!("http")).await;
    exported.0.lock().unwrap().clone()
}

fn attribute(span: &SpanData, key: &str) -> Option<String> {
    span.attributes
        .iter()
        .find(|attribute| attribute.key.as_str() == key)
        .map(|found| found.value.to_string())
}

#[tokio::test]
async fn a_span_continues_the_trace_of_the_client_and_lasts_as_long_as_its_stream() {
    let meta = json!({ "progressToken": 1, "traceparent": "00-0123456789abcdef0123456789abcdef-0011223344556677-01" });
    let params = json!({ "name": "check", "arguments": { "fail": true }, "_meta": meta });
    let [span, http] = &spans(Client::of(Site).request("tools/call", params)).await[..] else { panic!() };

    assert_eq!((&*span.name, &span.span_kind), ("tools/call check", &SpanKind::Server));
    assert_eq!(span.span_context.trace_id().to_string(), "0123456789abcdef0123456789abcdef");
    assert_eq!(span.parent_span_id.to_string(), "0011223344556677");
    assert_eq!(span.links.links[0].span_context.span_id(), http.span_context.span_id());
    assert!(matches!(span.status, Status::Error { .. }));
    let expected = [
        ("mcp.method.name", "tools/call"),
        ("mcp.protocol.version", "2026-07-28"),
        ("gen_ai.operation.name", "execute_tool"),
        ("gen_ai.tool.name", "check"),
        ("jsonrpc.request.id", "1"),
        ("error.type", "tool_error"),
    ];
    for (key, value) in expected {
        assert_eq!(attribute(span, key).as_deref(), Some(value), "{key}");
    }
}

#[tokio::test]
async fn without_a_usable_traceparent_the_parent_is_the_span_of_the_host() {
    let params = json!({ "name": "hidden", "_meta": { "traceparent": "nonsense" } });
    let [span, http] = &spans(Client::of(Site).request("tools/call", params)).await[..] else { panic!() };
    assert_eq!((&*span.name, span.parent_span_id), ("tools/call", http.span_context.span_id()));
    assert_eq!(attribute(span, "rpc.response.status_code").as_deref(), Some("-32602"));
}

#[derive(Default)]
struct Series(Mutex<Vec<String>>);

impl Series {
    fn note(&self, key: &Key) {
        self.0.lock().unwrap().push(key.labels().fold(key.name().to_owned(), |all, l| all + " " + l.value()));
    }
}

impl Recorder for Series {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        self.note(key);
        Counter::noop()
    }

    fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
        Gauge::noop()
    }

    fn register_histogram(&self, key: &Key, _: &Metadata<'_>) -> Histogram {
        self.note(key);
        Histogram::noop()
    }
}

#[tokio::test]
async fn each_request_is_counted_and_timed_and_no_label_is_the_clients_own() {
    let series = Series::default();
    let _default = metrics::set_default_local_recorder(&series);
    let client = Client::of(Site);
    client.call("check", json!({ "fail": false })).await;
    client.call("check", json!({ "fail": true })).await;
    client.call("made_up", json!({})).await;
    client.call("hidden", json!({})).await;
    client.request("resources/read", json!({ "uri": "site://pages/made-up" })).await;
    client.request("made/up", json!({})).await;
    client.header("mcp-protocol-version", "made-up").request("tools/list", json!({})).await;

    let labels = [
        "tools/call 2026-07-28 check",
        "tools/call 2026-07-28 check tool_error",
        "tools/call 2026-07-28 -32602",
        "tools/call 2026-07-28 -32602",
        "resources/read 2026-07-28 site://pages/{name}",
        "_OTHER 2026-07-28 -32601",
        "tools/list -32020",
    ];
    let both =
        labels.map(|l| [format!("mcp.server.operations {l}"), format!("mcp.server.operation.duration {l}")]);
    assert_eq!(*series.0.lock().unwrap(), both.concat());
}
