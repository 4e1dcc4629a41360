//! Brings an arm to a gesture's keys. `models/train/augment/layers.py` and `limbs.py` pose the training data the same way.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use kinegraph_motion::Side;
use kinegraph_motion::rotation::{basis, wrap_angle};
use kinegraph_motion::smooth::{ease, gaussian};
use serde::Deserialize;

use super::super::body::{self, CHEST, COLLARS, HANDS, HEAD, HIPS, NECK, SPINE};
use super::super::hands::wrist_angles;
use super::Clock;
use super::cycle::Cycle;
use super::posed::Posed;

/// A cycle has the arm's share of its second key, the hand's, which trails it, and then three curls.
const CYCLED: usize = 5;
/// An arm takes this long to settle, and this much longer for each metre that it has to go.
const SETTLING_FRAMES: f32 = 9.0;
const FRAMES_A_METRE: f32 = 16.0;
/// Metres. A shot that opens with the wrist further than this from its key is about to raise it.
const UNDER_WAY: f32 = 0.25;
/// An arm that touches nothing keeps this share of the sample's own movement, up to some metres.
const LIFE_SHARE: f32 = 0.5;
const MAX_LIFE: f32 = 0.012;
const LIFE_FRAMES: f32 = 10.0;
/// Metres from the shoulder to the wrist. A limb snaps as it straightens, so it never quite does.
const NEAREST: f32 = 0.15;
const FARTHEST: f32 = 0.535;

/// What a key goes with. `Level` is the chest's place with the root's axes, for an arm that aims at the world.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Anchor {
    Hips,
    Chest,
    Head,
    Level,
}

#[derive(Deserialize)]
struct Key {
    anchor: Anchor,
    /// The wrist's place, and the ways that the elbow, the fingers and the palm point.
    vectors: [Vec3; 4],
}

/// One key that is held, or a cycle between two.
#[derive(Deserialize)]
pub(super) struct Gesture {
    keys: [Key; 2],
    pub cycle: Cycle,
    /// Radians of the collar, at the second key.
    shrug: f32,
    /// How the wrist bows out from the line between the keys, for each share that the hand trails by.
    swirl: Vec3,
    /// The trunk's turn from one key to the other.
    rock: Vec3,
    pub is_aimed: bool,
}

impl Key {
    fn axes(&self, pose: &Posed, aim: Vec3) -> (Vec3, Quat) {
        let of = |joint: usize| (pose.position(joint), pose.rotations[joint]);
        match self.anchor {
            Anchor::Hips => of(HIPS),
            Anchor::Chest => of(CHEST),
            Anchor::Head => of(HEAD),
            // The shoulders carry the arms, however the chest leans.
            Anchor::Level => {
                let axes = Quat::from_scaled_axis(aim);
                let collars = pose.position(COLLARS[0]).midpoint(pose.position(COLLARS[1]));
                (collars - axes * offset(COLLARS[0]).with_x(0.0), axes)
            }
        }
    }

    /// Its vectors in the root's space.
    fn placed(&self, pose: &Posed, aim: Vec3) -> [Vec3; 4] {
        let (origin, axes) = self.axes(pose, aim);
        let mut vectors = self.vectors.map(|vector| axes * vector);
        vectors[0] += origin;
        vectors
    }
}

impl Gesture {
    pub fn is_sound(&self) -> bool {
        self.cycle.is_sound(CYCLED)
    }

