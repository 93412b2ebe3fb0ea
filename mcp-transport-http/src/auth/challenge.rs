//! Writes a `Bearer` challenge (RFC 6750).

use http::HeaderValue;

/// A challenge with these parameters, but for the empty ones.
///
/// RFC 6750 has no escapes, so a character that it does not allow is replaced.
pub(super) fn bearer(parameters: &[(&str, &str)]) -> HeaderValue {
    let allowed = |c| match c {
        '"' => '\'',
        ' '..='[' | ']'..='~' => c,
        _ => '?',
    };
    let written: Vec<_> = parameters
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!(r#"{name}="{}""#, value.chars().map(allowed).collect::<String>()))
        .collect();
    HeaderValue::try_from(format!("Bearer {}", written.join(", ")))
        .expect("printable ASCII is a valid header")
}

/// Whether OAuth can carry `scope` in its space-separated lists.
pub(super) fn is_scope(scope: &str) -> bool {
    !scope.is_empty() && scope.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\'))
}
