//! Links that work outside the page that they were written for.

use http::Uri;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// What cannot stand in a URL. `%` can, so that a link that is already encoded stays the same.
const UNFIT: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\').add(b'`');

/// Resolves `link` as a browser would on the front page of `site`.
pub(super) fn absolute(site: Option<&Uri>, link: &str) -> String {
    let link = link.trim();
    let encoded = utf8_percent_encode(link, UNFIT);
    let stands_alone = link.is_empty() || link.starts_with('#') || has_scheme(link);
    match site.filter(|_| !stands_alone).and_then(|site| site.scheme().zip(site.authority())) {
        None => encoded.to_string(),
        Some((scheme, _)) if link.starts_with("//") => format!("{scheme}:{encoded}"),
        Some((scheme, host)) if link.starts_with('/') => format!("{scheme}://{host}{encoded}"),
        Some((scheme, host)) => format!("{scheme}://{host}/{encoded}"),
    }
}

fn has_scheme(link: &str) -> bool {
    link.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.chars().all(|part| part.is_ascii_alphanumeric() || "+-.".contains(part))
    })
}

#[cfg(test)]
mod tests {
    use super::absolute;

    #[test]
    fn links_resolve_against_the_site() {
        for (link, expected) in [
            ("/img/a b.png", "https://example.com/img/a%20b.png"),
            ("img/café.png?t=1:2", "https://example.com/img/caf%C3%A9.png?t=1:2"),
            (" a%20b.png\n", "https://example.com/a%20b.png"),
            ("//cdn.example.com/a", "https://cdn.example.com/a"),
            ("mailto:a@example.com", "mailto:a@example.com"),
            ("#top", "#top"),
            ("", ""),
        ] {
            assert_eq!(absolute(Some(&"https://example.com/mcp".parse().unwrap()), link), expected);
        }
        assert_eq!(absolute(None, "/a b"), "/a%20b");
    }
}
