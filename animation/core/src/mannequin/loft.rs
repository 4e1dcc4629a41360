//! Smooth closed surfaces through rounded cross-sections, and patches laid on them.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

/// A cross-section in millimetres: its place along Y, its least and greatest X, and its least and greatest Z.
pub(super) type Section = [f32; 5];

/// Triangles in metres.
#[derive(Clone, Default)]
pub(super) struct Surface {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// Rings of `point(ring fraction, angle)` from a pole at 0 to a pole at 1.
    fn from_rings(rings: u32, sides: u32, point: impl Fn(f32, f32) -> Vec3) -> Self {
        let mut points = vec![point(0.0, 0.0)];
        for ring in 1..=rings {
            let fraction = ring as f32 / (rings + 1) as f32;
            points.extend((0..sides).map(|side| point(fraction, side as f32 / sides as f32 * TAU)));
        }
        points.push(point(1.0, 0.0));
        let index = |ring: u32, side: u32| match ring {
            0 => 0,
            _ if ring > rings => rings * sides + 1,
            _ => 1 + (ring - 1) * sides + side % sides,
        };
        let mut triangles = Vec::new();
        for (ring, side) in (0..=rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(up, on)| index(ring + up, side + on));
            // The diagonals mirror across X, so that the shading does too.
            let pair = if side < sides / 2 {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [b, c, d]]
            };
            triangles.extend(pair.into_iter().filter(|[a, b, c]| a != b && b != c && a != c));
        }
        Self { points, triangles }
    }

    /// A sphere about the origin, with its poles on Y.
    pub fn ball(radius_mm: f32, sides: u32) -> Self {
        Self::from_rings(sides / 2, sides, |fraction, angle| {
            let (across, up) = (fraction * PI).sin_cos();
            vec3(across * angle.sin(), -up, across * angle.cos()) * radius_mm / 1000.0
        })
    }

    pub fn map(mut self, moved: impl Fn(Vec3) -> Vec3) -> Self {
        self.points.iter_mut().for_each(|point| *point = moved(*point));
        self
    }

    /// Area-weighted vertex normals.
    pub fn normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.points.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| self.points[index as usize]);
            triangle
                .iter()
                .for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
        }
        sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
    }
}

/// A quadratic B-spline whose control rings are `sections`, closed over both ends.
pub(super) struct Loft<'a> {
    pub sections: &'a [Section],
    /// 2 gives ellipses; more gives rounded boxes.
    pub squareness: f32,
}

impl Loft<'_> {
    /// Control ring `index`. Beyond the ends, the rings turn inside out, which closes the surface with a dome.
    fn control(&self, index: isize) -> Section {
        let nearest = index.clamp(0, self.sections.len() as isize - 1);
        let [y, left, right, back, front] = self.sections[nearest as usize];
        if nearest == index {
            [y, left, right, back, front]
        } else {
            [y, right, left, front, back]
        }
    }

    /// The point `fraction` of the way from pole to pole, `angle` round from +Z towards +X.
    fn point(&self, fraction: f32, angle: f32) -> Vec3 {
        let along = fraction * self.sections.len() as f32;
        let span = along.floor() as isize;
        let t = along.fract();
        let basis = [0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t];
        let blend = |field| {
            (-1..)
                .zip(basis)
                .map(|(step, share)| share * self.control(span + step)[field])
                .sum::<f32>()
        };
        let low = vec2(blend(1), blend(3));
        let high = vec2(blend(2), blend(4));
        let across = (low + high + (high - low) * rounded_box(angle, self.squareness)) / 2.0;
        vec3(across.x, blend(0), across.y) / 1000.0
    }

    pub fn surface(&self, rings: u32, sides: u32) -> Surface {
        Surface::from_rings(rings, sides, |fraction, angle| self.point(fraction, angle))
    }

    /// A raised patch on the front. `centre` and `half` are an angle, then a fraction of the way from pole to pole.
    pub fn patch(&self, centre: Vec2, half: Vec2, squareness: f32, sides: u32) -> Surface {
        const RINGS: [(f32, f32); 7] = [
            (0.0, 2.5),
            (0.3, 2.5),
            (0.55, 2.5),
            (0.78, 2.5),
            (0.95, 2.2),
            (1.0, -1.0),
            (0.0, -30.0),
        ];
        let last = RINGS.len() - 1;
        Surface::from_rings(last as u32 - 1, sides, |fraction, angle| {
            let (reach, lift_mm) = RINGS[(fraction * last as f32).round() as usize];
            let place = centre + half * rounded_box(angle, squareness) * reach;
            let point = self.point(place.y, place.x);
            point + vec3(point.x, 0.0, point.z).normalize_or_zero() * lift_mm / 1000.0
        })
    }
}

/// The point of a unit superellipse at `angle` from its second axis.
fn rounded_box(angle: f32, squareness: f32) -> Vec2 {
    let direction = vec2(angle.sin(), angle.cos());
    direction / direction.abs().powf(squareness).element_sum().powf(squareness.recip())
}
