//! A client of both APIs.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request, Response};
use ureq::{Agent, Body};

const STATELESS: &str = "2026-07-28";

#[derive(Clone)]
pub(crate) struct Client {
    url: String,
    headers: HeaderMap,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) json: Value,
}

impl Client {
    pub(crate) fn new(url: &str) -> Self {
        Self { url: url.to_owned(), headers: HeaderMap::new() }.header("content-type", "application/json")
    }

    pub(crate) fn header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    pub(crate) fn token(&self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    /// This client, at the address of `other`.
    pub(crate) fn at(&self, other: &Self) -> Self {
        Self { url: other.url.clone(), ..self.clone() }
    }

    /// Has the admin make a token, and returns a client with it.
    pub(crate) fn grant(&self, name: &str, scopes: &[&str]) -> Self {
        let reply = self.send("POST /api/tokens", json!({ "name": name, "scopes": scopes }));
        self.token(reply.json["token"].as_str().unwrap_or_else(|| panic!("{reply:?}")))
    }

    pub(crate) fn draft(&self, slug: &str, body: &str) -> Reply {
        self.send(&format!("PUT /api/pages/{slug}"), json!({ "title": "Title", "body": body }))
    }

    /// `line` is a method and a path.
    pub(crate) fn ask(&self, line: &str) -> Reply {
        self.send(line, Value::Null)
    }

    pub(crate) fn send(&self, line: &str, body: Value) -> Reply {
        read(self.open(line, &body))
    }

    /// An MCP request of the revision that needs no session.
    pub(crate) fn rpc(&self, method: &str, params: Value) -> Reply {
        read(self.open_rpc(method, params))
    }

    pub(crate) fn call(&self, tool: &str, arguments: Value) -> Value {
        self.rpc("tools/call", json!({ "name": tool, "arguments": arguments })).json
    }

    /// The `key` of each of the tools or resources that this caller sees.
    pub(crate) fn listed(&self, kind: &str, key: &str) -> Vec<String> {
        let list = self.rpc(&format!("{kind}/list"), json!({})).json["result"][kind].take();
        list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
    }

    /// A resource's text, if this caller finds it.
    pub(crate) fn resource(&self, uri: &str) -> Option<String> {
        let reply = self.rpc("resources/read", json!({ "uri": uri }));
        reply.json["result"]["contents"][0]["text"].as_str().map(str::to_owned)
    }

    /// The messages that follow a subscription to `uri`.
    pub(crate) fn listen(&self, uri: &str) -> impl Iterator<Item = Value> + use<> {
        let params = json!({ "notifications": { "resourceSubscriptions": [uri] } });
        let stream = BufReader::new(self.open_rpc("subscriptions/listen", params).into_body().into_reader());
        let mut messages = stream.lines().filter_map(|line| {
            line.unwrap().strip_prefix("data:").map(|data| serde_json::from_str::<Value>(data).unwrap())
        });
        assert_eq!(
            messages.next().unwrap()["params"]["notifications"]["resourceSubscriptions"],
            json!([uri])
        );
        messages
    }

    fn open_rpc(&self, method: &str, mut params: Value) -> Response<Body> {
        let meta = &mut params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = STATELESS.into();
        meta["io.modelcontextprotocol/clientCapabilities"]["elicitation"] = json!({ "form": {} });
        let mut client = self.header("mcp-protocol-version", STATELESS).header("mcp-method", method);
        if let Some(name) = ["name", "uri", "taskId"].into_iter().find_map(|key| params[key].as_str()) {
            client = client.header("mcp-name", name);
        }
        client.open("POST /mcp", &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
    }

    fn open(&self, line: &str, body: &Value) -> Response<Body> {
        let (method, path) = line.split_once(' ').unwrap();
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let mut request = Request::builder().method(method).uri(self.url.clone() + path).body(body).unwrap();
        *request.headers_mut() = self.headers.clone();
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        config.timeout_global(Some(Duration::from_secs(60))).build().new_agent().run(request).unwrap()
    }
}

fn read(response: Response<Body>) -> Reply {
    let (parts, mut body) = response.into_parts();
    let text = body.read_to_string().unwrap();
    let json = serde_json::from_str(&text).unwrap_or(Value::String(text));
    Reply { status: parts.status.as_u16(), headers: parts.headers, json }
}
