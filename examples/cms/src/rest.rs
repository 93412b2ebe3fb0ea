//! The REST API. It has no rules of its own: each handler names an action, and the server does the rest.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{StatusCode, request::Parts};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use mcp_core::action::{CallError, Dispatch};
use mcp_core::{CallerContext, Server};
use mcp_transport_http::Authenticator;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::identity::Login;

type Fields = Map<String, Value>;

pub(crate) fn router(server: Server, login: Arc<Login>) -> Router {
    Router::new()
        .route("/api/pages", get(list_pages))
        .route("/api/pages/{slug}", get(get_page).put(draft_page).delete(delete_page))
        .route("/api/pages/{slug}/publish", post(publish_page))
        .route("/api/design-tokens", get(list_design_tokens))
        .route("/api/design-tokens/{name}", put(set_design_token))
        .route("/api/tokens", post(create_token))
        .route("/api/tokens/{name}", delete(revoke_token))
        .route("/api/audit", get(list_audit))
        .with_state((server, login))
}

async fn list_pages(api: Api, Query(query): Query<HashMap<String, String>>) -> Response {
    respond(api.call("content_page_list").arguments(query)).await
}

async fn get_page(api: Api, Path(slug): Path<String>) -> Response {
    respond(api.call("content_page_get").arguments(json!({ "slug": slug }))).await
}

async fn draft_page(api: Api, Path(slug): Path<String>, Json(mut page): Json<Fields>) -> Response {
    page.insert("slug".into(), slug.into());
    respond(api.call("content_page_draft").arguments(page)).await
}

async fn publish_page(api: Api, Path(slug): Path<String>) -> Response {
    respond(api.call("content_page_publish").arguments(json!({ "slug": slug }))).await
}

#[derive(Deserialize)]
struct Deletion {
    #[serde(default)]
    confirm: bool,
}

async fn delete_page(api: Api, Path(slug): Path<String>, Query(deletion): Query<Deletion>) -> Response {
    let call = api.call("content_page_delete").arguments(json!({ "slug": slug }));
    respond(if deletion.confirm { call.confirmed("delete") } else { call }).await
}

async fn list_design_tokens(api: Api) -> Response {
    respond(api.call("design_token_list")).await
}

async fn set_design_token(api: Api, Path(name): Path<String>, Json(mut token): Json<Fields>) -> Response {
    token.insert("name".into(), name.into());
    respond(api.call("design_token_set").arguments(token)).await
}

async fn create_token(api: Api, Json(token): Json<Fields>) -> Response {
    respond(api.call("identity_token_create").arguments(token)).await
}

async fn revoke_token(api: Api, Path(name): Path<String>) -> Response {
    respond(api.call("identity_token_revoke").arguments(json!({ "name": name }))).await
}

async fn list_audit(api: Api, Query(query): Query<HashMap<String, String>>) -> Response {
    respond(api.call("administration_audit_list").arguments(query)).await
}

/// The actions, as the request's caller has them.
struct Api {
    server: Server,
    caller: CallerContext,
}

impl Api {
    fn call<'a>(&'a self, action: &'a str) -> Dispatch<'a> {
        self.server.dispatch(action, self.caller.clone()).route("rest")
    }
}

impl FromRequestParts<(Server, Arc<Login>)> for Api {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, state: &(Server, Arc<Login>)) -> Result<Self, Response> {
        let (server, login) = state;
        match login.authenticate(request).await {
            Ok(Some(caller)) => Ok(Self { server: server.clone(), caller }),
            Ok(None) => {
                let message = "Send a valid token, in the header `Authorization: Bearer TOKEN`.";
                Err(([(WWW_AUTHENTICATE, "Bearer")], problem(StatusCode::UNAUTHORIZED, message))
                    .into_response())
            }
            Err(error) => {
                tracing::error!(%error, "refused a request");
                Err(problem(StatusCode::SERVICE_UNAVAILABLE, "Tokens cannot be checked now."))
            }
        }
    }
}

async fn respond(call: Dispatch<'_>) -> Response {
    match call.run::<Value>().await {
        Ok(done) => {
            let audit_id = AppendHeaders(done.audit_id.map(|id| ("x-audit-id", id)));
            match done.value {
                Value::Null => (StatusCode::NO_CONTENT, audit_id).into_response(),
                value => (audit_id, Json(value)).into_response(),
            }
        }
        Err(error) => refuse(&error),
    }
}

fn refuse(error: &CallError) -> Response {
    let status = match error {
        CallError::NotFound | CallError::Failed { code: Some("not_found"), .. } => StatusCode::NOT_FOUND,
        CallError::Failed { code: Some("exists"), .. } => StatusCode::CONFLICT,
        CallError::Failed { .. } => StatusCode::UNPROCESSABLE_ENTITY,
        CallError::InvalidArguments(_) => StatusCode::BAD_REQUEST,
        CallError::ScopeInsufficient { .. } | CallError::Denied(_) => StatusCode::FORBIDDEN,
        CallError::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
        CallError::NeedsInput(_) => {
            return problem(StatusCode::CONFLICT, "Repeat this with `?confirm=true`.");
        }
        CallError::RateLimited { retry_after } => {
            let wait = [(RETRY_AFTER, retry_after.as_secs_f64().ceil().to_string())];
            return (wait, problem(StatusCode::TOO_MANY_REQUESTS, &error.to_string())).into_response();
        }
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    problem(status, &error.to_string())
}

fn problem(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "error": message }))).into_response()
}
