//! The least turn of one arm, in one frame, that takes it out of what it is in.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use glam::{Affine3A, Quat, Vec3};

use super::bend::{Bend, MAX_SHOULDER_TURN};
use crate::body::{ArmPart, Hull, Volume};
use crate::guide::Parts;
use crate::rotation::log;
use crate::solid::Solid;
use crate::{Region, Side, Transform};

/// Metres that skin may press in, as flesh does.
const GIVE: f32 = 0.002;
/// The gap, in metres, at which a hand rests on the body.
const RESTING_GAP: f32 = 0.004;
const MAX_STEPS: usize = 24;
const RESTING_ROUNDS: usize = 6;
/// A step moves a point by at most these leg lengths, since it only knows the arm's first derivatives.
const MAX_STEP: f32 = 0.08;
/// How readily the elbow and the wrist give, beside the shoulder's 1. A held thing is turned aside at the wrist.
const ELBOW_MOBILITY: f32 = 2.0;
const WRIST_MOBILITY: f32 = 2.0;
const HOLDING_MOBILITY: f32 = 4.0;
/// Radians.
const MAX_WRIST_TURN: f32 = 0.8;
const MAX_FLEXION: f32 = 2.65;

/// Where a hand should rest in one frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    /// How far to move the palm towards the same spot as on the source.
    pub shift: Vec3,
    /// The surface to bring it to from there.
    pub region: Region,
    /// From 0 to 1 as the contact eases in.
    pub share: f32,
}

pub(super) struct Arm<'a> {
    parts: &'a Parts<'a>,
    volume: &'a Volume,
    side: Side,
    scenery: Option<&'a Solid>,
    rest_hinge: Vec3,
    /// The farthest that any point of the forearm is from its middle, and any other from the wrist.
    reach: [f32; 2],
}

/// An arm as a clip has it.
struct Posed {
    chest: Quat,
    forearm: Quat,
    /// Shoulder, elbow and wrist.
    joints: [Vec3; 3],
    hinge: Vec3,
    flexion: f32,
}

/// The rigid moves that a [`Bend`] gives the upper arm, the forearm and the hand.
type Moves = [Transform; 3];

/// One point that must move along `direction` by `distance`.
#[derive(Clone, Copy)]
struct Push {
    point: Vec3,
    kind: ArmPart,
    direction: Vec3,
    distance: f32,
}

fn about(pivot: Vec3, turn: Quat) -> Transform {
    Transform::new(pivot - turn * pivot, turn)
}

impl Posed {
    fn moves(&self, bend: Bend) -> Moves {
        let [shoulder, elbow, wrist] = self.joints;
        let upper = about(shoulder, Quat::from_scaled_axis(self.chest * bend.shoulder));
        let lower = upper * about(elbow, Quat::from_axis_angle(self.hinge, bend.elbow));
        [
            upper,
            lower,
            lower * about(wrist, Quat::from_scaled_axis(self.forearm * bend.wrist)),
        ]
    }

    /// The bend after the least further turn that makes the push.
    fn pushed(&self, bend: Bend, push: Push) -> Bend {
        let [upper, lower, _] = self.moves(bend);
        let [shoulder, elbow, wrist] = self.joints;
        let torque = |pivot: Vec3| (push.point - pivot).cross(push.direction);
        let at_shoulder = torque(shoulder);
        let at_elbow = torque(upper.transform_point(elbow)).dot(upper.rotation * self.hinge);
        let at_wrist = torque(lower.transform_point(wrist));
        let flexion = (
            self.flexion.min(0.0) - self.flexion,
            (MAX_FLEXION - self.flexion).max(0.0),
        );
        let is_stopped = bend.elbow <= flexion.0 && at_elbow < 0.0 || bend.elbow >= flexion.1 && at_elbow > 0.0;
        let elbow_mobility = if is_stopped { 0.0 } else { ELBOW_MOBILITY };
        let wrist_mobility = match push.kind {
            _ if bend.wrist.length() > 0.99 * MAX_WRIST_TURN => 0.0,
            ArmPart::Forearm => 0.0,
            ArmPart::Hand => WRIST_MOBILITY,
            ArmPart::Held => HOLDING_MOBILITY,
        };
        let ease = at_shoulder.length_squared()
            + elbow_mobility * at_elbow * at_elbow
            + wrist_mobility * at_wrist.length_squared();
        let force = push.distance / (ease + 0.01 * shoulder.distance_squared(elbow));
        let turned = |old: Vec3, by: Vec3| log(Quat::from_scaled_axis(by * force) * Quat::from_scaled_axis(old));
        let at_wrist = (lower.rotation * self.forearm).conjugate() * at_wrist * wrist_mobility;
        Bend {
            shoulder: turned(bend.shoulder, self.chest.conjugate() * at_shoulder).clamp_length_max(MAX_SHOULDER_TURN),
            elbow: (bend.elbow + force * elbow_mobility * at_elbow).clamp(flexion.0, flexion.1),
            wrist: turned(bend.wrist, at_wrist).clamp_length_max(MAX_WRIST_TURN),
        }
    }
}

