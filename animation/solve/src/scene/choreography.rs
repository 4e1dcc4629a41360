//! A move as an animator blocks it: keys for the hips, the soles and the palms, over a performance that keeps the rest of
//! the body alive.

use glam::{Mat3, Quat, Vec3, vec3};

use super::track::{Key, Track};
use crate::body::Body;
use crate::edit::{bend_chain, moved};
use crate::guide::{Guide, Kind, Part, Parts, Reach};
use crate::heading::heading;
use crate::ik::two_bone;
use crate::rotation::{arc, log, wrap_angle};
use crate::smooth::{envelope, gaussian};
use crate::{Clip, Contacts, NotHumanoid, Side, Transform};

/// Metres from the middle line to each foot.
pub(super) const STANCE: f32 = 0.1;
/// The share of its length that a planted leg is stretched to at most.
const LONGEST_LEG: f32 = 0.985;
/// Radians.
const MAX_ANKLE_BEND: f32 = 1.15;
/// The radians by which an arm swings for each metre that the opposite foot leads.
const ARM_SWING: f32 = 0.6;

/// Its space has +Z the way that the move goes, and y = 0 on the floor.
pub struct Choreography {
    space: Transform,
    /// When the next part begins, in seconds.
    pub(super) now: f32,
    /// Of the middle between the hip joints.
    pub(super) hips: Track,
    /// Of the middle of each sole.
    pub(super) feet: [Track; 2],
    /// Of each palm. It lies on a level surface with the fingers forwards, until it is turned.
    pub(super) hands: [Track; 2],
    /// `turn.x` swings the free arms back, and `turn.z` spreads them.
    pub(super) arms: Track,
    /// The height of the hips above the soles when standing.
    pub(super) standing: f32,
}

impl Choreography {
    /// Goes on from the last frame of a clip.
    pub fn after(previous: &Clip, space: Transform) -> Result<Self, NotHumanoid> {
        let parts = Parts::of_clip(previous)?;
        let into = space.inverse();
        let world: Vec<Transform> = previous
            .pose_world(previous.frame_count() - 1)
            .into_iter()
            .map(|it| into * it)
            .collect();
        let track = |key: Key| Track(vec![(0.0, key)]);
        let turn = Vec3::Y * wrap_angle(heading(&previous.character, &world));
        // Counted from the hips, so that a foot never goes the long way round to join them.
        let facing = |own: Quat| turn + Vec3::Y * wrap_angle((own * Vec3::Z).x.atan2((own * Vec3::Z).z) - turn.y);
        let sole = |side: Side| {
            let frame = parts.frame(Part::Foot(side), &world);
            Key {
                at: frame.translation,
                turn: facing(frame.rotation),
                amount: 0.0,
            }
        };
        let ground = sole(Side::Left).at.y.min(sole(Side::Right).at.y);
        let ground = if ground < 0.08 { 0.0 } else { ground };
        let landed = |side: Side| {
            let mut own = track(sole(side));
            if sole(side).at.y > ground + 0.025 {
                own.key(
                    0.14,
                    Key {
                        at: sole(side).at.with_y(ground),
                        ..sole(side)
                    },
                );
            }
            own
        };
        Ok(Self {
            space,
            now: 0.0,
            hips: track(Key {
                at: parts.body.hip_centre(&world),
                turn,
                amount: 0.0,
            }),
            feet: Side::BOTH.map(landed),
            hands: Side::BOTH.map(|side| track(Key::new(parts.frame(Part::Hand(side), &world).translation))),
            arms: track(Key::default()),
            standing: 0.985 * parts.body.hip_centre(&parts.body.rest).y,
        })
    }

    /// How long it is so far.
    pub fn seconds(&self) -> f32 {
        self.now
    }

    /// Keeps the last pose for a while.
    pub fn wait(&mut self, seconds: f32) {
        self.now += seconds;
        self.hips.hold(self.now);
    }

    /// Keys the hips some seconds from now, leaning forwards by `lean` radians, half of it in the back.
    pub(super) fn pose(&mut self, seconds: f32, at: Vec3, lean: f32) {
        self.hips.key(
            self.now + seconds,
            Key {
                at,
                turn: Vec3::X * 0.6 * lean,
                amount: 0.4 * lean,
            },
        );
    }

