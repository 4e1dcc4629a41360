//! Lays out a gait's whole way: its direction, its speed, its figure and where it stops. The draft only gives the pace.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};
use std::ops::Range;

use glam::Vec3;
use kinegraph_motion::Side;
use kinegraph_motion::smooth::ease;

use super::super::schedule::Scheduled;
use super::super::{Figure, RATE, Step, Travel};
use super::{EASING_FRAMES, Route, bearing, yaw};

/// The mean rate at which a gait changes its speed, in metres a second squared.
const ACCELERATION: f32 = 5.0;
/// The most that a curve throws the body sideways, in the same unit, unless the prompt states the speed.
const MAX_CORNERING: f32 = 5.0;
/// Metres a second. A slower draft says nothing of the pace or the direction.
const MIN_DRAFT_SPEED: f32 = 0.2;
const SLOWEST_GAIT: f32 = 0.5;
/// A gait that would have to slow to less than this share keeps its pace, and stops early.
const SLOWEST_SHARE: f32 = 0.8;
const QUARTER_TURN_FRAMES: f32 = 30.0;
const ABOUT_TURN_FRAMES: f32 = 36.0;
/// The share of its speed that a gait keeps in an about-turn.
const ABOUT_TURN_SHARE: f32 = 0.15;
/// With no count, a figure takes as many laps as come nearest to these.
const CIRCLE_METRES: f32 = 12.0;
const BACK_AND_FORTH_FRAMES: f32 = 180.0;
const ZIGZAG_FRAMES: f32 = 75.0;
const ZIGZAG_RADIANS: f32 = 0.7;

/// How many frames a gait takes to change its speed by this many metres a second.
pub(in crate::director) fn change_frames(change: f32) -> f32 {
    (change.abs() / ACCELERATION * RATE).max(EASING_FRAMES)
}

#[derive(Clone, Copy)]
enum Shape {
    /// Radians, in the middle of the way.
    Corner(f32),
    /// Radians, spread along all of it.
    Arc(f32),
    /// `turn` is the angle at each end, or zero for a gait that goes sideways and only reverses.
    Shuttle {
        legs: usize,
        turn: f32,
    },
    Zigzag {
        swings: usize,
    },
}

struct Gait {
    frames: Range<usize>,
    /// Metres a frame, in the root's axes. `None` at the start of a shot.
    momentum: Option<Vec3>,
    /// Of unit length, in the root's axes. Zero in place.
    direction: Vec3,
    shape: Shape,
}

impl Route {
    pub(super) fn lay_out<Action>(&mut self, scheduled: &Scheduled<Action>) {
        let step = &scheduled.step;
        let frames = self.movable(&scheduled.span);
        let count = frames.len() as f32;
        // By then the momentum of the step before has gone.
        let settled = frames.start + frames.len() / 3..frames.end;
        let drafted = settled.clone().map(|frame| self.travel(frame)).sum::<Vec3>() * RATE / settled.len() as f32;
        let has_drafted = drafted.length() > MIN_DRAFT_SPEED;
        let direction = match step.travel {
            Some(Travel::InPlace) => Vec3::ZERO,
            Some(Travel::Towards(angle)) => yaw(angle) * Vec3::Z,
            None if has_drafted => yaw((bearing(drafted) / FRAC_PI_4).round() * FRAC_PI_4) * Vec3::Z,
            None => Vec3::Z,
        };
        let natural = if has_drafted {
            drafted.length().max(step.least_speed())
        } else {
            step.usual_speed.max(SLOWEST_GAIT)
        };
        let mut speed = step.amounts.speed.unwrap_or(step.at_pace(natural));
        let turned = self.places[frames.end - 1].heading - self.places[frames.start - 1].heading;
        let gait = Gait {
            momentum: (frames.start > 1).then(|| self.travel(frames.start - 1)),
            shape: shape(step, direction, turned, count, speed),
            frames,
            direction,
        };
        if let (Shape::Arc(angle), None) = (gait.shape, step.amounts.speed) {
            speed = speed.min(MAX_CORNERING * count / RATE / angle.abs());
        }

        let mut stop = scheduled.stops.then_some(count);
        if let Some(distance) = step.amounts.distance.filter(|_| direction != Vec3::ZERO) {
            let measured = scheduled.measured_from + 1..gait.frames.end;
            let covered = |speed: f32, stop: Option<f32>| {
                let mut route = self.clone();
                gait.lay(&mut route, speed, stop);
                route.distance(&measured, step.figure)
            };
            if step.amounts.speed.is_none() && covered(step.at_pace(SLOWEST_SHARE * speed), stop) < distance {
                speed = bisect(0.0..2.0 * step.top_speed(), |speed| covered(speed, stop) < distance);
            } else if covered(speed, stop) > distance {
                let latest = stop.unwrap_or(count + change_frames(speed));
                stop = Some(bisect(0.0..latest, |stop| covered(speed, Some(stop)) < distance));
            }
        }
        gait.lay(self, speed, stop);
    }
}

