//! Leaning the spine and shifting the hips for a hand or a foot that its limb alone cannot place.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::hold::Hold;
use super::plan::Plan;
use super::{Part, Parts};
use crate::body::Body;
use crate::smooth::{ease, eased_out, gaussian, runs};
use crate::{Clip, Side, Transform};

/// For an arm and a leg, the share of its length past which it gets help, and the share to which that brings it back.
const EXTENSIONS: [(f32, f32); 2] = [(0.985, 0.95), (0.999, 0.985)];
/// The most lean in radians, and the most shift of the hips along the ground and downwards, in leg lengths.
const MOST: (f32, f32, f32) = (1.35, 0.25, 0.62);
/// The share of a lean that the pelvis takes.
const PELVIS_SHARE: f32 = 0.4;
/// How much more readily a body of stiffness 1 leans by a radian than it shifts by a metre.
const SUPPLENESS: f32 = 12.0;

/// How readily the hips shift along each axis.
const MOBILITY: Vec3 = Vec3::new(0.5, 0.3, 0.5);

/// The joints that bend, from the lowest up, each with its share of a lean.
fn column(body: &Body) -> Vec<(usize, f32)> {
    let spine = &body.humanoid.spine;
    let pelvis = (body.humanoid.hips, if spine.is_empty() { 1.0 } else { PELVIS_SHARE });
    let shares = spine
        .iter()
        .map(|&joint| (joint, (1.0 - PELVIS_SHARE) / spine.len() as f32));
    std::iter::once(pelvis).chain(shares).collect()
}

/// A foot that a reach holds: its side, its frames, and where its ankle must be.
pub(super) type Foothold = (usize, Range<usize>, Vec3);

/// A limb whose end must be on a point.
struct Need {
    /// The shoulder or the hip.
    root: Vec3,
    target: Vec3,
    length: f32,
    is_leg: bool,
}

impl Need {
    fn new(joints: [usize; 3], world: &[Transform], target: Vec3, is_leg: bool) -> Self {
        let [root, middle, end] = joints.map(|joint| world[joint].translation);
        Self {
            root,
            target,
            length: root.distance(middle) + middle.distance(end),
            is_leg,
        }
    }

    fn is_short(&self) -> bool {
        self.root.distance(self.target) > EXTENSIONS[usize::from(self.is_leg)].0 * self.length + 1e-4
    }
}

/// Helps every hold that needs it, leaving the legs to be posed again. Returns whether any did.
pub(super) fn lean(
    parts: &Parts,
    clip: &mut Clip,
    plan: &Plan,
    holds: &[Hold],
    feet: &[Foothold],
    is_firm: &[bool],
) -> bool {
    let body = &parts.body;
    let count = clip.frame_count();
    let fps = clip.fps as f32;
    let active = |frame: usize| {
        holds
            .iter()
            .filter(move |hold| hold.frames.contains(&frame) && !matches!(hold.carrier, Some(Part::Hand(_))))
    };
    let held_feet = |frame: usize| feet.iter().filter(move |foot| foot.1.contains(&frame));
    let column = column(body);
    let mut is_needed = false;
    let mut help = |frame: usize| {
        let world = clip.pose_world(frame);
        let arm = |hold: &Hold| {
            let joints = body.humanoid.arms[hold.side as usize].joints();
            Need::new(joints, &world, hold.wrist_world(parts, &world).translation, false)
        };
        let leg = |&(side, _, ankle): &Foothold| Need::new(body.humanoid.legs[side].joints(), &world, ankle, true);
        let needs: Vec<Need> = active(frame).map(arm).chain(held_feet(frame).map(leg)).collect();
        let is_pinned = plan.is_seated(frame) || active(frame).any(|hold| hold.carrier.is_some());
        let sideways = if plan.is_on_route(frame) { 0.04 } else { 1.0 };
        let mobility = MOBILITY * Vec3::new(sideways, 1.0, sideways) * f32::from(!is_pinned);
        let suppleness = SUPPLENESS
            / clip
                .style
                .at(frame as f64 / clip.fps)
                .stiffness
                .clamp(0.25, 4.0)
                .powi(2);
        let (found, short) = least_help(&needs, &pivots(&column, &world), suppleness, mobility, body.leg_length);
        // Nobody strains for what is plainly out of reach.
        let found = found.map(|help| help * (1.0 - ease((short / body.leg_length - 0.1) / 0.2)));
        is_needed |= found != [Vec3::ZERO; 2] && needs.iter().any(Need::is_short);
        found
    };
    let mut pins = [0, 1].map(|_| {
        is_firm
            .iter()
            .map(|&firm| firm.then_some(Vec3::ZERO))
            .collect::<Vec<_>>()
    });
    for run in runs(count, |frame| active(frame).count() + held_feet(frame).count() > 0) {
        let found: Vec<[Vec3; 2]> = run.clone().map(&mut help).collect();
        for (part, pins) in pins.iter_mut().enumerate() {
            let track = gaussian(&found.iter().map(|help| help[part]).collect::<Vec<_>>(), 0.08 * fps);
            pins[run.clone()]
                .iter_mut()
                .zip(track)
                .for_each(|(pin, value)| *pin = Some(value));
        }
    }
    if is_needed {
        let leans = eased_out(&pins[0], |lean| (0.5 + 0.4 * lean.length()) * fps);
        let shifts = eased_out(&pins[1], |shift| (0.5 + 1.0 * shift.length()) * fps);
        body.edit(clip, |frame, pose, world| {
            bend(body, &column, [leans[frame], shifts[frame]], pose, world)
        });
    }
    is_needed
}

