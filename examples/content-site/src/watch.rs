//! Keeps a channel up to date with its folder.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use notify::{Config, Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::{
    Channel,
    folder::{self, Change},
};

/// An editor saves a file in several steps, and this is long enough for all of them.
const SETTLE: Duration = Duration::from_millis(100);

/// Loads the channel now. From then on, a thread reloads the files that change, and calls `changed`.
pub fn follow(channel: Arc<Channel>, changed: impl Fn(&[Change]) + Send + 'static) -> anyhow::Result<()> {
    // Watching starts first, so that an edit during the load is not missed.
    let (sender, events) = mpsc::channel();
    let watcher = watch(&channel, sender)
        .inspect_err(|error| tracing::warn!("Edits to {:?} will need a restart: {error}", channel.folder()));
    load(&channel, &BTreeSet::from([PathBuf::new()]))?;

    thread::spawn(move || {
        let _watching = watcher;
        while let Ok(first) = events.recv() {
            thread::sleep(SETTLE);
            match load(&channel, &events.try_iter().chain([first]).collect()) {
                Ok(changes) => changed(&changes),
                Err(error) => tracing::error!(%error, "reloading failed"),
            }
        }
    });
    Ok(())
}

/// Sends the place of each change, relative to the folder, until the watcher is dropped.
fn watch(channel: &Channel, places: mpsc::Sender<PathBuf>) -> notify::Result<RecommendedWatcher> {
    let root = channel.folder().to_owned();
    let report = move |event: notify::Result<Event>| {
        let paths = match event {
            // Loading reads the files, which must not start another load.
            Ok(event) if event.kind.is_access() => return,
            Ok(event) if !event.need_rescan() => event.paths,
            // Events were lost, so anything may have changed.
            _ => vec![root.clone()],
        };
        for place in paths.iter().filter_map(|path| path.strip_prefix(&root).ok()) {
            let _ = places.send(place.to_owned());
        }
    };
    let mut watcher = RecommendedWatcher::new(report, Config::default().with_follow_symlinks(false))?;
    watcher.watch(channel.folder(), RecursiveMode::Recursive)?;
    Ok(watcher)
}

fn load(channel: &Channel, places: &BTreeSet<PathBuf>) -> rusqlite::Result<Vec<Change>> {
    let loaded = folder::load(channel, places)?;
    for (file, reason) in loaded.skipped {
        eprintln!("Skipped {file:?}: {reason}");
    }
    Ok(loaded.changes)
}
