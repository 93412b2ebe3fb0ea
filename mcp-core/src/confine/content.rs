//! A root in a content tree.

use super::path;

/// The part of a content tree that a client may see, such as one channel or tenant.
///
/// It works on paths alone and touches no store. For files, see [`DiskRoot`](crate::confine::DiskRoot).
///
/// ```
/// use mcp_core::confine::ContentRoot;
///
/// let site = ContentRoot::new("/content/site");
/// assert_eq!(site.resolve("news/caf%C3%A9").as_deref(), Some("/content/site/news/café"));
/// assert_eq!(site.resolve("../site-internal/plans"), None);
///
/// // A document found by id is admitted by its stored path.
/// assert!(site.contains("/content/site/news/launch"));
/// assert!(!site.contains("/content/site-internal/plans"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ContentRoot {
    /// Ends with a slash unless it is empty, so that a sibling with the same prefix never matches.
    prefix: String,
}

impl ContentRoot {
    /// A root at `path`, which comes from the host. Write it as the store does, with or without a leading
    /// slash. For a name that comes with a request, use [`child`](Self::child).
    pub fn new(path: impl AsRef<str>) -> Self {
        let path = path.as_ref();
        let mut prefix = String::from(if path::is_absolute(path) { "/" } else { "" });
        prefix.extend(path::segments(path).flat_map(|name| [name, "/"]));
        Self { prefix }
    }

    /// The root one step below this one, for a channel or tenant that is chosen per request.
    /// It is `None` unless `name` is a single plain name.
    pub fn child(&self, name: &str) -> Option<Self> {
        path::is_plain(name).then(|| Self { prefix: format!("{}{name}/", self.prefix) })
    }

    /// The root's own path.
    pub fn path(&self) -> &str {
        self.prefix.strip_suffix('/').filter(|path| !path.is_empty()).unwrap_or(&self.prefix)
    }

    /// The stored path for a path that a client sent, or `None` if it lies outside the root.
    ///
    /// A relative path starts at the root. An absolute one must spell the root out. Percent-encoding is
    /// decoded once, and a backslash counts as a slash.
    pub fn resolve(&self, client_path: &str) -> Option<String> {
        let decoded = path::decode(client_path)?;
        let mut segments = path::segments(&decoded);
        if path::is_absolute(&decoded)
            && !path::segments(&self.prefix).all(|name| segments.next() == Some(name))
        {
            return None;
        }
        let resolved = match path::descend(segments)?.as_slice() {
            [] => self.path().to_owned(),
            names => format!("{}{}", self.prefix, names.join("/")),
        };
        self.contains(&resolved).then_some(resolved)
    }

    /// Whether a stored path is the root or lies below it. Use it to admit a document found by id:
    /// `store.by_id(id).filter(|document| root.contains(&document.path))`.
    pub fn contains(&self, stored_path: &str) -> bool {
        self.relative(stored_path).is_some()
    }

    /// A stored path without the root, or `None` if it lies outside. It is taken as it is, with no
    /// decoding, and one that holds `..` or NUL is outside.
    pub fn relative<'p>(&self, stored_path: &'p str) -> Option<&'p str> {
        if stored_path.contains('\0') || path::segments(stored_path).any(|segment| segment == "..") {
            return None;
        }
        stored_path.strip_prefix(&self.prefix).or_else(|| (stored_path == self.path()).then_some(""))
    }
}
