//! A snapshot of the catalog as one caller sees it.

use std::collections::BTreeMap;
use std::path::Path;

use http::Extensions;

use super::TestClient;
use crate::gate::Gated;
use crate::json::{self, Json};
use crate::server::Sender;

/// Set it to have [`TestClient::assert_contract`] write its file.
const UPDATE: &str = "INLAY_UPDATE_CONTRACTS";

impl TestClient {
    /// Every tool, resource and prompt that this caller can use, with its whole definition, as indented JSON.
    ///
    /// The text depends on neither the order of registration nor serde_json's features, so it suits any
    /// snapshot tool. Tools that only a search would show are there too.
    pub fn contract(&self) -> String {
        let sender = Sender::new(&self.server, self.caller.clone(), Extensions::new(), None, "");
        let view = sender.view();
        let tools = view.tools().map(|tool| ("tool", tool.key(), tool.listing(self.revision)));
        let resources =
            view.resources().map(|item| ("resource", item.key(), item.listing.get(self.revision)));
        let prompts = view.prompts().map(|item| ("prompt", item.key(), item.listing.get(self.revision)));
        let items = tools.chain(resources).chain(prompts);
        let items: BTreeMap<_, _> =
            items.map(|(kind, key, listing)| (format!("{kind} {key}"), read(listing))).collect();
        serde_json::to_string_pretty(&items).unwrap_or_default() + "\n"
    }

    /// Compares the [`contract`](Self::contract) with the file at `path`, which you commit.
    ///
    /// With the environment variable `INLAY_UPDATE_CONTRACTS` set, it writes the file instead.
    ///
    /// # Panics
    ///
    /// If they differ, naming each item that is new, gone or changed. Also if the file cannot be read or written.
    #[track_caller]
    pub fn assert_contract(&self, path: impl AsRef<Path>) {
        let (path, actual) = (path.as_ref(), self.contract());
        let shown = path.display();
        if std::env::var_os(UPDATE).is_some() {
            let written = path
                .parent()
                .map_or(Ok(()), std::fs::create_dir_all)
                .and_then(|()| std::fs::write(path, actual));
            return written.unwrap_or_else(|error| panic!("cannot write {shown}: {error}"));
        }
        let expected = match std::fs::read_to_string(path) {
            Ok(text) => text,
            Err(error) => panic!("cannot read {shown}: {error}. Run with {UPDATE}=1 to write it"),
        };
        let expected = read(expected.trim_start_matches('\u{feff}'));
        assert!(expected.is_object(), "{shown} is not a contract. Run with {UPDATE}=1 to write it");
        let changes = changes(&expected, &read(&actual)).join("\n");
        assert!(
            changes.is_empty(),
            "the catalog differs from {shown}:\n{changes}\nIf that is meant, run with {UPDATE}=1"
        );
    }
}

/// Null if `text` is not JSON.
fn read(text: &str) -> Json<'_> {
    let mut value = json::parse(text, usize::MAX).unwrap_or_default();
    value.normalize();
    value
}

fn changes(expected: &Json<'_>, actual: &Json<'_>) -> Vec<String> {
    let gone = expected.entries().iter().filter(|(item, _)| actual.entry(item).is_none());
    let others = actual.entries().iter().filter_map(|(item, definition)| match expected.entry(item) {
        None => Some(format!("- {item} is new to this caller")),
        Some(before) => (before != definition).then(|| format!("- {item} has changed")),
    });
    others.chain(gone.map(|(item, _)| format!("- {item} is gone"))).collect()
}
