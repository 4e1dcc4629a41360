//! The `locked` parameter.

use kinegraph_engine::{Context, NodeType, Param, Result};

use super::PARAMETER;
use crate::stored;

/// Lets a type whose output is `clip` be locked.
pub(crate) fn lockable(node_type: NodeType) -> NodeType {
    let help = "The approved motion, as `kinegraph lock` stores it. It is used as it is, and needs no model.";
    node_type.lockable(Param::input_file(PARAMETER, help), read, stored::origin)
}

fn read(context: &Context) -> Result<()> {
    let path = context.path(PARAMETER)?;
    let advice = "Restore the file, or unlock the beat to generate it again";
    let bytes = context
        .read(path)
        .map_err(|error| format!("the beat is locked, but Kinegraph {error}. {advice}"))?;
    context.output(
        "clip",
        stored::read_clip(&bytes).map_err(|error| format!("{}: {error}", path.display()))?,
    )
}