    pub(super) fn swing_arms(&mut self, seconds: f32, back: f32, spread: f32) {
        self.arms.key(
            self.now + seconds,
            Key {
                turn: vec3(back, 0.0, spread),
                ..Key::default()
            },
        );
    }

    pub(super) fn sole(&self, side: Side) -> Vec3 {
        self.feet[side as usize].last().1.at
    }

    /// Lifts a foot some seconds from now, and takes it through these points, each with its time and its pitch.
    pub(super) fn foot(&mut self, side: Side, lifts: f32, way: &[(f32, Vec3, f32)]) {
        let track = &mut self.feet[side as usize];
        track.hold(self.now + lifts);
        for &(seconds, at, pitch) in way {
            track.key(
                self.now + seconds,
                Key {
                    at,
                    turn: Vec3::X * pitch,
                    amount: 0.0,
                },
            );
        }
    }

    /// Puts a palm on a point between two times from now. It comes from `out` of it, unless it is free till then.
    pub(super) fn hand(&mut self, side: Side, [leaves, lands]: [f32; 2], at: Vec3, out: Vec3, pitch: f32) {
        let track = &mut self.hands[side as usize];
        let key = Key {
            at,
            turn: Vec3::X * pitch,
            amount: 1.0,
        };
        let last = track.last().1;
        if last.amount == 0.0 {
            let free = Key {
                at: at + 2.0 * out,
                amount: 0.0,
                ..key
            };
            track.key(self.now + leaves.max(0.01), free);
        } else {
            track.hold(self.now + leaves);
        }
        let from = if last.amount == 0.0 { at } else { last.at };
        track.key(
            self.now + leaves + 0.6 * (lands - leaves),
            Key {
                at: from.lerp(at, 0.7) + out,
                amount: 0.85,
                ..key
            },
        );
        track.key(self.now + lands, key);
    }

    /// Lets go some seconds from now.
    pub(super) fn release(&mut self, side: Side, seconds: f32, drift: Vec3) {
        let track = &mut self.hands[side as usize];
        track.hold(self.now + seconds);
        let last = track.last().1;
        track.key(
            self.now + seconds + 0.35,
            Key {
                at: last.at + drift,
                amount: 0.0,
                ..last
            },
        );
    }

    /// The move in the shot, with its contacts and guides. `base` stands still for as long as it lasts, or loops.
    pub fn perform(mut self, base: &Clip) -> Result<Clip, NotHumanoid> {
        let parts = Parts::of_clip(base)?;
        let fps = base.fps as f32;
        let count = ((self.now * fps).round() as usize).max(2);
        // Frame 0 is one step after the clip before.
        let time = |frame: usize| (frame + 1) as f32 / fps;
        self.feet
            .iter_mut()
            .chain(&mut self.hands)
            .for_each(|track| track.hold(time(count)));
        let there_and_back = |frame: usize| (frame + base.frame_count() - 1) % (2 * base.frame_count() - 2);
        let poses = (0..count).flat_map(|frame| base.pose(there_and_back(frame).abs_diff(base.frame_count() - 1)));
        let mut clip = Clip::new(base.character.clone(), base.fps, poses.copied().collect());
        let hips = self.hips_within_reach(&parts, &Vec::from_iter((0..count).map(time)), fps);
        parts.body.edit(&mut clip, |frame, pose, world| {
            self.put(&parts, time(frame), hips[frame], pose, world)
        });

        let stances = self
            .feet
            .each_ref()
            .map(|track| track.holds().filter(|it| it.2.turn.x.abs() < 0.1).collect::<Vec<_>>());
        let label = |frame: usize| {
            let is_down = stances
                .each_ref()
                .map(|own| own.iter().any(|it| (it.0 - 1e-3..it.1 + 1e-3).contains(&time(frame))));
            Contacts {
                heel: is_down,
                toe: is_down,
            }
        };
        clip.contacts = Some((0..count).map(label).collect());
        let mut holds: Vec<(Part, f32, f32, Key)> = Vec::new();
        for side in Side::BOTH {
            // The stances that it begins in belong to the clip before.
            let planted = stances[side as usize]
                .iter()
                .filter(|it| it.0 > 0.0 || it.2.at.y > 0.03);
            holds.extend(planted.map(|&(from, to, key)| (Part::Foot(side), from, to, key)));
            let placed = self.hands[side as usize].holds().filter(|it| it.2.amount == 1.0);
            holds.extend(placed.map(|(from, to, key)| (Part::Hand(side), from, to, key)));
        }
        let seconds = |frame: f32| f64::from(frame.clamp(0.0, count as f32 - 1.0) / fps);
        let reach = |(part, from, to, key): (Part, f32, f32, Key)| {
            let [start, end] = [(from * fps - 1.01).ceil(), (to * fps - 0.99).floor()].map(seconds);
            let normal = Some(key.rotation() * Vec3::Y);
            (start <= end).then(|| {
                Guide::new(Kind::Reach(Reach {
                    normal,
                    ..Reach::new(part, key.at, start, end)
                }))
            })
        };
        clip.guides = holds.into_iter().filter_map(reach).collect();

        let mut clip = moved(&clip, self.space);
        // Their names say where they are.
        clip.guides = clip.guides.into_iter().map(|guide| Guide::new(guide.kind)).collect();
        Ok(clip)
    }

