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
pub mod stored;
pub mod values;

pub use files::{contents, split_files};
use kinegraph_engine::Registry;

/// From `build.rs`.
const BUILD: u64 = match u64::from_str_radix(env!("KINEGRAPH_BUILD"), 16) {
    Ok(build) => build,
    Err(_) => panic!("the build's hash is not hexadecimal"),
};

/// Every standard node type.
pub fn registry() -> Registry {
    let mut registry = Registry::of_build(BUILD);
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
