//! Nodes that make motion from text.

mod builtin;
mod diffuse;
mod job;
mod monitor;
mod prompt;
mod recipe;

pub(crate) use job::{Job, backend};
use kinegraph_engine::Registry;
pub(crate) use monitor::NodeMonitor;
pub(crate) use prompt::Prompt;

pub(crate) fn register(registry: &mut Registry) {
    registry.add(prompt::node_type());
    registry.add(crate::locks::lockable(diffuse::node_type()));
}
