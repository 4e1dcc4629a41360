//! Where the ground is. In real motion capture it is neither level nor at zero.

use glam::{Mat2, Vec2, Vec3, Vec3Swizzles};

use super::tracks::{Labels, Point, Tracks};
use crate::body::Body;
use crate::smooth::{average, bridged, quantile, runs};

/// A floor steeper than this is a staircase, and is not levelled.
const STEEPEST_SLOPE: f32 = 0.08;

/// A nearly level plane.
pub(super) struct Plane {
    centre: Vec3,
    slope: Vec2,
}

impl Plane {
    /// The plane through the lowest cluster of these points. Without any it is y = 0.
    pub fn fit(points: &[Vec3], size: f32) -> Self {
        let low = quantile(points.iter().map(|point| point.y), 0.25).unwrap_or_default();
        let mut plane = Self {
            centre: Vec3::Y * low,
            slope: Vec2::ZERO,
        };
        for window in [0.1, 0.07, 0.05, 0.04, 0.04] {
            let near: Vec<Vec3> = points
                .iter()
                .copied()
                .filter(|&p| (p.y - plane.height(p)).abs() < window * size)
                .collect();
            if near.is_empty() {
                break;
            }
            let count = near.len() as f32;
            let centre = (near.iter().map(|point| point.as_dvec3()).sum::<glam::DVec3>() / f64::from(count)).as_vec3();
            // The ridge keeps the plane level in any direction that the feet barely explore.
            let mut spread = Mat2::IDENTITY * (0.2 * size).powi(2) * count;
            let mut rise = Vec2::ZERO;
            for offset in near.iter().map(|&point| point - centre) {
                spread += Mat2::from_cols(offset.xz() * offset.x, offset.xz() * offset.z);
                rise += offset.xz() * offset.y;
            }
            plane = Self {
                centre,
                slope: (spread.inverse() * rise).clamp_length_max(STEEPEST_SLOPE),
            };
        }
        plane
    }

    /// The height of the plane below a point.
    pub fn height(&self, point: Vec3) -> f32 {
        self.centre.y + self.slope.dot((point - self.centre).xz())
    }
}

/// How far the floor has drifted from its plane in each frame, as it does under inertial and video capture.
///
/// It is followed from step to step. A stair rises by more at once, and a body that lifts itself takes no steps.
pub(super) fn drift(
    tracks: &Tracks,
    supports: &[(Point, usize)],
    height: impl Fn(Point, usize) -> f32,
    size: f32,
) -> Vec<f32> {
    const MAX_RISE_A_STEP: f32 = 0.085;
    const MAX_STEP_SECONDS: f32 = 1.5;
    /// The plane is near enough within this.
    const NEGLIGIBLE: f32 = 0.025;
    let mut known: Vec<Option<f32>> = vec![None; tracks.len()];
    let stances: Vec<_> = supports
        .chunk_by(|a, b| a.0.side == b.0.side && b.1 - a.1 <= tracks.frames(0.1))
        .collect();
    let level = |stance: &[(Point, usize)]| quantile(stance.iter().map(|&(point, frame)| height(point, frame)), 0.3);
    let is_on_plane = |stance: &&[(Point, usize)]| level(stance).is_some_and(|it| it.abs() < NEGLIGIBLE * size);
    let start = stances.iter().position(is_on_plane).unwrap_or(0);
    let ways: [Vec<_>; 2] = [
        stances[start..].to_vec(),
        stances[..start].iter().rev().copied().collect(),
    ];
    for way in ways {
        let mut floor = 0.0;
        // A foot that passes the top of a swing or a jump is level for only a moment.
        for stance in way.into_iter().filter(|stance| stance.len() >= tracks.frames(0.12)) {
            let own = level(stance).unwrap_or(floor);
            let is_step = stance.len() <= tracks.frames(MAX_STEP_SECONDS);
            if (own - floor).abs() < MAX_RISE_A_STEP * size || own.abs() < NEGLIGIBLE * size {
                floor = own;
                for &(point, frame) in stance {
                    known[frame] = Some(if is_step { height(point, frame) } else { own });
                }
            }
        }
    }
    let drift = average(&bridged(&known), 0.3 * tracks.fps);
    let is_real = drift.iter().any(|it| it.abs() > 1.5 * NEGLIGIBLE * size);
    if is_real { drift } else { vec![0.0; tracks.len()] }
}

/// The ground's height in each frame, read from whatever rests on it. It follows slopes, and joins of two takes.
pub(super) fn under_contacts(body: &Body, tracks: &Tracks, labels: &Labels) -> Vec<f32> {
    let under_foot = |side: usize, frame: usize| {
        let foot = &tracks.feet[side][frame];
        let [heel, toe] =
            [Point::heel(side), Point::toe(side)].map(|p| labels.of(p)[frame].then(|| tracks.height(body, p, frame)));
        match ((foot.turn * Vec3::Y).y, heel, toe) {
            (_, None, None) => None,
            (..0.3, _, _) => Some(body.soles[side].lowest(foot)),
            // A nearly flat foot will be flattened about its ankle.
            (0.98.., Some(heel), _) => Some(heel),
            _ => heel.into_iter().chain(toe).reduce(f32::min),
        }
    };
    let mut samples: Vec<Option<f32>> = (0..tracks.len())
        .map(|frame| (0..2).filter_map(|side| under_foot(side, frame)).reduce(f32::min))
        .collect();
    let lies = |frame: usize| {
        let below_feet = |side: usize| tracks.trunk[frame] < body.soles[side].lowest(&tracks.feet[side][frame]);
        samples[frame].is_none() && tracks.rate(frame, |at| tracks.hips[at]).y.abs() < 0.15 && (0..2).all(below_feet)
    };
    // Long enough not to be the top of a somersault.
    let lying = runs(tracks.len(), lies)
        .into_iter()
        .filter(|run| run.len() > tracks.frames(0.4) && body.shape.is_measured);
    let held = bridged(&samples);
    for frame in lying.flatten() {
        let lowest = if tracks.trunk[frame] - tracks.arms[frame] > 0.1 * body.size() {
            &tracks.arms
        } else {
            &tracks.trunk
        };
        samples[frame] = Some(lowest[frame]).filter(|height| (height - held[frame]).abs() < 0.15 * body.size());
    }
    average(&bridged(&samples), 0.6 * tracks.fps)
}
