//! Whether a token is meant for this endpoint.

use serde_json::Value;

use super::claims::texts;
use crate::origin::Origin;

pub(super) struct Audiences(Vec<String>);

impl Audiences {
    pub(super) fn new(audiences: &[String]) -> Self {
        Self(audiences.iter().map(|audience| comparable(audience)).collect())
    }

    pub(super) fn are_named_in(&self, claims: &Value) -> bool {
        texts(claims, &["aud"]).any(|audience| self.0.contains(&comparable(audience)))
    }
}

/// An http(s) URL's origin can be spelt in several ways. Its path, and any other audience, must be exact.
fn comparable(audience: &str) -> String {
    let path = audience.match_indices('/').nth(2).map_or("", |(start, _)| &audience[start..]);
    match Origin::parse(&audience[..audience.len() - path.len()]).filter(Origin::is_http) {
        Some(origin) => format!("{origin}{path}"),
        None => audience.to_owned(),
    }
}
