//! The solid that a body's trunk, head and thighs fill, and the points of its arms that must stay out of it.
//!
//! Each part is a stack of convex slices of the mesh, so it follows a waist, a brim or a jaw, and a distance takes a few
//! dozen products.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::Body;
use super::shape::{Parts, Skin, extremes};
use crate::rotation::arc;
use crate::{Character, Region, Side, Transform};

/// The sides of a slice, four at a time.
const QUADS: usize = 6;
/// Slices are this many leg lengths apart, or closer where that would give fewer than [`MIN_SLICES`].
const SPACING: f32 = 0.025;
const MIN_SLICES: f32 = 12.0;
const MAX_SLICES: f32 = 48.0;
/// Each bone of the spine takes this many leg lengths of the next one's skin, so that a bent back has no gap.
const OVERLAP: f32 = 0.04;
/// The most points that stand for one held thing.
const HELD_POINTS: usize = 64;

type Slice = [Vec4; QUADS];

/// One rigid part.
pub struct Hull {
    /// What moves it.
    pub joint: usize,
    /// What a hand that rests on it is said to touch. The chest is none.
    pub region: Option<Region>,
    /// From its joint's space to its own, where slices are level.
    from_joint: Transform,
    /// How far each slice reaches in each of [`sides`].
    slices: Vec<Slice>,
    sides: &'static [[Vec4; 2]; QUADS],
    bottom: f32,
    spacing: f32,
    /// Whether the lowest and the highest slice are outer faces, and no cuts through the body.
    is_closed: [bool; 2],
    /// Its box, in its own space.
    pub middle: Vec3,
    /// Half of that box's size.
    pub half_size: Vec3,
}

/// The x and the z of each side's outward normal.
fn sides() -> &'static [[Vec4; 2]; QUADS] {
    static SIDES: std::sync::LazyLock<[[Vec4; 2]; QUADS]> = std::sync::LazyLock::new(|| {
        std::array::from_fn(|quad| {
            let normals =
                [0, 1, 2, 3].map(|lane| Vec2::from_angle(TAU * (4 * quad + lane) as f32 / (4 * QUADS) as f32));
            [Vec4::from(normals.map(|it| it.x)), Vec4::from(normals.map(|it| it.y))]
        })
    });
    &SIDES
}

impl Hull {
    /// From edges in its own space, between two heights. `None` if there are none.
    fn new(joint: usize, from_joint: Transform, edges: &[[Vec3; 2]], [low, high]: [f32; 2], leg: f32) -> Option<Self> {
        let heights = || edges.iter().flatten().map(|point| point.y);
        let [lowest, highest] = [heights().reduce(f32::min)?, heights().reduce(f32::max)?];
        let bottom = lowest.max(low);
        let height = Some(highest.min(high) - bottom).filter(|height| height.is_normal() && *height > 0.0)?;
        let count = (height / (SPACING * leg)).ceil().clamp(MIN_SLICES, MAX_SLICES);
        let spacing = height / count;
        let mut slices = vec![[Vec4::MIN; QUADS]; count as usize + 1];
        let sides = sides();
        let mut widen = |level: f32, point: Vec3| {
            if let Some(slice) = slices.get_mut(level as usize).filter(|_| level >= 0.0) {
                for (reach, [x, z]) in slice.iter_mut().zip(sides) {
                    *reach = reach.max(*x * point.x + *z * point.z);
                }
            }
        };
        for &[start, end] in edges {
            let [from, to] = [start, end].map(|point| (point.y - bottom) / spacing);
            // A vertex counts in the nearer slice, so that no ridge lies between two.
            widen(from.round(), start);
            let mut level = from.min(to).max(0.0).ceil();
            while level < from.max(to).min(count + 0.5) {
                widen(level, start.lerp(end, (level - from) / (to - from)));
                level += 1.0;
            }
        }
        // A slice through a gap between two meshes takes the one below it.
        let mut filled = *slices.iter().find(|slice| slice[0].x > f32::MIN)?;
        for slice in &mut slices {
            *slice = if slice[0].x > f32::MIN { *slice } else { filled };
            filled = *slice;
        }
        let widest = |side: usize| slices.iter().map(|it| it[side / 4][side % 4]).fold(f32::MIN, f32::max);
        let most = Vec3::new(widest(0), bottom + height, widest(QUADS));
        let least = Vec3::new(-widest(2 * QUADS), bottom, -widest(3 * QUADS));
        Some(Self {
            joint,
            region: None,
            from_joint,
            slices,
            sides,
            bottom,
            spacing,
            is_closed: [lowest >= low, highest <= high],
            middle: most.midpoint(least),
            half_size: ((most - least) / 2.0).max(Vec3::splat(1e-4)),
        })
    }

