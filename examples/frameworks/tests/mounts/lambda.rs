//! The `lambda` program itself, run against a stand-in for Lambda's runtime API.

use std::future::pending;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::request::Builder;
use axum::{Json, Router, routing};
use mcp_core::{CallerContext, Server};
use mcp_transport_http::{BasicAuth, BearerTokens, McpHttp};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::process::Command;
use tokio::sync::mpsc;

use crate::client::{ADMIN, TOKEN, call, in_time, post, request, text};
use crate::gateway::{self, Gateway};
use crate::launch::listening;

fn event(gateway: Gateway, head: Builder, body: &str) -> Value {
    gateway.event(&head.body(()).unwrap().into_parts().0, body.as_bytes())
}

fn admin_info(gateway: Gateway) -> Value {
    event(gateway, post("/mcp").header("authorization", ADMIN), &call("admin_info", json!({})))
}

/// What the program posts back.
async fn invoke(event: Value, mode: &str) -> Bytes {
    let event = Arc::new(Mutex::new(Some(event)));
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

/// The prelude and the body of a streamed response.
async fn stream(event: Value) -> (Value, String) {
    let result = invoke(event, "RESPONSE_STREAM").await;
    let (prelude, body) = str::from_utf8(&result).unwrap().split_once(&"\0".repeat(8)).unwrap();
    (serde_json::from_str(prelude).unwrap(), body.to_owned())
}

fn assert_admin_info(body: &str) {
    assert!(text(&serde_json::from_str(body).unwrap()).ends_with("for admin"), "{body}");
}

#[tokio::test]
async fn the_program_answers_each_kind_of_event() {
    in_time(async {
        for gateway in [Gateway::RestApi, Gateway::HttpApi, Gateway::Url] {
            let response = gateway
                .response(&serde_json::from_slice(&invoke(admin_info(gateway), "BUFFERED").await).unwrap());
            assert_eq!(response.status(), 200, "{gateway:?}");
            assert_admin_info(response.body());
        }
    })
    .await;
}

#[tokio::test]
async fn the_program_streams_its_response() {
    in_time(async {
        let (prelude, body) = stream(admin_info(Gateway::StreamingUrl)).await;
        assert_eq!(prelude["statusCode"], 200);
        assert_eq!(prelude["headers"]["content-type"], "application/json");
        assert_admin_info(&body);
    })
    .await;
}

#[tokio::test]
async fn no_streamed_response_is_empty() {
    in_time(async {
        let notification = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
        for (head, body, status) in [
            (post("/mcp"), notification, 202),
            (post("/mcp").header("authorization", "Bearer wrong"), notification, 401),
            (request("OPTIONS", "/mcp"), "", 200),
        ] {
            let (prelude, body) = stream(event(Gateway::StreamingUrl, head, body)).await;
            assert_eq!((&prelude["statusCode"], &*body), (&json!(status), "\n"));
        }
    })
    .await;
}

#[tokio::test]
async fn every_challenge_gets_through_an_http_api() {
    in_time(async {
        let site = listening(async |listener, _, login, stopped| {
            let ada = CallerContext::authenticated("ada");
            let mcp = McpHttp::builder(Server::builder("site", "1.0.0").build()?)
                .authenticator(BearerTokens::new().token("secret", ada.clone()))
                .authenticator(BasicAuth::new().user("ada", "secret", ada))
                .require_authentication();
            let app = gateway::app(Gateway::HttpApi, mcp.build()?, login);
            Ok(axum::serve(listener, app).with_graceful_shutdown(stopped).await?)
        })
        .await;
        let reply = site.client.send(post("/mcp"), "{}").await;
        assert_eq!(
            reply.header("www-authenticate"),
            r#"Bearer realm="mcp", Basic realm="mcp", charset="UTF-8""#
        );
    })
    .await;
}
