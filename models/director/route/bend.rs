//! Makes a step go which way, how far, how fast and how far round its prompt says.

use std::ops::Range;

use glam::Vec3;
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::smooth::{ease, gaussian};
use kinegraph_motion::{Clip, Contacts};

use super::super::schedule::Scheduled;
use super::super::{Figure, RATE, Timing, Travel};
use super::{EASING_FRAMES, Route, bearing, bell, eased, level, normalised, yaw};
use crate::{Error, Result};

/// Metres. A draft that goes no farther stands still.
const STANDING_TRAVEL: f32 = 0.15;
/// A draft within these radians of its stated direction needs no second sample.
const DIRECTION_TOLERANCE: f32 = 0.1;
/// Nor does one that should stay in place, and strays by no more than these metres.
const PLACE_TOLERANCE: f32 = 0.03;
/// Frames at more than this share of the highest pace are the steady part.
const STEADY_SHARE: f32 = 0.6;
/// A way that turns by more radians is measured along its length.
const WINDING_TURN: f32 = 0.5;

impl Route {
    /// Whether the draft already goes the way that a step asks, and nothing more is asked.
    pub fn does_as_asked<Action>(&self, Scheduled { step, span, .. }: &Scheduled<Action>) -> bool {
        let frames = self.movable(span);
        let way = self.way(&frames);
        let turned = self.places[frames.end - 1].heading - self.places[frames.start - 1].heading;
        match step.travel {
            _ if step.amounts.steer() || step.figure.is_some() || step.pace().is_some() => false,
            Some(Travel::Towards(angle)) => {
                way.length() > STANDING_TRAVEL
                    && wrap_angle(bearing(way) - angle).abs() < DIRECTION_TOLERANCE
                    && (!step.is_gait() || turned.abs() < 2.0 * DIRECTION_TOLERANCE)
                    && way.length() * RATE >= step.least_speed() * frames.len() as f32
            }
            _ => way.length() < PLACE_TOLERANCE && (!step.is_gait() || self.length(&frames) < STANDING_TRAVEL),
        }
    }

    /// Changes the route of a step, which `draft` performs, to what its prompt says.
    pub fn honour<Action>(&mut self, scheduled: &Scheduled<Action>, draft: &Clip) -> Result<()> {
        let step = &scheduled.step;
        let amounts = &step.amounts;
        let frames = self.movable(&scheduled.span);
        let must_travel = amounts.distance.or(amounts.speed).is_some_and(|it| it > 0.0);
        let flight = flight(draft, &frames);
        let stands = self.distance(&frames, None) < STANDING_TRAVEL;
        if step.is_gait() || step.timing == Timing::Unknown && must_travel && stands && flight.is_none() {
            self.lay_out(scheduled);
            return Ok(());
        }
        if stands && step.travels() && (must_travel || step.travel.is_some()) {
            match flight {
                Some(shares) => {
                    let metres = step.usual_speed.max(1.0);
                    self.restep(&frames, |frame, travel, turn| {
                        (travel + Vec3::Z * metres * shares[frame - frames.start], turn)
                    });
                }
                None if must_travel => {
                    return Err(Error::Prompt(format!(
                        "\"{}\" stays in one place, so it takes no distance or speed. Walk or run first, or use a Path",
                        step.description
                    )));
                }
                // A step or a dash that never set off.
                None if let Timing::Event { seconds } = step.timing => {
                    let way = step.velocity() * seconds;
                    self.restep(&frames, |frame, travel, turn| {
                        (travel + way * bell(frame, &frames), turn)
                    });
                }
                None => {}
            }
        }
        if let Some(angle) = amounts.turn {
            let drafted = self.places[frames.end - 1].heading - self.places[frames.start - 1].heading;
            self.turn_by(angle.copysign(amounts.turn_sign.unwrap_or(drafted)), &frames);
        }
        match step.travel {
            Some(Travel::InPlace) => {
                let start = frames.start - 1;
                self.arrive(start, frames.end - 1, self.places[start].at, None);
            }
            Some(Travel::Towards(angle)) if self.way(&frames).length() > STANDING_TRAVEL => self.aim(angle, &frames),
            _ => {}
        }
        if let Some(speed) = amounts.speed {
            self.hold_pace(speed / RATE, &frames);
        }
        if let Some(distance) = amounts.distance {
            let measured = scheduled.measured_from + 1..frames.end;
            if scheduled.stops {
                let going = |frame: usize| ease((frames.end - 1 - frame) as f32 / EASING_FRAMES);
                self.restep(&frames, |frame, travel, turn| (travel * going(frame), turn));
            }
            // Momentum from the frames before takes a moment to change, so the first try falls short.
            for _ in 0..8 {
                let ratio = distance / self.distance(&measured, None).max(1e-3);
                self.change_pace(&frames, |_| ratio);
            }
        }
        Ok(())
    }

