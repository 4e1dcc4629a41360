//! The standard nodes: thin wrappers that join the animation crates to the engine, one file a node.

mod edit;
mod files;
mod generate;
pub mod guides;
pub mod kimodo;
pub mod locks;
mod motion;
pub mod plugins;
mod preview;
pub mod rig;
mod side_files;
mod split;
pub mod stored;
pub mod values;

use kinegraph_engine::Registry;
pub use split::split_files;

/// Every standard node type.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    let families = [
        edit::register,
        files::register,
        generate::register,
        guides::register,
        kimodo::register,
        motion::register,
        preview::register,
        rig::register,
    ];
    for register in families {
        register(&mut registry);
    }
    registry
}
