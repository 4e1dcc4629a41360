//! Moving a clip's travel onto the root bone, or taking it out.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::facing::facings;
use super::pose::{Followers, below, gap, place};
use super::seam::{is_loop, repeated, stride};
use crate::contact::Soles;
use crate::contact::creature::Animal;
use crate::guide::Kind;
use crate::smooth::{Sample, gaussian};
use crate::{BodyPlan, Character, Clip, Creature, Humanoid, Joint, NotHumanoid, Side, Transform};

/// Where a clip's travel is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootMode {
    /// On the root bone.
    World,
    /// Nowhere: the root is at rest, and the body stays over it, facing +Z.
    InPlace,
}

/// How to find the root's track.
#[derive(Clone, Copy, Debug)]
pub struct RootOptions {
    /// Whether to keep the track.
    pub mode: RootMode,
    /// Whether the track also takes the height of the body's lowest point, as in a climb or a jump.
    pub vertical: bool,
    /// The standard deviation of the blur that keeps the sway of the hips out of the track.
    pub smoothing_seconds: f64,
}

impl Default for RootOptions {
    fn default() -> Self {
        Self {
            mode: RootMode::World,
            vertical: false,
            smoothing_seconds: 0.3,
        }
    }
}

/// Puts a smooth ground path and heading on the root bone, which is added if the rig has none.
///
/// The track comes from the body alone, so it does not matter which joint carried the travel before. A loop stays one.
pub fn root_motion(clip: &Clip, options: &RootOptions) -> Result<Clip, NotHumanoid> {
    let (mut clip, root) = match clip.character.body_plan()?.root {
        Some(root) => (clip.clone(), root),
        None => (with_new_root(clip), 0),
    };
    let character = clip.character.clone();
    let skeleton = &character.skeleton;
    let plan = &character.body_plan()?;
    let track = track(&clip, plan, options)?;
    let keeps_place = keeps_place(&clip, plan);
    let above_hips: Vec<usize> = skeleton.ancestors(plan.hips).collect();
    let root_rest = skeleton.rest_world()[root];
    let home = Transform::new(root_rest.translation.with_y(0.0), Quat::IDENTITY);

    for (pose, ground) in clip.poses_mut().zip(track) {
        let world = skeleton.to_world(pose);
        let (root_world, shift) = match options.mode {
            RootMode::World => (Some(ground * home.inverse() * root_rest), Transform::IDENTITY),
            RootMode::InPlace => (None, home * ground.inverse()),
        };
        above_hips
            .iter()
            .for_each(|&joint| pose[joint] = skeleton.joints[joint].rest);
        let world_of = |joint: usize| {
            if joint == root {
                root_world
            } else {
                keeps_place[joint].then(|| shift * world[joint])
            }
        };
        place(skeleton, pose, world_of);
    }
    clip.guides.retain(|guide| {
        options.mode == RootMode::World || !(guide.is_in_shot() || matches!(guide.kind, Kind::Path(_)))
    });
    Ok(clip)
}

/// The same motion with all its travel on the hips, and the joints above them at rest.
pub fn with_root_at_rest(mut clip: Clip) -> Result<Clip, NotHumanoid> {
    let character = clip.character.clone();
    let (skeleton, plan) = (&character.skeleton, &character.body_plan()?);
    let keeps_place = keeps_place(&clip, plan);
    for pose in clip.poses_mut() {
        let world = skeleton.to_world(pose);
        for joint in skeleton.ancestors(plan.hips) {
            pose[joint] = skeleton.joints[joint].rest;
        }
        place(skeleton, pose, |joint| keeps_place[joint].then(|| world[joint]));
    }
    Ok(clip)
}

/// The same clip with a joint at the origin above all others.
pub fn with_new_root(clip: &Clip) -> Clip {
    let mut character = Character::clone(&clip.character);
    let is_free = |name: &String| {
        character
            .skeleton
            .joints
            .iter()
            .all(|joint| !joint.name.eq_ignore_ascii_case(name))
    };
    let names = std::iter::once("root".to_owned()).chain((1..).map(|number| format!("root_{number}")));
    let name = names.into_iter().find(is_free).unwrap_or_default();
    for joint in &mut character.skeleton.joints {
        joint.parent = Some(joint.parent.map_or(0, |parent| parent + 1));
    }
    character.skeleton.joints.insert(
        0,
        Joint {
            name,
            parent: None,
            rest: Transform::IDENTITY,
        },
    );
    character.humanoid = character.humanoid.map(|old| Humanoid {
        root: Some(0),
        ..old.reindexed(|joint| joint + 1)
    });
    character.creature = character.creature.map(|old| Creature {
        root: Some(0),
        ..old.reindexed(|joint| joint + 1)
    });
    for vertex in character.appearance.meshes.iter_mut().flat_map(|mesh| &mut mesh.joints) {
        *vertex = vertex.map(|joint| joint.saturating_add(1));
    }
    let locals = clip
        .poses()
        .flat_map(|pose| [Transform::IDENTITY].iter().chain(pose))
        .copied()
        .collect();
    Clip {
        character: Arc::new(character),
        ..clip.with_locals(locals)
    }
}

