//! Reads a response's messages one at a time, for tests that act while a stream is open.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use axum::body::{Body, HttpBody};
use axum::http::Response;
use serde_json::{Value, json};

use crate::wire::Client;

pub struct Events {
    pub is_stream: bool,
    body: Body,
    ready: VecDeque<Value>,
}

impl Events {
    pub async fn request(client: &Client, method: &str, params: Value) -> Self {
        Self::new(client.open(client.message(method, params)).await)
    }

    /// An older client's stream of changes.
    pub async fn get(client: &Client) -> Self {
        Self::new(client.exchange(client.prepare("GET", &json!(null), Body::empty())).await)
    }

    fn new(response: Response<Body>) -> Self {
        let is_stream =
            response.headers().get("content-type").is_some_and(|kind| kind == "text/event-stream");
        Self { is_stream, body: response.into_body(), ready: VecDeque::new() }
    }

    /// The next piece of the body, comments and all.
    pub async fn chunk(&mut self) -> Option<String> {
        let frame = poll_fn(|cx| Pin::new(&mut self.body).poll_frame(cx)).await?;
        Some(String::from_utf8(frame.unwrap().into_data().unwrap().into()).unwrap())
    }

    fn take_in(&mut self, chunk: &str) {
        let messages = chunk
            .lines()
            .filter_map(|line| if self.is_stream { line.strip_prefix("data: ") } else { Some(line) });
        self.ready.extend(messages.map(|json| serde_json::from_str::<Value>(json).unwrap()));
    }

    pub async fn next(&mut self) -> Option<Value> {
        while self.ready.is_empty() {
            let chunk = self.chunk().await?;
            self.take_in(&chunk);
        }
        self.ready.pop_front()
    }

    /// All that comes until the body ends.
    pub async fn rest(&mut self) -> Vec<Value> {
        let mut rest = Vec::new();
        while let Some(message) = self.next().await {
            rest.push(message);
        }
        rest
    }

    /// All that can be read without waiting. It shows too that nothing was sent.
    pub fn so_far(&mut self) -> Vec<Value> {
        let poll = |events: &mut Self| pin!(events.chunk()).poll(&mut Context::from_waker(Waker::noop()));
        while let Poll::Ready(Some(chunk)) = poll(self) {
            self.take_in(&chunk);
        }
        self.ready.drain(..).collect()
    }
}

/// The text at `pointer` in each of `items`, or "" where there is none.
pub fn each<'a>(items: impl IntoIterator<Item = &'a Value>, pointer: &str) -> Vec<String> {
    let text = |item: &Value| item.pointer(pointer).and_then(Value::as_str).unwrap_or("").to_owned();
    items.into_iter().map(text).collect()
}
