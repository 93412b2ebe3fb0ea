//! One request of the test client, with the questions that it brings, in either era.

use serde_json::{Map, Value, json};

use super::{TestClient, TestError};
use crate::envelope::{Body, Incoming, Reply};
use crate::server::Endpoint;

pub(super) struct Exchange<'a> {
    client: &'a TestClient,
    session: Option<String>,
    /// Each is given once, so that a question which keeps coming back cannot make a test hang.
    answers: Map<String, Value>,
}

impl<'a> Exchange<'a> {
    pub(super) fn new(client: &'a TestClient) -> Self {
        Self { client, session: None, answers: client.answers.clone() }
    }

    pub(super) async fn request(mut self, method: &str, mut params: Value) -> Result<Value, TestError> {
        let (revision, can_answer) = (self.client.revision, !self.answers.is_empty());
        let capabilities =
            if can_answer { json!({ "elicitation": { "form": {}, "url": {} } }) } else { json!({}) };
        if !revision.has_handshake() {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!(revision);
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities;
        } else if can_answer {
            let terms = json!({ "protocolVersion": revision, "capabilities": capabilities });
            self.session = self.send(request("initialize", &terms)).await.session;
        }
        loop {
            let mut result = self.round(request(method, &params)).await?;
            if result["resultType"] != "input_required" {
                return Ok(result);
            }
            let names = result["inputRequests"].as_object().into_iter().flat_map(Map::keys);
            let answers = names.map(|name| Ok((name.clone(), self.answer(name)?)));
            params["inputResponses"] = answers.collect::<Result<Map<_, _>, TestError>>()?.into();
            params["requestState"] = result["requestState"].take();
        }
    }

    /// Sends a request, and answers the server's own until the reply comes.
    async fn round(&mut self, request: Value) -> Result<Value, TestError> {
        let unanswered = || TestError::Rejected("the request has no reply".to_owned());
        let mut messages = match self.send(request).await.body {
            Body::Json(json) => return outcome(parse(&json)?),
            Body::Stream(messages) => messages,
            Body::Empty => return Err(unanswered()),
        };
        while let Some(json) = messages.next().await {
            let message = parse(&json)?;
            if message.get("method").is_none() {
                return outcome(message);
            }
            if let Some((_, name)) = message["id"].as_str().and_then(|id| id.split_once(':')) {
                let result = self.answer(name)?;
                self.send(json!({ "jsonrpc": "2.0", "id": message["id"], "result": result })).await;
            }
        }
        Err(unanswered())
    }

    fn answer(&mut self, name: &str) -> Result<Value, TestError> {
        self.answers.remove(name).ok_or_else(|| TestError::Unanswered(name.to_owned()))
    }

    async fn send(&self, message: Value) -> Reply {
        let (client, message) = (self.client, message.to_string());
        let mut incoming = Incoming::new(message.as_bytes(), client.caller.clone());
        incoming.revision = Some(client.revision.as_str());
        incoming.session = self.session.as_deref();
        incoming.extensions = client.extensions.clone();
        incoming.streams = true;
        Endpoint::new(client.server.clone()).answer(incoming).await
    }
}

fn request(method: &str, params: &Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

fn parse(json: &[u8]) -> Result<Value, TestError> {
    serde_json::from_slice(json)
        .map_err(|error| TestError::Rejected(format!("the reply is not JSON: {error}")))
}

fn outcome(mut reply: Value) -> Result<Value, TestError> {
    let Some(code) = reply["error"]["code"].as_i64() else { return Ok(reply["result"].take()) };
    let message = reply["error"]["message"].as_str().unwrap_or_default().to_owned();
    Err(TestError::Rpc { code, message, data: reply["error"]["data"].take() })
}