/// For each joint, whether its local transform must change to keep it where it is relative to the hips.
///
/// Joints that nothing animates, such as Unreal's `ik_foot_root`, ride on the root instead.
fn keeps_place(clip: &Clip, plan: &BodyPlan) -> Vec<bool> {
    let skeleton = &clip.character.skeleton;
    let is_animated = |joint: usize| {
        let strays = |pose: &[Transform]| gap(pose[joint], skeleton.joints[joint].rest);
        clip.poses()
            .map(strays)
            .any(|(metres, radians)| metres.max(radians) > 1e-5)
    };
    let followers = Followers::of(clip).0.into_iter().chain(plan.attached.iter().copied());
    let bound: Vec<usize> = followers
        .map(|follower| follower.joint)
        .chain(plan.joints.clone())
        .collect();
    let in_body = below(skeleton, plan.hips);
    let is_outside = |joint: usize| !in_body[joint] && skeleton.ancestors(plan.hips).all(|above| above != joint);
    (0..in_body.len())
        .map(|joint| is_outside(joint) && (bound.contains(&joint) || is_animated(joint)))
        .collect()
}

/// The ground frame of each pose.
fn track(clip: &Clip, plan: &BodyPlan, options: &RootOptions) -> Result<Vec<Transform>, NotHumanoid> {
    let sigma = (options.smoothing_seconds * clip.fps) as f32;
    let hips = |pose| {
        clip.character
            .skeleton
            .joint_world(pose, plan.hips)
            .translation
            .with_y(0.0)
    };
    let places = clip.poses().map(hips).collect::<Vec<_>>();
    let angles = facings(clip, options.smoothing_seconds);
    let lowest = if options.vertical {
        lowest_points(clip, plan)?
    } else {
        vec![0.0; places.len()]
    };
    if stands_on_the_spot(clip, plan, &places, &angles) {
        let frame =
            |(&height, &angle): (&f32, &f32)| Transform::new(places[0].with_y(height), Quat::from_rotation_y(angle));
        return Ok(lowest.iter().zip(&angles).map(frame).collect());
    }
    // A jump is short, so heights are blurred less.
    let (places, heights) = if is_loop(clip) {
        let stride = stride(clip);
        let rise = lowest[lowest.len() - 1] - lowest[0];
        (
            blur_cyclic(&places, sigma, |place, cycles| {
                repeated(stride, cycles).transform_point(place)
            }),
            blur_cyclic(&lowest, sigma / 4.0, |height, cycles| height + cycles as f32 * rise),
        )
    } else {
        (gaussian(&places, sigma), gaussian(&lowest, sigma / 4.0))
    };
    // The blur must not lift the root above the feet at a take-off or a landing.
    let frame = |at: usize| {
        Transform::new(
            places[at].with_y(heights[at].min(lowest[at])),
            Quat::from_rotation_y(angles[at]),
        )
    };
    Ok((0..places.len()).map(frame).collect())
}

/// Whether the body only shifts its weight, or jumps or kicks where it stands. Following that would slide its feet.
fn stands_on_the_spot(clip: &Clip, plan: &BodyPlan, places: &[Vec3], angles: &[f32]) -> bool {
    let near = 0.25 * plan.leg_length;
    let last = places.len() - 1;
    let stays = |foot: usize| {
        let ankle = |pose| clip.character.skeleton.joint_world(pose, foot).translation.with_y(0.0);
        let start = ankle(clip.pose(0));
        clip.poses().all(|pose| ankle(pose).distance(start) < near)
    };
    places[0].distance(places[last]) < near && (angles[last] - angles[0]).abs() < 0.5 && plan.feet().any(stays)
}

/// The height of the lowest sole, or of the lowest joint's underside when that is lower, in each frame.
fn lowest_points(clip: &Clip, plan: &BodyPlan) -> Result<Vec<f32>, NotHumanoid> {
    if let Some(animal) = Animal::of(&clip.character) {
        return Ok(clip.map_poses(|frame, _| animal.lowest(&clip.pose_world(frame))));
    }
    let soles = Soles::of(&clip.character)?;
    let flesh = 0.08 * plan.leg_length;
    let mut joints = plan.joints.clone();
    joints.retain(|joint| !plan.toes.contains(joint) && plan.feet().all(|foot| foot != *joint));
    let lowest = |frame| {
        let world = clip.pose_world(frame);
        let feet = Side::BOTH
            .into_iter()
            .flat_map(|side| [soles.heel(side, &world).y, soles.toe(side, &world).y]);
        feet.chain(joints.iter().map(|&joint| world[joint].translation.y - flesh))
            .fold(f32::MAX, f32::min)
    };
    Ok((0..clip.frame_count()).map(lowest).collect())
}

/// Blurs one period of a loop. `later` gives a value as it is some cycles on.
pub(super) fn blur_cyclic<T: Sample>(track: &[T], sigma: f32, later: impl Fn(T, isize) -> T) -> Vec<T> {
    let period = track.len() as isize - 1;
    let margin = (3.0 * sigma).ceil() as isize;
    let at = |frame: isize| later(track[frame.rem_euclid(period) as usize], frame.div_euclid(period));
    let continued: Vec<T> = (-margin..=period + margin).map(at).collect();
    gaussian(&continued, sigma)[margin as usize..][..track.len()].to_vec()
}
