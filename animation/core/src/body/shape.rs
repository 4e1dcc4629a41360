//! The outermost points of a body above the ankles, for keeping it out of the floor.

use glam::{IVec3, Vec3, Vec4};

use super::Carriers;
use super::collision::{CollisionPoints, Probe};
use crate::humanoid::{Follower, is_held_name};
use crate::{Character, Humanoid, Transform};

/// A mesh vertex that belongs to the body itself.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    /// The mapped joint that moves it most. Fingers count as the hand.
    pub part: usize,
    joints: [u16; 4],
    weights: [f32; 4],
}

impl Vertex {
    pub fn influences(&self) -> impl Iterator<Item = (usize, f32)> {
        self.joints
            .into_iter()
            .map(usize::from)
            .zip(self.weights)
            .filter(|(_, weight)| *weight > 0.0)
    }
}

/// The vertices of the body, without those of hair, capes and held things that hang from joints of their own.
pub(super) struct Skin {
    pub vertices: Vec<Vertex>,
    pub parts: Parts,
}

/// For each joint, the mapped joint whose flesh it moves, if it moves flesh.
pub(super) type Parts = Vec<Option<usize>>;

impl Skin {
    pub fn new(character: &Character, humanoid: &Humanoid, carriers: &Carriers) -> Self {
        let mut parts: Vec<Option<usize>> = vec![None; carriers.of.len()];
        let mut is_flesh = vec![false; parts.len()];
        for joint in humanoid.links().into_iter().map(|link| link.0).chain([humanoid.hips]) {
            parts[joint] = Some(joint);
        }
        let rest = character.skeleton.rest_world();
        let copies = |it: &&Follower| rest[it.joint].translation.distance(rest[it.leader].translation) < 0.02;
        let is_named_held = |it: &&Follower| is_held_name(&character.skeleton.joints[it.joint].name);
        for twin in humanoid.attached.iter().filter(copies).filter(|it| !is_named_held(it)) {
            is_flesh[twin.joint] = true;
        }
        for &joint in carriers.order.iter().rev() {
            is_flesh[joint] |= parts[joint].is_some() || humanoid.twists.contains(&joint);
            if let Some(carrier) = carriers.of[joint] {
                is_flesh[carrier] |= is_flesh[joint];
            }
        }
        let is_foot = |part: usize| {
            humanoid
                .legs
                .iter()
                .any(|leg| leg.foot == part || leg.toes == Some(part))
        };
        let is_hand = |part: usize| humanoid.arms.iter().any(|arm| arm.hand == part);
        for &joint in &carriers.order {
            let inherited = carriers.of[joint].and_then(|carrier| parts[carrier]);
            parts[joint] = match inherited {
                Some(part) if is_hand(part) && is_flesh[joint] => inherited,
                _ => parts[joint].or(inherited.filter(|&part| is_flesh[joint] || is_foot(part))),
            };
        }
        let skinned = character
            .appearance
            .meshes
            .iter()
            .flat_map(|mesh| mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights));
        let vertex = |((&position, &joints), &weights): ((&Vec3, &[u16; 4]), &[f32; 4])| {
            let heaviest = (0..4).max_by(|&a, &b| weights[a].total_cmp(&weights[b]))?;
            Some(Vertex {
                position,
                part: parts[usize::from(joints[heaviest])]?,
                joints,
                weights,
            })
        };
        Self {
            vertices: skinned.filter_map(vertex).collect(),
            parts,
        }
    }
}

/// The items that lie farthest in each of many directions: 26 for a `fineness` of 1, and 218 for 3.
pub(super) fn extremes<T: Copy>(items: &[T], position: impl Fn(&T) -> Vec3, fineness: i32) -> Vec<T> {
    let span = || -fineness..=fineness;
    let grid = span().flat_map(|x| span().flat_map(move |y| span().map(move |z| IVec3::new(x, y, z))));
    // The other half of the directions are the opposites of these.
    let half = grid.filter(|step| step.abs().max_element() == fineness && step.to_array() > [0; 3]);
    let directions: Vec<Vec3> = half.map(|step| step.as_vec3()).collect();
    let positions: Vec<Vec3> = items.iter().map(position).collect();
    let mut found = Vec::new();
    for four in directions.chunks(4).filter(|_| !items.is_empty()) {
        let [x, y, z] = [0, 1, 2].map(|axis| Vec4::from([0, 1, 2, 3].map(|at: usize| four[at % four.len()][axis])));
        let mut most = Vec4::NEG_INFINITY;
        let mut least = Vec4::INFINITY;
        // Each lane holds the bits of an index.
        let mut farthest = Vec4::ZERO;
        let mut nearest = Vec4::ZERO;
        for (index, position) in (0_u32..).zip(&positions) {
            let reach = x * position.x + y * position.y + z * position.z;
            let index = Vec4::splat(f32::from_bits(index));
            farthest = Vec4::select(reach.cmpgt(most), index, farthest);
            nearest = Vec4::select(reach.cmplt(least), index, nearest);
            most = most.max(reach);
            least = least.min(reach);
        }
        found.extend(
            [farthest, nearest]
                .iter()
                .flat_map(Vec4::to_array)
                .map(|index| index.to_bits() as usize),
        );
    }
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(|index| items[index]).collect()
}

