//! Any values for the headers of one correct call, as lines of `NAME:VALUE`.
//!
//! The tool runs only if the type is JSON, the origin is allowed and each mirrored header says what the body
//! says. Whatever the values, a refusal is JSON-RPC with a status below 500, and only the listed origin may
//! send cookies.
#![no_main]

use std::net::IpAddr;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use fuzz::{block_on, server, stateless};
use http::{HeaderMap, HeaderName, HeaderValue, Request};
use http_body_util::{BodyExt, Full};
use mcp_core::mcp_provider;
use mcp_transport_http::McpHttp;
use serde_json::{Value, json};

const LISTED: &str = "app.test";
const CORRECT: [(&str, &str); 6] = [
    ("content-type", "application/json"),
    ("mcp-protocol-version", "2026-07-28"),
    ("mcp-method", "tools/call"),
    ("mcp-name", "run"),
    ("mcp-param-s", "eu"),
    ("mcp-param-n", "42"),
];

struct Routed;

#[mcp_provider]
impl Routed {
    #[mcp_tool]
    fn run(&self, #[mcp_param(header = "S")] s: &str, #[mcp_param(header = "N")] n: u8) -> String {
        format!("ran {s} {n}")
    }
}

static ENDPOINT: LazyLock<McpHttp> = LazyLock::new(|| {
    let endpoint = McpHttp::builder(server(Routed).build().unwrap());
    endpoint.allow_origins([format!("https://{LISTED}")]).allow_credentials().build().unwrap()
});

fn headers(input: &[u8]) -> HeaderMap {
    let line = |line: &[u8]| {
        let (name, value) = line.split_at(line.iter().position(|byte| *byte == b':')?);
        Some((HeaderName::from_bytes(name).ok()?, HeaderValue::from_bytes(&value[1..]).ok()?))
    };
    let mut headers: HeaderMap = input.split(|byte| *byte == b'\n').filter_map(line).collect();
    for (name, value) in CORRECT {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    headers
}

fn says(sent: &HeaderValue, expected: &str) -> bool {
    let sent = sent.to_str().unwrap().trim();
    let encoded = sent.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?="));
    let sent = encoded.map_or(sent.into(), |text| String::from_utf8(STANDARD.decode(text).unwrap()).unwrap());
    sent == expected || sent.parse::<f64>().is_ok_and(|number| expected.parse() == Ok(number))
}

/// The host that a browser would see in an origin.
fn host(origin: &HeaderValue) -> String {
    let (_, authority) = origin.to_str().unwrap().trim().split_once("://").unwrap();
    let host = match authority.strip_prefix('[') {
        Some(address) => address.split(']').next(),
        None => authority.split([':', '/', '\\', '?', '#']).next(),
    };
    host.unwrap().to_lowercase()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let sent = headers(input);
    let call = stateless("tools/call", json!({ "name": "run", "arguments": { "s": "eu", "n": 42 } }));
    let mut request = Request::post("/").body(Full::new(Bytes::from(call))).unwrap();
    *request.headers_mut() = sent.clone();
    let (response, body) = block_on(ENDPOINT.handle(request)).into_parts();
    let body = String::from_utf8(block_on(body.collect()).unwrap().to_bytes().into()).unwrap();

    if response.headers.contains_key("access-control-allow-credentials") {
        assert_eq!(host(&sent["origin"]), LISTED);
    }
    if response.status != 200 {
        assert!(response.status.is_client_error(), "{body}");
        return assert!(serde_json::from_str::<Value>(&body).unwrap()["error"]["code"].is_i64());
    }
    assert!(body.contains("ran eu 42"), "{body}");
    let kind = String::from_utf8_lossy(sent["content-type"].as_bytes()).to_lowercase();
    assert_eq!(kind.split(';').next().unwrap().trim(), "application/json");
    for (name, expected) in &CORRECT[1..] {
        assert!(sent.get_all(*name).iter().all(|value| says(value, expected)), "{name}");
    }
    if let Some(host) = sent.get("origin").map(host) {
        let local = host.rsplit('.').next() == Some("localhost");
        assert!(host == LISTED || local || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback()), "{host}");
    }
});
