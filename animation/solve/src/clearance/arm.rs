//! The least turn of one arm, in one frame, that takes it out of what it is in.

use std::ops::{Add, Mul, Sub};

use glam::{Quat, Vec3};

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
/// A step moves a point by at most these leg lengths, since it only knows the arm's first derivatives.
const MAX_STEP: f32 = 0.08;
/// How readily the elbow and the wrist give, beside the shoulder's 1. A held thing is turned aside at the wrist.
const ELBOW_MOBILITY: f32 = 2.0;
const WRIST_MOBILITY: f32 = 2.0;
const HOLDING_MOBILITY: f32 = 4.0;
/// Radians.
const MAX_SHOULDER_TURN: f32 = 1.3;
const MAX_WRIST_TURN: f32 = 0.8;
const MAX_FLEXION: f32 = 2.65;

/// Turns of the three joints. The shoulder's is in the chest's space and the wrist's in the forearm's, so that they change
/// slowly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bend {
    shoulder: Vec3,
    elbow: f32,
    wrist: Vec3,
}

impl Bend {
    fn size(self) -> f32 {
        self.shoulder.length().max(self.elbow.abs()).max(self.wrist.length())
    }

    pub fn unless_tiny(self) -> Self {
        if self.size() < 1e-3 { Self::default() } else { self }
    }

    /// As near to `other` as a turn of `radians` gets.
    pub fn towards(self, other: Self, radians: f32) -> Self {
        let gap = other - self;
        if gap.size() <= radians {
            other
        } else {
            self + gap * (radians / gap.size())
        }
    }
}

impl Add for Bend {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            shoulder: self.shoulder + other.shoulder,
            elbow: self.elbow + other.elbow,
            wrist: self.wrist + other.wrist,
        }
    }
}

impl Mul<f32> for Bend {
    type Output = Self;

    fn mul(self, share: f32) -> Self {
        Self {
            shoulder: self.shoulder * share,
            elbow: self.elbow * share,
            wrist: self.wrist * share,
        }
    }
}

impl Sub for Bend {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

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

    fn joints(&self) -> [usize; 3] {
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

    /// The bend nearest to `bend` that meets the goal and is clear.
    pub fn solve(&self, world: &[Transform], mut bend: Bend, goal: Option<&Goal>) -> Bend {
        let posed = self.posed(world);
        let hulls: Vec<(&Hull, Transform)> = self.volume.hulls.iter().map(|it| (it, it.space(world))).collect();
        let own = self.volume.arms[self.side as usize].iter();
        let points: Vec<_> = own
            .map(|it| (world[it.joint].transform_point(it.local), it.kind))
            .collect();
        let longest = MAX_STEP * self.parts.body.leg_length;
        let pushed = |bend: Bend, push: Push| {
            let distance = push.distance.min(longest);
            posed.pushed(bend, Push { distance, ..push })
        };
        if let Some(goal) = goal {
            let palm = (world[self.joints()[2]] * self.parts.touch.palms[self.side as usize]).translation;
            let wanted = palm + goal.shift * goal.share;
            for _ in 0..MAX_STEPS / 2 {
                let point = posed.moves(bend)[2].transform_point(palm);
                let (direction, distance) = (wanted - point).normalize_and_length();
                if distance < RESTING_GAP {
                    break;
                }
                let kind = ArmPart::Forearm;
                bend = pushed(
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
                let Some(pull) = nearest(&hulls, &points, posed.moves(bend)[2], goal.region) else {
                    break;
                };
                let distance = pull.distance - *left.get_or_insert(pull.distance * (1.0 - goal.share));
                bend = pushed(
                    bend,
                    Push {
                        distance: distance.max(0.0),
                        ..pull
                    },
                );
            }
        }
        for _ in 0..MAX_STEPS {
            let Some(push) = self.deepest(&hulls, &points, &posed, posed.moves(bend)) else {
                break;
            };
            bend = pushed(bend, push);
        }
        bend
    }

    fn deepest(
        &self,
        hulls: &[(&Hull, Transform)],
        points: &[(Vec3, ArmPart)],
        posed: &Posed,
        moves: Moves,
    ) -> Option<Push> {
        let [_, elbow, wrist] = posed.joints;
        let centres = [elbow.midpoint(wrist), wrist].map(|centre| moves[1].transform_point(centre));
        let mut deepest: Option<Push> = None;
        let mut offer = |point: Vec3, kind: ArmPart, (gap, direction): (f32, Vec3)| {
            if -gap > deepest.map_or(GIVE, |it| it.distance) {
                let distance = -gap;
                deepest = Some(Push {
                    point,
                    kind,
                    direction,
                    distance,
                });
            }
        };
        let part = |kind: ArmPart| usize::from(kind != ArmPart::Forearm);
        for &(hull, space) in hulls {
            let is_near = [0, 1].map(|at| hull.distance_to_box(space.transform_point(centres[at])) < self.reach[at]);
            let into = [space * moves[1], space * moves[2]];
            for &(point, kind) in points.iter().filter(|(_, kind)| is_near[part(*kind)]) {
                let local = into[part(kind)].transform_point(point);
                if hull.distance_to_box(local) < -GIVE {
                    let (gap, out) = hull.distance(local);
                    let point = moves[1 + part(kind)].transform_point(point);
                    offer(point, kind, (gap, space.rotation.conjugate() * out));
                }
            }
        }
        let is_low = centres[0].y < self.reach[0] || centres[1].y < self.reach[1];
        for &(was, kind) in points
            .iter()
            .filter(|it| it.1 != ArmPart::Held && (is_low || self.scenery.is_some()))
        {
            let point = moves[1 + part(kind)].transform_point(was);
            offer(point, kind, (point.y - was.y.min(0.0), Vec3::Y));
            if let Some(solid) = self.scenery.filter(|solid| solid.contains(point)) {
                let (on, out) = solid.nearest(point);
                offer(point, kind, (-on.distance(point), out));
            }
        }
        deepest
    }
}

/// What would bring the hand's nearest point onto a region.
fn nearest(hulls: &[(&Hull, Transform)], points: &[(Vec3, ArmPart)], hand: Transform, region: Region) -> Option<Push> {
    let pulls = hulls
        .iter()
        .filter(|(hull, _)| hull.region == Some(region))
        .flat_map(|&(hull, space)| {
            points
                .iter()
                .filter(|it| it.1 == ArmPart::Hand)
                .map(move |&(point, _)| {
                    let point = hand.transform_point(point);
                    let (gap, out) = hull.distance(space.transform_point(point));
                    Push {
                        point,
                        // The whole arm moves, and the wrist keeps its pose.
                        kind: ArmPart::Forearm,
                        direction: space.rotation.conjugate() * -out,
                        distance: gap - RESTING_GAP,
                    }
                })
        });
    pulls.min_by(|a, b| a.distance.total_cmp(&b.distance))
}