    /// Some points all round its surface, in its own space.
    pub fn outline(&self) -> Vec<Vec3> {
        let mut points = Vec::new();
        for (level, slice) in self.slices.iter().enumerate().step_by(self.slices.len() / 4) {
            for (reach, [x, z]) in slice.iter().zip(sides()) {
                let height = self.bottom + self.spacing * level as f32;
                let out = Vec3::new(x.x, 0.0, z.x);
                points.push((self.middle + out * (reach.x - self.middle.dot(out))).with_y(height));
            }
        }
        points
    }

    /// From the world to its own space.
    pub fn space(&self, pose_world: &[Transform]) -> Transform {
        self.from_joint * pose_world[self.joint].inverse()
    }

    /// No more than [`Hull::distance`], and far quicker.
    #[inline]
    pub fn distance_to_box(&self, point: Vec3) -> f32 {
        ((point - self.middle).abs() - self.half_size).max_element()
    }

    /// The two slices about a height, and its share of the way between them.
    #[inline]
    fn around(&self, height: f32) -> (&Slice, &Slice, f32) {
        let last = self.slices.len() - 1;
        let level = ((height - self.bottom) / self.spacing).max(0.0).min(last as f32);
        let below = (level as u32 as usize).min(last - 1);
        (&self.slices[below], &self.slices[below + 1], level - below as f32)
    }

    /// False if a point in its own space is certainly no more than `depth` inside. It is far quicker than
    /// [`Hull::distance`].
    #[inline]
    pub fn may_hold(&self, point: Vec3, depth: f32) -> bool {
        if self.distance_to_box(point) >= 0.0 {
            return false;
        }
        let (low, high, share) = self.around(point.y);
        let mut gaps = Vec4::MIN;
        for (quad, [x, z]) in self.sides.iter().enumerate() {
            gaps = gaps.max(*x * point.x + *z * point.z - (low[quad] + (high[quad] - low[quad]) * share));
        }
        gaps.cmplt(Vec4::splat(-depth)).all()
    }

    /// As [`Hull::may_hold`], for all the points of a ball. Its centre alone would not tell: below a hem or a brim, it is far
    /// from its own slice.
    #[inline]
    pub fn may_hold_ball(&self, centre: Vec3, radius: f32, depth: f32) -> bool {
        if self.distance_to_box(centre) >= radius {
            return false;
        }
        let level = |height: f32| (((height - self.bottom) / self.spacing) as usize).min(self.slices.len() - 1);
        let near = level(centre.y - radius)..=level(centre.y + radius + self.spacing);
        let reaches = self.sides.map(|[x, z]| x * centre.x + z * centre.z - radius + depth);
        let mut widest = [Vec4::MIN; QUADS];
        for slice in &self.slices[near] {
            widest = std::array::from_fn(|quad| widest[quad].max(slice[quad]));
        }
        reaches.iter().zip(widest).all(|(own, most)| own.cmplt(most).all())
    }

    /// The distance from a point in its own space to its surface, negative inside, and the direction out.
    #[inline]
    pub fn distance(&self, point: Vec3) -> (f32, Vec3) {
        let last = self.slices.len() - 1;
        let (low, high, share) = self.around(point.y);
        // Which side is outermost cannot be predicted, so this has no branch.
        let [mut gaps, mut xs, mut zs, mut rises] = [Vec4::MIN, Vec4::X, Vec4::ZERO, Vec4::ZERO];
        for (quad, &[x, z]) in self.sides.iter().enumerate() {
            let rise = high[quad] - low[quad];
            let own = x * point.x + z * point.z - (low[quad] + rise * share);
            let is_outer = own.cmpgt(gaps);
            gaps = Vec4::select(is_outer, own, gaps);
            xs = Vec4::select(is_outer, x, xs);
            zs = Vec4::select(is_outer, z, zs);
            rises = Vec4::select(is_outer, rise, rises);
        }
        let gap = gaps.max_element();
        let lane = gaps.cmpeq(Vec4::splat(gap)).bitmask().trailing_zeros() as usize % 4;
        let [x, z, rise] = [xs, zs, rises].map(|values| values.to_array()[lane]);
        let outermost = (gap, Vec3::new(x, -rise / self.spacing, z));
        let steepness = outermost.1.length();
        let mut nearest = (outermost.0 / steepness, outermost.1 / steepness);
        let beyond = [
            self.bottom - point.y,
            point.y - self.bottom - self.spacing * last as f32,
        ];
        for ((beyond, is_closed), out) in beyond.into_iter().zip(self.is_closed).zip([Vec3::NEG_Y, Vec3::Y]) {
            if beyond > 0.0 && outermost.0 > 0.0 {
                let away = out * beyond + outermost.1.with_y(0.0) * outermost.0;
                nearest = (away.length(), away.normalize_or(out));
            } else if beyond > nearest.0 && (is_closed || beyond > 0.0) {
                nearest = (beyond, out);
            }
        }
        nearest
    }
}

