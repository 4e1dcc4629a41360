//! Makes a route go as far, as fast and as far round as the prompt says.

use std::ops::Range;

use glam::Vec3;
use kinegraph_motion::smooth::{ease, gaussian};

use super::super::FPS;
use super::super::amounts::Amounts;
use super::super::features::{CONTACTS, Frame};
use super::{BRAKING_FRAMES, Route, SLOWEST_SHARE, bell, eased, level, normalised};

/// Metres a second. No one runs faster.
const FASTEST: f32 = 13.0;
/// Radians a second, which is two turns.
const FASTEST_TURN: f32 = 12.6;
/// Metres.
const STANDING_TRAVEL: f32 = 0.3;

impl Route {
    /// Applies a phrase's amounts to its `frames`. `scale` is the length of a metre here. Says what it could not do.
    pub fn honour(
        &mut self,
        amounts: &Amounts,
        frames: &Range<usize>,
        is_ongoing: bool,
        draft: &[Frame],
        scale: f32,
    ) -> Result<(), &'static str> {
        let frames = self.movable(frames);
        let seconds = frames.len() as f32 / FPS as f32;
        if let Some(angle) = amounts.turn.filter(|_| !frames.is_empty()) {
            if angle > FASTEST_TURN * seconds {
                return Err("the turn is too great for the beat's `seconds`");
            }
            self.turn_by(angle, amounts.turn_sign, &frames);
        }
        let Some(distance) = amounts.distance.or(amounts.speed.map(|speed| speed * seconds)) else {
            return Ok(());
        };
        if frames.is_empty() || distance > FASTEST * seconds {
            return Err("it is too far or too fast for the beat's `seconds`");
        }
        let leaving = self.travel(frames.end - 1).length();
        if self.length(&frames) < STANDING_TRAVEL || !is_ongoing && self.distance(&frames) < STANDING_TRAVEL {
            let airborne = frames
                .clone()
                .map(|frame| f32::from(draft[frame][CONTACTS].iter().all(|&it| it < 0.5)));
            let airborne = gaussian(&airborne.collect::<Vec<_>>(), 2.0);
            if airborne.iter().sum::<f32>() < 4.0 {
                return Err("the action does not travel");
            }
            let shares = normalised(airborne.into_iter());
            self.restep(&frames, |frame, travel, turn| {
                (travel + Vec3::Z * shares[frame - frames.start], turn)
            });
        }
        let distance = distance * scale;
        let drafted = self.length(&frames);
        let slowest = amounts
            .speed
            .map_or(SLOWEST_SHARE * drafted, |speed| speed * scale * seconds);
        if is_ongoing && amounts.distance.is_some() && distance < slowest {
            let stop = frames.len() as f32 * distance / slowest + BRAKING_FRAMES / 2.0;
            let going = |frame: usize| ease((stop - (frame - frames.start) as f32) / BRAKING_FRAMES);
            self.restep(&frames, |frame, travel, turn| (travel * going(frame), turn));
        }
        // Momentum from the frames before takes a moment to change, so the first try falls short.
        let has_past = frames.start > 1;
        for _ in 0..6 {
            let ratio = distance / self.distance(&frames).max(1e-3);
            self.restep(&frames, |at, travel, turn| {
                (travel * if has_past { eased(ratio, at, &frames) } else { ratio }, turn)
            });
        }
        // The next action was drafted with the old momentum.
        let ratio = (self.travel(frames.end - 1).length() / leaving.max(1e-3)).min(2.0);
        let fading =
            |frame: usize| 1.0 + (ratio - 1.0) * (1.0 - ease((frame - frames.end) as f32 / (2.0 * BRAKING_FRAMES)));
        self.restep(&(frames.end..usize::MAX), |frame, travel, turn| {
            (travel * fading(frame), turn)
        });
        Ok(())
    }

    /// The turn goes where the draft already turns that way.
    fn turn_by(&mut self, angle: f32, sign: Option<f32>, frames: &Range<usize>) {
        let turns: Vec<f32> = frames.clone().map(|frame| self.turn(frame)).collect();
        let drafted: f32 = turns.iter().sum();
        let sign = sign.unwrap_or(drafted.signum());
        let rates = gaussian(&turns, 3.0).into_iter().zip(frames.clone());
        let shares = normalised(rates.map(|(rate, frame)| (sign * rate).max(0.0) + 0.1 * angle * bell(frame, frames)));
        let missing = sign * angle - drafted;
        self.restep(frames, |frame, travel, turn| {
            (travel, turn + missing * shares[frame - frames.start])
        });
    }

    /// From start to end, or along the way if that winds.
    fn distance(&self, frames: &Range<usize>) -> f32 {
        let direct = level(self.places[frames.end - 1].at - self.places[frames.start - 1].at).length();
        let turned = self.places[frames.end - 1].heading - self.places[frames.start - 1].heading;
        if turned.abs() > 1.2 && direct < 0.9 * self.length(frames) {
            self.length(frames)
        } else {
            direct
        }
    }
}
