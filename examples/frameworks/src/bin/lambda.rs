//! An MCP endpoint on AWS Lambda, behind API Gateway (REST or HTTP) or a function URL.
//!
//! `ADMIN_TOKEN` is the admin's bearer token. Set `INVOKE_MODE=RESPONSE_STREAM` if the function's URL has that
//! invoke mode.

use std::convert::Infallible;
use std::env;

use frameworks::{Login, WrongToken};
use http_body::Body;
use http_body_util::Either;
use lambda_http::http::{HeaderMap, HeaderValue, StatusCode, header};
use lambda_http::tower::ServiceExt;
use lambda_http::{Request, Response, service_fn};
use mcp_transport_http::{McpBody, McpHttp};

#[tokio::main]
async fn main() -> Result<(), lambda_http::Error> {
    let (_, mcp) = frameworks::endpoint()?;
    let login = Login::new(env::var("ADMIN_TOKEN").ok().as_deref());
    let service = service_fn(|request| route(&mcp, &login, request));
    if env::var("INVOKE_MODE").is_ok_and(|mode| mode == "RESPONSE_STREAM") {
        lambda_http::run_with_streaming_response(service.map_response(never_empty)).await
    } else {
        lambda_http::run(service.map_request(without_streams)).await
    }
}

/// A buffered reply reaches the client only when it has ended. So whatever needs a stream, such as a question
/// to the client, should fail at once instead of waiting for the function's timeout.
pub(crate) fn without_streams(mut request: Request) -> Request {
    request.headers_mut().insert(header::ACCEPT, HeaderValue::from_static("application/json"));
    request
}

/// A function URL can leave a streamed reply open for minutes if it has no body. Clients ignore this one.
fn never_empty(mut response: Response<McpBody>) -> Response<Either<McpBody, String>> {
    if response.status() == StatusCode::NO_CONTENT {
        *response.status_mut() = StatusCode::OK;
    }
    response
        .map(|body| if body.is_end_stream() { Either::Right("\n".to_owned()) } else { Either::Left(body) })
}

pub(crate) async fn route(
    mcp: &McpHttp,
    login: &Login,
    mut request: Request,
) -> Result<Response<McpBody>, Infallible> {
    match login.user(request.headers().get(header::AUTHORIZATION)) {
        Ok(Some(user)) => drop(request.extensions_mut().insert(user)),
        Ok(None) => {}
        Err(WrongToken) => {
            let mut response = Response::default();
            *response.status_mut() = StatusCode::UNAUTHORIZED;
            return Ok(response);
        }
    }
    // The gateway has chosen which paths come here, and may have put its stage in front of them.
    let mut response = if request.uri().path().ends_with(mcp.metadata_path()) {
        mcp.metadata().handle(request).await
    } else {
        mcp.handle(request).await
    };
    join_challenges(response.headers_mut());
    Ok(response)
}

/// `lambda_http` gives an HTTP API or a function URL only the first line of a repeated header, and an endpoint
/// with two schemes sends a challenge for each.
fn join_challenges(headers: &mut HeaderMap) {
    let all: Vec<_> = headers.get_all(header::WWW_AUTHENTICATE).iter().map(HeaderValue::as_bytes).collect();
    if all.len() > 1 {
        let joined = all.join(&b", "[..]).try_into().expect("each part is valid");
        headers.insert(header::WWW_AUTHENTICATE, joined);
    }
}
