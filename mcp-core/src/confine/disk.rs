//! A root on disk.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::path;

/// A folder that a client's paths cannot leave, not through symbolic links either.
///
/// A path is checked when it is resolved. Someone who can write inside the folder could swap a link in
/// before the file is opened, so do not root it in a folder that untrusted processes write to.
///
/// ```
/// use mcp_core::confine::DiskRoot;
///
/// let sources = DiskRoot::new("src")?;
/// assert!(sources.resolve("lib.rs").is_some());
/// assert_eq!(sources.resolve("../Cargo.toml"), None);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DiskRoot {
    canonical: PathBuf,
}

impl DiskRoot {
    /// A root at `folder`, which comes from the host.
    ///
    /// # Errors
    ///
    /// If `folder` does not exist, cannot be reached or is not a folder.
    pub fn new(folder: impl AsRef<Path>) -> io::Result<Self> {
        let folder = folder.as_ref();
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
        let canonical = folder.canonicalize().map_err(named)?;
        if !canonical.is_dir() {
            return Err(named(io::ErrorKind::NotADirectory.into()));
        }
        Ok(Self { canonical })
    }

    /// The root one folder below this one, for a channel or tenant that is chosen per request.
    /// It is `None` unless `name` is the plain name of a folder inside this root.
    pub fn child(&self, name: &str) -> Option<Self> {
        let canonical = self.locate(path::is_plain(name).then_some([name])?)?;
        (canonical.is_dir() && canonical != self.canonical).then_some(Self { canonical })
    }

    /// The root's own path, in canonical form.
    pub fn path(&self) -> &Path {
        &self.canonical
    }

    /// The canonical path of the file or folder that a client named, or `None` if it does not exist or
    /// lies outside the root. This asks the file system, and so it blocks.
    ///
    /// The path must be relative. Percent-encoding is decoded once, and a backslash counts as a slash.
    pub fn resolve(&self, client_path: &str) -> Option<PathBuf> {
        let decoded = path::decode(client_path).filter(|decoded| !path::is_absolute(decoded))?;
        self.locate(path::descend(path::segments(&decoded))?)
    }

    /// Whether a path that the host has stored exists and, with its links followed, lies inside the root.
    pub fn contains(&self, stored_path: impl AsRef<Path>) -> bool {
        self.admit(stored_path.as_ref()).is_some()
    }

    /// Checks each step, so that a link out of the root cannot be used to explore and then come back in.
    fn locate<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Option<PathBuf> {
        names.into_iter().try_fold(self.canonical.clone(), |folder, name| {
            // On Windows, joining a name such as `C:` would replace the whole path.
            let ordinary = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            self.admit(&ordinary.then(|| folder.join(name))?)
        })
    }

    fn admit(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok().filter(|canonical| canonical.starts_with(&self.canonical))
    }
}
