//! Loads a folder of Markdown files into the store.

use std::{
    fs,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use anyhow::{Context, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::{Document, store::Store};

/// A file or folder that could not be loaded.
#[derive(Debug)]
pub struct Skipped {
    /// Where it is on disk.
    pub file: PathBuf,
    /// What is wrong with it.
    pub reason: String,
}

/// Loads every `.md` and `.markdown` file under `root`, except hidden ones, and returns those it
/// had to skip.
pub fn load(root: &Path, store: &Store) -> anyhow::Result<Vec<Skipped>> {
    fs::read_dir(root).with_context(|| format!("cannot read the content folder {root:?}"))?;

    let mut skipped = Vec::new();
    let walk = WalkDir::new(root).min_depth(1).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|entry| !entry.is_hidden()) {
        match entry {
            Ok(entry) if !is_content(&entry) => {}
            Ok(entry) => {
                if let Err(error) = read(&entry).and_then(|document| Ok(store.insert(&document)?)) {
                    skipped.push(Skipped { file: entry.into_path(), reason: format!("{error:#}") });
                }
            }
            Err(error) => {
                skipped.push(Skipped { file: error.path().unwrap_or(root).into(), reason: error.to_string() })
            }
        }
    }
    Ok(skipped)
}

/// A Markdown file, or a link to a folder that may hold some.
fn is_content(entry: &DirEntry) -> bool {
    if entry.path().is_dir() {
        return entry.path_is_symlink();
    }
    let extension = entry.path().extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
}

fn read(entry: &DirEntry) -> anyhow::Result<Document> {
    // A link could publish a file from outside the folder.
    ensure!(entry.file_type().is_file(), "not a regular file; symbolic links are not followed");
    let path = entry.relative_path().to_str().context("its name is not UTF-8")?;
    Document::parse(&path.replace(MAIN_SEPARATOR, "/"), &fs::read(entry.path())?)
}
