//! The scopes. [`catalog`](crate::catalog) says which include others.

pub(crate) const ADMIN: &str = "admin";
pub(crate) const ADMINISTRATION_READ: &str = "administration.read";
pub(crate) const CONTENT_READ: &str = "content.read";
pub(crate) const CONTENT_WRITE: &str = "content.write";
pub(crate) const CONTENT_PUBLISH: &str = "content.publish";
pub(crate) const DESIGN_READ: &str = "design.read";
pub(crate) const DESIGN_WRITE: &str = "design.write";

/// Those that the admin can give a token: all but the one that makes tokens.
pub(crate) const GRANTABLE: [&str; 6] =
    [ADMINISTRATION_READ, CONTENT_READ, CONTENT_WRITE, CONTENT_PUBLISH, DESIGN_READ, DESIGN_WRITE];
