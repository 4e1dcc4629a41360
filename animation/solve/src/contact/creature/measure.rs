//! How far a creature's clip is from being planted.

use glam::Vec3;

use super::animal::Animal;
use super::stance::{AIR_SECONDS, FLYING, Tracks, around};
use super::{TOUCHING, treadmill_travel};
use crate::Clip;
use crate::contact::{Measures, Worst};

/// A paw slides if it moves while it touches what the body stands on.
pub(in crate::contact) fn measure(animal: &Animal, clip: &Clip, is_in_place: bool) -> Measures {
    let tracks = Tracks::new(animal, clip);
    let count = tracks.len();
    let leg_length = animal.plan.leg_length;
    let lowest = clip.map_poses(|frame, _| {
        let lows = animal.hide.lows(&clip.pose_world(frame));
        let depths = lows.into_iter().enumerate().map(|(joint, low)| Worst {
            value: -low,
            frame,
            joint,
        });
        depths.reduce(Worst::max).unwrap_or_default()
    });
    let stands_at = |frame: usize| {
        let window = around(frame, AIR_SECONDS * tracks.fps, count);
        let height = window
            .map(|it| (-lowest[it].value).min(tracks.support(it)))
            .fold(f32::MAX, f32::min);
        let may_float = tracks.feet.is_empty() || animal.has_wings && tracks.support(frame) > 0.5 * FLYING * leg_length;
        if may_float { 0.0 } else { height.max(0.0) }
    };
    let ground = Vec::from_iter((0..count).map(stands_at));
    let treadmill_speed = treadmill_travel(animal, clip)[count - 1].length() * tracks.fps / count as f32;

    let mut slides = Vec::new();
    for frame in 1..count {
        let touches = |leg: usize, frame: usize| tracks.soles[leg][frame] - ground[frame] < TOUCHING * leg_length;
        let held = Vec::from_iter((0..tracks.feet.len()).filter(|&leg| touches(leg, frame) && touches(leg, frame - 1)));
        let step = |&leg: &usize| (tracks.feet[leg][frame] - tracks.feet[leg][frame - 1]).with_y(0.0);
        // On a treadmill, only what no moving floor could explain counts.
        let belt = match is_in_place || treadmill_speed > 0.0 {
            true => held.iter().map(step).sum::<Vec3>() / held.len().max(1) as f32,
            false => Vec3::ZERO,
        };
        slides.extend(held.iter().map(|leg| Worst {
            value: step(leg).distance(belt) * tracks.fps,
            frame,
            joint: animal.foot(*leg),
        }));
    }
    let hovers = (0..count).map(|frame| Worst {
        value: ground[frame],
        ..lowest[frame]
    });
    Measures {
        mean_slide: slides.iter().map(|it| it.value).sum::<f32>() / slides.len().max(1) as f32,
        treadmill_speed,
        worst_slide: slides.into_iter().fold(Worst::default(), Worst::max),
        hover: hovers.fold(Worst::default(), Worst::max),
        penetration: lowest.into_iter().fold(Worst::default(), Worst::max),
        knee_acceleration: Worst::default(),
    }
}
