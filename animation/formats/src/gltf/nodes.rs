//! The node tree and its skins.

use std::collections::HashSet;

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use serde_json::{Value, json};

use super::document::Document;
use super::json::{index, indices, items, numbers, remove, text};
use crate::error::{Result, ensure, error};
use crate::scene::{Kind, Node, Scene, Skin, depth_first};

/// A node's transform in the form that animation channels replace.
#[derive(Clone, Copy)]
pub(super) struct Trs {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Trs {
    pub(super) fn of(node: &Value) -> Self {
        match numbers(&node["matrix"]) {
            Some(matrix) => Self::from_affine(DAffine3::from_mat4(DMat4::from_cols_array(&matrix))),
            None => Self {
                translation: numbers(&node["translation"]).map_or(DVec3::ZERO, DVec3::from),
                rotation: unit_quaternion(numbers(&node["rotation"]).map_or(DVec4::W, DVec4::from)),
                scale: numbers(&node["scale"]).map_or(DVec3::ONE, DVec3::from),
            },
        }
    }

    fn from_affine(matrix: DAffine3) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self {
            translation,
            rotation: unit_quaternion(rotation.into()),
            scale,
        }
    }

    pub(super) fn affine(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

pub(super) fn unit_quaternion(components: DVec4) -> DQuat {
    DQuat::from_vec4(components.normalize_or(DVec4::W))
}

/// Writes a transform as translation, rotation and scale, which a node must have to be animated.
pub(super) fn set_local(node: &mut Value, local: DAffine3) {
    let Trs {
        translation,
        rotation,
        scale,
    } = Trs::from_affine(local);
    remove(node, "matrix");
    remove(node, "scale");
    node["translation"] = json!(translation.to_array());
    node["rotation"] = json!(rotation.to_array());
    if !scale.abs_diff_eq(DVec3::ONE, 1e-6) {
        node["scale"] = json!(scale.to_array());
    }
}

pub(super) fn default_scene(json: &Value) -> usize {
    index(&json["scene"]).unwrap_or(0)
}

pub(super) fn read_tree(json: &Value) -> Result<Scene> {
    crate::limits::check_nodes(items(&json["nodes"]).len())?;
    let read_node = |(number, node): (usize, &Value)| {
        let is_gadget = !node["camera"].is_null() || !node["extensions"]["KHR_lights_punctual"].is_null();
        Node {
            name: Some(text(&node["name"]))
                .filter(|it| !it.is_empty())
                .map_or(format!("node_{number}"), String::from),
            parent: None,
            local: Trs::of(node).affine(),
            kind: if is_gadget { Kind::NeverJoint } else { Kind::Plain },
            is_animated: false,
        }
    };
    let mut nodes: Vec<_> = items(&json["nodes"]).iter().enumerate().map(read_node).collect();
    for channel in items(&json["animations"])
        .iter()
        .flat_map(|animation| items(&animation["channels"]))
    {
        if let Some(node) = index(&channel["target"]["node"]).and_then(|node| nodes.get_mut(node)) {
            node.is_animated = true;
        }
    }
    let children: Vec<_> = items(&json["nodes"])
        .iter()
        .map(|node| indices(&node["children"]))
        .collect();
    for (parent, children) in children.iter().enumerate() {
        for &child in children {
            let node = nodes
                .get_mut(child)
                .ok_or_else(|| error!("a child of node {parent} does not exist"))?;
            ensure!(
                node.parent.replace(parent).is_none(),
                "node `{}` has two parents",
                node.name
            );
        }
    }
    let mut roots: Vec<_> = (0..nodes.len()).filter(|&node| nodes[node].parent.is_none()).collect();
    ensure!(
        depth_first(&roots, &children)?.len() == nodes.len(),
        "its nodes form a cycle"
    );
    let shown: HashSet<_> = indices(&json["scenes"][default_scene(json)]["nodes"])
        .into_iter()
        .collect();
    if items(&json["scenes"]).len() > 1 && !shown.is_empty() {
        roots.retain(|root| shown.contains(root));
    }
    Ok(Scene {
        order: depth_first(&roots, &children)?,
        nodes,
        ..Scene::default()
    })
}

pub(super) fn read_skins(document: &Document, scene: &mut Scene) -> Result<()> {
    for (number, skin) in items(&document.json["skins"]).iter().enumerate() {
        let nodes = indices(&skin["joints"]);
        crate::limits::check_joints(nodes.len())?;
        ensure!(!nodes.is_empty(), "skin {number} has no joints");
        for &node in &nodes {
            scene
                .nodes
                .get_mut(node)
                .ok_or_else(|| error!("a joint of skin {number} does not exist"))?
                .kind = Kind::Bone;
        }
        let inverse_binds = inverse_binds(document, skin).map_err(|cause| cause.within(format!("skin {number}")))?;
        scene.skins.push(Skin {
            nodes,
            inverse_binds,
            bind_space: None,
        });
    }
    Ok(())
}

/// One for each joint.
pub(super) fn inverse_binds(document: &Document, skin: &Value) -> Result<Vec<DAffine3>> {
    let joints = items(&skin["joints"]).len();
    let Some(accessor) = skin.get("inverseBindMatrices") else {
        return Ok(vec![DAffine3::IDENTITY; joints]);
    };
    let matrices = document.floats::<16>(accessor)?;
    ensure!(
        matrices.len() >= joints,
        "it has {joints} joints but {} inverse bind matrices",
        matrices.len()
    );
    Ok(matrices[..joints]
        .iter()
        .map(|it| DAffine3::from_mat4(DMat4::from_cols_array(&it.map(f64::from))))
        .collect())
}

pub(super) fn push_inverse_binds(document: &mut Document, matrices: &[DAffine3]) -> usize {
    let columns: Vec<_> = matrices
        .iter()
        .map(|&matrix| DMat4::from(matrix).as_mat4().to_cols_array())
        .collect();
    document.push_accessor(&columns, super::accessor::FLOAT, "MAT4")
}