impl<'a> Arm<'a> {
    pub fn new(parts: &'a Parts<'a>, volume: &'a Volume, side: Side, scenery: Option<&'a Solid>) -> Self {
        let body = &parts.body;
        let [_, elbow, wrist] = body.humanoid.arms[side as usize]
            .joints()
            .map(|it| body.rest[it].translation);
        let mut reach = [0.0_f32; 2];
        for point in &volume.arms[side as usize] {
            let at = body.rest[point.joint].transform_point(point.local);
            let (part, from) = if point.kind == ArmPart::Forearm {
                (0, elbow.midpoint(wrist))
            } else {
                (1, wrist)
            };
            reach[part] = reach[part].max(at.distance(from));
        }
        Self {
            parts,
            volume,
            side,
            scenery,
            rest_hinge: body.elbow_hinge(side),
            reach,
        }
    }

    /// The body's, beside an adult's.
    pub fn size(&self) -> f32 {
        self.parts.body.size()
    }

    pub fn joints(&self) -> [usize; 3] {
        self.parts.body.humanoid.arms[self.side as usize].joints()
    }

    fn posed(&self, world: &[Transform]) -> Posed {
        let body = &self.parts.body;
        let [upper, lower, _] = self.joints();
        let joints @ [shoulder, elbow, wrist] = self.joints().map(|joint| world[joint].translation);
        let usual = body.turn(world, upper) * self.rest_hinge;
        let bones = [elbow - shoulder, wrist - elbow].map(Vec3::normalize_or_zero);
        // A clearly bent elbow shows its own hinge.
        let own = bones[0].cross(bones[1]);
        let hinge = (0.2 * usual + own * own.dot(usual).clamp(-1.0, 0.2) / 0.2).normalize_or(usual);
        Posed {
            chest: world[body.humanoid.chest()].rotation,
            forearm: world[lower].rotation,
            joints,
            hinge,
            flexion: own.dot(hinge).atan2(bones[0].dot(bones[1])),
        }
    }

    /// The new world rotations of the three joints.
    pub fn rotations(&self, world: &[Transform], bend: Bend) -> [(usize, Quat); 3] {
        let moves = self.posed(world).moves(bend);
        let joints = self.joints();
        [0, 1, 2].map(|at| (joints[at], moves[at].rotation * world[joints[at]].rotation))
    }

    /// The arm in one frame.
    pub fn at(&self, world: &[Transform]) -> Frame<'_> {
        let own = self.volume.arms[self.side as usize].iter();
        let points: Vec<_> = own
            .map(|it| (world[it.joint].transform_point(it.local), it.kind))
            .collect();
        let forearm = points.partition_point(|it| it.1 == ArmPart::Forearm);
        let body = &self.parts.body;
        let posed = self.posed(world);
        let [upper, lower, hand] = self.joints();
        let undone = |above: usize, joint: usize| {
            let at_rest = body.rest[above].rotation.conjugate() * body.rest[joint].rotation;
            log(at_rest * world[joint].rotation.conjugate() * world[above].rotation)
        };
        Frame {
            arm: self,
            to_rest: Bend {
                shoulder: undone(body.humanoid.chest(), upper),
                elbow: -posed.flexion,
                wrist: undone(lower, hand),
            },
            posed,
            hulls: self.volume.hulls.iter().map(|it| (it, it.space(world))).collect(),
            clusters: [0..forearm, forearm..points.len()].map(|range| clusters(&points, range)),
            points,
            last_clear: Cell::new(None),
            refuge: OnceCell::new(),
            palm: (world[self.joints()[2]] * self.parts.touch.palms[self.side as usize]).translation,
        }
    }
}

