//! One audience's part of the site. No lookup through a channel can leave it.

use std::{path::Path, sync::Arc};

use anyhow::{Context, ensure};
use mcp_core::confine::{ContentRoot, DiskRoot};
use rusqlite::Result;

use crate::{
    Document,
    document::location,
    store::{Hit, Listing, Stats, Store, Summary},
};

/// A folder, and the part of the store that holds its documents. Its methods block.
#[derive(Debug)]
pub struct Channel {
    pub(crate) store: Arc<Store>,
    pub(crate) root: ContentRoot,
    pub(crate) disk: DiskRoot,
    /// What the paths of its pages start with. All but the public channel's need the admin.
    pub(crate) mount: &'static str,
}

impl Channel {
    /// The channel that anyone may read, in a new and empty store.
    pub fn public(folder: &Path) -> anyhow::Result<Self> {
        let store = Arc::new(Store::new()?);
        Ok(Self { store, root: ContentRoot::new("/site"), disk: open(folder)?, mount: "" })
    }

    /// The admin's channel, in the same store as this one.
    pub fn internal(&self, folder: &Path) -> anyhow::Result<Self> {
        ensure!(
            !self.disk.contains(folder),
            "{folder:?} is inside the public folder, so anyone could read it"
        );
        let root = ContentRoot::new("/site-internal");
        Ok(Self { store: self.store.clone(), root, disk: open(folder)?, mount: "/internal" })
    }

    /// Where its files are.
    pub fn folder(&self) -> &Path {
        self.disk.path()
    }

    /// The document at a path that a client sent.
    pub fn by_path(&self, path: &str) -> Result<Option<Document>> {
        // A path from a list is exact, even if its name looks percent-encoded. Others are tidied first.
        for location in [Some(location(&self.root, path)), self.root.resolve(path)].into_iter().flatten() {
            if let Some(document) = self.admit(self.store.by_location(&location)?) {
                return Ok(Some(document));
            }
        }
        Ok(None)
    }

    /// The document with this id. Ids run across channels, so one can name a document that is not ours.
    pub fn by_id(&self, id: i64) -> Result<Option<Document>> {
        Ok(self.admit(self.store.by_id(id)?))
    }

    /// Up to `limit` documents, starting at the path `cursor`.
    pub fn list(&self, cursor: Option<&str>, limit: u16) -> Result<Listing> {
        self.store.list(&self.prefix(), &location(&self.root, cursor.unwrap_or_default()), limit.into())
    }

    /// Up to `limit` documents whose path starts with `start`.
    pub fn starting_with(&self, start: &str, limit: u32) -> Result<Vec<Summary>> {
        let prefix = location(&self.root, start);
        Ok(self.store.list(&prefix, &prefix, limit)?.documents)
    }

    /// The best documents that have every word of `query` or, when none has, any of its words.
    pub fn search(&self, query: &str, limit: u16) -> Result<Vec<Hit>> {
        self.store.search(&self.prefix(), query, limit)
    }

    /// The size of the channel.
    pub fn stats(&self) -> Result<Stats> {
        self.store.stats(&self.prefix())
    }

    fn admit(&self, document: Option<Document>) -> Option<Document> {
        document.filter(|document| self.root.contains(&document.location))
    }

    /// It ends in a slash, so that `/site` does not take in `/site-internal`.
    fn prefix(&self) -> String {
        location(&self.root, "")
    }
}

fn open(folder: &Path) -> anyhow::Result<DiskRoot> {
    std::fs::read_dir(folder).with_context(|| format!("cannot read the content folder {folder:?}"))?;
    Ok(DiskRoot::new(folder)?)
}
