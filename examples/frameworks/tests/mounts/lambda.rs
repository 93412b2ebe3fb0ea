//! The `lambda` program itself, run against a stand-in for Lambda's runtime API.

use std::future::pending;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::{Json, Router, routing};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::process::Command;
use tokio::sync::mpsc;

use crate::client::{ADMIN, TOKEN, call, in_time, post, text};
use crate::gateway::Gateway;

/// What the program posts back for the admin's call of `admin_info`.
async fn invoke(gateway: Gateway, mode: &str) -> Bytes {
    let (request, ()) = post("/mcp").header("authorization", ADMIN).body(()).unwrap().into_parts();
    let event = Arc::new(Mutex::new(Some(gateway.event(&request, call("admin_info", json!({})).as_bytes()))));
    let next = move || async move {
        let Some(event) = event.lock().unwrap().take() else { return pending().await };
        (
            [("lambda-runtime-aws-request-id", "1"), ("lambda-runtime-deadline-ms", "4102444800000")],
            Json(event),
        )
    };
    let (results, mut result) = mpsc::unbounded_channel();
    let respond = move |body: Bytes| async move {
        results.send(body).unwrap();
        StatusCode::ACCEPTED
    };
    let api = Router::new()
        .route("/2018-06-01/runtime/invocation/next", routing::get(next))
        .route("/2018-06-01/runtime/invocation/1/response", routing::post(respond));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();

    let _function = Command::new(env!("CARGO_BIN_EXE_lambda"))
        .env("AWS_LAMBDA_RUNTIME_API", listener.local_addr().unwrap().to_string())
        .env("AWS_LAMBDA_FUNCTION_NAME", "mcp")
        .env("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "128")
        .env("AWS_LAMBDA_FUNCTION_VERSION", "1")
        .env("ADMIN_TOKEN", TOKEN)
        .env("INVOKE_MODE", mode)
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    tokio::spawn(axum::serve(listener, api).into_future());
    result.recv().await.unwrap()
}

fn assert_admin_info(body: &str) {
    assert!(text(&serde_json::from_str(body).unwrap()).ends_with("for admin"), "{body}");
}

#[tokio::test]
async fn the_program_answers_each_kind_of_event() {
    in_time(async {
        for gateway in [Gateway::RestApi, Gateway::HttpApi, Gateway::Url] {
            let response =
                gateway.response(&serde_json::from_slice(&invoke(gateway, "BUFFERED").await).unwrap());
            assert_eq!(response.status(), 200, "{gateway:?}");
            assert_admin_info(response.body());
        }
    })
    .await;
}

#[tokio::test]
async fn the_program_streams_its_response() {
    in_time(async {
        let result = invoke(Gateway::StreamingUrl, "RESPONSE_STREAM").await;
        let (prelude, body) = str::from_utf8(&result).unwrap().split_once(&"\0".repeat(8)).unwrap();
        let prelude: Value = serde_json::from_str(prelude).unwrap();
        assert_eq!(prelude["statusCode"], 200);
        assert_eq!(prelude["headers"]["content-type"], "application/json");
        assert_admin_info(body);
    })
    .await;
}
