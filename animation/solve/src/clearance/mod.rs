//! Bodies are solid: keeping arms and what they hold out of the body and the props, and hands on what they rest on.
//!
//! Each frame gets the least turn of shoulder, elbow and wrist that clears it. Those turns are smoothed over time and
//! then made good again, a few times over, so that the arm gives way early and never pops.

mod arm;
mod bend;
mod chatter;
mod escape;
mod self_contact;
mod swivel;

use arm::{Arm, Frame, Goal};
use bend::Bend;
use escape::escape;
use glam::Vec3;
use rayon::prelude::*;
pub(crate) use self_contact::find_self_contacts;
pub(crate) use swivel::swivel;

use crate::body::{ArmPart, Body, Volume};
use crate::contact::{Worst, lift_arms};
use crate::edit::is_loop;
use crate::fk::Branch;
use crate::guide::{Part, Parts, Prop};
use crate::smooth::{average, ease, runs};
use crate::solid::Solid;
use crate::{Clip, Side, Transform};

/// The radii, in seconds, over which the turns are smoothed before each further round.
const SMOOTHING_SECONDS: [f32; 3] = [0.16, 0.1, 0.05];
/// After the last round, which follows every bump of the surface.
const LAST_SMOOTHING_SECONDS: f32 = 0.02;
/// Metres, for an adult: an arm that is this deep has no obvious way out, and one that is this shallow only touches.
const DEEP: f32 = 0.03;
const SHALLOW: f32 = 0.008;
/// The share of its turn that an arm keeps in each step back towards the performance.
const SETTLING: f32 = 0.75;
const SETTLING_STEPS: usize = 4;
/// One escape may take a neighbouring frame back in.
const MAX_ESCAPES: usize = 4;
/// An arm gives way slowly, so about this many frames a second are solved.
const KEY_RATE: f64 = 30.0;

/// Evenly spaced frames of a clip, from its first to its last.
struct Keys {
    frames: Vec<usize>,
    worlds: Vec<Vec<Transform>>,
    /// How many a second.
    rate: f32,
}

