//! What a running node can see and do.

use std::any::Any;
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use super::{Effect, Params, Port, read_input};
use crate::digest::Digest;
use crate::value::{Hashed, Shared, downcast};
use crate::{Cache, Cancel, Result, lock};

/// How far a node has come in one stage of its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress<'a> {
    /// Such as `sampling`.
    pub stage: &'a str,
    /// Out of `total`.
    pub done: u64,
    /// Zero when it is not known.
    pub total: u64,
    /// Whether the counts are bytes, as in a download.
    pub bytes: bool,
}

/// A path relative to the graph file, and the content for it.
pub(crate) type NewFile = (PathBuf, Vec<u8>);

/// What a node leaves behind.
#[derive(Default)]
pub(crate) struct Products {
    pub outputs: Vec<(usize, Shared)>,
    /// `None` for a file that could not be read.
    pub reads: Vec<(PathBuf, Option<Digest>)>,
    pub writes: Vec<NewFile>,
    pub obsolete: Vec<PathBuf>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    pub known_as: Vec<String>,
}

/// A running node's view of the world. It dereferences to the node's [`Params`], and may be shared between threads.
pub struct Context<'a> {
    pub(crate) name: &'a str,
    pub(crate) params: &'a Params,
    /// For each input, the value of each link.
    pub(crate) inputs: Vec<Vec<Arc<Hashed>>>,
    pub(crate) cache: &'a Cache,
    pub(crate) cancel: &'a Cancel,
    pub(crate) report: Box<dyn Fn(Progress) + Send + Sync + 'a>,
    pub(crate) products: Mutex<Products>,
}

impl Deref for Context<'_> {
    type Target = Params;

    fn deref(&self) -> &Params {
        self.params
    }
}

impl Context<'_> {
    /// The node's name. It is no part of the cache key.
    pub fn name(&self) -> &str {
        self.name
    }

    /// The value of a required input.
    pub fn input<T: Any + Send + Sync>(&self, name: &str) -> Result<Arc<T>> {
        self.optional_input(name)?
            .ok_or_else(|| format!("input `{name}` has no value").into())
    }

    /// The value of an optional input, if it is linked.
    pub fn optional_input<T: Any + Send + Sync>(&self, name: &str) -> Result<Option<Arc<T>>> {
        Ok(self.inputs(name)?.pop())
    }

    /// The values of a list input, in order.
    pub fn inputs<T: Any + Send + Sync>(&self, name: &str) -> Result<Vec<Arc<T>>> {
        let index = port_index(&self.node_type.inputs, name)?;
        self.inputs[index].iter().map(|input| downcast(&input.value)).collect()
    }

    /// Gives an output its value. Every declared output needs one.
    pub fn output<T: Any + Send + Sync>(&self, name: &str, value: T) -> Result<()> {
        self.output_shared(name, Arc::new(value))
    }

    /// Gives an output a value that is already shared, such as an input that passes through unchanged.
    pub fn output_shared<T: Any + Send + Sync>(&self, name: &str, value: Arc<T>) -> Result<()> {
        let index = port_index(&self.node_type.outputs, name)?;
        self.products().outputs.push((index, value));
        Ok(())
    }

    /// Reads a file, relative to the graph file. The node runs again when the file changes, or, if it could not be
    /// read, when it appears. The error names the file.
    pub fn read(&self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        let path = path.as_ref();
        let named = |error: io::Error| format!("cannot read {}: {error}", self.locate(path).display());
        self.read_tracked(path, None)
            .map_err(|error| io::Error::new(error.kind(), named(error)))
    }

    /// Like [`Context::read`], for a `path` from `folder` that another file gave. It fails if that leads out of
    /// `folder`, even by a symbolic link. The error does not name the file.
    pub fn read_within(&self, folder: impl AsRef<Path>, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        self.read_tracked(&folder.as_ref().join(path), Some(&self.locate(folder)))
    }

    fn read_tracked(&self, path: &Path, within: Option<&Path>) -> io::Result<Vec<u8>> {
        let bytes = read_input(&self.locate(path), within);
        self.products()
            .reads
            .push((path.into(), bytes.as_deref().ok().map(Digest::of)));
        bytes
    }

    /// Writes a file, relative to the graph file, making its folders. Files appear whole, and only once the node has
    /// succeeded. A node may write several, under names that it chooses as it runs.
    pub fn write(&self, path: impl AsRef<Path>, bytes: Vec<u8>) -> Result<()> {
        if self.node_type.effect == Effect::None {
            return Err(format!("{} writes a file, but declares no effect", self.node_type.name).into());
        }
        self.products().writes.push((path.as_ref().into(), bytes));
        Ok(())
    }

    /// Names a file that an earlier run seems to have written and this one does not. Unless something else uses it, it
    /// is removed if it is the type's [own output](crate::NodeType::own_output), and mentioned if it is not.
    pub fn obsolete(&self, path: impl AsRef<Path>) {
        self.products().obsolete.push(path.as_ref().into());
    }

    /// Keeps a costly intermediate, such as a prompt's embedding, in the cache for any node of this type.
    /// `key` must hold all that decides it. `compute` is only called on a miss, and its errors are not kept.
    pub fn remember(&self, key: &[u8], compute: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        self.params.remember(self.cache, key, || {
            let bytes = compute()?;
            self.check_cancelled().map(|()| bytes)
        })
    }

    /// Reports something that the user should look into. Cache hits repeat it.
    pub fn warn(&self, message: impl Into<String>) {
        self.products().warnings.push(message.into());
    }

    /// Reports something of interest that is no fault, such as inferred units. Cache hits repeat it.
    pub fn note(&self, message: impl Into<String>) {
        self.products().notes.push(message.into());
    }

    /// Says how other nodes' warnings and notes describe this node's result. They are then shown with its name.
    pub fn known_as(&self, description: impl Into<String>) {
        self.products().known_as.push(description.into());
    }

    /// Reports that `done` of `total` steps of `stage` are finished.
    pub fn progress(&self, stage: &str, done: u64, total: u64) {
        (self.report)(Progress {
            stage,
            done,
            total,
            bytes: false,
        });
    }

    /// Reports progress that is counted in bytes, such as a download's.
    pub fn progress_bytes(&self, stage: &str, done: u64, total: u64) {
        (self.report)(Progress {
            stage,
            done,
            total,
            bytes: true,
        });
    }

    /// Whether the evaluation was cancelled. Whatever the node returns after that is discarded.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.stops(self.name)
    }

    /// Fails if the evaluation was cancelled. Call it between the steps of long work.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled() {
            Err("cancelled".into())
        } else {
            Ok(())
        }
    }

    fn products(&self) -> MutexGuard<'_, Products> {
        lock(&self.products)
    }
}

fn port_index(ports: &[Port], name: &str) -> Result<usize> {
    ports
        .iter()
        .position(|port| port.name == name)
        .ok_or_else(|| format!("port `{name}` is not declared").into())
}
