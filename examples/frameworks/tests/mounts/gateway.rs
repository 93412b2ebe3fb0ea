//! A stand-in for what is in front of a Lambda function: it makes an event of each HTTP request.

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::DefaultBodyLimit;
use axum::http::Response;
use axum::http::request::Parts;
use base64::prelude::{BASE64_STANDARD, Engine};
use frameworks::Login;
use lambda_http::tower::ServiceExt;
use lambda_http::{Adapter, Context, LambdaEvent, StreamAdapter, service_fn};
use mcp_transport_http::McpHttp;
use serde_json::{Map, Value, json};

use crate::bin::lambda::{route, without_streams};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gateway {
    RestApi,
    HttpApi,
    Url,
    StreamingUrl,
}

impl Gateway {
    /// Both APIs are deployed to the stage `prod`. The REST API has payload format 1.0, and the others 2.0.
    pub(crate) fn event(self, request: &Parts, body: &[u8]) -> Value {
        let (method, path) = (request.method.as_str(), request.uri.path());
        let query = request.uri.query().unwrap_or_default();
        let headers = |present: fn(Vec<&str>) -> Value| -> Map<_, _> {
            let values = |name| request.headers.get_all(name).iter().map(|value| value.to_str().unwrap());
            request.headers.keys().map(|name| (name.to_string(), present(values(name).collect()))).collect()
        };
        if self == Self::RestApi {
            let pairs = || query.split('&').filter_map(|pair| pair.split_once('='));
            return json!({
                "resource": "/{proxy+}", "path": path, "httpMethod": method,
                "headers": headers(|values| json!(values.last())),
                "multiValueHeaders": headers(|values| json!(values)),
                "queryStringParameters": pairs().collect::<Value>(),
                "multiValueQueryStringParameters": pairs().map(|(key, value)| (key, [value])).collect::<Value>(),
                "requestContext": {
                    "apiId": "api", "stage": "prod", "httpMethod": method, "path": format!("/prod{path}"),
                    "requestTimeEpoch": 0, "identity": { "sourceIp": "192.0.2.1" },
                },
                "body": (!body.is_empty()).then(|| str::from_utf8(body).unwrap()), "isBase64Encoded": false,
            });
        }
        // Either can send a body in either form.
        let (stage, path, body, encoded) = match self {
            Self::HttpApi => {
                ("prod", format!("/prod{path}"), str::from_utf8(body).unwrap().to_owned(), false)
            }
            _ => ("$default", path.to_owned(), BASE64_STANDARD.encode(body), true),
        };
        json!({
            "version": "2.0", "routeKey": "$default", "rawPath": path, "rawQueryString": query,
            "headers": headers(|values| json!(values.join(","))),
            "requestContext": {
                "apiId": "api", "stage": stage, "routeKey": "$default", "timeEpoch": 0,
                "http": { "method": method, "path": path, "protocol": "HTTP/1.1", "sourceIp": "192.0.2.1" },
            },
            "body": body, "isBase64Encoded": encoded,
        })
    }

    /// The HTTP response that a function's buffered result stands for.
    pub(crate) fn response(self, result: &Value) -> Response<String> {
        let mut response = Response::builder().status(result["statusCode"].to_string().as_str());
        let headers = if self == Self::RestApi { "multiValueHeaders" } else { "headers" };
        for (name, values) in result[headers].as_object().unwrap() {
            for value in values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice) {
                response = response.header(name, value.as_str().unwrap());
            }
        }
        // A REST API would pass base64 on undecoded, unless it had binary media types.
        assert_eq!(result["isBase64Encoded"], false);
        response.body(result["body"].as_str().unwrap_or_default().to_owned()).unwrap()
    }
}

/// Gives each event to the example's function, through the adapters that `lambda_http` runs it with.
pub(crate) fn app(gateway: Gateway, mcp: McpHttp, login: Login) -> Router {
    let function = service_fn(move |request| {
        let (mcp, login) = (mcp.clone(), login.clone());
        async move { route(&mcp, &login, request).await }
    });
    let invoke = move |request: Parts, body: Bytes| async move {
        let event = serde_json::from_str(&gateway.event(&request, &body).to_string()).unwrap();
        let event = LambdaEvent::new(event, Context::default());
        if gateway != Gateway::StreamingUrl {
            let Ok(result) = Adapter::from(function.map_request(without_streams)).oneshot(event).await;
            return gateway.response(&json!(result)).map(Body::from);
        }
        let Ok(result) = StreamAdapter::from(function).oneshot(event).await;
        let mut response = Response::new(Body::from_stream(result.stream));
        *response.status_mut() = result.metadata_prelude.status_code;
        *response.headers_mut() = result.metadata_prelude.headers;
        response
    };
    Router::new().fallback(invoke).layer(DefaultBodyLimit::disable())
}
