//! Kimodo in the graph: its part of Diffuse, its embeddings and its constraints.

mod ahead;
mod constraints;
mod diffuse;
mod embeddings;
mod options;
mod saved;

use kinegraph_engine::Registry;

pub use self::ahead::encode_prompts;
pub(crate) use self::diffuse::{generate, prepare};
pub(crate) use self::options::{fingerprint, params, recognises, validate};
pub use self::saved::save_embeddings;

pub(crate) fn register(registry: &mut Registry) {
    registry.add(constraints::node_type());
}
