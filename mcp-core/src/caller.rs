//! Who is calling.

use std::sync::Arc;

/// The identity behind a request, as the host established it.
///
/// A method receives it by taking a `&CallerContext` parameter, which never appears on the wire.
///
/// ```
/// use mcp_core::CallerContext;
///
/// let caller = CallerContext::authenticated("user-42").with_roles(["editor"]);
/// assert_eq!(caller.principal(), Some("user-42"));
/// assert!(caller.has_role("editor") && !caller.has_role("admin"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallerContext {
    pub(crate) account: Account,
    roles: Names,
    scopes: Names,
}

/// Shared, since an authenticator hands out a copy of its caller with each request.
#[derive(Clone, Default, PartialEq, Eq)]
struct Names(Arc<[Box<str>]>);

impl Names {
    fn extend(&mut self, names: impl IntoIterator<Item: AsRef<str>>) {
        self.0 = self.0.iter().cloned().chain(names.into_iter().map(|name| name.as_ref().into())).collect();
    }

    /// Names often share a prefix, so the last byte rules most of them out.
    fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|held| held.as_bytes().last() == name.as_bytes().last() && **held == *name)
    }
}

impl std::fmt::Debug for Names {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Whose share of a limit a request uses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Account {
    Principal(Arc<str>),
    /// An anonymous caller whom the host tells apart from others. This is no identity.
    Visitor(Arc<str>),
    #[default]
    Anonymous,
}

impl CallerContext {
    /// A caller who has not signed in.
    pub fn anonymous() -> Self {
        Self::default()
    }

    /// A signed-in caller. `principal` must be unique and stable, such as a user id.
    pub fn authenticated(principal: impl AsRef<str>) -> Self {
        Self { account: Account::Principal(principal.as_ref().into()), ..Self::default() }
    }

    /// Adds roles, which `required_role` asks for.
    #[must_use]
    pub fn with_roles(mut self, roles: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.roles.extend(roles);
        self
    }

    /// Adds scopes, which `required_scope` asks for.
    #[must_use]
    pub fn with_scopes(mut self, scopes: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.scopes.extend(scopes);
        self
    }

    /// Gives an anonymous caller a share of the limits of their own, under a key such as their address.
    /// Anonymous callers without a key share one pool. A signed-in caller's key is always their principal.
    #[must_use]
    pub fn with_quota_key(mut self, key: impl AsRef<str>) -> Self {
        if !self.is_authenticated() {
            self.account = Account::Visitor(key.as_ref().into());
        }
        self
    }

    /// Who the caller is, or `None` if they are anonymous.
    pub fn principal(&self) -> Option<&str> {
        match &self.account {
            Account::Principal(principal) => Some(principal),
            Account::Visitor(_) | Account::Anonymous => None,
        }
    }

    /// Whether the caller has signed in.
    pub fn is_authenticated(&self) -> bool {
        self.principal().is_some()
    }

    /// Whether the caller has this role. Letter case matters.
    pub fn has_role(&self, role: &str) -> bool {
        self.roles.contains(role)
    }

    /// Whether the caller has this scope. Letter case matters.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.scopes.contains(scope)
    }

    /// The caller's roles.
    pub fn roles(&self) -> impl Iterator<Item = &str> {
        self.roles.0.iter().map(|role| &**role)
    }

    /// The caller's scopes.
    pub fn scopes(&self) -> impl Iterator<Item = &str> {
        self.scopes.0.iter().map(|scope| &**scope)
    }
}