/// The points, grouped by what can raise them.
pub struct Shape {
    /// The trunk, head, shoulders, thighs and knees.
    pub trunk: CollisionPoints,
    /// Left, then right.
    pub elbows: [CollisionPoints; 2],
    /// With the wrists.
    pub hands: [CollisionPoints; 2],
    hand_probes: [Vec<Probe>; 2],
    /// Whether the points come from a mesh. If not, they are guesses that err on the thin side.
    pub is_measured: bool,
}

impl Shape {
    pub(super) fn new(skin: &Skin, humanoid: &Humanoid, rest: &[Transform], leg_length: f32) -> Self {
        let mut by_part: Vec<Vec<Vertex>> = vec![Vec::new(); rest.len()];
        skin.vertices
            .iter()
            .for_each(|vertex| by_part[vertex.part].push(*vertex));
        let at = |joint: usize| rest[joint].translation;
        let probes = |part: usize, keep: &dyn Fn(Vec3) -> bool, radius: f32| -> Vec<Probe> {
            if by_part[part].is_empty() {
                return vec![Probe {
                    influences: vec![(part, Vec3::ZERO, 1.0)],
                    radius: radius * leg_length,
                    part,
                }];
            }
            let kept: Vec<Vertex> = by_part[part]
                .iter()
                .copied()
                .filter(|vertex| keep(vertex.position))
                .collect();
            let probe = |vertex: Vertex| {
                let local = |(joint, weight): (usize, f32)| {
                    (joint, rest[joint].inverse().transform_point(vertex.position), weight)
                };
                Probe {
                    influences: vertex.influences().map(local).collect(),
                    radius: 0.0,
                    part,
                }
            };
            extremes(&kept, |vertex| vertex.position, 2)
                .into_iter()
                .map(probe)
                .collect()
        };
        let nearer = |a: usize, b: usize| move |point: Vec3| point.distance(at(a)) < point.distance(at(b));
        // A robe's hem is no reason to lift the body.
        let above_hem = |point: Vec3| point.y > at(humanoid.legs[0].foot).y + 0.4 * leg_length;
        let column = [
            &[humanoid.hips],
            &humanoid.spine[..],
            &humanoid.neck[..],
            &[humanoid.head],
        ]
        .concat();
        let mut trunk: Vec<Probe> = column
            .into_iter()
            .flat_map(|part| probes(part, &above_hem, 0.05))
            .collect();
        for (arm, leg) in humanoid.arms.iter().zip(&humanoid.legs) {
            trunk.extend(
                arm.collar
                    .into_iter()
                    .flat_map(|collar| probes(collar, &above_hem, 0.03)),
            );
            trunk.extend(probes(arm.upper, &nearer(arm.upper, arm.lower), 0.04));
            trunk.extend(probes(
                leg.upper,
                &|point| point.y > at(leg.lower).y - 0.1 * leg_length,
                0.06,
            ));
            trunk.extend(probes(leg.lower, &nearer(leg.lower, leg.foot), 0.04));
        }
        let elbows = humanoid.arms.each_ref().map(|arm| {
            let upper = probes(arm.upper, &nearer(arm.lower, arm.upper), 0.0);
            upper
                .into_iter()
                .chain(probes(arm.lower, &nearer(arm.lower, arm.hand), 0.03))
                .collect::<Vec<_>>()
        });
        let hand_probes: [Vec<Probe>; 2] = humanoid.arms.each_ref().map(|arm| {
            // Anything farther from the wrist than a hand is long is being held.
            let within_reach = |point: Vec3| point.distance(at(arm.hand)) < at(arm.hand).distance(at(arm.lower));
            let wrist = probes(arm.lower, &nearer(arm.hand, arm.lower), 0.0)
                .into_iter()
                .filter(|_| !by_part[arm.lower].is_empty());
            let fingers = arm.fingers.iter().flatten().filter(|_| by_part[arm.hand].is_empty());
            let fingers = fingers.flat_map(|&finger| probes(finger, &within_reach, 0.005));
            wrist
                .chain(fingers)
                .chain(probes(arm.hand, &within_reach, 0.015))
                .collect()
        });
        let [elbows, hands] =
            [&elbows, &hand_probes].map(|pair| pair.each_ref().map(|side| CollisionPoints::new(side, rest)));
        Self {
            trunk: CollisionPoints::new(&trunk, rest),
            elbows,
            hands,
            hand_probes,
            is_measured: !skin.vertices.is_empty(),
        }
    }

    /// The outermost points of a hand.
    pub fn hand_points(&self, pose_world: &[Transform], side: usize) -> Vec<Vec3> {
        self.hand_probes[side]
            .iter()
            .map(|probe| probe.position(pose_world))
            .collect()
    }

    /// The hands, then the elbows.
    pub fn arms(&self) -> impl Iterator<Item = &CollisionPoints> {
        self.hands.iter().chain(&self.elbows)
    }

    /// The height of the lowest point of either arm.
    pub fn lowest_arm(&self, pose_world: &[Transform]) -> f32 {
        self.arms()
            .fold(f32::MAX, |lowest, points| points.lowest_under(lowest, pose_world).0)
    }
}