/// A point of an arm, or of what it holds.
#[derive(Clone, Copy, Debug)]
pub struct ArmPoint {
    /// What moves it.
    pub joint: usize,
    /// In that joint's space.
    pub local: Vec3,
    /// What it is a point of.
    pub kind: ArmPart,
}

/// What an [`ArmPoint`] belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArmPart {
    /// From the elbow to the wrist.
    Forearm,
    /// With its fingers.
    Hand,
    /// A weapon, a shield or a prop.
    Held,
}

/// A body's solid parts and its arms' outer points.
pub struct Volume {
    /// The trunk from the hips up, the head, and the thighs.
    pub hulls: Vec<Hull>,
    /// Left, then right.
    pub arms: [Vec<ArmPoint>; 2],
}

impl Volume {
    /// From the mesh. A bare skeleton gets an average adult's flesh.
    pub fn new(body: &Body, character: &Character) -> Self {
        let humanoid = body.humanoid;
        let skin = Skin::new(character, humanoid, &body.carriers);
        let column = [&[humanoid.hips], &humanoid.spine[..]].concat();
        let mut edges = Edges::of_mesh(body, character, &skin.parts);
        if !body.shape.is_measured {
            edges = Edges::guessed(body);
        }
        let height = |joint: usize| body.rest[joint].translation.y;
        let margin = OVERLAP * body.leg_length;
        let mut hulls = Vec::new();
        let mut add = |joint: usize, turn: Quat, edges: &[[Vec3; 2]], range: [f32; 2], region: Option<Region>| {
            let from_joint = Transform::new(Vec3::ZERO, turn) * body.rest[joint];
            let hull = Hull::new(joint, from_joint, edges, range, body.leg_length);
            hulls.extend(hull.map(|hull| Hull { region, ..hull }));
        };
        let waist = body.hip_centre(&body.rest).y + 0.2 * body.leg_length;
        for (at, &joint) in column.iter().enumerate() {
            let low = if at == 0 { f32::MIN } else { height(joint) - margin };
            let high = column.get(at + 1).map_or(f32::MAX, |&next| height(next) + margin);
            let region = (at == 0 || height(joint) < waist).then_some(Region::Hips);
            add(joint, Quat::IDENTITY, &edges.trunk, [low, high], region);
        }
        let whole = [f32::MIN, f32::MAX];
        add(humanoid.head, Quat::IDENTITY, &edges.head, whole, Some(Region::Head));
        for (side, (leg, own)) in Side::BOTH.into_iter().zip(humanoid.legs.iter().zip(&edges.thighs)) {
            let turn = arc(body.bone(leg.upper, leg.lower), Vec3::NEG_Y);
            let upright: Vec<[Vec3; 2]> = own.iter().map(|edge| edge.map(|point| turn * point)).collect();
            let [knee, hip] = [leg.lower, leg.upper].map(|joint| (turn * body.rest[joint].translation).y);
            add(
                leg.upper,
                turn,
                &upright,
                [knee - margin, hip],
                Some(Region::Thigh(side)),
            );
        }
        let arms = Side::BOTH.map(|side| arm_points(body, &skin, side, &edges.held[side as usize]));
        Self { hulls, arms }
    }

    /// Adds a thing that a hand holds. Its edges are in the space of the hand's joint.
    pub fn hold(&mut self, body: &Body, side: Side, edges: &[[Vec3; 2]]) {
        let joint = body.humanoid.arms[side as usize].hand;
        self.arms[side as usize].extend(held_points(joint, edges, body.leg_length));
    }
}

