//! The Constraints node.

use kinegraph_engine::{Context, NodeType, Param, Result};
use kinegraph_models::kimodo::read_constraints;

use crate::values::GUIDE;

pub(super) fn node_type() -> NodeType {
    NodeType::new(
        "Constraints",
        "Reads Kimodo's `constraints.json` as guides, for any model.",
        run,
    )
    .param(Param::input_file("path", "Root paths, full-body keys, and hand and foot keys.").extensions(&["json"]))
    .output("guide", &GUIDE, "All of its constraints, for Diffuse or Contact.")
}

fn run(context: &Context) -> Result<()> {
    let path = context.path("path")?;
    let text = kinegraph_formats::decode_text(&context.read(path)?).into_owned();
    let guides = read_constraints(&text).map_err(|why| format!("{}: {why}", path.display()))?;
    if guides.is_empty() {
        context.warn(format!("{} holds no constraints", path.display()));
    }
    context.output("guide", guides)
}
