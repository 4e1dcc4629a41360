//! The SOMA skeletons: the 30 joints that the model moves, and the 77 that it delivers.

use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};
use kinegraph_motion::{Character, Clip, Contacts, Joint, Skeleton, Transform, humanoid};

use super::FPS;

pub(super) const JOINTS: usize = 30;
pub(super) const FULL_JOINTS: usize = 77;
/// Left, then right.
pub(super) const THIGHS: [usize; 2] = [22, 26];
/// The joints of the contact channels: the left ankle and toe, then the right.
pub(super) const FEET: [usize; 4] = [24, 25, 28, 29];
/// How high Kimodo rests its toe joints.
const TOE_HEIGHT: f32 = 0.02;

struct Soma {
    full: Arc<Character>,
    reduced: Skeleton,
    /// The full skeleton's index for each joint of the reduced one.
    shared: Vec<usize>,
    /// The full skeleton's rest pose, with slightly curled fingers.
    relaxed: Vec<Transform>,
}

static SOMA: LazyLock<Soma> = LazyLock::new(|| {
    let mut full = Skeleton::default();
    let mut shared = Vec::new();
    let mut relaxed = Vec::new();
    for line in include_str!("soma.txt").lines().filter(|line| !line.starts_with('#')) {
        let words: Vec<_> = line.split(' ').collect();
        let numbers: Vec<f32> = words[3..]
            .iter()
            .filter_map(|word| word.parse().ok())
            .chain([0.0; 3])
            .collect();
        let rest = Transform::new(Vec3::from_slice(&numbers), Quat::IDENTITY);
        shared.extend((words[2] == "30").then_some(full.joints.len()));
        relaxed.push(Transform {
            rotation: Quat::from_scaled_axis(Vec3::from_slice(&numbers[3..])),
            ..rest
        });
        full.joints.push(Joint {
            name: words[0].into(),
            parent: full.find(words[1]),
            rest,
        });
    }
    let rest = full.rest_world();
    full.joints[0].rest.translation.y = TOE_HEIGHT - rest.iter().map(|joint| joint.translation.y).fold(0.0, f32::min);
    let reduce = |&joint: &usize| {
        let above = full.ancestors(joint).find(|above| shared.contains(above));
        let below = std::iter::once(joint)
            .chain(full.ancestors(joint))
            .take_while(|&link| Some(link) != above);
        let rest = Transform::new(
            below.map(|link| full.joints[link].rest.translation).sum(),
            Quat::IDENTITY,
        );
        let parent = shared.iter().position(|&other| Some(other) == above);
        Joint {
            name: full.joints[joint].name.clone(),
            parent,
            rest,
        }
    };
    let reduced = Skeleton {
        joints: shared.iter().map(reduce).collect(),
    };
    let full = Character {
        humanoid: humanoid::detect(&full).ok(),
        skeleton: full,
        ..Character::default()
    };
    Soma {
        full: Arc::new(full),
        reduced,
        shared,
        relaxed,
    }
});

/// The 77-joint SOMA character. It has no mesh.
pub fn character() -> &'static Arc<Character> {
    &SOMA.full
}

/// A pose of the 30 joints, in world space.
#[derive(Clone, Debug)]
pub(super) struct Posture(pub Vec<Transform>);

impl Posture {
    /// From the local rotations of either skeleton.
    pub fn new(hips: Vec3, rotations: &[Quat]) -> Self {
        let mut locals = SOMA.reduced.rest_local();
        for (joint, local) in locals.iter_mut().enumerate() {
            local.rotation = rotations[if rotations.len() == FULL_JOINTS {
                SOMA.shared[joint]
            } else {
                joint
            }];
        }
        locals[0].translation = hips;
        Self(SOMA.reduced.to_world(&locals))
    }

    pub fn from_world_rotations(hips: Vec3, rotations: &[Quat]) -> Self {
        let mut world: Vec<Transform> = Vec::with_capacity(JOINTS);
        for (joint, &rotation) in SOMA.reduced.joints.iter().zip(rotations) {
            let position = joint
                .parent
                .map_or(hips, |parent| world[parent].transform_point(joint.rest.translation));
            world.push(Transform::new(position, rotation));
        }
        Self(world)
    }

    /// From a local pose of [`character`].
    pub fn of(pose: &[Transform]) -> Self {
        Self::new(
            pose[0].translation,
            &pose.iter().map(|local| local.rotation).collect::<Vec<_>>(),
        )
    }

    pub fn hips(&self) -> Vec3 {
        self.0[0].translation
    }

    /// Radians from +Z towards +X, as the line between the hip joints gives it.
    pub fn heading(&self) -> f32 {
        let across = self.0[THIGHS[1]].translation - self.0[THIGHS[0]].translation;
        across.z.atan2(-across.x)
    }

    pub fn moved(&self, by: Vec3) -> Self {
        Self(
            self.0
                .iter()
                .map(|joint| Transform::new(joint.translation + by, joint.rotation))
                .collect(),
        )
    }

    pub fn local_rotations(&self) -> impl Iterator<Item = Quat> {
        SOMA.reduced
            .to_local(&self.0)
            .into_iter()
            .map(|local| local.rotation.normalize())
    }

    /// As a local pose of [`character`].
    pub fn full(&self) -> Vec<Transform> {
        let mut pose = SOMA.relaxed.clone();
        SOMA.shared
            .iter()
            .zip(self.local_rotations())
            .for_each(|(&joint, rotation)| pose[joint].rotation = rotation);
        pose[0].translation = self.hips();
        pose
    }
}

/// A labelled clip of [`character`]. The flags are in the order of [`FEET`].
pub(super) fn clip(frames: impl IntoIterator<Item = (Posture, [bool; 4])>) -> Clip {
    let mut locals = Vec::new();
    let mut contacts = Vec::new();
    for (posture, [left_heel, left_toe, right_heel, right_toe]) in frames {
        locals.extend(posture.full());
        contacts.push(Contacts {
            heel: [left_heel, right_heel],
            toe: [left_toe, right_toe],
        });
    }
    Clip {
        contacts: Some(contacts),
        ..Clip::new(character().clone(), FPS, locals)
    }
}