/// Triangles' edges at rest, by what they bound.
#[derive(Default)]
struct Edges {
    trunk: Vec<[Vec3; 2]>,
    head: Vec<[Vec3; 2]>,
    thighs: [Vec<[Vec3; 2]>; 2],
    held: [Vec<[Vec3; 2]>; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Trunk,
    Head,
    Thigh(usize),
    Held(usize),
    Other,
}

impl Edges {
    fn of_mesh(body: &Body, character: &Character, parts: &Parts) -> Self {
        let humanoid = body.humanoid;
        let hand_above = |joint: usize| {
            let mut carriers = std::iter::successors(Some(joint), |&it| body.carriers.of[it]);
            carriers.find_map(|carrier| humanoid.arms.iter().position(|arm| arm.hand == carrier))
        };
        let bound = |joint: usize| match parts[joint] {
            Some(part) if part == humanoid.hips || humanoid.spine.contains(&part) => Bound::Trunk,
            Some(part) if part == humanoid.head => Bound::Head,
            Some(part) if let Some(side) = humanoid.legs.iter().position(|it| it.upper == part) => Bound::Thigh(side),
            _ => hand_above(joint).map_or(Bound::Other, Bound::Held),
        };
        let bounds: Vec<Bound> = (0..parts.len()).map(bound).collect();
        let mut edges = Self::default();
        for mesh in &character.appearance.meshes {
            let of_vertex = |((position, joints), weights): ((&Vec3, &[u16; 4]), &[f32; 4])| {
                let joint = usize::from(joints[Vec4::from(*weights).max_position()]);
                match bounds[joint] {
                    Bound::Held(side) if parts[joint].is_some() && is_hand(body, side, *position) => Bound::Other,
                    other => other,
                }
            };
            let vertices = mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights);
            let owners: Vec<Bound> = vertices.map(of_vertex).collect();
            for &[a, b, c] in &mesh.triangles {
                for (from, to) in [(a, b), (b, c), (c, a)].map(|(from, to)| (from as usize, to as usize)) {
                    let list = match owners.get(from) {
                        Some(Bound::Trunk) => &mut edges.trunk,
                        Some(Bound::Head) => &mut edges.head,
                        Some(&Bound::Thigh(side)) => &mut edges.thighs[side],
                        Some(&Bound::Held(side)) => &mut edges.held[side],
                        _ => continue,
                    };
                    // An edge that leads to another part, as from the chest to an arm, is no part of this one.
                    let end = if owners.get(to) == owners.get(from) { to } else { from };
                    list.push([mesh.positions[from], mesh.positions[end]]);
                }
            }
        }
        edges
    }

    fn guessed(body: &Body) -> Self {
        let humanoid = body.humanoid;
        let size = body.size();
        let at = |joint: usize| body.rest[joint].translation;
        let tube = |rings: &[(Vec3, Vec2)]| -> Vec<[Vec3; 2]> {
            let point = |(centre, radii): (Vec3, Vec2), side: u8| {
                let out = Vec2::from_angle(TAU * f32::from(side) / 16.0) * radii * size;
                centre + Vec3::new(out.x, 0.0, out.y)
            };
            let along = |pair: &[(Vec3, Vec2)]| {
                let [low, high] = [pair[0], pair[1]];
                (0..16).flat_map(move |side| [[point(low, side), point(high, side)], [point(high, side); 2]])
            };
            rings.windows(2).flat_map(along).collect()
        };
        let pelvis = body.hip_centre(&body.rest);
        let shoulders = at(humanoid.arms[0].upper).midpoint(at(humanoid.arms[1].upper));
        let skull = |up: f32, radius: f32| (at(humanoid.head) + Vec3::new(0.0, up, 0.02) * size, Vec2::splat(radius));
        Self {
            trunk: tube(&[
                (pelvis - Vec3::Y * 0.07 * size, Vec2::new(0.17, 0.11)),
                (pelvis.lerp(shoulders, 0.35), Vec2::new(0.145, 0.105)),
                (shoulders, Vec2::new(0.15, 0.1)),
            ]),
            head: tube(&[
                skull(-0.05, 0.06),
                skull(0.03, 0.095),
                skull(0.11, 0.09),
                skull(0.17, 0.03),
            ]),
            thighs: humanoid.legs.each_ref().map(|leg| {
                let knee = at(leg.lower) - Vec3::Y * 0.04 * size;
                tube(&[(knee, Vec2::splat(0.055)), (at(leg.upper), Vec2::splat(0.085))])
            }),
            held: Default::default(),
        }
    }
}

/// Anything farther from the wrist than the forearm is long is being held.
fn is_hand(body: &Body, side: usize, point: Vec3) -> bool {
    let arm = &body.humanoid.arms[side];
    point.distance(body.rest[arm.hand].translation) < body.bone(arm.lower, arm.hand).length()
}

