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

use kinegraph_engine::Registry;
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
