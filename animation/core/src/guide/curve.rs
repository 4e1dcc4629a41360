//! A spline that is read by the distance along it.

use glam::Vec3;

/// Metres between the samples of a curve.
const SPACING: f32 = 0.01;
/// Between two of its points.
const MIN_SAMPLES: f32 = 8.0;
const MAX_SAMPLES: f32 = 512.0;

/// A centripetal Catmull-Rom spline. Distances are measured along the ground, so a climb does not add to them.
#[derive(Clone, Debug)]
pub struct Curve {
    samples: Vec<Vec3>,
    distances: Vec<f32>,
    knots: Vec<f32>,
}

fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// The derivatives at both ends of the piece from point `piece` to the next.
fn slopes(points: &[Vec3], tangents: &[Vec3], piece: usize) -> [Vec3; 2] {
    let chord = points[piece + 1] - points[piece];
    let slope = |at: usize| {
        let before = at.checked_sub(1).map(|previous| points[at] - points[previous]);
        let after = points.get(at + 1).map(|&next| next - points[at]);
        let pace = |step: Vec3| level(step).length().sqrt();
        let own = match (before, after) {
            (Some(before), Some(after)) if pace(before).min(pace(after)) > 1e-3 => {
                let early = pace(before);
                let late = pace(after);
                let slope = (before * (late / early) + after * (early / late)) * (pace(chord) / (early + late));
                // A landing between two flights of stairs stays level.
                let steepest = if before.y * after.y > 0.0 {
                    3.0 * before.y.abs().min(after.y.abs())
                } else {
                    0.0
                };
                slope.with_y(slope.y.clamp(-steepest, steepest))
            }
            _ => chord,
        };
        let given = tangents.get(at).and_then(|tangent| tangent.try_normalize());
        given.map_or(own, |way| {
            (way * chord.length()).with_y(if way.y == 0.0 { own.y } else { way.y * chord.length() })
        })
    };
    [slope(piece), slope(piece + 1)]
}

impl Curve {
    /// The curve through `points`. Each of `tangents` gives the direction at its point, unless it is zero.
    pub fn new(points: &[Vec3], tangents: &[Vec3]) -> Self {
        let first = points.first().copied().unwrap_or_default();
        let mut curve = Self {
            samples: vec![first],
            distances: vec![0.0],
            knots: vec![0.0],
        };
        for (piece, ends) in points.windows(2).enumerate() {
            let [leaving, arriving] = slopes(points, tangents, piece);
            let chord = ends[1] - ends[0];
            let count = (chord.length() / SPACING).clamp(MIN_SAMPLES, MAX_SAMPLES) as usize;
            for along in (1..=count).map(|step| step as f32 / count as f32) {
                let bulge = (leaving * (1.0 - along) - arriving * along) * along * (1.0 - along);
                curve.push(ends[0] + chord * crate::smooth::ease(along) + bulge);
            }
            curve.knots.push(curve.length());
        }
        curve
    }

    fn push(&mut self, point: Vec3) {
        let step = level(point - self.samples[self.samples.len() - 1]).length();
        self.distances.push(self.length() + step);
        self.samples.push(point);
    }

    /// Metres along the ground from its first point to its last.
    pub fn length(&self) -> f32 {
        self.distances[self.distances.len() - 1]
    }

    /// The distance at which it passes each of its points.
    pub fn knots(&self) -> &[f32] {
        &self.knots
    }

    /// Where it is after `distance`, which is clamped to its length.
    pub fn point(&self, distance: f32) -> Vec3 {
        let after = self.distances.partition_point(|&passed| passed <= distance).max(1);
        let Some(&next) = self.samples.get(after) else {
            return self.samples[after - 1];
        };
        let from = self.distances[after - 1];
        let to = self.distances[after];
        self.samples[after - 1].lerp(next, ((distance - from) / (to - from).max(1e-9)).clamp(0.0, 1.0))
    }

    /// Its level unit direction after `distance`. +Z if it has no length.
    pub fn tangent(&self, distance: f32) -> Vec3 {
        let distance = distance.clamp(0.0, self.length());
        level(self.point(distance + SPACING) - self.point(distance - SPACING)).normalize_or(Vec3::Z)
    }

    /// The distance, from `from` to `to`, at which it comes nearest to `point` as seen from above.
    pub fn nearest(&self, point: Vec3, from: f32, to: f32) -> f32 {
        let first = self.distances.partition_point(|&passed| passed < from).max(1);
        let on_piece = |after: usize| {
            let start = self.samples[after - 1];
            let piece = level(self.samples[after] - self.samples[after - 1]);
            let along = (level(point - start).dot(piece) / piece.length_squared().max(1e-12)).clamp(0.0, 1.0);
            (
                level(start + piece * along - point).length(),
                self.distances[after - 1] + along * piece.length(),
            )
        };
        let pieces = (first..self.samples.len()).take_while(|&after| self.distances[after - 1] <= to);
        pieces
            .map(on_piece)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(from, |best| best.1)
            .max(from)
            .min(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_passes_its_points_at_an_even_pace() {
        let points = [
            Vec3::ZERO,
            Vec3::new(0.1, 0.0, 0.2),
            Vec3::new(2.0, 0.5, 2.0),
            Vec3::new(4.0, 0.5, 0.0),
        ];
        let curve = Curve::new(&points, &[]);
        assert!(
            points
                .iter()
                .zip(curve.knots())
                .all(|(&point, &knot)| curve.point(knot).abs_diff_eq(point, 1e-4))
        );
        for distance in (0..50).map(|step| step as f32 * 0.1) {
            let step = level(curve.point(distance + 0.02) - curve.point(distance)).length();
            assert!(
                (step - 0.02).abs() < 2e-4 && curve.point(distance).y < 0.5001,
                "{distance}: {step}"
            );
            assert!((curve.nearest(curve.point(distance), 0.0, curve.length()) - distance).abs() < 1e-3);
        }
    }

    #[test]
    fn tangents_give_the_direction() {
        let curve = Curve::new(&[Vec3::ZERO, Vec3::new(2.0, 0.0, 2.0)], &[Vec3::Z, Vec3::X * 5.0]);
        assert!(curve.tangent(0.0).abs_diff_eq(Vec3::Z, 0.01) && curve.tangent(9.0).abs_diff_eq(Vec3::X, 0.01));
    }

    #[test]
    fn repeated_points_and_none_stay_finite() {
        for points in [
            &[][..],
            &[Vec3::X],
            &[Vec3::X, Vec3::X],
            &[Vec3::X, Vec3::X, Vec3::Z, Vec3::X],
        ] {
            let curve = Curve::new(points, &[]);
            assert!(
                [-1.0, 0.0, 0.5, 9.0]
                    .iter()
                    .all(|&at| (curve.point(at) + curve.tangent(at)).is_finite())
            );
        }
    }
}
