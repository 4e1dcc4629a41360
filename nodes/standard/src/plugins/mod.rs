//! Custom nodes, loaded from shared libraries through the interface in `nodes/sdk`.
//!
//! They come only from paths that the user gave. Nothing in a graph, or beside one, causes a library to load.

mod call;
mod declare;
mod foreign;
mod settings;
mod show;
mod take;

use std::path::PathBuf;

pub use kinegraph_engine::Reload;
use kinegraph_engine::{Interface, Libraries, Registry};
pub use settings::user_paths;

/// The standard node types and those of some plugins, which are reloaded when they are rebuilt.
pub struct Plugins(Libraries);

impl Plugins {
    /// Each path is a library, a folder of them, or a crate that `kinegraph new-node` made. Nothing is loaded until
    /// [`Plugins::refresh`].
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let interface = Interface {
            symbol: kinegraph_sdk::abi::SYMBOL,
            declare: declare::node_types,
        };
        Self(Libraries::new(crate::registry(), interface, paths))
    }

    /// Loads whatever is new or has changed, and is cheap when nothing has. A library that fails leaves its last good
    /// build in place. A graph keeps the code that it was compiled with, so this is safe during an evaluation.
    pub fn refresh(&mut self) -> Vec<Reload> {
        self.0.refresh()
    }

    /// Every type, standard or not.
    pub fn registry(&self) -> &Registry {
        self.0.registry()
    }

    /// What a [`kinegraph_engine::Watcher`] must follow to notice a rebuild.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.paths()
    }
}
