//! Checks the headers that repeat parts of the body.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderMap, HeaderName};
use mcp_core::transport::{Mirror, Mirrored};

pub(crate) static PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
static METHOD: HeaderName = HeaderName::from_static("mcp-method");
static NAME: HeaderName = HeaderName::from_static("mcp-name");

pub(crate) struct Headers<'a>(pub(crate) &'a HeaderMap);

impl Mirror for Headers<'_> {
    fn verify(&self, part: Mirrored<'_>, value: Option<&str>) -> Result<(), String> {
        let custom;
        let (name, may_be_encoded) = match part {
            Mirrored::Revision => (&PROTOCOL_VERSION, false),
            Mirrored::Method => (&METHOD, false),
            Mirrored::Name => (&NAME, true),
            Mirrored::Argument { header, .. } => {
                custom =
                    HeaderName::try_from(format!("mcp-param-{header}")).map_err(|error| error.to_string())?;
                (&custom, true)
            }
        };
        let sent =
            self.text(name, may_be_encoded).map_err(|problem| format!("the {name} header {problem}"))?;
        let numeric = matches!(part, Mirrored::Argument { numeric: true, .. });
        match (sent.as_deref(), value) {
            (None, None) => Ok(()),
            (Some(sent), Some(value)) if sent == value || (numeric && whole(sent) == whole(value)) => Ok(()),
            (None, Some(_)) => Err(format!("the {name} header is missing")),
            (Some(_), _) => Err(format!("the {name} header differs from the body")),
        }
    }
}

impl Headers<'_> {
    fn text(&self, name: &HeaderName, may_be_encoded: bool) -> Result<Option<Cow<'_, str>>, &'static str> {
        let mut values = self.0.get_all(name).iter();
        let Some(value) = values.next() else { return Ok(None) };
        if values.any(|other| other != value) {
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