    /// Makes `frames` turn by `angle` in all, most where they already turn that way.
    pub fn turn_by(&mut self, angle: f32, frames: &Range<usize>) {
        let turns: Vec<f32> = frames.clone().map(|frame| self.turn(frame)).collect();
        let missing = angle - turns.iter().sum::<f32>();
        let rates = gaussian(&turns, 3.0).into_iter().zip(frames.clone());
        let evenly = 0.1 * angle.abs().max(0.1);
        let shares = normalised(rates.map(|(rate, at)| (angle.signum() * rate).max(0.0) + evenly * bell(at, frames)));
        self.restep(frames, |frame, travel, turn| {
            (travel, turn + missing * shares[frame - frames.start])
        });
    }

    /// Swings the travel, and not the facing, until `frames` end at `angle` from the way that they first face.
    fn aim(&mut self, angle: f32, frames: &Range<usize>) {
        let has_past = frames.start > 1;
        for _ in 0..4 {
            let miss = wrap_angle(angle - bearing(self.way(frames)));
            self.restep(frames, |frame, travel, turn| {
                let taken_up = ease((frame + 1 - frames.start) as f32 / EASING_FRAMES);
                (yaw(if has_past { miss * taken_up } else { miss }) * travel, turn)
            });
        }
    }

    /// Evens out the steady part at `pace` metres a frame. The draft's own starts and stops stay.
    fn hold_pace(&mut self, pace: f32, frames: &Range<usize>) {
        let paces: Vec<f32> = frames.clone().map(|frame| self.travel(frame).length()).collect();
        let steady = STEADY_SHARE * self.steady_pace(frames);
        self.change_pace(frames, |frame| {
            let own = paces[frame - frames.start].max(1e-6);
            pace * ease(own / steady.max(1e-6)) / own
        });
    }

    fn change_pace(&mut self, frames: &Range<usize>, ratio: impl Fn(usize) -> f32) {
        let has_past = frames.start > 1;
        self.restep(frames, |at, travel, turn| {
            (
                travel
                    * if has_past {
                        eased(ratio(at), at, frames)
                    } else {
                        ratio(at)
                    },
                turn,
            )
        });
    }

    /// The median metres a frame, without starts and stops.
    pub fn steady_pace(&self, frames: &Range<usize>) -> f32 {
        let mut paces: Vec<f32> = frames.clone().map(|frame| self.travel(frame).length()).collect();
        paces.sort_by(f32::total_cmp);
        let highest = paces.last().copied().unwrap_or_default();
        paces.retain(|&pace| pace >= STEADY_SHARE * highest);
        paces.get(paces.len() / 2).copied().unwrap_or_default()
    }

    /// From the frame before `frames` to their last, in the axes of the former.
    pub(super) fn way(&self, frames: &Range<usize>) -> Vec3 {
        let start = self.places[frames.start - 1];
        yaw(-start.heading) * level(self.places[frames.end - 1].at - start.at)
    }

    /// Whether the way turns while it travels.
    pub fn winds(&self, frames: &Range<usize>) -> bool {
        let turned = self.places[frames.end - 1].heading - self.places[frames.start - 1].heading;
        turned.abs() > WINDING_TURN && self.way(frames).length() < 0.98 * self.length(frames)
    }

    /// What a stated distance means: from start to end, along the way if that winds, or out to the farthest point.
    pub fn distance(&self, frames: &Range<usize>, figure: Option<Figure>) -> f32 {
        match figure {
            Some(Figure::BackAndForth) => {
                let out = frames
                    .clone()
                    .map(|frame| self.way(&(frames.start..frame + 1)).length());
                out.fold(0.0, f32::max)
            }
            Some(Figure::Zigzag) => self.way(frames).length(),
            _ if figure.is_some() || self.winds(frames) => self.length(frames),
            _ => self.way(frames).length(),
        }
    }
}

/// Each frame's share of the time in the air, if the draft leaves the ground.
fn flight(draft: &Clip, frames: &Range<usize>) -> Option<Vec<f32>> {
    let labels = &draft.contacts.as_ref()?[frames.clone()];
    let airborne: Vec<f32> = labels.iter().map(|&it| f32::from(it == Contacts::default())).collect();
    (airborne.iter().sum::<f32>() >= 4.0).then(|| normalised(gaussian(&airborne, 2.0).into_iter()))
}
