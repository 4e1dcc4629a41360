//! What a set of meshes encloses. They may overlap, be inside out, or be open underneath.

mod tree;

use glam::{Vec2, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::Triangle;

use self::tree::Tree;
use crate::Mesh;

/// Faces this close along a line are one wall, as where one box stands on another.
const SAME_WALL: f32 = 0.002;
/// Keeps lines off the edges of meshes that have round coordinates, where they would cross two faces or none.
const ASIDE: Vec3 = Vec3::new(1.3e-5, 2.9e-5, 4.7e-5);

/// The six directions along the axes, up first and down last.
pub const WAYS: [Vec3; 6] = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y];

/// A volume that points can be tested against.
pub struct Solid(Tree);

impl Solid {
    /// `None` if the meshes have no area.
    pub fn new<'a>(meshes: impl IntoIterator<Item = &'a Mesh>) -> Option<Self> {
        let of_mesh = |mesh: &'a Mesh| {
            mesh.triangles.iter().filter_map(|corners| {
                let [a, b, c] = corners.map(|corner| mesh.positions.get(corner as usize).copied());
                Some(Triangle::new(a?, b?, c?)).filter(|it| (it.b - it.a).cross(it.c - it.a).length().is_normal())
            })
        };
        let triangles: Vec<Triangle> = meshes.into_iter().flat_map(of_mesh).collect();
        (!triangles.is_empty()).then(|| Self(Tree::new(triangles)))
    }

    /// Calls `visit` with each face that a ray along one of [`WAYS`] crosses: its distance, and 1 or -1 for its side.
    fn cross(&self, from: Vec3, way: Vec3, mut visit: impl FnMut((f32, i32))) {
        let from = from + ASIDE;
        let axis = way.abs().max_position();
        let flat = |point: Vec3| Vec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3]).as_dvec2();
        let crossing = |triangle: &Triangle| {
            let corners = [triangle.a, triangle.b, triangle.c].map(|corner| corner - from);
            let areas = [0, 1, 2].map(|at| flat(corners[(at + 1) % 3]).perp_dot(flat(corners[(at + 2) % 3])));
            let total: f64 = areas.iter().sum();
            let distance = (0..3)
                .map(|at| areas[at] / total * f64::from(corners[at].dot(way)))
                .sum::<f64>();
            let is_hit = areas.iter().all(|area| area * total > 0.0) && distance > 0.0;
            is_hit.then_some((distance as f32, total.signum() as i32))
        };
        let far = from + way * 1e9;
        self.0.within(&Aabb::new(from.min(far), from.max(far)), &mut |face| {
            crossing(face).into_iter().for_each(&mut visit)
        });
    }

    /// What [`Solid::cross`] finds, nearest first.
    fn crossings(&self, from: Vec3, way: Vec3) -> Vec<(f32, i32)> {
        let mut crossings = Vec::new();
        self.cross(from, way, |crossing| crossings.push(crossing));
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        crossings
    }

    /// Whether the point is walled in both above and to the side, so that nothing is inside a lone sheet.
    pub fn contains(&self, point: Vec3) -> bool {
        let is_walled = |way| {
            let mut walls = 0;
            self.cross(point, way, |crossing| walls += crossing.1);
            walls != 0
        };
        self.0.bounds.contains_local_point(point) && is_walled(Vec3::Y) && is_walled(Vec3::X)
    }

    /// How far a point that is inside must go along one of [`WAYS`] to be outside.
    fn exit(&self, point: Vec3, way: Vec3) -> f32 {
        let crossings = self.crossings(point, way);
        let mut walls: i32 = crossings.iter().map(|crossing| crossing.1).sum();
        let is_last = |&at: &usize| {
            walls -= crossings[at].1;
            walls == 0
                && crossings
                    .get(at + 1)
                    .is_none_or(|next| next.0 > crossings[at].0 + SAME_WALL)
        };
        (0..crossings.len())
            .find(is_last)
            .map_or(f32::INFINITY, |at| crossings[at].0)
    }

    /// How far a rigid set of points must go along one of [`WAYS`] for all of them to be outside, if that is under
    /// `farthest`.
    pub fn escape(&self, points: &[Vec3], way: Vec3, farthest: f32) -> Option<f32> {
        let mut gone = 0.0_f32;
        let mut outside = 0;
        for &point in points.iter().cycle() {
            if outside == points.len() || gone >= farthest {
                break;
            }
            outside += 1;
            if self.contains(point + way * gone) {
                gone += self.exit(point + way * gone, way) + 2e-4;
                outside = 0;
            }
        }
        (gone < farthest).then_some(gone)
    }

    /// The height of the top that the point is under, if it is inside, or else of the first face below it or up to
    /// about `overhead` above it.
    pub fn top(&self, point: Vec3, overhead: f32) -> Option<f32> {
        if self.contains(point) {
            return Some(point.y + self.exit(point, Vec3::Y));
        }
        let from = point + Vec3::Y * overhead;
        let above = self.contains(from).then(|| self.exit(from, Vec3::Y));
        if let Some(further) = above.filter(|&further| further < overhead / 2.0) {
            return Some(from.y + further);
        }
        let from = if above.is_some() { point } else { from };
        self.crossings(from, Vec3::NEG_Y)
            .first()
            .map(|crossing| from.y + ASIDE.y - crossing.0)
    }

    /// The distance to the first face along a unit direction, if it is under `farthest`.
    pub fn distance_along(&self, from: Vec3, direction: Vec3, farthest: f32) -> Option<f32> {
        let ray = Ray::new(from, direction);
        let mut hits = Vec::new();
        self.0.near(from, farthest, &mut |face| {
            hits.extend(face.cast_local_ray(&ray, farthest, true))
        });
        hits.into_iter().reduce(f32::min)
    }

    /// The nearest point of the surface, and the direction out of it there.
    pub fn nearest(&self, point: Vec3) -> (Vec3, Vec3) {
        let mut best = (f32::MAX, point, Vec3::Y);
        let mut radius = 0.05_f32;
        while best.0 > radius && radius.is_finite() {
            radius *= 4.0;
            self.0.near(point, radius, &mut |face| {
                let on = face.project_local_point(point, false).point;
                let normal = (face.b - face.a).cross(face.c - face.a).normalize_or(Vec3::Y);
                // On an edge, the more level face wins.
                let distance = on.distance(point) - 1e-5 * normal.y.abs();
                best = if distance < best.0 {
                    (distance, on, normal)
                } else {
                    best
                };
            });
        }
        let (_, on, normal) = best;
        let is_backwards = match [1.0, -1.0].map(|sign| self.contains(on + normal * sign * SAME_WALL)) {
            [ahead, behind] if ahead != behind => ahead,
            _ => normal.dot(point - on) < -1e-4,
        };
        (on, if is_backwards { -normal } else { normal })
    }
}
