//! Fitting a character's original file to its skeleton, which may have gained a root since it was read.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use kinegraph_motion::{Character, Original};
use serde_json::json;

use super::container::reopen;
use super::document::Document;
use super::json::{index, indices, items, items_mut, push, remove, retain};
use super::nodes::{default_scene, inverse_binds, push_inverse_binds, read_tree, set_local};
use crate::error::Result;
use crate::scene::affine;

/// A document and its relation to a skeleton.
pub(super) struct Fitted {
    pub document: Document,
    pub node_of_joint: Vec<usize>,
    /// Takes the document's rest pose to the skeleton's.
    pub placement: DAffine3,
}

pub(super) fn fit(original: &Original, character: &Character) -> Result<Fitted> {
    let document = reopen(original, character.appearance.textures.len())?;
    let skeleton = &character.skeleton;
    let mut fitted = Fitted {
        document,
        node_of_joint: Vec::new(),
        placement: original.placement,
    };
    fitted.correct_units_and_up()?;

    let known: HashMap<_, _> = original.joint_nodes.iter().map(|(name, node)| (name, *node)).collect();
    let mut nodes: Vec<_> = skeleton
        .joints
        .iter()
        .map(|joint| known.get(&joint.name).copied())
        .collect();
    let rest_world = skeleton.rest_world();
    // A new root needs its children's nodes, and a new leaf its parent's.
    let is_leaf = |joint: usize| skeleton.joints.iter().all(|it| it.parent != Some(joint));
    let (leaves, others): (Vec<_>, Vec<_>) = (0..nodes.len())
        .rev()
        .filter(|&joint| nodes[joint].is_none())
        .partition(|&joint| is_leaf(joint));
    for (joint, description) in others
        .into_iter()
        .chain(leaves)
        .map(|joint| (joint, &skeleton.joints[joint]))
    {
        if nodes[joint].is_none() {
            let children = skeleton
                .joints
                .iter()
                .zip(&nodes)
                .filter(|(child, _)| child.parent == Some(joint));
            let children: Vec<_> = children.filter_map(|(_, node)| *node).collect();
            let world = fitted.placement.inverse() * affine(rest_world[joint]);
            let above = description.parent.and_then(|parent| nodes[parent]);
            nodes[joint] = Some(fitted.insert_node(&description.name, world, &children, above)?);
        }
    }
    fitted.node_of_joint = nodes.into_iter().flatten().collect();
    Ok(fitted)
}

impl Fitted {
    /// A file that merely faces away, as VRM 0 does, keeps its rest pose. One in the wrong units or lying down is
    /// put right, or it would shrink or stand up as the animation began.
    fn correct_units_and_up(&mut self) -> Result<()> {
        if self.placement.transform_vector3(DVec3::Y).abs_diff_eq(DVec3::Y, 1e-4) {
            return Ok(());
        }
        let tree = read_tree(&self.document.json)?;
        for (node, description) in tree.nodes.iter().zip(items_mut(&mut self.document.json, "nodes")) {
            let is_only_a_skin = !description["skin"].is_null() && description["children"].is_null();
            if node.parent.is_none() && !is_only_a_skin {
                set_local(description, self.placement * node.local);
            }
        }
        self.placement = DAffine3::IDENTITY;
        Ok(())
    }

    /// Adds a joint above `children` that leaves them where they are, or with none, below `above`.
    fn insert_node(&mut self, name: &str, world: DAffine3, children: &[usize], above: Option<usize>) -> Result<usize> {
        let tree = read_tree(&self.document.json)?;
        let json = &mut self.document.json;
        let worlds = tree.rest_worlds();
        let parent = children.first().map_or(above, |&first| tree.nodes[first].parent);
        let parent_world = parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
        // Inheriting the parent's scale leaves the new joint with none of its own.
        let world = world * DAffine3::from_scale(DVec3::splat(parent_world.matrix3.determinant().cbrt()));

        let is_elsewhere = |node: &serde_json::Value| index(node).is_none_or(|node| !children.contains(&node));
        items_mut(json, "nodes")
            .iter_mut()
            .for_each(|node| retain(node, "children", is_elsewhere));
        items_mut(json, "scenes")
            .iter_mut()
            .for_each(|scene| retain(scene, "nodes", is_elsewhere));
        let node = push(json, "nodes", json!({"name": name, "children": children}));
        if children.is_empty() {
            remove(&mut json["nodes"][node], "children");
        }
        set_local(&mut json["nodes"][node], parent_world.inverse() * world);
        children
            .iter()
            .for_each(|&child| set_local(&mut json["nodes"][child], world.inverse() * worlds[child]));
        let scene = default_scene(json);
        match (parent, items_mut(json, "scenes").get_mut(scene)) {
            (None, Some(scene)) => _ = push(scene, "nodes", node),
            (Some(parent), _) => _ = push(&mut json["nodes"][parent], "children", node),
            (None, None) => {}
        }
        for skin in 0..items(&json["skins"]).len() {
            self.add_to_skin(skin, node, |joint| {
                children.contains(&joint).then(|| world.inverse() * worlds[joint])
            })?;
        }
        Ok(node)
    }

    /// Importers make bones only of a skin's joints. `local_of_child` answers for the new joint's children alone.
    fn add_to_skin(
        &mut self,
        skin: usize,
        node: usize,
        local_of_child: impl Fn(usize) -> Option<DAffine3>,
    ) -> Result<()> {
        let description = &self.document.json["skins"][skin];
        let mut matrices = inverse_binds(&self.document, description)?;
        let mut joints = indices(&description["joints"]).into_iter().zip(&matrices);
        if let Some(matrix) = joints.find_map(|(joint, &inverse_bind)| Some(local_of_child(joint)? * inverse_bind)) {
            matrices.push(matrix);
            let accessor = push_inverse_binds(&mut self.document, &matrices);
            let description = &mut self.document.json["skins"][skin];
            description["inverseBindMatrices"] = accessor.into();
            push(description, "joints", node);
            remove(description, "skeleton");
        }
        Ok(())
    }
}
