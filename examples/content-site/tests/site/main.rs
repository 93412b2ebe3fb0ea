//! Tests of content-site, a module for each topic.

mod files;
mod pages;
mod program;
mod search;
mod tools;

use content_site::{Document, store::Store};

/// A store of `(path, text)` files.
fn store_of(files: &[(&str, &str)]) -> Store {
    let store = Store::new().unwrap();
    for (path, text) in files {
        store.insert(&Document::parse(path, text.as_bytes()).unwrap()).unwrap();
    }
    store
}