impl Keys {
    fn new(clip: &Clip, branch: &Branch) -> Self {
        let last = clip.frame_count() - 1;
        let steps = last.div_ceil((clip.fps / KEY_RATE).round().max(1.0) as usize);
        let frames: Vec<usize> = (0..=steps).map(|key| key * last / steps.max(1)).collect();
        Self {
            worlds: frames
                .par_iter()
                .map(|&frame| branch.to_world(clip.pose(frame)))
                .collect(),
            frames,
            rate: (clip.fps * steps.max(1) as f64 / last.max(1) as f64) as f32,
        }
    }
}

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
    let keys = Keys::new(clip, &branch);
    let is_loop = is_loop(clip);
    let arms = Side::BOTH.map(|side| Arm::new(parts, &volume, side, around.scenery));
    let solve = |side: usize| {
        let goals = self_contact::goals(parts, &volume, clip, &keys, Side::BOTH[side]);
        let mut bends = bends(&arms[side], &keys, &goals, is_loop);
        if keys.frames.len() < bends.len() && !is_loop {
            clear_between_keys(&arms[side], clip, &branch, &mut bends);
        }
        bends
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
    // An arm that is wedged between the body and the floor stays above the floor.
    let is_low = |world: &Vec<Transform>| {
        body.humanoid
            .arms
            .iter()
            .any(|arm| world[arm.hand].translation.y < 0.4 * body.leg_length)
    };
    if keys.worlds.iter().any(is_low) {
        let [left, right] = &around.freedom;
        lift_arms(
            body,
            clip,
            &Vec::from_iter(left.iter().zip(right).map(|(left, right)| left.min(*right))),
        );
    }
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

/// One arm's turn in each frame. It is solved on some of them, and in a loop over three rounds.
fn bends(arm: &Arm, keys: &Keys, goals: &[Option<Goal>], is_loop: bool) -> Vec<Bend> {
    let frames: Vec<Frame> = keys.worlds.iter().map(|world| arm.at(world)).collect();
    let period = frames.len() - 1;
    let order: Vec<usize> = match is_loop {
        true => (0..=3 * period).map(|key| key % period).collect(),
        false => (0..=period).collect(),
    };
    let goals: Vec<Option<&Goal>> = order.iter().map(|&key| goals[key].as_ref()).collect();
    let mut bends = solved(
        &Vec::from_iter(order.iter().map(|&key| &frames[key])),
        &goals,
        arm.size(),
        keys.rate,
    );
    if is_loop {
        // The rounds are never quite alike. This starts and ends on the same frame of them, at the same speed.
        let closed =
            |key: usize| bends[2 * period + key].lerp(bends[period + key], ease(key as f32 / (period as f32 / 2.0)));
        bends = (0..period).map(closed).collect();
    }
    let frames = Vec::from_iter(&frames[..bends.len()]);
    if is_loop {
        escape_wholly(&frames, &mut bends, SHALLOW * arm.size(), keys.rate, true);
    }
    chatter::still(&frames, &mut bends, 1.5 * SHALLOW * arm.size(), keys.rate, is_loop);
    if is_loop {
        bends.push(bends[0]);
    }
    let between = |(keys, bends): (&[usize], &[Bend])| {
        let [from, to] = [bends[0], bends[1]];
        let count = keys[1] - keys[0];
        (0..count).map(move |step| from.lerp(to, step as f32 / count as f32))
    };
    keys.frames
        .windows(2)
        .zip(bends.windows(2))
        .flat_map(between)
        .chain([bends[period]])
        .collect()
}

/// Where the turn changes fast, or the hand is near the body and fast itself, an arm that is clear on two keys may cut
/// a corner between them.
fn clear_between_keys(arm: &Arm, clip: &Clip, branch: &Branch, bends: &mut [Bend]) {
    /// Radians a second.
    const FAST: f32 = 2.5;
    let fps = clip.fps as f32;
    let margin = (0.4 * fps) as usize;
    let [upper, lower, _] = arm.joints();
    let is_swinging = |frame: usize| {
        let turn = |joint: usize| {
            clip.pose(frame)[joint]
                .rotation
                .angle_between(clip.pose(frame + 1)[joint].rotation)
        };
        bends[frame].size() > 0.01 && (turn(upper) + turn(lower) / 2.0) * fps > 1.5 * FAST
    };
    let mut is_near = vec![false; bends.len()];
    for fast in runs(bends.len() - 1, |frame| {
        (bends[frame + 1] - bends[frame]).size() * fps > FAST || is_swinging(frame)
    }) {
        is_near[fast.start.saturating_sub(margin)..(fast.end + margin).min(bends.len())].fill(true);
    }
    for near in runs(bends.len(), |frame| is_near[frame]) {
        let frames: Vec<Frame> = near
            .clone()
            .map(|frame| arm.at(&branch.to_world(clip.pose(frame))))
            .collect();
        escape_wholly(
            &Vec::from_iter(&frames),
            &mut bends[near],
            1.5 * SHALLOW * arm.size(),
            fps,
            false,
        );
    }
}

fn escape_wholly(frames: &[&Frame], bends: &mut [Bend], depth: f32, fps: f32, cycle: bool) {
    for _ in 0..MAX_ESCAPES {
        if !escape(frames, bends, depth, fps, cycle) {
            break;
        }
    }
}

/// `size` is the body's, beside an adult's.
fn solved(frames: &[&Frame], goals: &[Option<&Goal>], size: f32, fps: f32) -> Vec<Bend> {
    let none = Bend::default();
    let mut bends = vec![none; frames.len()];
    escape(frames, &mut bends, DEEP * size, fps, false);
    for ((bend, frame), goal) in bends.iter_mut().zip(frames).zip(goals) {
        // From outside, the arm slides back over the surface to the nearest place on that side.
        for _ in 0..if *bend == none { 0 } else { SETTLING_STEPS } {
            *bend = frame.solve((*bend * SETTLING).unless_tiny(), None);
        }
        *bend = frame.solve(*bend, *goal);
    }
    if bends.iter().all(|bend| *bend == none) {
        return bends;
    }
    for seconds in SMOOTHING_SECONDS {
        bends = average(&bends, seconds * fps);
        for ((bend, frame), goal) in bends.iter_mut().zip(frames).zip(goals).filter(|it| *it.0.0 != none) {
            *bend = frame.solve(*bend, *goal);
        }
    }
    bends = without_pops(&average(&bends, LAST_SMOOTHING_SECONDS * fps), fps);
    escape_wholly(frames, &mut bends, SHALLOW * size, fps, false);
    bends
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
                    if hull.may_hold(at, worst.value) {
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
