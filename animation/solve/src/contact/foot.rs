//! Where one foot should be in every frame.
//!
//! Each step pins a correction on the planted frames and lets it fade smoothly through the others.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::tracks::{Labels, Point, Tracks};
use crate::body::{Body, FootPose, Sole};
use crate::rotation::{angle_between, arc, log, twist_angle};
use crate::smooth::{average, ease, quantile, runs, through_pins};

const TURN_FADE_SECONDS: f32 = 0.045;
const SHIFT_FADE_SECONDS: f32 = 0.07;
/// How far a rolling sole may press into the floor, in metres. A real shoe gives as much.
const GIVE: f32 = 0.001;
/// A foot whose up axis is lower than this lies on its side or its instep, and has no flat pose near it.
const UPRIGHT: f32 = 0.15;

pub(super) fn goals(body: &Body, tracks: &Tracks, labels: &Labels, side: usize) -> Vec<FootPose> {
    let heel = labels.of(Point::heel(side));
    let toe = labels.of(Point::toe(side));
    let mut foot = Foot {
        sole: &body.soles[side],
        heel,
        toe,
        fps: tracks.fps,
        poses: tracks.feet[side].clone(),
    };
    foot.hold_flat();
    foot.level_rolls();
    foot.lay_toes();
    foot.spare_swings(0.03 * body.leg_length);
    foot.place();
    foot.poses
}

struct Foot<'a> {
    sole: &'a Sole,
    heel: &'a [bool],
    toe: &'a [bool],
    fps: f32,
    poses: Vec<FootPose>,
}

/// The flat foot that points the same way.
pub(crate) fn flattened(turn: Quat) -> Quat {
    Quat::from_rotation_y(twist_angle(turn, Vec3::Y))
}

/// Carries pinned corrections into the frames around them. Their jitter, which is capture noise, dies out at once.
fn faded(pins: &[Option<Vec3>], fade_frames: f32) -> Vec<Vec3> {
    let mut trends = pins.to_vec();
    for run in runs(pins.len(), |frame| pins[frame].is_some()) {
        let values: Vec<Vec3> = pins[run.clone()].iter().flatten().copied().collect();
        trends[run]
            .iter_mut()
            .zip(average(&values, (0.45 * fade_frames).floor()))
            .for_each(|(pin, trend)| *pin = Some(trend));
    }
    let jitter: Vec<Option<Vec3>> = pins
        .iter()
        .zip(&trends)
        .map(|(pin, trend)| Some((*pin)? - (*trend)?))
        .collect();
    let parts = through_pins(&trends, fade_frames)
        .into_iter()
        .zip(through_pins(&jitter, 0.15 * fade_frames));
    parts
        .zip(pins)
        .map(|((trend, jitter), pin)| pin.unwrap_or(trend + jitter))
        .collect()
}

