//! A clip as the keys of glTF nodes. A node moves rigidly with its joint, and keeps its own scale and axes.

use glam::{DAffine3, DMat3, DVec3, Quat, Vec3};
use kinegraph_motion::{Clip, Transform};

use super::graft::Fitted;
use super::nodes::{Trs, read_tree};
use crate::error::Result;
use crate::scene::{Scene, affine, rotation_of};
use crate::write::{carries_travel, scan_joints};

/// The keys of one joint's node.
pub(super) struct Keys {
    pub rotations: Vec<Quat>,
    /// `None` for a node that stays where it rests.
    pub translations: Option<Vec<Vec3>>,
}

impl Keys {
    fn new(frames: usize, translates: bool) -> Self {
        Self {
            rotations: Vec::with_capacity(frames),
            translations: translates.then(|| Vec::with_capacity(frames)),
        }
    }

    #[inline]
    fn push(&mut self, rotation: Quat, translation: impl FnOnce() -> DVec3) {
        let is_flipped = self
            .rotations
            .last()
            .is_some_and(|previous| previous.dot(rotation) < 0.0);
        self.rotations.push(if is_flipped { -rotation } else { rotation });
        if let Some(translations) = &mut self.translations {
            translations.push(translation().as_vec3());
        }
    }
}

/// How a node sits on its joint.
#[derive(Clone, Copy)]
struct Mount {
    joint: usize,
    node_in_joint: DAffine3,
    rest: Trs,
    /// Whether the joint itself needs translation keys.
    translates: bool,
}

impl Mount {
    fn strays(&self, translation: Vec3) -> bool {
        translation.distance(self.rest.translation.as_vec3()) > 1e-4 * self.rest.translation.length() as f32 + 1e-6
    }
}

/// The keys for each joint.
pub(super) fn keys(fitted: &Fitted, clip: &Clip, translating: &[bool]) -> Result<Vec<Keys>> {
    let tree = read_tree(&fitted.document.json)?;

    let rest_worlds = tree.rest_worlds();
    let mut mounts = vec![None; tree.nodes.len()];
    let joint_worlds = clip.character.skeleton.rest_world();
    let in_joint = |joint: usize, node| affine(joint_worlds[joint]).inverse() * fitted.placement * rest_worlds[node];
    for (joint, &node) in fitted.node_of_joint.iter().enumerate() {
        let rest = Trs::of(&fitted.document.json["nodes"][node]);
        let translates = translating[joint];
        let translates = translates || carries_travel(clip, joint);
        mounts[node] = Some(Mount {
            joint,
            node_in_joint: in_joint(joint, node),
            rest,
            translates,
        });
    }
    let direct = |&node: &usize| {
        let mount = mounts[node]?;
        let parent = tree.nodes[node].parent;
        let mut upwards = std::iter::successors(parent, |&above| tree.nodes[above].parent);
        let above = upwards.find_map(|above| Some(mounts[above]?.joint));
        let space = match (parent, above) {
            _ if above != clip.character.skeleton.joints[mount.joint].parent => return None,
            (Some(parent), Some(above)) => in_joint(above, parent),
            (parent, _) => parent.map_or(DAffine3::IDENTITY, |parent| rest_worlds[parent]),
        };
        Direct::new(clip, &mount, space.inverse())
    };
    Ok(
        match fitted.node_of_joint.iter().map(direct).collect::<Option<Vec<_>>>() {
            Some(mut nodes) => {
                scan_joints(clip, &mut nodes, Direct::push);
                nodes.into_iter().map(|node| node.keys).collect()
            }
            None => through_worlds(&tree, &mounts, clip),
        },
    )
}

/// A node whose key is its joint's local transform between two constant ones, as in any evenly scaled rig.
struct Direct {
    before: DAffine3,
    turns: [Quat; 2],
    offset: Vec3,
    keys: Keys,
}

impl Direct {
    /// `before` takes the space of the joint's parent to that of the node's parent.
    fn new(clip: &Clip, mount: &Mount, before: DAffine3) -> Option<Self> {
        const UNEVEN: f64 = 2e-5;
        let split = |matrix: DMat3| {
            let scale = matrix.determinant().cbrt();
            let turn = rotation_of(matrix);
            let is_even = scale > 0.0 && (matrix * scale.recip()).abs_diff_eq(DMat3::from_quat(turn), UNEVEN);
            is_even.then_some((scale, turn.as_quat()))
        };
        let outer = split(before.matrix3)?;
        let inner = split(mount.node_in_joint.matrix3)?;
        let offset = mount.node_in_joint.translation.as_vec3();
        let at_rest = before * affine(clip.character.skeleton.joints[mount.joint].rest) * mount.node_in_joint;
        let translates = mount.translates || offset.length() > 1e-5 || mount.strays(at_rest.translation.as_vec3());
        let keeps_scale = (mount.rest.scale / (outer.0 * inner.0)).abs_diff_eq(DVec3::ONE, UNEVEN);
        let keys = Keys::new(clip.frame_count(), translates);
        keeps_scale.then_some(Self {
            before,
            turns: [outer.1, inner.1],
            offset,
            keys,
        })
    }

    #[inline]
    fn push(&mut self, local: Transform) {
        let rotation = (self.turns[0] * local.rotation * self.turns[1]).normalize();
        self.keys.push(rotation, || {
            self.before
                .transform_point3(local.transform_point(self.offset).as_dvec3())
        });
    }
}

/// For any tree. Each node makes up for what a sheared or mirrored parent could not do.
fn through_worlds(tree: &Scene, mounts: &[Option<Mount>], clip: &Clip) -> Vec<Keys> {
    let mut keys: Vec<Keys> = (0..clip.joint_count())
        .map(|_| Keys::new(clip.frame_count(), true))
        .collect();
    let mut worlds = tree.rest_worlds();
    let mut joint_worlds = vec![DAffine3::IDENTITY; clip.joint_count()];
    for pose in clip.poses() {
        for (joint, (description, &local)) in clip.character.skeleton.joints.iter().zip(pose).enumerate() {
            joint_worlds[joint] = description
                .parent
                .map_or(affine(local), |it| joint_worlds[it] * affine(local));
        }
        for &node in &tree.order {
            let parent = tree.nodes[node]
                .parent
                .map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
            let mut local = tree.nodes[node].local;
            if let Some(Mount {
                joint,
                node_in_joint,
                rest: mut keyed,
                ..
            }) = mounts[node]
            {
                let wanted = parent.inverse() * joint_worlds[joint] * node_in_joint;
                // Nothing can be placed under a node scaled to zero, which is how parts are hidden.
                if wanted.is_finite() && keyed.scale.recip().is_finite() {
                    keyed.translation = wanted.translation;
                    keyed.rotation = rotation_of(wanted.matrix3 * DMat3::from_diagonal(keyed.scale.recip()));
                }
                local = keyed.affine();
                keys[joint].push(keyed.rotation.as_quat(), || keyed.translation);
            }
            worlds[node] = parent * local;
        }
    }
    for mount in mounts.iter().flatten().filter(|mount| !mount.translates) {
        keys[mount.joint]
            .translations
            .take_if(|translations| !translations.iter().any(|&it| mount.strays(it)));
    }
    keys
}
