//! Which nodes are joints.

use super::{Kind, Scene};

impl Scene {
    /// Bones, the nodes between them, and a node above them that is called a root.
    pub(super) fn joint_flags(&self) -> Vec<bool> {
        let mut is_joint: Vec<_> = self.nodes.iter().map(|node| node.kind == Kind::Bone).collect();
        if !self.order.iter().any(|&node| is_joint[node]) {
            return self.boneless_joint_flags();
        }
        let mut holds_bone = is_joint.clone();
        for &node in self.order.iter().rev() {
            if let Some(parent) = self.nodes[node].parent {
                holds_bone[parent] |= holds_bone[node];
            }
        }
        let mut below_joint = vec![false; self.nodes.len()];
        for &index in &self.order {
            let node = &self.nodes[index];
            below_joint[index] = node
                .parent
                .is_some_and(|parent| is_joint[parent] || below_joint[parent]);
            is_joint[index] |= node.kind == Kind::Plain && holds_bone[index] && below_joint[index];
        }
        for &node in self
            .order
            .iter()
            .filter(|&&node| !below_joint[node] && self.nodes[node].kind == Kind::Bone)
        {
            if let Some(parent) = self.nodes[node].parent.filter(|&parent| self.is_called_root(parent)) {
                is_joint[parent] = true;
            }
        }
        is_joint
    }

    /// A file with no skin is an animation or a figure of rigid parts. Every node is a joint but those that only
    /// wrap the figure or only hold their parent's mesh.
    fn boneless_joint_flags(&self) -> Vec<bool> {
        let mut has_mesh = vec![false; self.nodes.len()];
        let mut joint_children = vec![0; self.nodes.len()];
        self.parts.iter().for_each(|part| has_mesh[part.node] = true);
        let mut is_joint = vec![false; self.nodes.len()];
        for &index in self.order.iter().rev() {
            let node = &self.nodes[index];
            let only_holds_mesh = has_mesh[index]
                && joint_children[index] == 0
                && node.parent.is_some_and(|parent| !has_mesh[parent])
                && (!node.is_animated || node.local.translation.length() < 1e-6);
            is_joint[index] = node.kind == Kind::Plain && !only_holds_mesh;
            if let Some(parent) = node.parent {
                joint_children[parent] += usize::from(is_joint[index]);
            }
        }
        for &index in &self.order {
            let node = &self.nodes[index];
            let is_top = node.parent.is_none_or(|parent| !is_joint[parent]);
            let name = node.name.to_lowercase();
            let is_wrapper = ["armature", "rig", "scene", "rootnode", "skeleton"]
                .iter()
                .any(|it| name.contains(it));
            is_joint[index] &= !(is_top && is_wrapper && !has_mesh[index] && joint_children[index] == 1);
        }
        is_joint
    }

    fn is_called_root(&self, node: usize) -> bool {
        let node = &self.nodes[node];
        let name = node.name.rsplit([':', '|']).next().unwrap_or_default().to_lowercase();
        node.kind == Kind::Plain && (name == "root" || name.ends_with("boneroot") || name.ends_with("reference"))
    }
}
