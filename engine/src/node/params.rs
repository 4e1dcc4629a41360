//! One node's parameters, validated and with defaults filled in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Kind, NodeType, Param, Parameters, Setting};
use crate::digest::Digest;
use crate::{Cache, Error, Result, encoding, expand_home};

/// One node's parameters. A node reads its own with [`Params::get`]. The getters by name are for hosts and plugins,
/// which learn the names as they run; each fails if the parameter is undeclared, of another kind, or left out.
#[derive(Clone)]
pub struct Params {
    pub(crate) node_type: Arc<NodeType>,
    /// In the order of their declarations.
    pub(crate) settings: Vec<Option<Setting>>,
    pub(crate) folder: Arc<Path>,
    /// See [`crate::Registry::of_build`].
    pub(crate) build: u64,
    pub(crate) provenance: Vec<Provenance>,
}

/// The node that first made a linked value, before any that only edited it. See [`NodeType::traces`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// Whether that node can be locked.
    pub is_lockable: bool,
    /// Its lock file, for [`crate::Context::read`].
    pub lock: Option<String>,
}

macro_rules! getter {
    ($(#[$doc:meta])* $name:ident -> $result:ty, $pattern:pat => $value:expr) => {
        $(#[$doc])*
        pub fn $name(&self, name: &str) -> Result<$result> {
            match self.setting(name) {
                Some($pattern) => Ok($value),
                _ => Err(self.missing(stringify!($name), name)),
            }
        }
    };
}

impl Params {
    /// The values of a struct of [`crate::parameters!`] that the node's type declares.
    pub fn get<P: Parameters>(&self) -> Result<P> {
        P::read(self)
    }

    getter!(
        /// A boolean.
        flag -> bool, &Setting::Flag(flag) => flag
    );
    getter!(
        /// A whole number.
        integer -> i64, &Setting::Integer(integer) => integer
    );
    getter!(
        /// A finite number.
        number -> f64, &Setting::Number(number) => number
    );
    getter!(
        /// A text, a choice or a file's name.
        text -> &str, Setting::Text(text) => text
    );
    getter!(
        /// A file as the graph names it: the form for messages, [`crate::Context::read`] and [`crate::Context::write`].
        path -> &Path, Setting::Text(text) => Path::new(text)
    );
    getter!(
        /// `[x, y, z]`.
        vector -> [f64; 3], &Setting::Vector(vector) => vector
    );
    getter!(
        /// Points of two or three numbers each.
        points -> &[Vec<f64>], Setting::Points(points) => points
    );

    /// Where a path that is relative to the graph file really is; `~` is the home folder. What a node reads from there
    /// by itself is not tracked, and belongs in its [`NodeType::fingerprint`].
    pub fn locate(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.join(expand_home(path))
    }

    /// [`crate::Context::remember`], for a host that needs the same intermediate outside an evaluation.
    pub fn remember(&self, cache: &Cache, key: &[u8], compute: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let mut name = Vec::new();
        encoding::append(&mut name, &(self.build, &self.node_type.name, key))?;
        cache.intermediate(Digest::of(&name), compute)
    }

    /// One for each link of the input that the node's type [traces](NodeType::traces).
    pub fn provenance(&self) -> &[Provenance] {
        &self.provenance
    }

    /// The node's type.
    pub fn node_type(&self) -> &NodeType {
        &self.node_type
    }

    /// Whether the node is a source for now; see [`NodeType::lockable`].
    pub fn is_locked(&self) -> bool {
        self.node_type
            .lock_param()
            .is_some_and(|param| self.setting(param).is_some())
    }

    /// Whether `param` counts towards the result. Only its lock does for a locked node.
    pub(crate) fn heeds(&self, param: &Param) -> bool {
        !self.is_locked() || self.node_type.lock_param() == Some(&param.name)
    }

    /// The parameters that have a value.
    pub(crate) fn given(&self) -> impl Iterator<Item = (&Param, &Setting)> {
        self.node_type
            .params
            .iter()
            .zip(&self.settings)
            .filter_map(|(param, it)| Some((param, it.as_ref()?)))
    }

    /// The files that parameters of this kind name.
    pub(crate) fn files(&self, kind: Kind) -> impl Iterator<Item = (&Param, &Path)> {
        self.given().filter_map(move |(param, setting)| match setting {
            Setting::Text(path) if param.kind == kind => Some((param, Path::new(path))),
            _ => None,
        })
    }

    /// A parameter of any kind, if it has a value.
    pub fn setting(&self, name: &str) -> Option<&Setting> {
        let index = self.node_type.params.iter().position(|param| param.name == name);
        self.settings.get(index?)?.as_ref()
    }

    fn missing(&self, kind: &str, name: &str) -> Error {
        format!("this {} node has no {kind} `{name}`", self.node_type.name).into()
    }
}
