//! The Constraints node.

use kinegraph_engine::{Context, InputFile, NodeType, Result, parameters};
use kinegraph_models::kimodo::read_constraints;

use crate::values::GUIDE;

parameters! {
    struct Settings {
        /// Root paths, full-body keys, and hand and foot keys.
        #[param(extensions(&["json"]))]
        path: InputFile,
    }
}

pub(super) fn node_type() -> NodeType {
    NodeType::typed(
        "Constraints",
        "Reads Kimodo's `constraints.json` as guides, for any model.",
        run,
    )
    .output("guide", &GUIDE, "All of its constraints, for Diffuse or Contact.")
}

fn run(context: &Context, Settings { path }: Settings) -> Result<()> {
    let text = kinegraph_formats::decode_text(&context.read(&path)?).into_owned();
    let guides = read_constraints(&text).map_err(|why| format!("{}: {why}", path.display()))?;
    if guides.is_empty() {
        context.warn(format!("{} holds no constraints", path.display()));
    }
    context.output("guide", guides)
}
