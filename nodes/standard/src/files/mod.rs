//! Nodes that read and write files.

mod character;
mod export;
mod import;
pub(crate) mod library;
mod pack;
mod prop;
mod side_files;
mod source;
mod split;

use std::path::Path;

use kinegraph_engine::{Registry, Result, read_input};
use kinegraph_formats::{Contents, ReadOptions, read};
pub use split::split_files;

pub(crate) fn register(registry: &mut Registry) {
    for declare in [
        import::declare,
        character::declare,
        prop::declare,
        library::declare,
        export::declare,
    ] {
        registry.add(declare());
    }
}

/// All that a file with a rig holds, for a host that shows it.
pub fn contents(path: &Path, options: &ReadOptions) -> Result<Contents> {
    let bytes = read_input(path, None).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut siblings = |name: &str| read_input(&folder.join(name), Some(folder));
    Ok(read(&path.to_string_lossy(), &bytes, options, &mut siblings)?)
}
