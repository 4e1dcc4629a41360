//! What a node's author uses: the declaration, and the context that a node runs in.

mod context;
mod declaration;
mod input;
mod json;
mod param;
mod params;
mod registry;
mod typed;

pub use context::{Context, Progress};
pub(crate) use context::{NewFile, Products};
pub use declaration::{Arity, Effect, NodeType, Port};
pub use input::read_input;
pub use json::declarations_json;
pub use param::{Kind, Param, Setting};
pub use params::{Params, Provenance};
pub use registry::Registry;
pub use typed::{Choice, Field, InputFile, OutputFile, Parameters};