/// An arm and what it must stay out of, in one frame.
pub(super) struct Frame<'a> {
    arm: &'a Arm<'a>,
    posed: Posed,
    /// What straightens the arm and holds it out as in the rest pose.
    to_rest: Bend,
    refuge: OnceCell<Bend>,
    /// Each with the way from the world into its space.
    hulls: Vec<(&'a Hull, Transform)>,
    /// The forearm's come first.
    points: Vec<(Vec3, ArmPart)>,
    /// The forearm's, and the hand's with what it holds.
    clusters: [Vec<Cluster>; 2],
    /// Most frames are asked about the same bend in every round.
    last_clear: Cell<Option<Bend>>,
    palm: Vec3,
}

impl Frame<'_> {
    /// The bend nearest to `bend` that meets the goal and is clear.
    pub fn solve(&self, mut bend: Bend, goal: Option<&Goal>) -> Bend {
        let Some(goal) = goal else { return self.cleared(bend) };
        // Clearing the forearm takes the hand off its goal. Going round again swings the elbow out instead.
        for _ in 0..RESTING_ROUNDS {
            let resting = self.resting(bend, goal);
            bend = self.cleared(resting);
            if bend == resting {
                break;
            }
        }
        bend
    }

    fn cleared(&self, mut bend: Bend) -> Bend {
        for _ in 0..MAX_STEPS {
            let Some(push) = self.deepest(bend, None) else {
                break;
            };
            let before = bend;
            bend = self.pushed(before, push);
            // The joints are at their limits.
            if (bend - before).size() < 1e-4 {
                break;
            }
        }
        bend
    }

    /// The clear bend that is nearest to the rest pose.
    pub fn refuge(&self) -> Bend {
        *self.refuge.get_or_init(|| self.cleared(self.to_rest))
    }

    /// In metres.
    pub fn depth(&self, bend: Bend) -> f32 {
        self.deepest(bend, None).map_or(0.0, |push| push.distance)
    }

    /// Whether it is no deeper than `depth`.
    pub fn is_within(&self, bend: Bend, depth: f32) -> bool {
        self.deepest(bend, Some(depth)).is_none()
    }

    fn pushed(&self, bend: Bend, push: Push) -> Bend {
        let distance = push.distance.clamp(0.0, MAX_STEP * self.arm.parts.body.leg_length);
        self.posed.pushed(bend, Push { distance, ..push })
    }

    fn resting(&self, mut bend: Bend, goal: &Goal) -> Bend {
        let wanted = self.palm + goal.shift * goal.share;
        for _ in 0..MAX_STEPS / 2 {
            let point = self.posed.moves(bend)[2].transform_point(self.palm);
            let (direction, distance) = (wanted - point).normalize_and_length();
            if distance < RESTING_GAP {
                break;
            }
            let kind = ArmPart::Forearm;
            bend = self.pushed(
                bend,
                Push {
                    point,
                    kind,
                    direction,
                    distance,
                },
            );
        }
        let mut left = None;
        for _ in 0..MAX_STEPS / 4 {
            let Some(pull) = nearest(&self.hulls, &self.points, self.posed.moves(bend)[2], goal.region) else {
                break;
            };
            let distance = pull.distance - *left.get_or_insert(pull.distance * (1.0 - goal.share));
            bend = self.pushed(bend, Push { distance, ..pull });
        }
        bend
    }

    /// With `any_beyond`, it is instead the first point found that is deeper than that.
    fn deepest(&self, bend: Bend, any_beyond: Option<f32>) -> Option<Push> {
        if self.last_clear.get() == Some(bend) {
            return None;
        }
        let moves = self.posed.moves(bend);
        let [_, elbow, wrist] = self.posed.joints;
        let deepest: Cell<Option<Push>> = Cell::new(None);
        // What is no deeper than this is passed over, which is most of what is inside.
        let depth = Cell::new(any_beyond.unwrap_or(GIVE).max(GIVE));
        let offer = |point: Vec3, kind: ArmPart, (gap, direction): (f32, Vec3)| {
            if -gap > depth.get() {
                let distance = -gap;
                depth.set(distance);
                deepest.set(Some(Push {
                    point,
                    kind,
                    direction,
                    distance,
                }));
            }
        };
        let centres = [elbow.midpoint(wrist), wrist];
        for (part, clusters) in self.clusters.iter().enumerate() {
            let moved = moves[1 + part];
            let reach = self.arm.reach[part];
            let centre = moved.transform_point(centres[part]);
            for &(hull, space) in self
                .hulls
                .iter()
                .filter(|(hull, space)| hull.distance_to_box(space.transform_point(centre)) < reach)
            {
                let into = space * moved;
                let into = Affine3A::from_rotation_translation(into.rotation, into.translation);
                let is_near =
                    |it: &&Cluster| hull.may_hold_ball(into.transform_point3(it.centre), it.radius, depth.get());
                for &(point, kind) in clusters
                    .iter()
                    .filter(is_near)
                    .flat_map(|it| &self.points[it.points.clone()])
                {
                    let local = into.transform_point3(point);
                    if hull.may_hold(local, depth.get()) {
                        let (gap, out) = hull.distance(local);
                        let out = space.rotation.conjugate() * out;
                        offer(moved.transform_point(point), kind, (gap, out));
                        if any_beyond.is_some() && deepest.get().is_some() {
                            return deepest.get();
                        }
                    }
                }
            }
            if centre.y > reach && self.arm.scenery.is_none() {
                continue;
            }
            let points = clusters.iter().flat_map(|it| &self.points[it.points.clone()]);
            for &(was, kind) in points.filter(|it| it.1 != ArmPart::Held) {
                let point = moved.transform_point(was);
                offer(point, kind, (point.y - was.y.min(0.0), Vec3::Y));
                if let Some(solid) = self.arm.scenery.filter(|solid| solid.contains(point)) {
                    let (on, out) = solid.nearest(point);
                    offer(point, kind, (-on.distance(point), out));
                }
            }
        }
        if deepest.get().is_none() && any_beyond.is_none() {
            self.last_clear.set(Some(bend));
        }
        deepest.get()
    }
}

