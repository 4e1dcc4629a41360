//! Kimodo in the graph: the embeddings of whole graphs, and its constraints.

mod ahead;
mod constraints;
mod saved;

use kinegraph_engine::Registry;

pub use self::ahead::encode_prompts;
pub use self::saved::save_embeddings;

pub(crate) fn register(registry: &mut Registry) {
    registry.add(constraints::node_type());
}