    /// `aim` is the rotation vector that turns a level key.
    pub fn hold(&self, poses: &mut [Posed], side: Side, aim: Vec3, may_be_rising: bool, clock: &Clock) {
        let hand = HANDS[side as usize];
        let opening = &poses[clock.new.start];
        let way = opening.position(hand).distance(self.keys[0].placed(opening, aim)[0]);
        let is_arriving = clock.has_lead_in || may_be_rising && way > UNDER_WAY;
        let arriving = f32::from(is_arriving) * (SETTLING_FRAMES + FRAMES_A_METRE * way);
        let life = self.life(poses, hand, aim);
        let mut swivel = 0.0;
        for (frame, pose) in poses.iter_mut().enumerate() {
            let share = clock.share(frame, arriving);
            let [swung, trailing, curls @ ..]: [f32; CYCLED] =
                std::array::from_fn(|column| self.cycle.value(column, clock.cycling(frame)));
            let rock = self.rock * (swung - 0.5) * share;
            // The eyes stay on the work.
            for (joint, turn) in [
                (SPINE, 0.5 * rock),
                (CHEST, 0.5 * rock),
                (NECK, -0.8 * rock.with_x(0.0)),
            ] {
                pose.bend(joint, Quat::from_scaled_axis(turn));
            }
            let [first, second] = [0, 1].map(|key| self.keys[key].placed(pose, aim));
            let [wrist, elbow] = [0, 1].map(|at| first[at].lerp(second[at], swung));
            let wrist = wrist + self.swirl * (swung - trailing);
            let [fingers, palm] = [2, 3].map(|at| first[at].lerp(second[at], trailing));

            let [shoulder, own_wrist] = [hand - 2, hand].map(|joint| pose.position(joint));
            let on_its_way = own_wrist.lerp(wrist + life[frame], share);
            // The elbow swivels about the arm from its own side to the key's. A straight line could cross the arm.
            let [own_line, line, key_line] =
                [own_wrist, on_its_way, wrist].map(|it| (it - shoulder).normalize_or(Vec3::Z));
            let own_pole = side.sign() * (pose.rotations[hand - 2] * Vec3::Y).cross(own_line);
            let from = Quat::from_rotation_arc(own_line, line) * own_pole;
            let to = Quat::from_rotation_arc(key_line, line) * elbow.reject_from_normalized(key_line);
            let angle = from.cross(to).dot(line).atan2(from.dot(to));
            let is_under_way = share > 0.0 && share < 1.0;
            swivel = if is_under_way {
                swivel + wrap_angle(angle - swivel)
            } else {
                angle
            };
            let mut held = pose.clone();
            reach(
                &mut held,
                side,
                on_its_way,
                Quat::from_axis_angle(line, share * swivel) * from,
            );
            let shrug = side.sign() * self.shrug * swung * share * (pose.rotations[CHEST] * Vec3::Z);
            held.rotations[hand - 3] = Quat::from_scaled_axis(shrug) * held.rotations[hand - 3];
            for joint in hand - 3..hand {
                pose.rotations[joint] = pose.rotations[joint].slerp(held.rotations[joint], ease(2.0 * share));
            }
            // The wrist's angles are those of the key itself. From a forearm on its way, they could wrap round.
            reach(&mut held, side, wrist + life[frame], elbow.normalize_or_zero());
            let angles = wrist_angles(held.rotations[hand - 1], basis(side.sign() * fingers, -palm), side);
            for (own, wanted) in pose.hands[side as usize].iter_mut().zip(angles) {
                *own += share * (wanted - *own);
            }
            pose.curl(side, curls, share);
        }
    }

    /// The breath and the bounce that the sample gave the wrist, in the root's axes.
    fn life(&self, poses: &[Posed], hand: usize, aim: Vec3) -> Vec<Vec3> {
        let key = &self.keys[0];
        if matches!(key.anchor, Anchor::Hips | Anchor::Head) || self.cycle.seconds().is_some() {
            return vec![Vec3::ZERO; poses.len()];
        }
        let wrists = Vec::from_iter(poses.iter().map(|pose| pose.position(hand) - key.placed(pose, aim)[0]));
        let kept = |(wrist, slow): (&Vec3, Vec3)| {
            let life = LIFE_SHARE * (wrist - slow);
            life / (1.0 + life.length() / MAX_LIFE)
        };
        wrists.iter().zip(gaussian(&wrists, LIFE_FRAMES)).map(kept).collect()
    }
}

fn offset(joint: usize) -> Vec3 {
    body::character().skeleton.joints[joint].rest.translation
}

/// Takes the wrist to a place, with the elbow a hinge that points towards `pole`. The collar follows the arm.
fn reach(pose: &mut Posed, side: Side, wrist: Vec3, pole: Vec3) {
    let hand = HANDS[side as usize];
    let [upper, lower] = [hand - 1, hand].map(|joint| offset(joint).length());
    for follows in [true, true, false] {
        let to_wrist = wrist - pose.position(hand - 2);
        let distance = to_wrist.length().clamp(NEAREST, FARTHEST);
        let along = to_wrist.normalize_or(Vec3::Z);
        let bend = pole
            .reject_from_normalized(along)
            .normalize_or(along.any_orthonormal_vector());
        let ahead = (distance * distance + upper * upper - lower * lower) / (2.0 * distance);
        let elbow = along * ahead + bend * (upper * upper - ahead * ahead).sqrt();
        let hinge = side.sign() * along.cross(bend);
        pose.rotations[hand - 2] = basis(side.sign() * elbow, hinge);
        pose.rotations[hand - 1] = basis(side.sign() * (along * distance - elbow), hinge);
        if follows {
            follow_with_collar(pose, side, elbow / upper);
        }
    }
}

/// Scapulohumeral rhythm: the shoulder rises with a raised arm, and goes forward and back with it.
fn follow_with_collar(pose: &mut Posed, side: Side, upper_arm: Vec3) {
    let chest = pose.rotations[CHEST];
    let arm = chest.conjugate() * upper_arm;
    let raised = (-arm.y).clamp(-1.0, 1.0).acos() / PI;
    let lift = 0.62 * raised.powf(1.4) - 0.08;
    let forward = 0.33 * arm.z - 0.12 * (side.sign() * arm.x).min(0.0);
    pose.rotations[COLLARS[side as usize]] =
        chest * Quat::from_scaled_axis(side.sign() * Vec3::new(0.0, -forward, lift));
}
