//! A channel's folder: its Markdown files, which go into the store, and its images.

use std::{
    collections::BTreeSet,
    fs,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use anyhow::{Context, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::{Channel, Document, document::normalize_path, links};

/// What a [`load`] did.
#[derive(Debug, Default)]
pub struct Loaded {
    /// The documents that came, went or differ.
    pub changes: Vec<Change>,
    /// Each file or folder that could not be loaded, and why not.
    pub skipped: Vec<(PathBuf, String)>,
}

/// A document that is not as it was.
#[derive(Debug)]
pub struct Change {
    /// Where it is, or was, in its channel.
    pub path: String,
    /// Whether a list of the documents shows the change.
    pub in_list: bool,
}

/// Makes the store agree with the `.md` and `.markdown` files at or under `places`, but for hidden ones.
/// Places are relative to the channel's folder, and the empty path is all of it.
pub fn load(channel: &Channel, places: &BTreeSet<PathBuf>) -> rusqlite::Result<Loaded> {
    let (mut loaded, mut found) = (Loaded::default(), BTreeSet::new());
    let walk = WalkDir::new(channel.folder()).min_depth(1).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| !entry.is_hidden() && meets(entry.relative_path(), places)) {
        match entry {
            Ok(entry) if !is_content(&entry) => {}
            Ok(entry) => match read(channel, &entry, &mut found) {
                Ok(document) => loaded.changes.extend(put(channel, document)?),
                Err(error) => loaded.skipped.push((entry.into_path(), format!("{error:#}"))),
            },
            Err(error) => {
                loaded.skipped.push((error.path().unwrap_or(channel.folder()).into(), error.to_string()));
            }
        }
    }
    for place in places.iter().filter_map(|place| path_of(place)) {
        for stored in channel.starting_with(&place, u32::MAX)? {
            if Path::new(&stored.path).starts_with(&place) && !found.contains(&stored.path) {
                channel.store.remove(stored.id)?;
                loaded.changes.push(Change { path: stored.path, in_list: true });
            }
        }
    }
    Ok(loaded)
}

/// Whether `path` is under one of `places`, or on the way to one.
fn meets(path: &Path, places: &BTreeSet<PathBuf>) -> bool {
    path.ancestors().any(|ancestor| places.contains(ancestor))
        || places.range(path.to_owned()..).next().is_some_and(|place| place.starts_with(path))
}

/// A Markdown file, or a link to a folder that may hold some.
fn is_content(entry: &DirEntry) -> bool {
    if entry.path().is_dir() {
        return entry.path_is_symlink();
    }
    let extension = entry.path().extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
}

fn path_of(relative: &Path) -> Option<String> {
    Some(normalize_path(&relative.to_str()?.replace(MAIN_SEPARATOR, "/")))
}

fn read(channel: &Channel, entry: &DirEntry, found: &mut BTreeSet<String>) -> anyhow::Result<Document> {
    // A link could publish a file from outside the folder.
    ensure!(entry.file_type().is_file(), "not a regular file; symbolic links are not followed");
    let path = path_of(entry.relative_path()).context("its name is not UTF-8")?;
    let document = Document::parse(&channel.root, &path, &fs::read(entry.path())?)?;
    ensure!(found.insert(path), "another file has the same name, with its accents spelt differently");
    Ok(document)
}

fn put(channel: &Channel, mut document: Document) -> rusqlite::Result<Option<Change>> {
    let old = channel.store.by_location(&document.location)?;
    document.id = old.as_ref().map_or(0, |old| old.id);
    if old.as_ref() == Some(&document) {
        return Ok(None);
    }
    channel.store.put(&document)?;
    Ok(Some(Change { in_list: old.is_none_or(|old| old.title != document.title), path: document.path }))
}

/// The bytes and media type of the image at a path that a client sent. No other file is ever served.
pub(crate) fn image(channel: &Channel, path: &str) -> Option<(Vec<u8>, &'static str)> {
    // The root decodes what it is given, and the router has done so once already.
    let file = channel.disk.resolve(&links::encode(path).to_string()).filter(|file| file.is_file())?;
    let media_type = match file.extension()?.to_ascii_lowercase().to_str()? {
        "avif" => "image/avif",
        "gif" => "image/gif",
        "jpeg" | "jpg" => "image/jpeg",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "webp" => "image/webp",
        _ => return None,
    };
    if file.strip_prefix(channel.folder()).ok()?.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
    {
        return None;
    }
    Some((fs::read(file).ok()?, media_type))
}
