//! In-place clips, where the ground runs under the body like a treadmill.

use glam::Vec3;

use super::tracks::{Labels, Point, Tracks};
use crate::body::Body;
use crate::smooth::{average, bridged, quantile};

/// Metres a second, for an adult, below which a steady slide is a fault and no treadmill.
const SLOWEST_TREADMILL: f32 = 0.2;

/// Whether a slide this long or this fast must be a treadmill. A hand-keyed foot may well slip by half a step.
fn is_sustained(body: &Body, distance: f32, speed: f32) -> bool {
    distance > 0.65 * body.leg_length || speed > 1.2 * body.size()
}

fn stays_in_place(body: &Body, tracks: &Tracks) -> bool {
    tracks
        .hips
        .iter()
        .all(|&hips| (hips - tracks.hips[0]).with_y(0.0).length() < 0.6 * body.leg_length)
}

/// Whether the feet move past each other, as they do in any gait but a hop.
fn strides(body: &Body, tracks: &Tracks) -> bool {
    let apart = |frame: usize| (tracks.feet[0][frame].ankle - tracks.feet[1][frame].ankle).with_y(0.0);
    (0..tracks.len()).any(|frame| apart(frame).distance(apart(0)) > 0.3 * body.leg_length)
}

/// The treadmill's velocity if these velocities of supporting points show a steady one, and otherwise zero.
pub(super) fn steady(body: &Body, tracks: &Tracks, velocities: &[Vec3]) -> Vec3 {
    let median = |axis: usize| quantile(velocities.iter().map(|velocity| velocity[axis]), 0.5).unwrap_or_default();
    let treadmill = Vec3::new(median(0), 0.0, median(2));
    let net_speed = tracks.hips[0].distance(tracks.hips[tracks.len() - 1]) * tracks.fps / tracks.len() as f32;
    let share_within = |tolerance: f32| {
        let agreeing = velocities
            .iter()
            .filter(|velocity| velocity.distance(treadmill) < tolerance * treadmill.length());
        agreeing.count() as f32 / velocities.len() as f32
    };
    let is_exact = velocities.len() >= 3 && share_within(0.02) > 0.9;
    let distance = treadmill.length() * velocities.len() as f32 / tracks.fps;
    let is_treadmill = treadmill.length() > (SLOWEST_TREADMILL * body.size()).max(2.0 * net_speed)
        && (is_exact || (share_within(0.5) >= 0.5 && is_sustained(body, distance, treadmill.length())))
        && stays_in_place(body, tracks)
        && strides(body, tracks);
    if is_treadmill { treadmill } else { Vec3::ZERO }
}

/// How far the body would have travelled by each frame had the treadmill stood still. All zero for a travelling clip.
pub(super) fn travel(body: &Body, tracks: &Tracks, labels: &Labels) -> Vec<Vec3> {
    let slide = |frame: usize| {
        let held = Point::ALL.into_iter().filter(|&point| labels.holds(point, frame));
        let steps = held.map(|point| tracks.position(body, point, frame) - tracks.position(body, point, frame - 1));
        let (sum, count) = steps.fold((Vec3::ZERO, 0.0), |(sum, count), step| (sum + step, count + 1.0));
        (count > 0.0).then(|| sum.with_y(0.0) * tracks.fps / count)
    };
    let slides: Vec<Option<Vec3>> = (0..tracks.len()).map(slide).collect();
    let treadmill = steady(body, tracks, &slides.iter().flatten().copied().collect::<Vec<_>>());
    let mut velocities = average(&bridged(&slides), 0.4 * tracks.fps);
    let unevenness = quantile(velocities.iter().map(|velocity| velocity.distance(treadmill)), 0.9).unwrap_or_default();
    let carry = |moved: &mut Vec3, velocity: &Vec3| {
        *moved += *velocity / tracks.fps;
        Some(moved.length())
    };
    let farthest = slides.iter().flatten().scan(Vec3::ZERO, carry).fold(0.0, f32::max);
    let is_fast = |velocity: &Vec3| velocity.length() > 2.5 * SLOWEST_TREADMILL * body.size();
    let is_brisk = farthest > 1.3 * body.leg_length && velocities.iter().any(is_fast);
    if unevenness < 0.3 * treadmill.length() {
        velocities.fill(treadmill);
    } else if treadmill == Vec3::ZERO && !(is_brisk && stays_in_place(body, tracks)) {
        velocities.fill(Vec3::ZERO);
    }
    let advance = |travel: &mut glam::DVec3, velocity: Vec3| {
        *travel -= (velocity / tracks.fps).as_dvec3();
        Some(travel.as_vec3())
    };
    velocities.into_iter().scan(glam::DVec3::ZERO, advance).collect()
}
