//! Nodes that make motion from text.

mod diffuse;
mod prompt;

pub(crate) use prompt::Prompt;

use kinegraph_engine::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry.add(prompt::node_type());
    registry.add(crate::locks::lockable(diffuse::node_type()));
}
