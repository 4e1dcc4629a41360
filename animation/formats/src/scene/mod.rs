//! A tree of scaled nodes with skins and meshes, as glTF and FBX both have, reduced to a rigid skeleton.
//!
//! Everything goes through world matrices. That folds scale, non-joint ancestors and travel on an armature object
//! into the joints with no special case for any of them.

mod bind;
mod joints;
mod sizes;
mod surfaces;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use kinegraph_motion::{Joint, Mesh, Skeleton, Transform};
pub(crate) use sizes::MeshSizes;
pub(crate) use surfaces::strongest_four;

use crate::budget::Budget;
use crate::error::{Result, ensure, error};
use crate::raw::UniqueNames;
use crate::{Report, limits};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// The file calls it a joint.
    Bone,
    /// An empty or a mesh, which is a joint only by its place in the tree.
    Plain,
    /// A camera, a light or a reader's helper.
    NeverJoint,
}

pub(crate) struct Node {
    pub name: String,
    pub parent: Option<usize>,
    pub local: DAffine3,
    pub kind: Kind,
    /// Whether any take has keys for it.
    pub is_animated: bool,
}

pub(crate) struct Skin {
    pub nodes: Vec<usize>,
    /// From the mesh's space to each node's, at the time of binding.
    pub inverse_binds: Vec<DAffine3>,
    /// From the mesh's space to the world at that time, where the file says.
    pub bind_space: Option<DAffine3>,
}

/// A mesh in its node's space. With a skin, its joint numbers index [`Skin::nodes`].
pub(crate) struct Part {
    pub node: usize,
    pub skin: Option<usize>,
    pub mesh: Mesh,
}

#[derive(Default)]
pub(crate) struct Scene {
    pub nodes: Vec<Node>,
    /// The nodes in use, depth first.
    pub order: Vec<usize>,
    pub skins: Vec<Skin>,
    pub parts: Vec<Part>,
}

/// The joints of a [`Scene`].
pub(crate) struct Rig {
    pub skeleton: Skeleton,
    pub node_of_joint: Vec<usize>,
    /// Each node's own joint, or the nearest above it.
    pub joint_of_node: Vec<Option<usize>>,
}

/// The nodes under `roots`, depth first.
pub(crate) fn depth_first(roots: &[usize], children: &[Vec<usize>]) -> Result<Vec<usize>> {
    let mut order = Vec::new();
    let mut seen = vec![false; children.len()];
    let mut pending: Vec<_> = roots.iter().rev().copied().collect();
    while let Some(node) = pending.pop() {
        let seen = seen
            .get_mut(node)
            .ok_or_else(|| error!("it refers to node {node}, which does not exist"))?;
        ensure!(
            !std::mem::replace(seen, true),
            "node {node} appears twice in the hierarchy"
        );
        order.push(node);
        pending.extend(children[node].iter().rev());
    }
    Ok(order)
}

/// The rotation of a matrix that may also scale, shear or mirror.
pub(crate) fn rotation_of(matrix: DMat3) -> DQuat {
    let matrix = if matrix.determinant() < 0.0 { -matrix } else { matrix };
    // Y goes first because most bones point along it.
    let y = matrix.y_axis.normalize_or(DVec3::Y);
    let z = matrix
        .x_axis
        .cross(y)
        .try_normalize()
        .unwrap_or_else(|| y.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z)).normalize()
}

pub(crate) fn affine(transform: Transform) -> DAffine3 {
    DAffine3::from_rotation_translation(
        transform.rotation.as_dquat().normalize(),
        transform.translation.as_dvec3(),
    )
}

fn scale_of(matrix: DMat3) -> DVec3 {
    DVec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length())
}

impl Scene {
    pub(crate) fn worlds(&self, local: impl Fn(usize) -> DAffine3) -> Vec<DAffine3> {
        let mut worlds = vec![DAffine3::IDENTITY; self.nodes.len()];
        self.place(&self.order, local, &mut worlds);
        worlds
    }

    /// Sets the world matrix of these nodes, which have parents first.
    fn place(&self, nodes: &[usize], local: impl Fn(usize) -> DAffine3, worlds: &mut [DAffine3]) {
        for &node in nodes {
            let local = local(node);
            worlds[node] = self.nodes[node].parent.map_or(local, |parent| worlds[parent] * local);
        }
    }

    /// The joints and the nodes above them, parents first.
    fn carriers(&self, rig: &Rig) -> Vec<usize> {
        let mut carries = vec![false; self.nodes.len()];
        rig.node_of_joint.iter().for_each(|&node| carries[node] = true);
        for &node in self.order.iter().rev() {
            if let Some(parent) = self.nodes[node].parent {
                carries[parent] |= carries[node];
            }
        }
        self.order.iter().copied().filter(|&node| carries[node]).collect()
    }

