//! Links between the files of a channel.
//!
//! A relative link means nothing away from its page, so it is stored as `content:PATH`. Where the channel is
//! served is not known until a result goes out.

use std::fmt::Display;

use mcp_core::confine::ContentRoot;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const SCHEME: &str = "content:";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A path as it stands in a URL.
pub(crate) fn encode(path: &str) -> impl Display {
    utf8_percent_encode(path, ESCAPED)
}

pub(crate) fn scheme(link: &str) -> Option<&str> {
    link.split_once(':').map(|(scheme, _)| scheme).filter(|scheme| !scheme.contains(['/', '?', '#']))
}

/// The stored link to the file at `path`.
pub(crate) fn to(path: &str) -> String {
    format!("{SCHEME}{}", encode(path))
}

/// How `link` is stored, when the document at `path` has it.
pub(crate) fn stored(path: &str, link: &str) -> String {
    if link.is_empty() || link.starts_with(['/', '?', '#']) || scheme(link).is_some() {
        return link.to_owned();
    }
    let folder = path.trim_end_matches(|c| c != '/');
    to(folder) + link
}

/// Where a stored link leads, with the channel at `root` served under `base`. It is `None` for any other
/// link, and empty for one that climbs out of the channel.
pub(crate) fn served(link: &str, root: &ContentRoot, base: &str) -> Option<String> {
    let link = link.strip_prefix(SCHEME)?;
    let (path, rest) = link.split_at(link.find(['?', '#']).unwrap_or(link.len()));
    let location = root.resolve(path);
    let path = location.as_deref().and_then(|location| root.relative(location));
    Some(path.map(|path| format!("{base}/{}{rest}", encode(path))).unwrap_or_default())
}
