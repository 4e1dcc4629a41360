//! Node types from shared libraries, reloaded when they are rebuilt. What a library exports is up to an [`Interface`].

mod find;
mod open;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsString, c_void};
use std::fs;
use std::path::{Path, PathBuf};

use crate::digest::Digest;
use crate::watch::Stat;
use crate::{NodeType, Registry, Result, real_path};

/// How node types are got from a library.
#[derive(Clone, Copy)]
pub struct Interface {
    /// What a plugin exports.
    pub symbol: &'static str,
    /// Takes the address of `symbol`, which stays valid for the life of the process.
    pub declare: unsafe fn(*const c_void) -> Result<Vec<NodeType>>,
}

/// What became of a library that was new or had changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reload {
    /// The library, or a plugin path that does not exist.
    pub path: PathBuf,
    /// The types that it now gives. After an error, they are those of its last good build.
    pub types: Vec<String>,
    /// Why it was not loaded, as a message that names the file.
    pub error: Option<String>,
}

#[derive(Default)]
struct Library {
    /// `None` once the file is gone, as it is for a moment during a build.
    file: Option<PathBuf>,
    /// Only kept once it can be trusted.
    stat: Option<Stat>,
    /// The content that was last tried.
    tried: Option<Digest>,
    /// From the last good build.
    types: Registry,
    is_outranked: bool,
}

/// Which path it is under, and its file's name.
type Key = (usize, OsString);

/// The libraries under some paths. A graph that was compiled earlier keeps the code that it was compiled with, so a
/// reload never disturbs an evaluation.
pub struct Libraries {
    interface: Interface,
    paths: Vec<PathBuf>,
    built_in: Registry,
    registry: Registry,
    libraries: BTreeMap<Key, Library>,
    /// Nothing is unloaded, so going back to an earlier build costs nothing.
    loaded: HashMap<Digest, Registry>,
    missing: HashSet<PathBuf>,
}

impl Libraries {
    /// Each path is a library, a folder of them, or a Cargo crate that builds one. Nothing is loaded until
    /// [`Libraries::refresh`].
    pub fn new(built_in: Registry, interface: Interface, mut paths: Vec<PathBuf>) -> Self {
        let mut seen = HashSet::new();
        paths.retain(|path| seen.insert(real_path(path)));
        Self {
            interface,
            paths,
            registry: built_in.clone(),
            built_in,
            libraries: BTreeMap::new(),
            loaded: HashMap::new(),
            missing: HashSet::new(),
        }
    }

    /// The built-in types and those of the libraries.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// What a [`crate::Watcher`] must follow to notice a rebuild.
    pub fn paths(&self) -> Vec<PathBuf> {
        let files = self.libraries.values().filter_map(|library| library.file.clone());
        self.paths
            .iter()
            .flat_map(|path| find::places(path))
            .chain(files)
            .collect()
    }

    /// Loads whatever is new or has changed. A library that fails, or is gone, leaves its last good build in place.
    pub fn refresh(&mut self) -> Vec<Reload> {
        let mut reloads = self.report_missing();
        let found = self.paths.iter().enumerate().flat_map(|(index, path)| {
            find::libraries(path)
                .into_iter()
                .map(move |(name, file)| ((index, name), file))
        });
        let found: BTreeMap<Key, PathBuf> = found.collect();
        if self
            .libraries
            .iter()
            .any(|(key, library)| library.file.is_some() && !found.contains_key(key))
        {
            // The file that went may have held a name that another wanted.
            for library in self.libraries.values_mut().filter(|library| library.is_outranked) {
                library.stat = None;
                library.tried = None;
            }
        }
        self.libraries
            .iter_mut()
            .for_each(|(key, library)| library.file = found.get(key).cloned());
        for (key, file) in found {
            let mut library = self.libraries.remove(&key).unwrap_or_default();
            reloads.extend(self.update(&mut library, file));
            self.libraries.insert(key, library);
        }
        if !reloads.is_empty() {
            self.registry = self.built_in.clone();
            // A library that was renamed takes over from its former self.
            let (gone, present): (Vec<_>, Vec<_>) = self.libraries.values().partition(|it| it.file.is_none());
            gone.into_iter()
                .chain(present)
                .for_each(|library| self.registry.extend(&library.types));
        }
        reloads
    }

    fn report_missing(&mut self) -> Vec<Reload> {
        self.missing.retain(|path| !path.exists());
        let newly = self
            .paths
            .iter()
            .filter(|path| !path.exists() && self.missing.insert(path.to_path_buf()));
        let error = |path: &Path| Some(format!("there is no plugin folder or library {}", path.display()));
        newly
            .map(|path| Reload {
                path: path.clone(),
                types: Vec::new(),
                error: error(path),
            })
            .collect()
    }

    fn update(&mut self, library: &mut Library, file: PathBuf) -> Option<Reload> {
        library.file = Some(file.clone());
        let stat = Stat::of(&file)?;
        if library.stat == Some(stat) {
            return None;
        }
        library.stat = stat.is_settled().then_some(stat);
        let bytes = fs::read(&file);
        let digest = Digest::of(bytes.as_deref().unwrap_or_default());
        if library.tried.replace(digest) == Some(digest) {
            return None;
        }
        let loaded = bytes.map_err(Into::into).and_then(|bytes| self.load(&bytes, digest));
        let clash = loaded.as_ref().ok().and_then(|types| self.clash(types, digest));
        library.is_outranked = clash.is_some();
        let error = match (loaded, clash) {
            (Ok(types), None) => {
                library.types = types;
                None
            }
            (Err(error), _) => Some(error.to_string()),
            (_, clash) => clash,
        };
        let types: Vec<String> = library.types.types().map(|node_type| node_type.name.clone()).collect();
        let kept = if types.is_empty() {
            ""
        } else {
            ". Its last good build stays in use"
        };
        let error = error.map(|error| format!("cannot load the plugin {}: {error}{kept}", file.display()));
        Some(Reload {
            path: file,
            types,
            error,
        })
    }

    fn load(&mut self, bytes: &[u8], digest: Digest) -> Result<Registry> {
        if let Some(types) = self.loaded.get(&digest) {
            return Ok(types.clone());
        }
        let address = open::open(bytes, digest, self.interface.symbol)?;
        #[allow(
            unsafe_code,
            reason = "it is the address of the interface's symbol, and is never unloaded"
        )]
        let declared = unsafe { (self.interface.declare)(address) }?;
        let mut types = Registry::default();
        for node_type in declared {
            if types.get(&node_type.name).is_some() {
                return Err(format!("it declares {} twice", node_type.name).into());
            }
            types.add_plugin(node_type.fingerprint(move |_| Ok(format!("build {}", &digest.to_string()[..16]))))?;
        }
        self.loaded.insert(digest, types.clone());
        Ok(types)
    }

    /// Two copies of one build do not clash.
    fn clash(&self, types: &Registry, digest: Digest) -> Option<String> {
        self.libraries
            .values()
            .filter(|other| other.tried != Some(digest))
            .find_map(|other| {
                let name = &types
                    .types()
                    .find(|node_type| other.types.get(&node_type.name).is_some())?
                    .name;
                Some(format!(
                    "{} already gives {name}; remove one, or rename the type",
                    other.file.as_ref()?.display()
                ))
            })
    }
}