impl Foot<'_> {
    fn runs(&self, holds: impl Fn(bool, bool) -> bool) -> Vec<Range<usize>> {
        runs(self.poses.len(), |frame| holds(self.heel[frame], self.toe[frame]))
    }

    /// The turns that take each frame's `actual` rotation to the `wanted` one, faded through frames that want none.
    fn spread(&self, wanted: &[Option<Quat>], actual: impl Fn(&FootPose) -> Quat) -> Vec<Quat> {
        let pin =
            |(wanted, pose): (&Option<Quat>, &FootPose)| wanted.map(|wanted| log(wanted * actual(pose).conjugate()));
        let pins: Vec<Option<Vec3>> = wanted.iter().zip(&self.poses).map(pin).collect();
        faded(&pins, TURN_FADE_SECONDS * self.fps)
            .into_iter()
            .map(Quat::from_scaled_axis)
            .collect()
    }

    fn turn_to(&mut self, wanted: &[Option<Quat>]) {
        for (turn, pose) in self.spread(wanted, |pose| pose.turn).into_iter().zip(&mut self.poses) {
            pose.turn = turn * pose.turn;
            pose.toe_turn = turn * pose.toe_turn;
        }
    }

    /// With both heel and toe planted the foot cannot turn. It lies flat, unless it is clearly held at a tilt.
    fn hold_flat(&mut self) {
        let mut wanted = vec![None; self.poses.len()];
        for run in self.runs(|heel, toe| heel && toe) {
            let middle = self.poses[run.start.midpoint(run.end - 1)].turn;
            let away = |pose: &FootPose| log(pose.turn * middle.conjugate());
            let median = |axis: usize| {
                quantile(self.poses[run.clone()].iter().map(|pose| away(pose)[axis]), 0.5).unwrap_or_default()
            };
            let usual = Quat::from_scaled_axis(Vec3::from_array([0, 1, 2].map(median))) * middle;
            let tilt_degrees = angle_between(usual * Vec3::Y, Vec3::Y).to_degrees();
            wanted[run].fill(Some(flattened(usual).slerp(usual, ease((tilt_degrees - 12.0) / 8.0))));
        }
        self.turn_to(&wanted);
    }

    /// A foot that rolls over one planted point keeps its sides level, and pitches only as far as its sole allows.
    fn level_rolls(&mut self) {
        let mut wanted: Vec<Option<Quat>> = vec![None; self.poses.len()];
        self.runs(|heel, toe| heel && toe)
            .into_iter()
            .flatten()
            .for_each(|frame| wanted[frame] = Some(self.poses[frame].turn));
        for run in [self.runs(|heel, toe| heel && !toe), self.runs(|heel, toe| toe && !heel)].concat() {
            // A foot that rests steeply on its heel for long keeps its pitch, and the ankle rises instead.
            let is_shallow = self.poses[run.clone()]
                .iter()
                .all(|pose| (pose.turn * Vec3::Y).y > 0.94);
            let toes_up = self.poses[run.clone()]
                .iter()
                .any(|pose| (pose.turn * Vec3::Z).y > 0.25);
            let may_flatten = if self.toe[run.start] {
                !toes_up
            } else {
                is_shallow || run.len() as f32 <= 0.2 * self.fps
            };
            // A foot held on pointe trembles, and must not be flattened and released with each tremble.
            let ups: Vec<f32> = self.poses[run.clone()]
                .iter()
                .map(|pose| (pose.turn * Vec3::Y).y)
                .collect();
            let steadying = if run.len() as f32 > 0.4 * self.fps {
                0.25 * self.fps
            } else {
                0.0
            };
            for (frame, up) in run.clone().zip(average(&ups, steadying)) {
                let turn = self.poses[frame].turn;
                let sideways = turn * Quat::from_rotation_y(self.sole.yaw) * Vec3::X;
                let trust = ease((up - UPRIGHT) / 0.45) * ease((0.7 - sideways.y.abs()) / 0.4);
                let level = Quat::IDENTITY.slerp(arc(sideways, sideways.with_y(0.0)), trust) * turn;
                let share = f32::from(may_flatten) * ease((up - UPRIGHT) / 0.35);
                let level = if share > 0.0 {
                    level.slerp(self.unsunk(level, frame), share)
                } else {
                    level
                };
                let edged = self.edged(&run, frame);
                wanted[frame] = Some(if edged > 0.0 { level.slerp(turn, edged) } else { level });
            }
        }
        self.turn_to(&wanted);
    }

    /// How much a frame of a roll belongs to a stance on the foot's edge just before or after it, which is not levelled.
    fn edged(&self, roll: &Range<usize>, frame: usize) -> f32 {
        let is_held = |&next: &usize| next < self.poses.len() && self.heel[next] && self.toe[next];
        let share = |next: usize| {
            let sideways = self.poses[next].turn * Quat::from_rotation_y(self.sole.yaw) * Vec3::X;
            ease((sideways.y.abs() - 0.25) / 0.2) * (1.0 - ease(frame.abs_diff(next) as f32 / (0.25 * self.fps)))
        };
        [roll.start.wrapping_sub(1), roll.end]
            .into_iter()
            .filter(is_held)
            .map(share)
            .fold(0.0, f32::max)
    }

    /// As much of the tilt of `turn` as leaves the sole above the floor, pivoting about the ball or the ankle.
    fn unsunk(&self, turn: Quat, frame: usize) -> Quat {
        let flat = flattened(turn);
        let on_toe = self.toe[frame];
        let clears = |turn: Quat| {
            let toe_turn = if on_toe && self.sole.bends { flat } else { turn };
            // The shin's pull on the skin is left to the height of the whole stance.
            let pose = FootPose {
                ankle: Vec3::Y * self.sole.depth,
                turn,
                toe_turn,
                shin_turn: turn,
            };
            self.sole.lowest(&pose) - if on_toe { self.sole.ball_height(&pose) } else { 0.0 } >= -GIVE
        };
        if clears(turn) {
            return turn;
        }
        let share = (1..=10).fold(0.0, |share: f32, step| {
            let more = share + 0.5_f32.powi(step);
            if clears(flat.slerp(turn, more)) { more } else { share }
        });
        flat.slerp(turn, share)
    }

    /// Planted toes lie on the floor while the heel rises behind them, and no standing foot's toes point into it.
    fn lay_toes(&mut self) {
        let wanted = |(frame, pose): (usize, &FootPose)| {
            let upright = ease(((pose.turn * Vec3::Y).y + 0.3) / 0.3) * ease(1.0 - (pose.turn * Vec3::Z).y / 0.15);
            let digs = self.heel[frame] && (pose.toe_turn * Vec3::Z).y < (pose.turn * Vec3::Z).y.min(0.0) + 1e-3;
            ((self.toe[frame] || digs) && self.sole.bends).then(|| pose.turn.slerp(flattened(pose.turn), upright))
        };
        let wanted: Vec<Option<Quat>> = self.poses.iter().enumerate().map(wanted).collect();
        for (turn, pose) in self
            .spread(&wanted, |pose| pose.toe_turn)
            .into_iter()
            .zip(&mut self.poses)
        {
            pose.toe_turn = turn * pose.toe_turn;
        }
    }

    /// The height of the sole's lowest point in every frame.
    fn lowest(&self) -> Vec<f32> {
        self.poses.iter().map(|pose| self.sole.lowest(pose)).collect()
    }

    fn stance_pins(&self, lowest: &[f32]) -> Vec<Option<Vec3>> {
        let mut pins = vec![None; self.poses.len()];
        for stance in self.runs(|heel, toe| heel || toe) {
            let shifts = self.stance_shifts(stance.clone(), lowest);
            pins[stance]
                .iter_mut()
                .zip(shifts)
                .for_each(|(pin, shift)| *pin = Some(shift));
        }
        pins
    }

    /// A large foot that would swing deeper than `allowed` into the floor points its toes less, to spare its knee.
    fn spare_swings(&mut self, allowed: f32) {
        let lowest = self.lowest();
        let pins = self.stance_pins(&lowest);
        let shifts = faded(&pins, SHIFT_FADE_SECONDS * self.fps);
        let depth = |frame: usize| -(lowest[frame] + shifts[frame].y) - allowed;
        let mut wanted: Vec<Option<Quat>> = pins
            .iter()
            .zip(&self.poses)
            .map(|(pin, pose)| pin.map(|_| pose.turn))
            .collect();
        for dip in runs(pins.len(), |frame| pins[frame].is_none() && depth(frame) > 0.0) {
            let deepest = dip
                .clone()
                .max_by(|&a, &b| depth(a).total_cmp(&depth(b)))
                .unwrap_or(dip.start);
            let pose = self.poses[deepest];
            let from_tilt = pose.ankle.y - self.sole.depth - lowest[deepest];
            // Right after toe-off there is no time to turn the foot.
            let margin = (0.06 * self.fps).ceil() as usize;
            let has_time = pins[deepest.saturating_sub(margin)..(deepest + margin + 1).min(pins.len())]
                .iter()
                .all(Option::is_none);
            if has_time && from_tilt > 0.0 && (pose.turn * Vec3::Y).y > UPRIGHT {
                wanted[deepest] = Some(
                    pose.turn
                        .slerp(flattened(pose.turn), (depth(deepest) / from_tilt).min(0.7)),
                );
            }
        }
        self.turn_to(&wanted);
    }

    /// Pins every stance, carries the correction through the swings, and lifts whatever is left below the floor.
    fn place(&mut self) {
        let lowest = self.lowest();
        let fade = SHIFT_FADE_SECONDS * self.fps;
        let mut pins = self.stance_pins(&lowest);
        let mut shifts = faded(&pins, fade);
        // Pinning only the deepest frame of each dip, a few times over, lifts a swing in an arc and not along the floor.
        for _ in 0..6 {
            let depth = |frame: usize| -(lowest[frame] + shifts[frame].y);
            let dips = runs(pins.len(), |frame| pins[frame].is_none() && depth(frame) > GIVE / 2.0);
            if dips.is_empty() {
                break;
            }
            for dip in dips {
                let deepest = dip
                    .clone()
                    .max_by(|&a, &b| depth(a).total_cmp(&depth(b)))
                    .unwrap_or(dip.start);
                pins[deepest] = Some(shifts[deepest].with_y(-lowest[deepest]));
            }
            shifts = faded(&pins, fade);
        }
        for ((pose, shift), lowest) in self.poses.iter_mut().zip(shifts).zip(lowest) {
            pose.ankle += shift.with_y(shift.y.max(-lowest - GIVE));
        }
    }

    /// What to add to the ankle through one stance: it never slips, rests on the floor, and on average stays put.
    fn stance_shifts(&self, stance: Range<usize>, lowest: &[f32]) -> Vec<Vec3> {
        let mut shifts = vec![Vec3::ZERO];
        for frame in stance.start + 1..stance.end {
            let before = &self.poses[frame - 1];
            let now = &self.poses[frame];
            let holds = |track: &[bool]| track[frame - 1] && track[frame];
            let slip = match holds(self.heel) || !holds(self.toe) {
                true => now.ankle - before.ankle,
                false => (now.ankle - before.ankle) + (now.turn * self.sole.ball - before.turn * self.sole.ball),
            };
            shifts.push(shifts[shifts.len() - 1] - slip);
        }
        let clearance = |frame: usize| {
            let pose = &self.poses[frame];
            // A foot that is coming down on its heel already has its ankle at standing height.
            let landing = self.heel[frame] && (pose.turn * Vec3::Y).y > 0.9;
            let standing = if landing {
                pose.ankle.y - self.sole.depth
            } else {
                f32::MAX
            };
            lowest[frame].min(standing) + shifts[frame - stance.start].y
        };
        // A flat foot sets the height. A rolling one may press in a little, and raises the whole stance a little if not.
        let flat = quantile(
            stance
                .clone()
                .filter(|&frame| self.heel[frame] && self.toe[frame])
                .map(clearance),
            0.0,
        );
        let lowest = stance.clone().map(clearance).fold(f32::MAX, f32::min);
        let is_brief = stance.len() as f32 <= 0.2 * self.fps;
        let most_raised = if is_brief { 0.032 } else { 0.014 };
        let height = flat.map_or(lowest, |flat| (lowest + GIVE).clamp(flat - most_raised, flat));
        let mean = shifts.iter().sum::<Vec3>() / shifts.len() as f32;
        shifts.iter().map(|&shift| shift - mean.with_y(height)).collect()
    }
}