/// Some neighbouring points, and a ball that holds them.
struct Cluster {
    points: Range<usize>,
    centre: Vec3,
    radius: f32,
}

fn clusters(points: &[(Vec3, ArmPart)], range: Range<usize>) -> Vec<Cluster> {
    const SIZE: usize = 8;
    let cluster = |first: usize| {
        let own = first..(first + SIZE).min(range.end);
        let places = || points[own.clone()].iter().map(|it| it.0);
        let centre = places().sum::<Vec3>() / own.len() as f32;
        let radius = places()
            .map(|it| it.distance_squared(centre))
            .fold(0.0, f32::max)
            .sqrt();
        Cluster {
            points: own,
            centre,
            radius,
        }
    };
    range.clone().step_by(SIZE).map(cluster).collect()
}

/// What would bring the hand's nearest point onto a region.
fn nearest(hulls: &[(&Hull, Transform)], points: &[(Vec3, ArmPart)], hand: Transform, region: Region) -> Option<Push> {
    let mut nearest: Option<Push> = None;
    for &(hull, space) in hulls.iter().filter(|(hull, _)| hull.region == Some(region)) {
        let into = space * hand;
        let into = Affine3A::from_rotation_translation(into.rotation, into.translation);
        for &(point, _) in points.iter().filter(|it| it.1 == ArmPart::Hand) {
            let local = into.transform_point3(point);
            let is_nearer = |gap: f32| nearest.is_none_or(|it| gap - RESTING_GAP < it.distance);
            if is_nearer(hull.distance_to_box(local))
                && let (gap, out) = hull.distance(local)
                && is_nearer(gap)
            {
                nearest = Some(Push {
                    point: hand.transform_point(point),
                    // The whole arm moves, and the wrist keeps its pose.
                    kind: ArmPart::Forearm,
                    direction: space.rotation.conjugate() * -out,
                    distance: gap - RESTING_GAP,
                });
            }
        }
    }
    nearest
}
