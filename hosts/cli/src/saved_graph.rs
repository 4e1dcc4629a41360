//! Saving the graph that `generate` built, without losing what a person has made of an earlier one.

use std::path::Path;

use kinegraph_engine::{FolderLock, GraphFile, Registry, Result};

const STAMP: &str = "# `kinegraph generate` wrote this graph, and will not replace it once you edit it. Checksum ";

/// Saves the graph under a first line that holds its checksum, so that a fresh checkout can also tell an edit.
pub fn save(file: &GraphFile, registry: &Registry) -> Result<()> {
    let path = file.path();
    let _turn = FolderLock::around(path);
    if path.exists() && !is_replaceable(path, file.text()) {
        return Err(format!(
            "--save-graph would overwrite {0}, which was edited or is not a graph that `generate` wrote. Nothing was \
             changed. Give another name, or use `kinegraph run {0}` if that is the graph you want",
            path.display()
        )
        .into());
    }
    let mut stamped = file.clone();
    stamped.set_text(&with_stamp(file.text()));
    stamped.save(registry)
}

fn with_stamp(text: &str) -> String {
    format!("{STAMP}{}\n{text}", &blake3::hash(text.as_bytes()).to_hex()[..12])
}

fn is_replaceable(path: &Path, new_text: &str) -> bool {
    GraphFile::open(path).is_ok_and(|old| {
        let text = old.text();
        let is_unedited = text.split_once('\n').is_some_and(|(_, rest)| with_stamp(rest) == text);
        is_unedited || text.is_empty() || text == new_text
    })
}