    /// Each skin costs a pass over the nodes and parts, and each skinned part one over its skin's joints.
    pub(crate) fn spend_on_skins(&self, budget: &Budget) -> Result<()> {
        let slots: usize = self
            .parts
            .iter()
            .filter_map(|part| Some(self.skins[part.skin?].nodes.len()))
            .sum();
        let visits = self.skins.len() * (self.nodes.len() + self.parts.len());
        budget.spend(slots * size_of::<DAffine3>() + visits * size_of::<usize>())
    }

    pub(crate) fn rest_worlds(&self) -> Vec<DAffine3> {
        self.worlds(|node| self.nodes[node].local)
    }

    pub(crate) fn rig(&self, report: &mut Report) -> Result<Rig> {
        let is_joint = self.joint_flags();
        let joint_of_node = vec![None; self.nodes.len()];
        let mut rig = Rig {
            skeleton: Skeleton::default(),
            node_of_joint: Vec::new(),
            joint_of_node,
        };
        let mut names = UniqueNames::default();
        for &node in &self.order {
            let parent = self.nodes[node].parent.and_then(|parent| rig.joint_of_node[parent]);
            rig.joint_of_node[node] = if is_joint[node] {
                Some(rig.node_of_joint.len())
            } else {
                parent
            };
            if is_joint[node] {
                let name = names.claim(&self.nodes[node].name);
                rig.skeleton.joints.push(Joint {
                    name,
                    parent,
                    rest: Transform::IDENTITY,
                });
                rig.node_of_joint.push(node);
            }
        }
        ensure!(
            !rig.node_of_joint.is_empty(),
            "it has no skeleton; export it with its armature"
        );
        limits::check_joints(rig.node_of_joint.len())?;
        let worlds = self.rest_worlds();
        let rest = rig.pose(&worlds);
        for ((joint, rest), &node) in rig.skeleton.joints.iter_mut().zip(rest).zip(&rig.node_of_joint) {
            joint.rest = rest;
            ensure!(
                worlds[node].is_finite(),
                "the transform of joint `{}` is not a usable number",
                joint.name
            );
        }
        let is_distorted = |&node: &usize| {
            let scale = scale_of(worlds[node].matrix3);
            worlds[node].matrix3.determinant() <= 0.0 || scale.max_element() > 1.01 * scale.min_element()
        };
        if let Some(joint) = rig.node_of_joint.iter().position(is_distorted) {
            let name = &rig.skeleton.joints[joint].name;
            report.warn(format!(
                "joint `{name}` has non-uniform or negative scale, so its skin may deform differently"
            ));
        }
        Ok(rig)
    }

    /// Every pose of a take. `local` gives a node's transform at a time.
    pub(crate) fn sample(
        &self,
        rig: &Rig,
        times: &[f64],
        local: impl Fn(usize, f64) -> DAffine3,
        budget: &Budget,
        report: &mut Report,
    ) -> Result<Vec<Transform>> {
        let carriers = self.carriers(rig);
        budget.spend_poses(times.len(), carriers.len())?;
        let mut locals = limits::pose_buffer(times.len(), rig.node_of_joint.len())?;
        let rest_worlds = self.rest_worlds();
        let mut worlds = rest_worlds.clone();
        let mut rescaled = None;
        for &time in times {
            self.place(&carriers, |node| local(node, time), &mut worlds);
            locals.extend(rig.pose(&worlds));
            let is_rescaled = |&node: &usize| {
                let volume = worlds[node].matrix3.determinant() / rest_worlds[node].matrix3.determinant();
                (volume - 1.0).abs() > 0.06
            };
            rescaled = rescaled.or_else(|| rig.node_of_joint.iter().position(is_rescaled));
        }
        if let Some(joint) = rescaled {
            let name = &rig.skeleton.joints[joint].name;
            report.warn(format!(
                "the take scales joint `{name}`: joint positions follow it, but the skin does not"
            ));
        }
        Ok(locals)
    }
}

impl Rig {
    /// The local pose in which each joint lies where its node does.
    pub(crate) fn pose(&self, node_worlds: &[DAffine3]) -> Vec<Transform> {
        let rigid = |&node: &usize| (node_worlds[node].translation, rotation_of(node_worlds[node].matrix3));
        let worlds: Vec<_> = self.node_of_joint.iter().map(rigid).collect();
        let local = |(joint, &(position, rotation)): (&Joint, &(DVec3, DQuat))| {
            let (origin, axes) = joint.parent.map(|parent| worlds[parent]).unwrap_or_default();
            Transform::new(
                (axes.conjugate() * (position - origin)).as_vec3(),
                (axes.conjugate() * rotation).as_quat(),
            )
        };
        self.skeleton.joints.iter().zip(&worlds).map(local).collect()
    }
}
