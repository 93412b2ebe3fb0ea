//! Authenticators over a fixed list of secrets: bearer tokens, and HTTP Basic.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::hint::black_box;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderValue;
use http::request::Parts;
use mcp_core::{CallerContext, async_trait};

use super::authenticator::credentials;
use super::{AuthError, Authenticator, bearer_token};

/// Fixed bearer tokens, each for one caller. Only their digests are kept, and compared in constant time.
///
/// ```
/// use mcp_core::{CallerContext, Server};
/// use mcp_transport_http::{BearerTokens, McpHttp};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let (server, secret) = (Server::builder("my-site", "1.0.0").build()?, "from the environment");
/// let admin = CallerContext::authenticated("admin").with_roles(["admin"]);
/// let mcp = McpHttp::builder(server).authenticator(BearerTokens::new().token(secret, admin)).build()?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BearerTokens(Secrets);

impl BearerTokens {
    /// No tokens yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets whoever sends `token` act as `caller`. Space around it, such as a file's last newline, is dropped.
    ///
    /// An empty or repeated token, or an anonymous caller, stops the endpoint's build.
    pub fn token(mut self, token: impl AsRef<str>, caller: CallerContext) -> Self {
        let token = token.as_ref().trim_ascii();
        self.0.add(token, token.is_empty().then_some("the token is empty"), caller);
        self
    }
}

#[async_trait]
impl Authenticator for BearerTokens {
    async fn authenticate(&self, request: &mut Parts) -> Result<Option<CallerContext>, AuthError> {
        Ok(bearer_token(request).and_then(|token| self.0.find(token.as_bytes())))
    }

    fn validate(&self) -> Result<(), String> {
        self.0.validate("BearerTokens")
    }
}

/// HTTP Basic, for a few fixed users. Only digests are kept, and compared in constant time.
///
/// ```
/// use mcp_core::CallerContext;
/// use mcp_transport_http::BasicAuth;
///
/// # let password = "from the environment";
/// let users = BasicAuth::new().user("editor", password, CallerContext::authenticated("editor"));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BasicAuth(Secrets);

impl BasicAuth {
    /// No users yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets whoever sends `name` and `password` act as `caller`.
    ///
    /// An empty password, a colon in the name, a repeated pair or an anonymous caller stops the endpoint's
    /// build.
    pub fn user(mut self, name: impl AsRef<str>, password: impl AsRef<str>, caller: CallerContext) -> Self {
        let (name, password) = (name.as_ref(), password.as_ref());
        let problem = password.is_empty().then_some("the password is empty");
        let problem = problem.or(name.contains(':').then_some("the name has a colon"));
        self.0.add(&format!("{name}:{password}"), problem, caller);
        self
    }
}

#[async_trait]
impl Authenticator for BasicAuth {
    async fn authenticate(&self, request: &mut Parts) -> Result<Option<CallerContext>, AuthError> {
        let pair = credentials(request, "Basic").and_then(|encoded| STANDARD.decode(encoded).ok());
        Ok(pair.and_then(|pair| self.0.find(&pair)))
    }

    fn challenge(&self) -> Option<HeaderValue> {
        Some(HeaderValue::from_static(r#"Basic realm="mcp", charset="UTF-8""#))
    }

    fn validate(&self) -> Result<(), String> {
        self.0.validate("BasicAuth")
    }
}

#[derive(Clone, Default)]
struct Secrets {
    callers: HashMap<Digest, CallerContext>,
    problems: Vec<String>,
}

impl Secrets {
    fn add(&mut self, secret: &str, problem: Option<&str>, caller: CallerContext) {
        let digest = Digest::of(secret.as_bytes());
        let problem = problem
            .or((!caller.is_authenticated()).then_some("a secret must name a signed-in caller"))
            .or(self.callers.contains_key(&digest).then_some("the secret is already in use"));
        match problem {
            Some(problem) => {
                self.problems.push(format!("for {:?}, {problem}", caller.principal().unwrap_or("anonymous")));
            }
            None => drop(self.callers.insert(digest, caller)),
        }
    }

    fn find(&self, secret: &[u8]) -> Option<CallerContext> {
        self.callers.get(&Digest::of(secret)).cloned()
    }

    fn validate(&self, owner: &str) -> Result<(), String> {
        if self.problems.is_empty() {
            Ok(())
        } else {
            Err(format!("`{owner}`: {}", self.problems.join("; ")))
        }
    }
}

/// Without the digests, from which a weak password could be guessed.
impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.callers.values().filter_map(CallerContext::principal)).finish()
    }
}

/// A secret's SHA-256. Looking one up takes no longer for a guess that is nearly right.
#[derive(Clone, Eq)]
struct Digest([u8; 32]);

impl Digest {
    fn of(secret: &[u8]) -> Self {
        Self(hmac_sha256::Hash::hash(secret))
    }
}

impl PartialEq for Digest {
    fn eq(&self, other: &Self) -> bool {
        black_box(self.0.iter().zip(other.0).fold(0, |difference, (a, b)| difference | (a ^ b))) == 0
    }
}

impl Hash for Digest {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(&self.0[..8]);
    }
}
