//! MCP's own request headers, most of which repeat parts of the body.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderMap, HeaderValue};
use mcp_core::transport::{Mirror, Mirrored};

pub(crate) const SESSION_ID: &str = "mcp-session-id";
const PROTOCOL_VERSION: &str = "mcp-protocol-version";
const METHOD: &str = "mcp-method";
const NAME: &str = "mcp-name";

/// A request's headers, with MCP's own found in one pass: a lookup by name would hash each name.
pub(crate) struct Headers<'a> {
    all: &'a HeaderMap,
    pub(crate) session: Sent<'a>,
    pub(crate) revision: Sent<'a>,
    method: Sent<'a>,
    name: Sent<'a>,
}

/// What came under one name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sent<'a> {
    first: Option<&'a HeaderValue>,
    others_differ: bool,
}

impl<'a> Headers<'a> {
    pub(crate) fn new(all: &'a HeaderMap) -> Self {
        let [mut session, mut revision, mut method, mut name] = [Sent::default(); 4];
        for (key, value) in all {
            match key.as_str() {
                SESSION_ID => session.add(value),
                PROTOCOL_VERSION => revision.add(value),
                METHOD => method.add(value),
                NAME => name.add(value),
                _ => {}
            }
        }
        Self { all, session, revision, method, name }
    }
}

impl Mirror for Headers<'_> {
    fn verify(&self, part: Mirrored<'_>, value: Option<&str>) -> Result<(), String> {
        let custom;
        let (name, sent, may_be_encoded) = match part {
            Mirrored::Revision => (PROTOCOL_VERSION, self.revision, false),
            Mirrored::Method => (METHOD, self.method, false),
            Mirrored::Name => (NAME, self.name, true),
            Mirrored::Argument { header, .. } => {
                custom = format!("mcp-param-{}", header.to_ascii_lowercase());
                let mut sent = Sent::default();
                self.all.get_all(&custom).iter().for_each(|value| sent.add(value));
                (&*custom, sent, true)
            }
            _ => return Ok(()),
        };
        if !may_be_encoded
            && !sent.others_differ
            && sent.first.map(HeaderValue::as_bytes) == value.map(str::as_bytes)
        {
            return Ok(());
        }
        let sent = sent.decode(may_be_encoded).map_err(|problem| format!("the {name} header {problem}"))?;
        let numeric = matches!(part, Mirrored::Argument { numeric: true, .. });
        match (sent.as_deref(), value) {
            (None, None) => Ok(()),
            (Some(sent), Some(value)) if sent == value || (numeric && whole(sent) == whole(value)) => Ok(()),
            (None, Some(_)) => Err(format!("the {name} header is missing")),
            (Some(_), _) => Err(format!("the {name} header differs from the body")),
        }
    }
}

impl<'a> Sent<'a> {
    fn add(&mut self, value: &'a HeaderValue) {
        self.others_differ |= self.first.is_some_and(|first| first != value);
        self.first.get_or_insert(value);
    }

    pub(crate) fn text(self) -> Option<&'a str> {
        self.first.map(|value| value.to_str().unwrap_or_default().trim_ascii())
    }

    fn decode(self, may_be_encoded: bool) -> Result<Option<Cow<'a, str>>, &'static str> {
        let Some(value) = self.first else { return Ok(None) };
        if self.others_differ {
            return Err("has several values");
        }
        let text = value.to_str().map_err(|_| "has characters that must be sent in Base64")?.trim_ascii();
        match text.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
            Some(encoded) if may_be_encoded => {
                let decoded = STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
                decoded.map(|text| Some(text.into())).ok_or("is not text in Base64")
            }
            _ => Ok(Some(text.into())),
        }
    }
}

/// An integer's digits, without a fraction of zeros.
fn whole(number: &str) -> &str {
    match number.split_once('.') {
        Some((digits, fraction)) if fraction.bytes().all(|digit| digit == b'0') => digits,
        _ => number,
    }
}
