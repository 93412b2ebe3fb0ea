//! Tests of content-site, a module for each topic.

mod channels;
mod documents;
mod files;
mod pages;
mod program;
mod resources;
mod search;
mod tools;

use std::{collections::BTreeSet, fs, sync::Arc};

use content_site::{
    Channel,
    folder::{self, Loaded},
    mcp,
};
use mcp_core::{Server, testing::TestClient};
use tempfile::TempDir;

fn folder_of(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (path, bytes) in files {
        let file = root.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }
    root
}

fn load(channel: &Channel, place: &str) -> Loaded {
    folder::load(channel, &BTreeSet::from([place.into()])).unwrap()
}

/// A public channel of `(path, text)` files, whose folder is gone.
fn channel_of(files: &[(&str, &str)]) -> Channel {
    let folder = folder_of(files);
    let channel = Channel::public(folder.path()).unwrap();
    load(&channel, "");
    channel
}

fn serve(channel: Channel) -> (Arc<Channel>, Server) {
    let channel = Arc::new(channel);
    (channel.clone(), mcp::server(channel, Some("https://example.com")).unwrap())
}

fn client_of(files: &[(&str, &str)]) -> TestClient {
    TestClient::new(&serve(channel_of(files)).1)
}
