//! What a prop offers, from its geometry alone.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use crate::smooth::runs;
use crate::solid::Solid;
use crate::{Mesh, Transform};

/// Metres between the lines with which a prop is felt.
const PROBE: f32 = 0.01;
/// Heights within this are one surface.
const FLAT: f32 = 0.04;
const SEAT_HEIGHTS: std::ops::Range<f32> = 0.22..0.9;
const RISERS: std::ops::Range<f32> = 0.07..0.34;
const MIN_TREAD: f32 = 0.16;
const RUNG_SPACINGS: std::ops::Range<f32> = 0.15..0.48;

/// A prop, and the smallest rectangle of floor that holds it.
pub struct Survey {
    solid: Solid,
    /// The middle of the rectangle on y = 0, and its axes.
    pub(super) frame: Transform,
    /// Along x and z.
    pub(super) half_size: Vec2,
    /// Of its lowest point.
    pub bottom: f32,
    /// Of its highest point.
    pub top: f32,
}

/// One side of a prop, as seen by someone who faces it.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// On y = 0 below the side, with +Z into the prop and +X to the left.
    pub frame: Transform,
    /// Of the side.
    pub half_width: f32,
    /// From this side to the opposite one.
    pub depth: f32,
}

impl Edge {
    /// A point in its space, in the shot's.
    pub fn point(&self, x: f32, y: f32, z: f32) -> Vec3 {
        self.frame.transform_point(Vec3::new(x, y, z))
    }

    /// Into the prop.
    pub fn inwards(&self) -> Vec3 {
        self.frame.rotation * Vec3::Z
    }

    /// The same side, moved along itself as near to a point as leaves `margin` to its corners.
    pub fn towards(self, point: Vec3, margin: f32) -> Self {
        let room = (self.half_width - margin).max(0.0);
        let along = self.frame.inverse().transform_point(point).x.clamp(-room, room);
        self.moved(along, 0.0)
    }

    /// The same line through the prop, from its other end.
    pub fn opposite(self) -> Self {
        let turned = Transform::new(Vec3::Z * self.depth, Quat::from_rotation_y(2.0 * FRAC_PI_2));
        Self {
            frame: self.frame * turned,
            ..self
        }
    }

    fn moved(self, left: f32, inwards: f32) -> Self {
        let frame = Transform::new(self.point(left, 0.0, inwards), self.frame.rotation);
        Self {
            frame,
            depth: self.depth - inwards,
            ..self
        }
    }
}

/// A surface to sit or lie on.
pub struct Seat {
    /// Its open side.
    pub edge: Edge,
    /// Above y = 0.
    pub height: f32,
    /// From the edge to its end or its backrest.
    pub depth: f32,
}

/// Steps, or a ramp.
pub struct Stairs {
    /// The side at their foot.
    pub edge: Edge,
    /// Each tread's near and far end, from the edge, and its height. Empty for a ramp.
    pub treads: Vec<[f32; 3]>,
    /// How far from the edge the ground has which height, every half metre or less.
    pub profile: Vec<[f32; 2]>,
}

/// Rungs above one another.
pub struct Ladder {
    /// The side to climb.
    pub edge: Edge,
    /// The middle of each rung's top, in the edge's space, from the lowest.
    pub rungs: Vec<Vec3>,
}

