//! The host's own login: one admin, known by a bearer token. It knows nothing of MCP.

use std::fmt;
use std::sync::Arc;

use rocket::http::Status;
use rocket::request::{FromRequest, Outcome, Request};
use subtle::ConstantTimeEq;

/// Who is signed in. A request from a visitor has none.
#[derive(Clone, Debug)]
pub struct User {
    /// The account.
    pub name: &'static str,
    /// What the account may do.
    pub role: &'static str,
}

/// Credentials that are not the admin's. They are refused, so that a typo shows at once.
#[derive(Debug)]
pub struct WrongToken;

/// Checks credentials.
#[derive(Clone)]
pub struct Login(Option<Arc<str>>);

impl Login {
    /// Without a token, nobody is the admin.
    pub fn new(admin_token: Option<&str>) -> Self {
        Self(admin_token.map(str::trim).filter(|token| !token.is_empty()).map(Arc::from))
    }

    /// The user that an `Authorization` header names.
    ///
    /// # Errors
    ///
    /// If there is a header, and it does not hold the admin's token.
    pub fn user(&self, authorization: Option<impl AsRef<[u8]>>) -> Result<Option<User>, WrongToken> {
        let Some(authorization) = authorization else { return Ok(None) };
        let (scheme, token) = authorization.as_ref().split_at_checked("bearer ".len()).ok_or(WrongToken)?;
        let is_admin = self.0.as_ref().is_some_and(|admin| token.trim_ascii().ct_eq(admin.as_bytes()).into());
        if !(scheme.eq_ignore_ascii_case(b"bearer ") && is_admin) {
            return Err(WrongToken);
        }
        Ok(Some(User { name: "admin", role: "admin" }))
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Login").finish_non_exhaustive()
    }
}

/// Rocket's middleware is the request guard, which must be in the crate of its type.
#[rocket::async_trait]
impl<'r> FromRequest<'r> for User {
    type Error = WrongToken;

    async fn from_request(request: &'r Request<'_>) -> Outcome<Self, WrongToken> {
        let login = request.rocket().state::<Login>().expect("the app manages a login");
        match login.user(request.headers().get_one("authorization")) {
            Ok(Some(user)) => Outcome::Success(user),
            Ok(None) => Outcome::Forward(Status::Unauthorized),
            Err(error) => Outcome::Error((Status::Unauthorized, error)),
        }
    }
}