fn arm_points(body: &Body, skin: &Skin, side: Side, held: &[[Vec3; 2]]) -> Vec<ArmPoint> {
    let arm = &body.humanoid.arms[side as usize];
    let point = |joint: usize, at: Vec3, kind: ArmPart| ArmPoint {
        joint,
        local: body.rest[joint].inverse().transform_point(at),
        kind,
    };
    let wrist = body.rest[arm.hand].translation;
    let bone = body.bone(arm.lower, arm.hand);
    let mut points = Vec::new();

    let upright = arc(bone, Vec3::Y);
    let sleeve = skin.vertices.iter().filter(|vertex| vertex.part == arm.lower);
    let sleeve: Vec<Vec3> = sleeve.map(|vertex| upright * (vertex.position - wrist)).collect();
    const RINGS: u8 = 5;
    for ring in 0..RINGS {
        // A mesh with few rings of its own lends the nearest.
        let height = -bone.length() * f32::from(ring) / f32::from(RINGS - 1);
        let nearest = sleeve.iter().map(|it| (it.y - height).abs()).fold(f32::MAX, f32::min);
        let band = sleeve
            .iter()
            .filter(|it| (it.y - height).abs() <= nearest + 0.06 * bone.length());
        let band: Vec<Vec3> = band.map(|it| it.with_y(height)).collect();
        let outermost = |side: u8| {
            let out = Vec2::from_angle(TAU * f32::from(side) / 8.0);
            band.iter().max_by(|a, b| a.xz().dot(out).total_cmp(&b.xz().dot(out)))
        };
        let outer = (0..8).filter_map(outermost);
        points.extend(outer.map(|&it| point(arm.lower, wrist + upright.conjugate() * it, ArmPart::Forearm)));
    }

    let flesh = skin
        .vertices
        .iter()
        .filter(|it| it.part == arm.hand && is_hand(body, side as usize, it.position));
    let mut by_joint: Vec<Vec<Vec3>> = vec![Vec::new(); body.rest.len()];
    for vertex in flesh {
        let heaviest = vertex.influences().max_by(|a, b| a.1.total_cmp(&b.1));
        by_joint[heaviest.map_or(arm.hand, |it| it.0)].push(vertex.position);
    }
    for (joint, own) in by_joint.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
        // A finger's bone is so thin that its two ends will do.
        let from_joint = |point: &&Vec3| point.distance(body.rest[joint].translation);
        let tip = own.iter().max_by(|a, b| from_joint(a).total_cmp(&from_joint(b)));
        let is_thin = joint != arm.hand && arm.fingers.iter().filter(|it| !it.is_empty()).count() > 3;
        let outer = if is_thin {
            Vec::from_iter(tip.copied())
        } else {
            extremes(own, |it| *it, 1)
        };
        points.extend(outer.into_iter().map(|at| point(joint, at, ArmPart::Hand)));
    }
    if points.iter().all(|it| it.kind != ArmPart::Hand) {
        let along = [0.1, 0.35, 0.6].map(|share| point(arm.hand, wrist + share * bone, ArmPart::Hand));
        points.extend(along);
    }
    let into_hand = body.rest[arm.hand].inverse();
    let held: Vec<[Vec3; 2]> = held
        .iter()
        .map(|edge| edge.map(|it| into_hand.transform_point(it)))
        .collect();
    points.extend(held_points(arm.hand, &held, body.leg_length));
    points
}

/// Points spread evenly over a thing, along its edges too, since a blade may be one long triangle.
fn held_points(joint: usize, edges: &[[Vec3; 2]], leg_length: f32) -> Vec<ArmPoint> {
    let step = 0.03 * leg_length;
    let along = |&[start, end]: &[Vec3; 2]| {
        let count = (start.distance(end) / step).ceil().clamp(1.0, 64.0);
        (0..count as u8).map(move |at| start.lerp(end, f32::from(at) / count))
    };
    let stride = edges.len().div_ceil(4000).max(1);
    let mut open: Vec<(Vec3, f32)> = edges
        .iter()
        .step_by(stride)
        .flat_map(along)
        .map(|it| (it, it.length()))
        .collect();
    let mut points = Vec::new();
    while let Some(&(local, gap)) = open.iter().max_by(|a, b| a.1.total_cmp(&b.1))
        && gap > step / 2.0
        && points.len() < HELD_POINTS
    {
        open.iter_mut()
            .for_each(|(point, gap)| *gap = gap.min(point.distance(local)));
        let kind = ArmPart::Held;
        points.push(ArmPoint { joint, local, kind });
    }
    points
}
