//! `--plugins`.

use std::path::PathBuf;

use kinegraph_engine::{Registry, Result};
use kinegraph_standard::plugins::{Plugins, Reload, user_paths};

use crate::console;

#[derive(clap::Args)]
pub struct PluginPaths {
    /// Load custom nodes from this folder, library or crate. They are native code, so give only ones that you trust
    #[arg(long = "plugins", value_name = "DIR", value_parser = crate::paths::parser())]
    pub paths: Vec<PathBuf>,
}

impl PluginPaths {
    /// These and the user's own, not yet loaded.
    pub fn unloaded(&self) -> Plugins {
        let own = user_paths()
            .inspect_err(|error| console::warn(&error.to_string()))
            .unwrap_or_default();
        Plugins::new([self.paths.clone(), own].concat())
    }

    /// The standard node types and the custom ones. A library that fails only matters to a graph that uses it.
    pub fn registry(&self) -> Result<Registry> {
        if let Some(missing) = self.paths.iter().find(|path| !path.exists()) {
            return Err(format!("--plugins: there is no folder or library {}", missing.display()).into());
        }
        let mut plugins = self.unloaded();
        let reloads = plugins.refresh();
        show_errors(&reloads);
        if let ([], [first, ..]) = (&reloads[..], &self.paths[..]) {
            console::warn(&format!(
                "there is no library in {}; has it been built?",
                first.display()
            ));
        }
        Ok(plugins.registry().clone())
    }
}

pub fn show_errors(reloads: &[Reload]) {
    reloads
        .iter()
        .flat_map(|reload| &reload.error)
        .for_each(|error| console::tell(&format!("error: {error}")));
}