fn shape<Action>(step: &Step<Action>, direction: Vec3, drafted_turn: f32, frames: f32, speed: f32) -> Shape {
    let amounts = &step.amounts;
    let sign = |side: Side| if side == Side::Left { 1.0 } else { -1.0 };
    let laps = |fitting: f32| match (amounts.count, amounts.distance) {
        (Some(count), _) => count.max(1),
        (None, Some(_)) => 1,
        (None, None) => (fitting.round() as usize).max(1),
    };
    let turn = |angle: f32| {
        if angle.abs() > 1.25 * PI {
            Shape::Arc(angle)
        } else {
            Shape::Corner(angle)
        }
    };
    match step.figure {
        None => turn(
            amounts
                .turn
                .unwrap_or(0.0)
                .copysign(amounts.turn_sign.unwrap_or(drafted_turn)),
        ),
        Some(Figure::Corner(side)) => turn(sign(side) * amounts.turn.unwrap_or(FRAC_PI_2)),
        Some(Figure::Circle(side)) => {
            let whole = TAU * laps(speed * frames / RATE / CIRCLE_METRES) as f32;
            Shape::Arc(sign(side) * amounts.turn.unwrap_or(whole))
        }
        Some(Figure::BackAndForth) => Shape::Shuttle {
            legs: 2 * laps(frames / BACK_AND_FORTH_FRAMES),
            turn: if direction.x.abs() > 0.9 {
                0.0
            } else {
                PI * amounts.turn_sign.unwrap_or(1.0)
            },
        },
        Some(Figure::Zigzag) => Shape::Zigzag {
            swings: amounts
                .count
                .unwrap_or((frames / ZIGZAG_FRAMES).round() as usize)
                .max(1),
        },
    }
}

impl Gait {
    /// Goes at `speed` metres a second. With `stop`, it stands still from that many frames on.
    fn lay(&self, route: &mut Route, speed: f32, stop: Option<f32>) {
        let count = self.frames.len() as f32;
        let moving = stop.map_or(count, |stop| stop.clamp(1.0, count));
        let cruise = self.direction * speed / RATE;
        let momentum = self.momentum.unwrap_or(cruise);
        let speeding = change_frames(momentum.distance(cruise) * RATE);
        let braking = change_frames(speed);
        let travel = |time: f32| {
            let going = stop.map_or(1.0, |stop| ease((stop - time) / braking.min(stop).max(1e-3)));
            going * momentum.lerp(cruise * self.pace(time, moving), ease(time / speeding))
        };
        let travels: Vec<Vec3> = (1..=self.frames.len()).map(|time| travel(time as f32)).collect();
        let length: f32 = travels.iter().map(|travel| travel.length()).sum();
        let mut covered = 0.0;
        let mut turned = 0.0;
        route.restep(&self.frames, |frame, _, _| {
            let travel = travels[frame - self.frames.start];
            let time = (frame + 1 - self.frames.start) as f32;
            covered += travel.length();
            let is_going = self.direction != Vec3::ZERO && length > 1e-3;
            let along = if is_going {
                covered / length
            } else {
                ease(time / moving)
            };
            let heading = self.heading(time.min(moving), moving, along);
            (travel, heading - std::mem::replace(&mut turned, heading))
        });
    }

    /// The share of its speed after `time` of its `moving` frames. It is negative where a gait has reversed.
    fn pace(&self, time: f32, moving: f32) -> f32 {
        let Shape::Shuttle { legs, turn } = self.shape else {
            return 1.0;
        };
        let pace = |through: f32| match turn {
            0.0 => 1.0 - 2.0 * ease(through),
            _ => ABOUT_TURN_SHARE + (1.0 - ABOUT_TURN_SHARE) * ease(1.4 * (through - 0.5).abs()),
        };
        about_turns(legs, time, moving).map(pace).product()
    }

    /// Radians from its first heading after `time` of its `moving` frames, and the share `along` of its length.
    fn heading(&self, time: f32, moving: f32, along: f32) -> f32 {
        match self.shape {
            Shape::Corner(angle) => {
                let frames = (QUARTER_TURN_FRAMES * (angle.abs() / FRAC_PI_2).sqrt().max(1.0)).min(moving);
                angle * ease((time - moving / 2.0) / frames + 0.5)
            }
            Shape::Arc(angle) => angle * along,
            Shape::Shuttle { legs, turn } => turn * about_turns(legs, time, moving).map(ease).sum::<f32>(),
            Shape::Zigzag { swings } => {
                let swing = (1.5 * (TAU * swings as f32 * time / moving).cos()).tanh();
                ZIGZAG_RADIANS * swing * ease(time.min(moving - time) / EASING_FRAMES)
            }
        }
    }
}

/// How far `time` is through each of the turns between `legs`: from 0 to 1 during that turn, and beyond outside it.
fn about_turns(legs: usize, time: f32, moving: f32) -> impl Iterator<Item = f32> {
    let leg = moving / legs as f32;
    (1..legs).map(move |turn| (time - turn as f32 * leg) / ABOUT_TURN_FRAMES.min(leg) + 0.5)
}

/// Where `is_short` stops being true.
fn bisect(mut range: Range<f32>, is_short: impl Fn(f32) -> bool) -> f32 {
    for _ in 0..20 {
        let middle = range.start.midpoint(range.end);
        range = if is_short(middle) {
            middle..range.end
        } else {
            range.start..middle
        };
    }
    range.end
}
