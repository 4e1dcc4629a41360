//! Nodes are often saved in some frame of an animation. The inverse bind matrices still hold the rest pose.

use std::cmp::Reverse;
use std::collections::HashSet;

use glam::{DAffine3, DMat3, DVec3};

use super::{Scene, rotation_of, scale_of};

/// One joint of a skin.
struct Binding {
    node: usize,
    inverse_bind: DAffine3,
    /// Exporters put anything in the matrix of a joint that moves no vertex.
    has_weight: bool,
}

impl Scene {
    /// Puts the nodes in the bind pose. Returns whether they were in another.
    pub(crate) fn move_to_bind_pose(&mut self) -> bool {
        let worlds = self.rest_worlds();
        let mut skins: Vec<_> = (0..self.skins.len()).map(|skin| (skin, self.bindings(skin))).collect();
        if skins.iter().all(|(_, bindings)| is_at_bind(bindings, &worlds)) {
            return false;
        }
        skins.sort_by_key(|(_, bindings)| Reverse(bindings.iter().filter(|binding| binding.has_weight).count()));
        let mut bound: Vec<Option<(DAffine3, bool)>> = vec![None; self.nodes.len()];
        for (skin, bindings) in &skins {
            let mut weighted = bindings.iter().filter(|binding| binding.has_weight);
            let Some(top) = weighted.clone().next() else { continue };
            let shared = weighted.find_map(|binding| Some(bound[binding.node]?.0 * binding.inverse_bind));
            let space = self.skins[*skin].bind_space.or(shared);
            let space = space.unwrap_or_else(|| self.guess_bind_space(*skin, top, &worlds));
            for binding in bindings {
                if bound[binding.node].is_none_or(|(_, has_weight)| binding.has_weight && !has_weight) {
                    bound[binding.node] = Some((space * binding.inverse_bind.inverse(), binding.has_weight));
                }
            }
        }
        self.adopt(&bound, &worlds);
        true
    }

    /// Parents first.
    fn bindings(&self, skin: usize) -> Vec<Binding> {
        let parts: Vec<_> = self.parts.iter().filter(|part| part.skin == Some(skin)).collect();
        let skin = &self.skins[skin];
        let mut has_weight = vec![parts.is_empty(); skin.nodes.len()];
        for mesh in parts.iter().map(|part| &part.mesh) {
            let influences = mesh.joints.as_flattened().iter().zip(mesh.weights.as_flattened());
            influences
                .filter(|(_, weight)| **weight > 0.0)
                .for_each(|(&slot, _)| has_weight[usize::from(slot)] = true);
        }
        let mut slot_of_node = vec![None; self.nodes.len()];
        skin.nodes
            .iter()
            .enumerate()
            .for_each(|(slot, &node)| slot_of_node[node] = Some(slot));
        let binding = |slot: usize| Binding {
            node: skin.nodes[slot],
            inverse_bind: skin.inverse_binds[slot],
            has_weight: has_weight[slot],
        };
        let bindings = self.order.iter().filter_map(|&node| slot_of_node[node]).map(binding);
        bindings
            .filter(|binding| binding.inverse_bind.inverse().is_finite())
            .collect()
    }

    /// glTF does not say where the mesh was when it was bound. It was in the space of some node near it, and the
    /// top joint, however it is posed, shows which by its scale.
    fn guess_bind_space(&self, skin: usize, top: &Binding, worlds: &[DAffine3]) -> DAffine3 {
        let posed = worlds[top.node] * top.inverse_bind;
        let holders = self
            .parts
            .iter()
            .filter(|part| part.skin == Some(skin))
            .map(|part| part.node);
        let ancestors = std::iter::successors(self.nodes[top.node].parent, |&node| self.nodes[node].parent);
        let joints: HashSet<_> = self.skins[skin].nodes.iter().collect();
        let outside = ancestors.filter(|node| !joints.contains(node));
        let spaces = [DAffine3::IDENTITY]
            .into_iter()
            .chain(holders.chain(outside).map(|node| worlds[node]));
        let size = |space: &DAffine3| scale_of(space.matrix3).length();
        let tilt = |space: &DAffine3| {
            let up_in_mesh = rotation_of(posed.matrix3).conjugate() * DVec3::Y;
            (space.matrix3 * up_in_mesh).angle_between(DVec3::Y)
        };
        let fitting = spaces.filter(|space| (size(space) / size(&posed) - 1.0).abs() < 0.02);
        // Quantised meshes have a space of their own, unturned.
        fitting.min_by(|a, b| tilt(a).total_cmp(&tilt(b))).unwrap_or_else(|| {
            let upright = DMat3::from_quat(rotation_of(posed.matrix3).conjugate()) * posed.matrix3;
            let pivot = top.inverse_bind.inverse().translation;
            DAffine3::from_mat3_translation(upright, worlds[top.node].translation - upright * pivot)
        })
    }

    /// Moves each node to its bound world matrix. The rest, and weightless joints whose matrix would change the
    /// length of their bone, follow their parents.
    fn adopt(&mut self, bound: &[Option<(DAffine3, bool)>], posed: &[DAffine3]) {
        let mut worlds = posed.to_vec();
        for &index in &self.order {
            let node = &mut self.nodes[index];
            let parent = node.parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
            if let Some((world, has_weight)) = bound[index] {
                let local = parent.inverse() * world;
                let length = local.translation.length();
                let was = node.local.translation.length();
                let keeps_size = (length - was).abs() <= 0.25 * was + 1e-5
                    && (local.matrix3.determinant() / node.local.matrix3.determinant() - 1.0).abs() < 0.1;
                if local.is_finite() && (has_weight || keeps_size) {
                    node.local = local;
                }
            }
            worlds[index] = parent * node.local;
        }
    }
}

/// In the bind pose every joint leaves the mesh in the same place.
fn is_at_bind(bindings: &[Binding], worlds: &[DAffine3]) -> bool {
    let weighted = bindings.iter().filter(|binding| binding.has_weight);
    let Some(top) = weighted.clone().next() else {
        return true;
    };
    let origin = worlds[top.node].translation;
    let space = worlds[top.node] * top.inverse_bind;
    let reach = weighted
        .clone()
        .map(|binding| worlds[binding.node].translation.distance(origin))
        .fold(0.0, f64::max);
    weighted.into_iter().all(|binding| {
        let bound = space * binding.inverse_bind.inverse();
        let world = worlds[binding.node];
        bound.translation.distance(world.translation) <= 0.002 * reach + 1e-6
            && rotation_of(bound.matrix3).angle_between(rotation_of(world.matrix3)) < 0.01
    })
}
