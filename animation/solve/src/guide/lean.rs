//! Leaning the spine and shifting the hips for a hand or a foot that its limb alone cannot place.

use std::ops::Range;

use glam::{DVec3, Quat, Vec3};

use super::hold::Hold;
use super::plan::Plan;
use super::{Part, Parts};
use crate::body::Body;
use crate::rotation::{log, twist_angle};
use crate::smooth::{ease, eased_out, gaussian, runs};
use crate::whole_body::{FREE, Goal, Model, Problem, Segment, Stance, Target};
use crate::{Anatomy, Clip, Side, Transform};

/// The shares of its length past which an arm gets help, and to which the help brings it back.
const ARM: Extension = Extension {
    strained: 0.985,
    easy: 0.95,
};
const LEG: Extension = Extension {
    strained: 0.999,
    easy: 0.985,
};
/// The most lean forwards or backwards, the most twist and the most lean sideways, in degrees.
const MAX_LEAN: DVec3 = DVec3::new(77.0, 50.0, 50.0);
/// The most shift of the hips along the ground, in metres for an adult.
const MAX_SHIFT: f64 = 0.21;
/// The most that the hips come down.
const MAX_DROP: f64 = 0.53;
/// The share of a lean that the pelvis takes.
const PELVIS_SHARE: f32 = 0.4;
/// How readily a body of stiffness 1 leans, as a variance in square radians.
const SUPPLENESS: f64 = 1.2;
/// How readily the hips shift along each axis, as a variance in square metres.
const MOBILITY: DVec3 = DVec3::new(0.05, 0.03, 0.05);
/// Each solve starts from the last, on firmer springs, so that none overshoots.
const FIRMNESS: [f64; 3] = [1e2, 3e3, 2e5];

#[derive(Clone, Copy)]
struct Extension {
    strained: f32,
    easy: f32,
}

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
    root: usize,
    target: Vec3,
    length: f32,
    /// From its root to its target.
    distance: f32,
    extension: Extension,
}

impl Need {
    fn new(joints: [usize; 3], world: &[Transform], target: Vec3, extension: Extension) -> Self {
        let [root, middle, end] = joints.map(|joint| world[joint].translation);
        Self {
            root: joints[0],
            target,
            length: root.distance(middle) + middle.distance(end),
            distance: root.distance(target),
            extension,
        }
    }

    fn is_short(&self) -> bool {
        self.distance > self.extension.strained * self.length + 1e-4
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
            Need::new(joints, &world, hold.wrist_world(parts, &world).translation, ARM)
        };
        let leg = |&(side, _, ankle): &Foothold| Need::new(body.humanoid.legs[side].joints(), &world, ankle, LEG);
        let needs: Vec<Need> = active(frame).map(arm).chain(held_feet(frame).map(leg)).collect();
        let is_pinned = plan.is_seated(frame) || active(frame).any(|hold| hold.carrier.is_some());
        let sideways = if plan.is_on_route(frame) { 0.04 } else { 1.0 };
        let mobility = MOBILITY * DVec3::new(sideways, 1.0, sideways) * f64::from(!is_pinned);
        let stiffness = clip.style.at(frame as f64 / clip.fps).stiffness.clamp(0.25, 4.0);
        let suppleness = SUPPLENESS / f64::from(stiffness).powi(2);
        let (found, short) = least_help(body, &world, &needs, suppleness, mobility);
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

/// The trunk alone: the hips travel, the spine bends as one, and the roots of the limbs go along.
fn trunk_model(body: &Body, needs: &[Need], suppleness: f64, mobility: DVec3) -> Model {
    const LEAN: usize = 3;
    let bending = |(joint, share): (usize, f32)| Segment::upright(joint, FREE, vec![(LEAN, share.into())]);
    let roots = needs.iter().map(|need| Segment::upright(need.root, FREE, Vec::new()));
    let segments: Vec<Segment> = column(body).into_iter().map(bending).chain(roots).collect();
    let variance = |variable: usize| {
        if variable < LEAN {
            mobility[variable]
        } else {
            suppleness
        }
    };
    let prior = |a: usize, b: usize| if a == b { variance(a) } else { 0.0 };
    Model::new(&Anatomy::of(body), &body.rest, &segments, prior)
}

/// The least lean and shift that bring every limb within reach of its point, and the metres by which one still falls
/// short.
fn least_help(body: &Body, world: &[Transform], needs: &[Need], suppleness: f64, mobility: DVec3) -> ([Vec3; 2], f32) {
    let easy = |need: &Need| need.extension.easy * need.length;
    if needs.iter().all(|need| need.distance <= easy(need)) {
        return ([Vec3::ZERO; 2], 0.0);
    }
    let humanoid = body.humanoid;
    let model = trunk_model(body, needs, suppleness, mobility);
    let mut stance = Stance::new(&model, world, twist_angle(body.turn(world, humanoid.hips), Vec3::Y));
    let travel = [[-MAX_SHIFT, MAX_SHIFT], [-MAX_DROP, 0.0], [-MAX_SHIFT, MAX_SHIFT]];
    for (axis, limits) in travel.into_iter().enumerate() {
        stance.limits[axis] = limits.map(|limit| limit * (mobility[axis] / MOBILITY[axis]).sqrt());
        for (joint, share) in column(body) {
            let angle = model.links[model.link(joint)].first + axis;
            let most = MAX_LEAN[axis].to_radians() * f64::from(share);
            stance.limits[angle] = [stance.start[angle] - most, stance.start[angle] + most];
        }
    }
    let within_reach = |need: &Need| {
        let target = stance.position_from_world(need.target);
        let distance = f64::from(easy(need)) / model.size;
        Goal::firm(Target::Within(model.link(need.root), target, distance), f64::INFINITY)
    };
    let goals: Vec<Goal> = needs.iter().map(within_reach).collect();
    let mut variables = stance.start.clone();
    for firmness in FIRMNESS {
        let problem = Problem {
            model: &model,
            stance: &stance,
            goals: &goals,
            centre: &stance.start,
            firmness,
        };
        problem.improve(&mut variables, 6, 1e-4);
    }
    let placed = stance.place(&model, &variables);
    let solved = |joint: usize| stance.world(&model, &placed, model.link(joint));
    let lean = log(solved(humanoid.chest()).rotation * world[humanoid.chest()].rotation.conjugate());
    let shift = solved(humanoid.hips).translation - world[humanoid.hips].translation;
    let short = goals
        .iter()
        .map(|goal| goal.error(&placed).length())
        .fold(0.0, f64::max);
    ([lean, shift], (short * model.size) as f32)
}

/// Whether a free body in this pose can get a wrist to a point by leaning and shifting its hips.
pub(super) fn reaches(body: &Body, world: &[Transform], side: Side, wrist: Vec3) -> bool {
    let need = Need::new(body.humanoid.arms[side as usize].joints(), world, wrist, ARM);
    least_help(body, world, &[need], SUPPLENESS, MOBILITY).1 < 1e-3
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
