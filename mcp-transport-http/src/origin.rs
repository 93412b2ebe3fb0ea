//! Which web pages may call the endpoint, and the CORS headers that tell their browsers so.

use std::fmt;
use std::net::IpAddr;

use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{StatusCode, Uri};
use mcp_core::transport::Reply;

/// A scheme, a host and a port, in the form in which two of them compare.
#[derive(Debug, PartialEq)]
pub(crate) struct Origin {
    pub(crate) scheme: String,
    host: String,
    port: Option<u16>,
}

impl Origin {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (_, authority) = text.split_once("://")?;
        Self::of_url(text).filter(|_| !authority.trim_end_matches('/').contains(['/', '?', '#', '@', '*']))
    }

    pub(crate) fn of_url(url: &str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        let scheme = uri.scheme_str()?.to_ascii_lowercase();
        let host = uri.host()?;
        // `Uri` takes a port that is no number for no port at all.
        let port = if uri.authority()?.as_str().ends_with(host) { None } else { Some(uri.port_u16()?) };
        let port = port.filter(|port| !matches!((&*scheme, port), ("http", 80) | ("https", 443)));
        Some(Self { host: host.to_ascii_lowercase(), scheme, port })
    }

    pub(crate) fn is_http(&self) -> bool {
        matches!(&*self.scheme, "http" | "https")
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<IpAddr>();
        self.host == "localhost"
            || self.host.ends_with(".localhost")
            || address.is_ok_and(|ip| ip.is_loopback())
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[derive(Debug)]
pub(crate) struct OriginPolicy {
    pub(crate) listed: Vec<Origin>,
    /// That of the server's public URL.
    pub(crate) own: Option<Origin>,
    pub(crate) any: bool,
    pub(crate) loopback: bool,
    pub(crate) credentials: bool,
}

impl Default for OriginPolicy {
    fn default() -> Self {
        Self { listed: Vec::new(), own: None, any: false, loopback: true, credentials: false }
    }
}

/// What a page that is served may do.
pub(crate) struct Grant {
    origin: HeaderValue,
    credentials: bool,
}

impl OriginPolicy {
    /// `Host` is not compared: a rebound name controls both headers, and a proxy rewrites `Host`.
    pub(crate) fn admit(&self, headers: &HeaderMap) -> Result<Option<Grant>, Reply> {
        let Some(sent) = headers.get(header::ORIGIN) else { return Ok(None) };
        let origin = sent.to_str().ok().and_then(Origin::parse);
        let listed = origin.as_ref().is_some_and(|origin| self.listed.contains(origin));
        let local = origin
            .as_ref()
            .is_some_and(|o| (self.loopback && o.is_loopback()) || self.own.as_ref() == Some(o));
        if listed || local || self.any {
            return Ok(Some(Grant { origin: sent.clone(), credentials: listed && self.credentials }));
        }
        tracing::debug!(origin = ?sent, "refused an origin that is not allowed");
        Err(Reply::refusal(
            StatusCode::FORBIDDEN,
            "This Origin is not allowed. The host can add it to `allow_origins`.",
        ))
    }
}

impl Grant {
    pub(crate) fn add_to(self, response: &mut HeaderMap) {
        let exposed = HeaderValue::from_static("mcp-session-id, www-authenticate, retry-after");
        response.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, self.origin);
        response.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
        add_to_list(response, header::VARY, &HeaderValue::from_static("origin"));
        if self.credentials {
            response.insert(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, HeaderValue::from_static("true"));
        }
    }
}

/// Any header is allowed, since tools name their own `Mcp-Param-*` and hosts their own credentials.
pub(crate) fn answer_preflight(request: &HeaderMap, response: &mut HeaderMap) {
    response.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("POST, GET, DELETE"));
    response.insert(header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("7200"));
    response.insert(header::VARY, HeaderValue::from_static("access-control-request-headers"));
    for asked in request.get_all(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        add_to_list(response, header::ACCESS_CONTROL_ALLOW_HEADERS, asked);
    }
}

/// On one line, since some gateways keep only the first of a repeated header.
fn add_to_list(headers: &mut HeaderMap, name: HeaderName, item: &HeaderValue) {
    let list = headers.get(&name).map_or_else(
        || item.clone(),
        |list| [list.as_bytes(), b", ", item.as_bytes()].concat().try_into().expect("both are valid"),
    );
    headers.insert(name, list);
}