    /// The keyed hips, lowered wherever a foot would be out of reach.
    fn hips_within_reach(&self, parts: &Parts, times: &[f32], fps: f32) -> Vec<Vec3> {
        let body = &parts.body;
        let keyed: Vec<Vec3> = times.iter().map(|&seconds| self.hips.at(seconds).at).collect();
        let keyed = gaussian(&keyed, 0.04 * fps);
        let drop = |(&seconds, &hips): (&f32, &Vec3)| {
            let needs = Side::BOTH.map(|side| {
                let leg = &body.humanoid.legs[side as usize];
                let hip = hips
                    + self.hips.at(seconds).rotation()
                        * (body.rest[leg.upper].translation - body.hip_centre(&body.rest));
                let way = hip - self.ankle(parts, side, seconds).translation;
                let most = ((LONGEST_LEG * body.leg_length).powi(2) - way.with_y(0.0).length_squared())
                    .max(0.1)
                    .sqrt();
                let is_planted = self.feet[side as usize]
                    .holds()
                    .any(|it| (it.0..=it.1).contains(&seconds));
                if is_planted { way.y - most } else { 0.0 }
            });
            needs[0].max(needs[1]).max(0.0)
        };
        let drops = envelope(&Vec::from_iter(times.iter().zip(&keyed).map(drop)), 0.15 * fps);
        keyed
            .into_iter()
            .zip(drops)
            .map(|(hips, drop)| hips - Vec3::Y * drop)
            .collect()
    }

    fn ankle(&self, parts: &Parts, side: Side, seconds: f32) -> Transform {
        let body = &parts.body;
        let key = self.feet[side as usize].at(seconds);
        let sole = parts.frame(Part::Foot(side), &body.rest).translation;
        // A foot that tips does so about its ball or its heel.
        let at = key.at + Vec3::Y * 0.11 * key.turn.x.sin().abs();
        Transform::new(at, key.rotation())
            * Transform::new(-sole, Quat::IDENTITY)
            * body.rest[body.humanoid.legs[side as usize].foot]
    }

