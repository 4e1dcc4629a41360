//! Refuses what no body could do in the time, and says how long it would take.

use glam::Vec3;
use kinegraph_motion::guide::{Guide, Kind, Path};

use super::schedule::{Scheduled, Start};
use super::step::rounded;
use super::take::level;
use super::{RATE, Request, Step, Timing};
use crate::{Error, Result};

/// The longest beat that a Prompt allows.
const MAX_BEAT_SECONDS: f32 = 30.0;
/// A sprinter's start, in metres a second squared.
const MAX_ACCELERATION: f32 = 10.0;
/// Metres from the root at which a leaning body can still touch something.
const MAX_REACH: f32 = 1.3;
/// Timed waypoints are judged over stretches of at least this long, so that their rounding to frames does not count.
const MIN_STRETCH_SECONDS: f64 = 0.5;

/// Fails for an amount that no length of beat would allow.
pub(super) fn check_step<Action>(step: &Step<Action>) -> Result<()> {
    let name = &step.description;
    let top = step.top_speed();
    let amounts = &step.amounts;
    let fault = match (amounts.speed, amounts.distance, step.timing) {
        (Some(speed), ..) if speed > top => format!(
            "\"{name}\" cannot go at {} m/s. Ask for at most {} m/s, or for a faster action",
            rounded(speed),
            (top * 10.0).floor() / 10.0
        ),
        (Some(speed), Some(distance), _) if speed <= 0.0 && distance > 0.0 => {
            format!("\"{name}\" covers no distance at a speed of 0. Leave out one of the two")
        }
        (_, Some(distance), Timing::Event { seconds }) if !step.is_gait() && distance > top * seconds => format!(
            "the step `{name}` cannot cover {} m. Ask for at most {} m, or walk or run the rest",
            rounded(distance),
            (top * seconds * 10.0).floor() / 10.0
        ),
        _ => return Ok(()),
    };
    Err(Error::Prompt(fault))
}

/// The error for a beat that must last `least` seconds, and would last `usual` ones if it were not hurried.
pub(super) fn too_short(what: &str, request: &Request, least: f32, usual: Option<f32>) -> Error {
    let usual = usual
        .filter(|&usual| tenths(usual) > tenths(least))
        .map(|usual| format!(", and about {} at the usual pace", tenths(usual)));
    let split = (least > MAX_BEAT_SECONDS).then_some(". That is too long for one beat, so split it into several");
    Error::Unsuitable(format!(
        "{what} in {} s. The beat must be at least {} seconds long{}{}",
        rounded(request.frames as f32 / RATE),
        tenths(least),
        usual.unwrap_or_default(),
        split.unwrap_or_default()
    ))
}

/// Rounded up, so that taking the advice is enough.
fn tenths(seconds: f32) -> f32 {
    (seconds * 10.0 - 1e-3).ceil() / 10.0
}

/// Fails for a Path, a Reach or a placed Pose that is too far for its time.
pub(super) fn check_guides<Action>(request: &Request, steps: &[Scheduled<Action>], start: Start) -> Result<()> {
    let fastest = steps
        .iter()
        .map(|it| &it.step)
        .max_by(|a, b| a.top_speed().total_cmp(&b.top_speed()));
    let Some(fastest) = fastest else { return Ok(()) };
    let judge = Judge {
        request,
        start,
        // A beat that opens at speed may keep it.
        top_speed: fastest
            .top_speed()
            .max(start.velocity.map(Vec3::length).unwrap_or_default()),
        usual_speed: fastest
            .is_gait()
            .then_some(fastest.at_pace(fastest.usual_speed).max(0.1)),
    };
    if let Some(goal) = start.goal {
        let metres = level(goal - start.at).length();
        let least = least_seconds(
            metres,
            start.velocity.map(Vec3::length).unwrap_or_default(),
            judge.top_speed,
        );
        if least > (request.frames + 1) as f32 / RATE {
            let what = format!("`before` starts {metres:.1} m away and cannot move, and no body gets there");
            return Err(too_short(
                &what,
                request,
                least,
                judge.usual_speed.map(|speed| metres / speed),
            ));
        }
    }
    let mut has_path = false;
    for guide in request.guides {
        if let Kind::Path(path) = &guide.kind {
            judge.path(guide, path)?;
            has_path = true;
        }
    }
    // Beside a path, a far point is a disagreement between guides, which the solver reports.
    if has_path { Ok(()) } else { judge.points() }
}

