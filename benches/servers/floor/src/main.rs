//! The floor: reads each request's body and answers with the bytes that it was given on standard input.

use std::io;

use axum::{Router, body::Bytes, http::HeaderValue, http::header::CONTENT_TYPE, routing::post};

#[tokio::main]
async fn main() -> io::Result<()> {
    let reply: &'static str = io::read_to_string(io::stdin())?.leak();
    let answer = move |_body: Bytes| async move {
        ([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], reply)
    };
    fixture::serve(Router::new().route("/mcp", post(answer))).await
}