impl Survey {
    /// `None` for meshes with no area.
    pub fn new(meshes: &[&Mesh]) -> Option<Self> {
        let solid = Solid::new(meshes.iter().copied())?;
        let points = || meshes.iter().flat_map(|mesh| &mesh.positions);
        let stride = points().count().div_ceil(4000);
        let bounds = |angle: f32, stride: usize| {
            let turn = Quat::from_rotation_y(-angle);
            let turned = points().step_by(stride).map(|&point| turn * point);
            turned.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| {
                (low.min(point), high.max(point))
            })
        };
        let area = |angle: &f32| {
            let (low, high) = bounds(*angle, stride);
            (high - low + 0.01).xz().element_product()
        };
        let mut angle = 0.0;
        for step in [FRAC_PI_2 / 30.0, 0.003, 0.0002] {
            let around = (-15..=15_i8).map(|steps| angle + step * f32::from(steps));
            angle = around.map(|it| (area(&it), it)).min_by(|a, b| a.0.total_cmp(&b.0))?.1;
        }
        let (low, high) = bounds(angle, 1);
        let turn = Quat::from_rotation_y(angle);
        Some(Self {
            solid,
            frame: Transform::new(turn * low.midpoint(high).with_y(0.0), turn),
            half_size: (high - low).xz() / 2.0,
            bottom: low.y,
            top: high.y,
        })
    }

    /// The middle of the box that holds it.
    pub fn centre(&self) -> Vec3 {
        self.frame.translation.with_y(self.bottom.midpoint(self.top))
    }

    /// From its rectangle to a point, along the floor. Zero inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        let local = self.frame.inverse().transform_point(point).xz();
        (local.abs() - self.half_size).max(Vec2::ZERO).length()
    }

    /// The nearest point of its surface, and the direction out of it.
    pub fn nearest(&self, point: Vec3) -> (Vec3, Vec3) {
        self.solid.nearest(point)
    }

    /// Of its highest surface above a point of the floor.
    pub fn height_at(&self, point: Vec3) -> Option<f32> {
        self.solid.top(point.with_y(self.top + 0.1), 0.0)
    }

    /// Its four sides, the one that is most turned to a point first.
    pub fn edges(&self, from: Vec3) -> [Edge; 4] {
        let mut edges = [0, 1, 2, 3_u8].map(|quarter| {
            let size = if quarter % 2 == 0 {
                self.half_size
            } else {
                self.half_size.yx()
            };
            let turn = Quat::from_rotation_y(FRAC_PI_2 * f32::from(quarter));
            let frame = self.frame * Transform::new(turn * Vec3::NEG_Z * size.y, turn);
            Edge {
                frame,
                half_width: size.x,
                depth: 2.0 * size.y,
            }
        });
        edges.sort_by(|a, b| {
            (a.point(0.0, 0.0, 0.0) - from)
                .dot(-a.inwards())
                .total_cmp(&(b.point(0.0, 0.0, 0.0) - from).dot(-b.inwards()))
        });
        edges
    }

    /// The height along the middle of the prop, every [`PROBE`] from an edge. Zero where there is nothing.
    fn profile(&self, edge: &Edge) -> Vec<f32> {
        let count = (edge.depth.min(50.0) / PROBE) as usize;
        let height = |at: usize| {
            self.height_at(edge.point(0.0, 0.0, (at as f32 + 0.5) * PROBE))
                .unwrap_or(0.0)
        };
        let heights: Vec<f32> = (0..count.max(1)).map(height).collect();
        // A gap between two slats is no hole.
        let highest = |range: std::ops::Range<usize>| heights[range].iter().copied().fold(0.0, f32::max);
        let closed = |at: usize| highest(at.saturating_sub(4)..at + 1).min(highest(at..(at + 5).min(heights.len())));
        (0..heights.len()).map(closed).collect()
    }

    /// The highest that it gets along the line through an edge.
    pub fn highest(&self, edge: &Edge) -> f32 {
        self.profile(edge).into_iter().fold(0.0, f32::max)
    }

    /// The nearest seat that is at least this wide and deep, from the side away from its backrest if it has one.
    pub fn seat(&self, from: Vec3, least: Vec2) -> Option<Seat> {
        let seat_from = |edge: Edge| {
            let profile = self.profile(&edge);
            let front = profile.iter().position(|&it| it > SEAT_HEIGHTS.start)?;
            let height = *profile.get(front + (0.6 * least.y / PROBE) as usize)?;
            let length = profile[front..]
                .iter()
                .take_while(|&&it| it < height + 2.0 * FLAT && it > height - 3.0 * FLAT)
                .count();
            let depth = length as f32 * PROBE;
            let backrest = profile[front..].iter().fold(0.0, |most: f32, it| most.max(it - height));
            let fits = SEAT_HEIGHTS.contains(&height) && depth >= least.y && 2.0 * edge.half_width >= least.x;
            let edge = edge
                .moved(0.0, front as f32 * PROBE)
                .towards(from, least.x.max(0.8) / 2.0);
            let merit = if backrest > 0.12 && depth < 0.9 {
                2
            } else {
                usize::from(2.6 * edge.half_width > edge.depth)
            };
            fits.then_some((merit, Seat { edge, height, depth }))
        };
        let seats = self.edges(from).into_iter().rev().filter_map(seat_from);
        seats.max_by_key(|(merit, _)| *merit).map(|(_, seat)| seat)
    }

    /// Two or more steps, or a slope that can be walked.
    pub fn stairs(&self, from: Vec3) -> Option<Stairs> {
        self.edges(from).into_iter().find_map(|edge| {
            let heights = self.profile(&edge);
            let summit = heights
                .iter()
                .position(|&it| it > heights.iter().copied().fold(0.0, f32::max) - 0.005)?;
            let level = runs(heights.len() - 1, |at| (heights[at + 1] - heights[at]).abs() < 0.0005);
            let treads = level.into_iter().map(|run| {
                [
                    run.start as f32 * PROBE,
                    (run.end + 1) as f32 * PROBE,
                    heights[run.start],
                ]
            });
            let mut treads: Vec<[f32; 3]> = treads.filter(|it| it[1] - it[0] >= MIN_TREAD && it[2] > 0.02).collect();
            treads.retain(|it| it[0] <= (summit + 1) as f32 * PROBE);
            let below = [self.bottom.max(0.0)].into_iter().chain(treads.iter().map(|it| it[2]));
            let is_stepped = treads.len() > 1
                && treads
                    .iter()
                    .zip(below)
                    .all(|(tread, below)| RISERS.contains(&(tread[2] - below)));
            let is_ramp = summit as f32 * PROBE > 0.5
                && heights[0] < 0.12
                && heights[summit] > 0.1
                && heights[..=summit]
                    .windows(2)
                    .all(|pair| (-0.002..0.8 * PROBE).contains(&(pair[1] - pair[0])));
            let stations = (0..summit).step_by(25).chain([summit, heights.len() - 1]);
            let profile = stations.map(|at| [at as f32 * PROBE, heights[at]]).collect();
            treads.retain(|_| is_stepped);
            (is_stepped || is_ramp).then_some(Stairs { edge, treads, profile })
        })
    }

    /// Three or more rungs, from the side that they do not overhang.
    pub fn ladder(&self, from: Vec3) -> Option<Ladder> {
        self.edges(from).into_iter().find_map(|edge| {
            let count = (self.top.min(30.0) / PROBE) as usize;
            let depth = |at: usize| {
                self.solid.distance_along(
                    edge.point(0.0, at as f32 * PROBE, -0.1),
                    edge.inwards(),
                    edge.depth + 0.2,
                )
            };
            let depths: Vec<f32> = (0..=count + 12)
                .map(|at| depth(at).map_or(f32::MAX, |it| it - 0.1))
                .collect();
            // A rung stands out from whatever is a little above and below it.
            let stands_out = |at: usize| {
                [at.saturating_sub(8), at + 8]
                    .iter()
                    .all(|&other| depths[other] - 0.06 > depths[at])
            };
            let rung = |run: std::ops::Range<usize>| {
                let front = depths[run.clone()].iter().copied().fold(f32::MAX, f32::min);
                let (top, _) = self.nearest(edge.point(0.0, (run.end + 3) as f32 * PROBE, front + 0.02));
                edge.frame.inverse().transform_point(top)
            };
            let rungs: Vec<Vec3> = runs(count + 1, stands_out).into_iter().map(rung).collect();
            let is_regular = |pair: &[Vec3]| {
                RUNG_SPACINGS.contains(&(pair[1].y - pair[0].y)) && (-0.02..0.15).contains(&(pair[1].z - pair[0].z))
            };
            (rungs.len() >= 3 && edge.half_width > 0.15 && rungs.windows(2).all(is_regular))
                .then_some(Ladder { edge, rungs })
        })
    }
}