    fn put(&self, parts: &Parts, seconds: f32, centre: Vec3, pose: &mut [Transform], world: &mut [Transform]) {
        let body = &parts.body;
        let humanoid = body.humanoid;
        let key = self.hips.at(seconds);
        let soles = self.feet.each_ref().map(|track| track.at(seconds).at);
        let lead = (soles[0] - soles[1])
            .dot(Quat::from_rotation_y(key.turn.y) * Vec3::Z)
            .clamp(-0.6, 0.6);
        let turn = Quat::from_rotation_y(-0.22 * lead) * key.rotation();
        let from_centre = body.rest[humanoid.hips].translation - body.hip_centre(&body.rest);
        pose[humanoid.hips] = Transform::new(centre + turn * from_centre, turn * body.rest[humanoid.hips].rotation);
        world.copy_from_slice(&body.carriers.to_world(pose));
        let [left, forward] = [Vec3::X, Vec3::Z].map(|axis| turn * axis);
        let bend = Quat::from_rotation_y(0.36 * lead) * Quat::from_axis_angle(left, key.amount);
        bend_chain(body, &humanoid.spine, bend, pose, world);
        // The head stays nearer to level than the trunk, unless that lies back.
        let nod = Quat::from_axis_angle(left, -0.45 * (key.turn.x + key.amount).max(-0.3))
            * Quat::from_axis_angle(forward, -0.4 * key.turn.z);
        bend_chain(body, &[&humanoid.neck[..], &[humanoid.head]].concat(), nod, pose, world);

        let arms = self.arms.at(seconds).turn;
        for side in Side::BOTH {
            let leg = &humanoid.legs[side as usize];
            let ankle = self.ankle(parts, side, seconds);
            let straight = Vec::from_iter(
                leg.joints()
                    .into_iter()
                    .chain(leg.toes)
                    .map(|joint| (joint, turn * body.rest[joint].rotation)),
            );
            body.carriers.set_rotations(pose, world, &straight);
            // Knees open as they come up, to clear the chest and what is ahead.
            let folded = 1.0 - ankle.translation.distance(world[leg.upper].translation) / body.leg_length;
            let aside = (ankle.translation - world[leg.upper].translation).dot(left) * side.sign();
            let opening = (0.6 + 3.0 * (aside - 0.1).clamp(0.0, 0.35)) * folded.max(0.0);
            let hinge = turn * Quat::from_rotation_y(opening * side.sign()) * body.knee_hinge(side);
            reach_with(body, leg.joints(), ankle, hinge, pose, world);
            let shin = body.turn(world, leg.lower);
            let bend = log(shin.conjugate() * body.turn(world, leg.foot)).clamp_length_max(MAX_ANKLE_BEND);
            let foot = shin * Quat::from_scaled_axis(bend) * body.rest[leg.foot].rotation;
            body.carriers.set_rotations(pose, world, &[(leg.foot, foot)]);

            let arm = &humanoid.arms[side as usize];
            let back = arms.x + ARM_SWING * lead * side.sign() - 0.6 * (key.turn.x + key.amount).max(0.0);
            let swing =
                Quat::from_axis_angle(left, back) * Quat::from_axis_angle(forward, (arms.z + 0.06) * side.sign());
            let elbow = Quat::from_axis_angle(left, -0.25 - 0.6 * (-back).max(0.0) - 0.5 * arms.z) * swing;
            let swung = [
                (arm.upper, swing * world[arm.upper].rotation),
                (arm.lower, elbow * world[arm.lower].rotation),
            ];
            body.carriers.set_rotations(pose, world, &swung);
            let hand = self.hands[side as usize].at(seconds);
            if hand.amount > 0.0 {
                let fingers = Vec3::Z * side.sign();
                let flat = Quat::from_mat3(&Mat3::from_cols(fingers, Vec3::Y, fingers.cross(Vec3::Y)));
                let placed =
                    Transform::new(hand.at, hand.rotation() * flat) * parts.touch.palms[side as usize].inverse();
                let hinge = body.turn(world, arm.upper) * body.elbow_hinge(side);
                reach_with(
                    body,
                    arm.joints(),
                    world[arm.hand].lerp(placed, hand.amount),
                    hinge,
                    pose,
                    world,
                );
            }
        }
    }
}

/// The limb first swings whole towards its goal, so that its joint bends the same way however far that is.
fn reach_with(
    body: &Body,
    joints: [usize; 3],
    goal: Transform,
    hinge: Vec3,
    pose: &mut [Transform],
    world: &mut [Transform],
) {
    let [root, middle, end] = joints.map(|joint| world[joint].translation);
    let swing = arc(end - root, goal.translation - root);
    let turns = two_bone(
        [root, middle, end].map(|it| root + swing * (it - root)),
        goal.translation,
        swing * hinge,
    );
    let [upper, lower, last] = joints;
    let rotations = [
        (upper, turns.upper * swing * world[upper].rotation),
        (lower, turns.lower * swing * world[lower].rotation),
        (last, goal.rotation),
    ];
    body.carriers.set_rotations(pose, world, &rotations);
}
