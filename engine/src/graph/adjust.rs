//! Changing one parameter of a compiled graph, at a cost that does not depend on its size.

use toml_edit::Value;

use super::source::Written;
use super::{Graph, setting};
use crate::{Effect, Kind};

impl Graph {
    /// Gives the node's index. `None`, with nothing changed, for a fault, or for an edit that could alter the links
    /// or which files are used: only compiling judges those.
    pub(crate) fn adjust(&mut self, name: &str, key: &str, value: &Value) -> Option<usize> {
        let index = self.find(name)?;
        let node = &mut self.nodes[index];
        let node_type = &node.params.node_type;
        let (at, param) = node_type
            .params
            .iter()
            .enumerate()
            .find(|(_, param)| param.name == key)?;
        if node_type.effect != Effect::None || param.kind == Kind::InputFile || node.supplied.is_some() {
            return None;
        }
        let mut params = node.params.clone();
        params.settings[at] = Some(setting::read(param, &Written::Toml(value.into()), &params.folder).ok()?);
        if !params.is_locked() && node_type.validators.iter().any(|(_, rule)| rule(&params).is_err()) {
            return None;
        }
        node.params = params;
        Some(index)
    }
}