struct Judge<'a> {
    request: &'a Request<'a>,
    start: Start,
    top_speed: f32,
    usual_speed: Option<f32>,
}

/// A stretch that a guide asks the body to cover.
struct Leg {
    metres: f32,
    from: f64,
    /// `None` is the beat's last frame.
    to: Option<f64>,
}

impl Judge<'_> {
    fn path(&self, guide: &Guide, path: &Path) -> Result<()> {
        let curve = path.curve();
        let [first, last] = path.stretch.map(|share| share * curve.length());
        let whole = Leg {
            metres: last - first,
            from: path.start,
            to: path.end,
        };
        self.leg(guide, &whole)?;
        if !path.floating && (self.request.after.is_some() || path.start > 0.0) && guide.native.is_none() {
            let joined = Leg {
                metres: whole.metres + level(curve.point(first) - self.start.at).length(),
                from: 0.0,
                ..whole
            };
            self.leg(guide, &joined)?;
        }
        let knots = &curve.knots()[..path.times.len().min(curve.knots().len())];
        for (&from, knot) in path.times.iter().zip(knots) {
            let later = path.times.partition_point(|&time| time < from + MIN_STRETCH_SECONDS);
            if let Some(next) = knots.get(later) {
                let metres = next - knot;
                let to = Some(path.times[later]);
                self.leg(guide, &Leg { metres, from, to })?;
            }
        }
        Ok(())
    }

    fn points(&self) -> Result<()> {
        let point = |guide: &'_ Guide| match &guide.kind {
            Kind::Reach(reach) if reach.carrier.is_none() => Some((reach.start, reach.position, MAX_REACH)),
            Kind::Pose(pose) => Some((pose.at, pose.place?.translation, 0.0)),
            _ => None,
        };
        let mut points: Vec<_> = self
            .request
            .guides
            .iter()
            .filter_map(|it| Some((it, point(it)?)))
            .collect();
        points.sort_by(|(_, a), (_, b)| a.0.total_cmp(&b.0));
        // A constraints file places its own start.
        let is_free = self.request.after.is_none() && points.iter().any(|(guide, _)| guide.native.is_some());
        let mut previous: Option<(f64, Vec3, f32)> = (!is_free).then_some((0.0, self.start.at, 0.0));
        for (guide, (seconds, at, reach)) in points {
            if let Some((from, before, before_reach)) = previous {
                let metres = level(at - before).length() - reach - before_reach;
                let to = Some(seconds);
                self.leg(guide, &Leg { metres, from, to })?;
            }
            previous = Some((seconds, at, reach));
        }
        Ok(())
    }

    fn leg(&self, guide: &Guide, leg: &Leg) -> Result<()> {
        let beat = self.request.frames as f32 / RATE;
        let from = leg.from as f32;
        let to = leg.to.map_or(beat, |to| (to as f32).min(beat));
        let start_speed = self.start.velocity.map(Vec3::length).filter(|_| leg.from == 0.0);
        let least = least_seconds(leg.metres, start_speed.unwrap_or(self.top_speed), self.top_speed);
        // One that begins after the beat is the solver's to report.
        if from >= beat || least <= to - from + 0.5 / RATE {
            return Ok(());
        }
        let what = format!("{} cannot be met: it asks for {:.1} m", guide.name, leg.metres);
        if leg.to.is_none_or(|to| to as f32 >= beat) && matches!(guide.kind, Kind::Path(_)) && guide.native.is_none() {
            let usual = self.usual_speed.map(|speed| from + leg.metres / speed);
            let later = leg.to.map_or("", |_| ", by an `end` that must move too,");
            return Err(too_short(&format!("{what}{later}"), self.request, from + least, usual));
        }
        Err(Error::Unsuitable(format!(
            "{what} between {} and {} s. Move it to {later} s or later: the beat must be at least {later} seconds long",
            rounded(from),
            rounded(to),
            later = tenths(from + least)
        )))
    }
}

/// Speeding up as hard as anyone can, and then going on at `top`.
fn least_seconds(metres: f32, start_speed: f32, top: f32) -> f32 {
    let metres = metres.max(0.0);
    let start = start_speed.min(top);
    let reached = (start * start + 2.0 * MAX_ACCELERATION * metres).sqrt().min(top);
    let speeding = (reached - start) / MAX_ACCELERATION;
    speeding + (metres - speeding * start.midpoint(reached)) / top
}
