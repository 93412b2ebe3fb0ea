//! Decides who is calling, and tells a client that is refused how to get in.

use std::time::Duration;

use http::header::{AUTHORIZATION, Entry, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{HeaderValue, Response, StatusCode};
use mcp_core::CallerContext;
use mcp_core::transport::Reply;

use super::resource::Resource;
use super::{AuthError, Authenticator, challenge};
use crate::media::Accepted;
use crate::{McpBody, response};

pub(super) type CallerFrom = Box<dyn Fn(&Parts) -> CallerContext + Send + Sync>;

pub(crate) struct Guard {
    pub(super) authenticators: Vec<Box<dyn Authenticator>>,
    pub(super) caller_from: Option<CallerFrom>,
    pub(super) required: bool,
    /// Present under OAuth.
    pub(super) resource: Option<Resource>,
}

impl Guard {
    /// The request's caller, or the response that turns it away.
    pub(crate) async fn admit(&self, request: &mut Parts) -> Result<CallerContext, Response<McpBody>> {
        match self.identify(request).await {
            Ok(caller) if caller.is_authenticated() || !self.required => Ok(caller),
            Ok(_) => Err(self.unauthenticated(None)),
            Err(AuthError::Invalid(reason)) => {
                tracing::debug!(reason, "refused credentials");
                Err(self.unauthenticated(Some(&reason)))
            }
            Err(AuthError::Unavailable(cause)) => {
                tracing::warn!(cause, "refused a request whose credentials cannot be checked");
                let mut reply = Reply::unavailable("Credentials cannot be checked now. Try again soon.");
                reply.retry_after = Some(Duration::from_secs(5));
                Err(response::refuse(reply))
            }
        }
    }

    async fn identify(&self, request: &mut Parts) -> Result<CallerContext, AuthError> {
        let presented = conceal_credentials(request);
        // A host that does all its own checks may let through credentials that are meant for something else.
        let ours_to_check = !self.authenticators.is_empty() || self.required || self.resource.is_some();
        if ours_to_check && presented > 1 {
            return Err(AuthError::invalid("Send one Authorization header"));
        }
        for authenticator in &self.authenticators {
            if let Some(caller) = authenticator.authenticate(request).await? {
                return Ok(caller);
            }
        }
        let caller = self.caller_from.as_ref().map_or_else(CallerContext::anonymous, |host| host(request));
        if ours_to_check && presented > 0 && !caller.is_authenticated() {
            return Err(AuthError::invalid("The credentials in the Authorization header are not valid"));
        }
        Ok(caller)
    }

    /// A 401, with a challenge for each scheme. `Bearer` comes first, since some clients read no other.
    fn unauthenticated(&self, fault: Option<&str>) -> Response<McpBody> {
        let mut challenges: Vec<_> = self.authenticators.iter().map(|each| each.challenge()).collect();
        if self.resource.is_some() || challenges.is_empty() || challenges.contains(&None) {
            let (error, description) = fault.map_or(("", ""), |fault| ("invalid_token", fault));
            let scope = self.resource.as_ref().map_or("", |resource| &resource.scope);
            challenges.insert(0, Some(self.bearer_challenge(error, scope, description)));
        }
        let message = fault.unwrap_or("This endpoint needs credentials");
        let mut response = response::refuse(Reply::unauthenticated(message));
        for challenge in challenges.into_iter().flatten() {
            response.headers_mut().append(WWW_AUTHENTICATE, challenge);
        }
        response
    }

    /// What [`respond`](Self::respond) needs of a caller who is about to be handed to the server.
    pub(crate) fn remember(&self, caller: &CallerContext) -> Option<CallerContext> {
        self.resource.as_ref().map(|_| caller.clone())
    }

    /// Under OAuth, a denial for want of scopes gets the status and challenge that make a client ask for them.
    pub(crate) fn respond(
        &self,
        mut reply: Reply,
        accepted: Accepted,
        remembered: Option<CallerContext>,
    ) -> Response<McpBody> {
        let Some(caller) = remembered.filter(|_| !reply.required_scopes.is_empty()) else {
            return response::respond(reply, accepted);
        };
        // Older clients ask for exactly what is named, and would lose the scopes that they have.
        let held = caller.scopes().filter(|scope| *scope != "offline_access" && challenge::is_scope(scope));
        let mut scopes: Vec<_> = reply.required_scopes.iter().map(String::as_str).chain(held).collect();
        scopes.sort_unstable();
        scopes.dedup();
        let error;
        (reply.status, error) = if caller.is_authenticated() {
            (StatusCode::FORBIDDEN, "insufficient_scope")
        } else {
            (StatusCode::UNAUTHORIZED, "")
        };
        let challenge = self.bearer_challenge(error, &scopes.join(" "), "");
        let mut response = response::refuse(reply);
        response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
        response
    }

    fn bearer_challenge(&self, error: &str, scope: &str, description: &str) -> HeaderValue {
        let place = match &self.resource {
            Some(resource) => ("resource_metadata", &*resource.metadata_url),
            None => ("realm", "mcp"),
        };
        challenge::bearer(&[place, ("scope", scope), ("error", error), ("error_description", description)])
    }
}

/// Counts the `Authorization` headers, and keeps them out of the request's `Debug` output.
fn conceal_credentials(request: &mut Parts) -> usize {
    let Entry::Occupied(mut values) = request.headers.entry(AUTHORIZATION) else { return 0 };
    values.iter_mut().map(|value| value.set_sensitive(true)).count()
}
