//! Bodies are solid: keeping arms and what they hold out of the body and the props, and hands on what they rest on.
//!
//! Each frame gets the least turn of shoulder, elbow and wrist that clears it. Those turns are smoothed over time and
//! then made good again, a few times over, so that the arm gives way early and never pops.

mod arm;
mod self_contact;

use arm::{Arm, Bend, Goal};
use glam::Vec3;
pub(crate) use self_contact::find_self_contacts;

use crate::body::{ArmPart, Body, Volume};
use crate::contact::Worst;
use crate::edit::is_loop;
use crate::fk::Branch;
use crate::guide::{Part, Parts, Prop};
use crate::smooth::average;
use crate::solid::Solid;
use crate::{Clip, Side, Transform};

/// The radii, in seconds, over which the turns are smoothed before each further round.
const SMOOTHING_SECONDS: [f32; 3] = [0.16, 0.1, 0.05];
/// The seconds in which a frame's turn fades from the next frames' first guess. Starting from it keeps an arm on the side
/// of the body that it came from.
const MEMORY_SECONDS: f32 = 0.12;

/// What an arm works around.
pub(crate) struct Surroundings<'a> {
    pub props: &'a [&'a Prop],
    /// The props that no one carries.
    pub scenery: Option<&'a Solid>,
    /// For each arm and frame, from 0 where a guide has placed it to 1.
    pub freedom: [Vec<f32>; 2],
}

/// Bends the arms of a clip. A bare skeleton has no surface, and is left as it is.
pub(crate) fn clear(parts: &Parts, clip: &mut Clip, around: &Surroundings) {
    let body = &parts.body;
    if !body.shape.is_measured {
        return;
    }
    let character = clip.character.clone();
    let mut volume = Volume::new(body, &character);
    for prop in around.props {
        if let Some(Part::Hand(side)) = prop.attach {
            volume.hold(body, side, &edges(prop, parts.touch.palms[side as usize]));
        }
    }
    let branch = branch(body, &volume);
    let worlds = clip.map_poses(|_, pose| branch.to_world(pose));
    let period = is_loop(clip).then(|| clip.frame_count() - 1);
    let arms = Side::BOTH.map(|side| Arm::new(parts, &volume, side, around.scenery));
    let solve = |side: usize| {
        let goals = self_contact::goals(parts, &volume, clip, &worlds, Side::BOTH[side]);
        bends(&arms[side], &worlds, &goals, period, clip.fps as f32)
    };
    let bends: [Vec<Bend>; 2] = rayon::join(|| solve(0), || solve(1)).into();
    clip.edit_poses(|frame, pose| {
        let bends = [0, 1].map(|side| bends[side][frame] * around.freedom[side][frame]);
        if bends != [Bend::default(); 2] {
            body.carriers.carry(pose);
            let mut world = body.carriers.to_world(pose);
            let rotations = [0, 1].map(|side| arms[side].rotations(&world, bends[side]));
            body.carriers.set_rotations(pose, &mut world, rotations.as_flattened());
            body.carriers.release(pose);
        }
    });
}

fn edges(prop: &Prop, palm: Transform) -> Vec<[Vec3; 2]> {
    let mut edges = Vec::new();
    for mesh in &prop.appearance.meshes {
        for corners in &mesh.triangles {
            let [a, b, c] = corners.map(|corner| palm.transform_point(mesh.positions[corner as usize]));
            edges.extend([[a, b], [b, c], [c, a]]);
        }
    }
    edges
}

/// What places the hulls, the arms' points and the chest.
fn branch(body: &Body, volume: &Volume) -> Branch {
    let points = volume.arms.iter().flatten().map(|point| point.joint);
    let arms = body.humanoid.arms.iter().flat_map(|arm| arm.joints());
    let legs = body.humanoid.legs.iter().map(|leg| leg.lower);
    let hulls = volume.hulls.iter().map(|hull| hull.joint);
    Branch::local(
        body.skeleton,
        points
            .chain(arms)
            .chain(legs)
            .chain(hulls)
            .chain([body.humanoid.chest()]),
    )
}

/// One arm's turn in each frame. A loop is solved as the middle one of three rounds.
fn bends(arm: &Arm, worlds: &[Vec<Transform>], goals: &[Option<Goal>], period: Option<usize>, fps: f32) -> Vec<Bend> {
    let frames: Vec<usize> = match period {
        Some(period) => (0..=3 * period).map(|frame| frame % period).collect(),
        None => (0..worlds.len()).collect(),
    };
    let memory = (-1.0 / (MEMORY_SECONDS * fps)).exp();
    let mut bends = Vec::with_capacity(frames.len());
    let mut last = Bend::default();
    for &frame in &frames {
        last = arm.solve(&worlds[frame], (last * memory).unless_tiny(), goals[frame].as_ref());
        bends.push(last);
    }
    if bends.iter().any(|bend| *bend != Bend::default()) {
        for seconds in SMOOTHING_SECONDS {
            bends = average(&bends, seconds * fps);
            for (bend, &frame) in bends
                .iter_mut()
                .zip(&frames)
                .filter(|(bend, _)| **bend != Bend::default())
            {
                *bend = arm.solve(&worlds[frame], *bend, goals[frame].as_ref());
            }
        }
        bends = without_pops(&bends, fps);
    }
    match period {
        Some(period) => (0..=period).map(|frame| bends[period + frame % period]).collect(),
        None => bends,
    }
}

/// An arm that swings right through the body must change sides. It then crosses over some frames, and not in one.
fn without_pops(bends: &[Bend], fps: f32) -> Vec<Bend> {
    /// Radians a second.
    const MAX_RATE: f32 = 7.0;
    let follow = |last: &mut Option<Bend>, &next: &Bend| {
        *last = Some(last.map_or(next, |last| last.towards(next, MAX_RATE / fps)));
        *last
    };
    let forwards = bends.iter().scan(None, follow);
    let backwards: Vec<Bend> = bends.iter().rev().scan(None, follow).collect();
    forwards
        .zip(backwards.into_iter().rev())
        .map(|(one, other)| (one + other) * 0.5)
        .collect()
}

/// How deep a hand, a forearm or a held thing gets into the trunk, the head or a thigh. Zero for a bare skeleton.
pub fn self_penetration(clip: &Clip, body: &Body) -> Worst {
    if !body.shape.is_measured {
        return Worst::default();
    }
    let volume = Volume::new(body, &clip.character);
    let branch = branch(body, &volume);
    let deepest = |frame: usize, pose: &[Transform]| {
        let world = branch.to_world(pose);
        let mut worst = Worst::default();
        for hull in &volume.hulls {
            let space = hull.space(&world);
            for (arm, points) in body.humanoid.arms.iter().zip(&volume.arms) {
                for point in points {
                    let at = space.transform_point(world[point.joint].transform_point(point.local));
                    if hull.distance_to_box(at) < -worst.value {
                        let joint = if point.kind == ArmPart::Forearm {
                            arm.lower
                        } else {
                            arm.hand
                        };
                        let value = -hull.distance(at).0;
                        worst = worst.max(Worst { value, frame, joint });
                    }
                }
            }
        }
        worst
    };
    clip.map_poses(deepest).into_iter().fold(Worst::default(), Worst::max)
}
