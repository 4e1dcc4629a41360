//! Nodes that read and write files.

mod character;
mod export;
mod import;
mod prop;
mod source;

pub(crate) use export::beat_path;
use kinegraph_engine::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry.add(import::node());
    registry.add(character::node());
    registry.add(prop::node());
    registry.add(export::node());
}
