//! A verified token's claims, and the caller that they stand for.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use mcp_core::CallerContext;
use serde_json::Value;

use crate::AuthError;

/// The claims of the request's verified JWT, as a JSON object. [`Jwt`](super::Jwt) puts them in its extensions.
///
/// Take an `Option` where a caller may be anonymous, or may have signed in another way.
///
/// ```
/// use mcp_core::mcp_provider;
/// use mcp_transport_http::JwtClaims;
///
/// struct Account;
///
/// #[mcp_provider(authenticated)]
/// impl Account {
///     /// Name your organization.
///     #[mcp_tool]
///     fn organization(&self, #[mcp_param(inject)] claims: &JwtClaims) -> String {
///         claims["org_id"].as_str().unwrap_or("none").to_owned()
///     }
/// }
/// ```
#[derive(Clone)]
pub struct JwtClaims(Arc<Stored>);

/// Thousands of tokens are remembered, and a `Value` is many times the size of its text.
struct Stored {
    text: Box<str>,
    parsed: OnceLock<Value>,
}

impl JwtClaims {
    pub(super) fn new(claims: &Value) -> Self {
        Self(Arc::new(Stored { text: claims.to_string().into(), parsed: OnceLock::new() }))
    }
}

impl Deref for JwtClaims {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.0.parsed.get_or_init(|| self.0.text.parse().unwrap_or_default())
    }
}

/// Without the claims, which are personal data.
impl fmt::Debug for JwtClaims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JwtClaims").finish_non_exhaustive()
    }
}

/// Which claims say what.
#[derive(Clone, Debug)]
pub(super) struct ClaimMap {
    pub(super) principal: String,
    pub(super) roles: Vec<String>,
    pub(super) scopes: Vec<String>,
    pub(super) included: Option<Vec<String>>,
    pub(super) excluded: Vec<String>,
}

impl Default for ClaimMap {
    fn default() -> Self {
        Self {
            principal: "sub".into(),
            roles: vec!["roles".into()],
            scopes: vec!["scope".into(), "scp".into()],
            included: None,
            excluded: Vec::new(),
        }
    }
}

impl ClaimMap {
    pub(super) fn caller(&self, claims: &Value) -> Result<CallerContext, AuthError> {
        let principal = match find(claims, &self.principal) {
            Some(Value::String(text)) if !text.is_empty() => text.clone(),
            Some(Value::Number(number)) => number.to_string(),
            _ => return Err(AuthError::invalid(format!("The token has no `{}` claim", self.principal))),
        };
        // A role's name may have spaces, so only scopes are split at them.
        Ok(CallerContext::authenticated(principal)
            .with_roles(texts(claims, &self.roles).filter(|role| self.keeps(role)))
            .with_scopes(texts(claims, &self.scopes).flat_map(str::split_ascii_whitespace)))
    }

    fn keeps(&self, role: &str) -> bool {
        let longest = |prefixes: &[String]| {
            prefixes.iter().filter(|prefix| role.starts_with(prefix.as_str())).map(String::len).max()
        };
        match &self.included {
            Some(included) => longest(included) > longest(&self.excluded),
            None => longest(&self.excluded).is_none(),
        }
    }
}

/// The strings at `paths`, alone or in lists.
pub(super) fn texts<'a>(claims: &'a Value, paths: &'a [impl AsRef<str>]) -> impl Iterator<Item = &'a str> {
    let found = paths.iter().filter_map(|path| find(claims, path.as_ref()));
    found
        .flat_map(|claim| claim.as_array().map_or(std::slice::from_ref(claim), |list| list))
        .filter_map(Value::as_str)
}

/// Each dot in `path` is either part of a name or a step into an object.
fn find<'a>(claims: &'a Value, path: &str) -> Option<&'a Value> {
    let step = |(dot, _)| find(claims.get(&path[..dot])?, &path[dot + 1..]);
    claims.get(path).or_else(|| path.match_indices('.').find_map(step))
}
