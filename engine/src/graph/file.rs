//! A graph file in memory: its text, and the values that a host supplied to it.

use std::any::Any;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compile::compile;
use super::diagnostic::Faults;
use super::editing::node_in;
use super::limits::MAX_BYTES;
use super::text::Text;
use super::{FORMAT, Graph, Invalid};
use crate::value::Hashed;
use crate::{Registry, Result, ValueType, expand_home, real_path};

#[derive(Clone)]
pub(super) struct Supplied {
    pub type_name: &'static str,
    pub value: Arc<Hashed>,
}

impl PartialEq for Supplied {
    fn eq(&self, other: &Self) -> bool {
        self.value.digest == other.value.digest
    }
}

/// A graph as its author wrote it, valid or not.
#[derive(Clone, PartialEq)]
pub struct GraphFile {
    path: PathBuf,
    pub(super) text: Text,
    pub(super) supplied: BTreeMap<String, Supplied>,
    /// The real paths that the user allowed.
    pub(super) writable: Vec<PathBuf>,
}

impl GraphFile {
    /// A graph with no nodes. `path` need not exist; the graph's own paths are relative to its folder.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self::from_text(path, &format!("format = {FORMAT}\n"))
    }

    /// A graph whose text the host already has.
    pub fn from_text(path: impl Into<PathBuf>, text: &str) -> Self {
        Self {
            path: expand_home(path.into()),
            text: Text::new(text),
            supplied: BTreeMap::new(),
            writable: Vec::new(),
        }
    }

    /// Reads a file. Faults in its content are left for [`GraphFile::compile`].
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        let path = expand_home(path.into());
        let text = read(&path).map_err(|error| format!("cannot read the graph {}: {error}", path.display()))?;
        Ok(Self {
            path,
            text,
            supplied: BTreeMap::new(),
            writable: Vec::new(),
        })
    }

    /// Where it is saved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its text, with plain line feeds.
    pub fn text(&self) -> &str {
        &self.text.content
    }

    /// Moves where it is saved, and so what its paths are relative to.
    pub fn set_path(&mut self, path: impl Into<PathBuf>) {
        self.path = expand_home(path.into());
    }

    /// Replaces its text, keeping the file's line ends and the supplied values.
    pub fn set_text(&mut self, text: &str) {
        self.text.content = Text::new(text).content;
    }

    /// Lets the graph write below `folder`, besides its own folder, the working folder and those listed in
    /// `KINEGRAPH_ALLOW_WRITE`. Call it only at the user's wish.
    pub fn allow_write(&mut self, folder: impl AsRef<Path>) {
        self.writable.push(real_path(&expand_home(folder)));
    }

    /// Validates the graph. Each assignment, `node.key=value`, overrides a parameter or an input without changing the
    /// text; an empty value removes it. They are taken as the user's own words, so an output path there may be anywhere.
    pub fn compile(&self, registry: &Registry, assignments: &[String]) -> Result<Graph, Invalid> {
        self.compile_untrusted(registry, assignments, &[])
    }

    /// Like [`GraphFile::compile`], with further assignments that come from a file, and so are confined as the graph is.
    pub fn compile_untrusted(
        &self,
        registry: &Registry,
        assignments: &[String],
        untrusted: &[String],
    ) -> Result<Graph, Invalid> {
        let mut faults = Faults::new(&self.path, self.text());
        compile(self, registry, [assignments, untrusted], &mut faults)
            .filter(|_| faults.count() == 0)
            .ok_or(faults.into_invalid())
    }

    /// Gives a source node its value from memory, in place of the file that it would read. Its type must declare
    /// [`crate::NodeType::saved_as`].
    pub fn supply<T: Any + Send + Sync>(&mut self, node: &str, value_type: &ValueType, value: Arc<T>) -> Result<()> {
        self.edit(|nodes| node_in(nodes, node).map(drop))?;
        let value = value_type.freeze(value, &[], &mut Vec::new())?;
        self.supplied.insert(
            node.into(),
            Supplied {
                type_name: value_type.name,
                value,
            },
        );
        Ok(())
    }

    /// Undoes [`GraphFile::supply`].
    pub fn withdraw(&mut self, node: &str) {
        self.supplied.remove(node);
    }
}

fn read(path: &Path) -> Result<Text> {
    // Opening a pipe would block.
    if !path.metadata()?.is_file() {
        return Err("it is not a file".into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(format!("it is over the limit of {} MiB", MAX_BYTES >> 20).into());
    }
    Ok(Text::decode(&bytes)?)
}
