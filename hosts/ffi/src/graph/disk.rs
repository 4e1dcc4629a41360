//! Keeping a graph and its file in step, when an editor and a person both change them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use kinegraph_engine::{FolderLock, GraphFile, Registry, real_path, write_atomically};
use kinegraph_shot::document;
use kinegraph_standard::stored;
use serde_json::json;

use super::{Graph, State, absolute, nodes};
use crate::edge::{Failure, Handle, OutText, Result, Status, Text, guard, lock};

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path)
        .ok()
        .and_then(|file| Some((file.modified().ok()?, file.len())))
}

/// The files that a graph reads. A host polls anyway, so they need no watching thread. A stamp only prompts an
/// evaluation, which goes by content.
#[derive(Default)]
pub struct Inputs(Mutex<BTreeMap<PathBuf, Stamp>>);

impl Inputs {
    pub fn follow(&self, paths: impl IntoIterator<Item = PathBuf>) {
        let mut stamps = lock(&self.0);
        for path in paths {
            stamps.entry(real_path(&path)).or_insert_with_key(|path| stamp(path));
        }
    }

    fn changed(&self) -> Vec<String> {
        let mut stamps = lock(&self.0);
        let changed = stamps.iter_mut().filter_map(|(path, old)| {
            let new = stamp(path);
            (std::mem::replace(old, new) != new).then(|| path.display().to_string())
        });
        changed.collect()
    }
}

impl State {
    fn take_text(&mut self, text: &str) {
        self.file.set_text(text);
        (self.saved, self.conflict) = (Some(text.into()), None);
    }

    fn refuse_to_overwrite(&self) -> Result<()> {
        let path = self.file.path();
        let known = [self.saved.as_deref(), Some(self.file.text()), Some("")];
        if !path.is_file() || GraphFile::open(path).is_ok_and(|found| known.contains(&Some(found.text()))) {
            return Ok(());
        }
        let fault = if self.saved.is_some() {
            "was changed by something else"
        } else {
            "already exists"
        };
        Err(Failure::new(
            Status::Conflict,
            format!("{} {fault}; load it, or choose to overwrite it", path.display()),
        ))
    }

    /// Keeps each input within reach of the graph's new place. Locks and saved values belong to it, and go along.
    fn carry_inputs(&mut self, from: &Path, registry: &Registry) -> Result<()> {
        let folder = real_path(&self.file.path().with_file_name(""));
        if folder == real_path(&from.with_file_name("")) {
            return Ok(());
        }
        for (name, node) in document::nodes(&self.file, registry)?
            .iter()
            .filter(|(name, _)| !self.supplied.contains_key(*name))
        {
            for (key, path) in nodes::files(node, registry).filter(|(_, path)| path.is_relative()) {
                let source = real_path(&from.with_file_name(&path));
                let copy = folder.join(&path);
                let is_ours = path.extension().is_some_and(|extension| extension == stored::EXTENSION)
                    && path.components().all(|part| part != Component::ParentDir)
                    && real_path(&copy).starts_with(&folder);
                let bytes = is_ours.then(|| fs::read(&source).ok()).flatten();
                match bytes.filter(|bytes| !copy.exists() || fs::read(&copy).is_ok_and(|there| there == *bytes)) {
                    Some(bytes) => write_atomically(&copy, &bytes)?,
                    // It may have gone ahead, with the rest of a project.
                    None if !source.exists() => {}
                    None => {
                        let seen = source.strip_prefix(&folder).unwrap_or(&source).to_string_lossy();
                        self.file.set(name, key, seen.replace(std::path::MAIN_SEPARATOR, "/"))?;
                    }
                }
            }
        }
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_save(graph: Handle<Graph>, path: Text, overwrite: bool) -> Status {
    guard(|| {
        graph.get()?.change(|state, registry| {
            let from = state.file.path().to_owned();
            let to = path.optional("path")?.map(absolute).transpose()?;
            if let Some(to) = to.filter(|to| real_path(to) != real_path(&from)) {
                state.file.set_path(to);
                state.saved = None;
            }
            let _turn = FolderLock::around(state.file.path());
            if !overwrite {
                state.refuse_to_overwrite()?;
            }
            state.carry_inputs(&from, registry)?;
            state.file.save(registry)?;
            // From here on the files speak for them, exactly as they do headless.
            std::mem::take(&mut state.supplied)
                .keys()
                .for_each(|name| state.file.withdraw(name));
            (state.saved, state.conflict) = (Some(state.file.text().into()), None);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_allow_write(graph: Handle<Graph>, folder: Text) -> Status {
    guard(|| {
        let folder = Some(folder.get("folder")?).filter(|folder| !folder.is_empty());
        let folder = folder.ok_or_else(|| Failure::argument("`folder` is empty"))?;
        graph.get()?.change(|state, _| {
            state.file.allow_write(folder);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_reload(graph: Handle<Graph>) -> Status {
    guard(|| {
        graph.get()?.change(|state, _| {
            state.take_text(GraphFile::open(state.file.path())?.text());
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_poll(graph: Handle<Graph>, out: OutText) -> Status {
    guard(|| {
        let graph = graph.get()?;
        graph.change(|state, registry| {
            let mut reloaded = false;
            let mut conflict = false;
            // A file that is missing or empty is in the middle of being saved.
            let found = state
                .saved
                .as_ref()
                .and_then(|_| GraphFile::open(state.file.path()).ok());
            let text = found.as_ref().map(GraphFile::text).filter(|text| !text.is_empty());
            if let Some(text) = text.filter(|&text| state.saved.as_deref() != Some(text)) {
                if state.has_edits() && state.file.text() != text {
                    conflict = state.conflict.replace(text.into()).as_deref() != Some(text);
                } else {
                    reloaded = !state.has_edits();
                    state.take_text(text);
                }
            }
            graph.inputs.follow(nodes::input_files(&state.file, registry));
            out.json(&json!({ "reloaded": reloaded, "conflict": conflict, "inputs": graph.inputs.changed() }))
        })
    })
}
