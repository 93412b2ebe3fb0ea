//! `Content-Type` and `Accept`.

use http::header::{ACCEPT, CONTENT_TYPE, HeaderMap};

pub(crate) const JSON: &str = "application/json";
pub(crate) const EVENT_STREAM: &str = "text/event-stream";

/// A browser sends forms and plain text to any site without asking it first, so only JSON is taken.
pub(crate) fn is_json(headers: &HeaderMap) -> bool {
    let media_type =
        headers.get(CONTENT_TYPE).and_then(|value| value.as_bytes().split(|b| *b == b';').next());
    media_type.is_some_and(|media_type| media_type.trim_ascii().eq_ignore_ascii_case(JSON.as_bytes()))
}

/// The forms of reply that a client takes.
#[derive(Clone, Copy)]
pub(crate) struct Accepted {
    pub(crate) json: bool,
    pub(crate) events: bool,
}

impl Accepted {
    pub(crate) fn read(headers: &HeaderMap) -> Self {
        let mut values = headers.get_all(ACCEPT).iter().filter(|value| !value.is_empty());
        // What the specification has every client send, and what sending nothing means.
        if values.all(|value| value == "application/json, text/event-stream") {
            return Self { json: true, events: true };
        }
        // The most specific range that matches decides.
        let takes = |matching: [&str; 3]| {
            matching
                .into_iter()
                .find_map(|range| quality(headers, range))
                .is_some_and(|quality| quality != 0.0)
        };
        Self { json: takes([JSON, "application/*", "*/*"]), events: takes([EVENT_STREAM, "text/*", "*/*"]) }
    }
}

/// The quality that `Accept` gives to exactly this range, if it names it.
pub(crate) fn quality(headers: &HeaderMap, name: &str) -> Option<f32> {
    let values = headers.get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok());
    values.flat_map(|value| value.split(',')).find_map(|range| {
        let mut parts = range.split(';').map(str::trim);
        parts.next().filter(|media_type| media_type.eq_ignore_ascii_case(name))?;
        let quality = parts.find_map(|part| part.strip_prefix("q=").or(part.strip_prefix("Q=")));
        Some(quality.and_then(|quality| quality.parse().ok()).unwrap_or(1.0))
    })
}