/// The least lean and shift that bring every limb within reach of its point, by projected steps, and the
/// metres by which one still falls short.
fn least_help(
    needs: &[Need],
    pivots: &[(Vec3, f32)],
    suppleness: f32,
    mobility: Vec3,
    leg_length: f32,
) -> ([Vec3; 2], f32) {
    let pivot: Vec3 = pivots.iter().map(|&(at, share)| at * share).sum();
    let mut lean = Vec3::ZERO;
    let mut shift = Vec3::ZERO;
    let mut short = 0.0_f32;
    for _ in 0..160 {
        short = 0.0;
        for &Need {
            root,
            target,
            length,
            is_leg,
        } in needs
        {
            let turn =
                |point: Vec3, &(at, share): &(Vec3, f32)| at + Quat::from_scaled_axis(lean * share) * (point - at);
            let root = if is_leg {
                root
            } else {
                pivots.iter().rev().fold(root, turn)
            };
            let out = target - root - shift;
            let longest = EXTENSIONS[usize::from(is_leg)].1 * length;
            let excess = (out.length() - longest).max(0.0);
            let way = out.normalize_or_zero();
            let by_lean = f32::from(!is_leg) * (root - pivot).cross(way);
            let by_shift = way * mobility;
            let step =
                excess.min(0.03 * leg_length) / (suppleness * by_lean.length_squared() + by_shift.dot(way) + 0.02);
            lean = (lean + by_lean * (suppleness * step)).clamp_length_max(MOST.0);
            shift += by_shift * step;
            let down = shift.y.clamp(-MOST.2 * leg_length, 0.0);
            shift = shift.with_y(0.0).clamp_length_max(MOST.1 * leg_length).with_y(down);
            short = short.max(excess);
        }
        if short < 1e-4 {
            break;
        }
    }
    ([lean, shift], short)
}

/// Whether a free body in this pose can get a wrist to a point by leaning and shifting its hips.
pub(super) fn reaches(body: &Body, world: &[Transform], side: Side, wrist: Vec3) -> bool {
    let need = Need::new(body.humanoid.arms[side as usize].joints(), world, wrist, false);
    least_help(
        &[need],
        &pivots(&column(body), world),
        SUPPLENESS,
        MOBILITY,
        body.leg_length,
    )
    .1 < 1e-3
}

fn pivots(column: &[(usize, f32)], world: &[Transform]) -> Vec<(Vec3, f32)> {
    column
        .iter()
        .map(|&(joint, share)| (world[joint].translation, share))
        .collect()
}

fn bend(
    body: &Body,
    column: &[(usize, f32)],
    [lean, shift]: [Vec3; 2],
    pose: &mut [Transform],
    world: &mut [Transform],
) {
    let mut so_far = 0.0;
    let turned = |&(joint, share): &(usize, f32)| {
        so_far += share;
        (joint, Quat::from_scaled_axis(lean * so_far) * world[joint].rotation)
    };
    let mut rotations: Vec<(usize, Quat)> = column.iter().map(turned).collect();
    // The thighs stay as they were, so that the knees keep their direction.
    rotations.extend(
        body.humanoid
            .legs
            .iter()
            .map(|leg| (leg.upper, world[leg.upper].rotation)),
    );
    // The arms go on hanging, and the head stays a little raised.
    let arms = body.humanoid.arms.iter().map(|arm| (arm.upper, 0.2));
    let lagging = |(joint, share): (usize, f32)| (joint, Quat::from_scaled_axis(lean * share) * world[joint].rotation);
    rotations.extend(arms.chain([(body.humanoid.head, 0.75)]).map(lagging));
    pose[body.humanoid.hips].translation += shift;
    body.carriers.set_rotations(pose, world, &rotations);
}
