//! The site's own login: one admin, known by a bearer token.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

/// Who is signed in. A request from a visitor has none.
#[derive(Clone)]
pub(crate) struct User {
    pub(crate) name: &'static str,
    pub(crate) role: &'static str,
}

/// Adds the [`User`] to a request that has the admin's token.
///
/// A wrong token is refused rather than served as a visitor, so that a typo shows at once.
pub(crate) async fn authenticate(
    State(admin_token): State<Arc<str>>,
    mut request: Request,
    next: Next,
) -> Response {
    if let Some(credentials) = request.headers().get(header::AUTHORIZATION) {
        let (scheme, token) = credentials.to_str().unwrap_or_default().split_once(' ').unwrap_or_default();
        let is_admin = bool::from(token.trim().as_bytes().ct_eq(admin_token.as_bytes()));
        if !(scheme.eq_ignore_ascii_case("bearer") && is_admin) {
            return unauthorized();
        }
        request.extensions_mut().insert(User { name: "admin", role: "admin" });
    }
    next.run(request).await
}

/// Lets only the admin through.
pub(crate) async fn require_admin(request: Request, next: Next) -> Response {
    match request.extensions().get::<User>() {
        Some(User { role: "admin", .. }) => next.run(request).await,
        _ => unauthorized(),
    }
}

fn unauthorized() -> Response {
    let message = "Expected the header `Authorization: Bearer TOKEN`, with the admin token.\n";
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message).into_response()
}
