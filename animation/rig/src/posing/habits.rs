//! What a body does about gravity, which a prior on joint angles cannot know: it stays on its feet and over them,
//! keeps its trunk and head up, and lets its arms hang. Each habit is met by the pose that a drag starts from.

use glam::DVec3;
use kinegraph_motion::Humanoid;
use kinegraph_motion::smooth::ease;
use kinegraph_motion::whole_body::{Goal, Model, Placed, Target, weighted_sum};

// These were set by eye, on reaches, crouches, leans and steps.
const FRICTION: f64 = 1_500.0;
const FRICTION_FADE: f64 = 0.15;
const BALANCE_STIFFNESS: f64 = 8_000.0;
const BALANCE_FORCE: f64 = 900.0;
/// How stiffly the pelvis, the chest and the head resist tilting.
const UPRIGHT: [f64; 3] = [50.0, 40.0, 20.0];
/// How stiffly they resist turning or leaning sideways.
const SQUARE: [f64; 3] = [100.0, 60.0, 20.0];
const HANGING: f64 = 30.0;
/// Radians of knee bend for each metre that the trunk must come down.
const SQUAT: f64 = 3.2;
const KNEE_LIFT: f64 = 3.0;

pub(super) struct Habits {
    start: Placed,
    /// Those that stay the same throughout the drag.
    constant: Vec<Goal>,
    /// Each link's share of the body's weight.
    masses: Vec<f64>,
    /// The links of each knee and ankle.
    legs: [[usize; 2]; 2],
    /// The links whose position a pin or the drag decides. The dragged one is first.
    led: Vec<usize>,
    /// The lowest that the dragged link comes while the trunk stays where it is.
    lowest: f64,
}

impl Habits {
    pub fn new(model: &Model, humanoid: &Humanoid, start: Placed, led: Vec<usize>) -> Self {
        let [hips, chest, head] = [humanoid.hips, humanoid.chest(), humanoid.head].map(|joint| model.link(joint));
        let mut masses = vec![0.0; model.links.len()];
        [(hips, 0.17), (chest, 0.25), (head, 0.12)]
            .into_iter()
            .for_each(|(link, mass)| masses[link] += mass);
        let keep = |link: usize, own: DVec3, stiffness| {
            Goal::habit(Target::Direction(link, own, start.turns[link] * own), stiffness)
        };
        let trunk = [hips, chest, head].into_iter().zip(UPRIGHT).zip(SQUARE);
        let both = |((link, upright), square)| [keep(link, DVec3::Y, upright), keep(link, DVec3::X, square)];
        let mut constant: Vec<Goal> = trunk.flat_map(both).collect();
        let bone = |from: usize, to: usize| start.positions[to] - start.positions[from];
        let hang = |link: usize, end: usize| {
            let direction = bone(link, end).normalize_or_zero();
            keep(
                link,
                start.turns[link].conjugate() * direction,
                HANGING * (-direction.y).max(0.2),
            )
        };
        let mut lowest = start.positions[led[0]].y;
        for (arm, leg) in humanoid.arms.iter().zip(&humanoid.legs) {
            let [shoulder, elbow, hand] = arm.joints().map(|joint| model.link(joint));
            let [hip, knee, ankle] = leg.joints().map(|joint| model.link(joint));
            // A free limb with weight at its end would be swung out to balance the body.
            [(shoulder, 0.08), (hip, 0.1), (knee, 0.05)]
                .into_iter()
                .for_each(|(link, mass)| masses[link] += mass);
            if !led.contains(&elbow) && !led.contains(&hand) {
                constant.push(hang(shoulder, elbow));
            }
            if led[0] == knee && !led.contains(&ankle) {
                constant.push(hang(knee, ankle));
            }
            if led[0] == elbow || led[0] == hand {
                lowest = start.positions[shoulder].y - bone(shoulder, elbow).length() - bone(elbow, led[0]).length();
            } else if led[0] == knee || led[0] == ankle {
                lowest = f64::MIN;
            }
        }
        let legs = humanoid
            .legs
            .each_ref()
            .map(|leg| [leg.lower, leg.foot].map(|joint| model.link(joint)));
        Self {
            start,
            constant,
            masses,
            legs,
            led,
            lowest,
        }
    }

    /// `start`, with the squat that goes with taking the dragged link down to `goal`. Without it a straight leg would
    /// hold like a prop, and then buckle at once.
    pub fn squatted(&self, model: &Model, start: &[f64], goal: DVec3) -> Vec<f64> {
        let bend = SQUAT * (self.lowest - goal.y).clamp(0.0, 1.0);
        let [left, right] = self.legs.map(|[knee, _]| model.links[knee].first);
        let with_knees = |variable: usize| model.covariance[(left, variable)] + model.covariance[(right, variable)];
        let bent = |(variable, start): (usize, &f64)| start + bend * with_knees(variable) / with_knees(left);
        start.iter().enumerate().map(bent).collect()
    }

    /// The habits when the dragged link is asked to be at `goal`. Pins or the drag decide the rotation of `turned`.
    pub fn goals(&self, goal: DVec3, turned: &[usize]) -> Vec<Goal> {
        let mut goals = self.constant.clone();
        let start = &self.start;
        let standing = self.standing(goal.y - start.positions[self.led[0]].y);
        for (&[_, ankle], share) in self.legs.iter().zip(standing).filter(|(_, share)| *share > 0.0) {
            let position = (!self.led.contains(&ankle)).then(|| Target::Position(ankle, start.positions[ankle]));
            let turn = (!turned.contains(&ankle)).then(|| Target::Turn(ankle, start.turns[ankle]));
            // Cubed, because the force that a lifted foot should ignore is a tiny part of the whole.
            let friction = |target| Goal {
                fade: FRICTION_FADE,
                ..Goal::firm(target, FRICTION * share.powi(3))
            };
            goals.extend(position.into_iter().chain(turn).map(friction));
        }
        let at_first = weighted_sum(&self.over_feet(self.standing(0.0)), start);
        let balance = Goal::firm(Target::Balance(self.over_feet(standing), at_first), BALANCE_FORCE);
        goals.push(Goal {
            stiffness: BALANCE_STIFFNESS,
            ..balance
        });
        goals
    }

    /// How far each foot is on the ground, from 0 to 1, when the dragged link has risen by `lift`.
    fn standing(&self, lift: f64) -> [f64; 2] {
        let height = |leg: [usize; 2]| self.start.positions[leg[1]].y;
        let floor = height(self.legs[0]).min(height(self.legs[1]));
        let easing = |above: f64| f64::from(1.0 - ease((above as f32 - 0.02) / 0.15));
        self.legs
            .map(|leg| match leg.iter().position(|&link| link == self.led[0]) {
                // A knee rises little at first, as it swings forwards.
                Some(0) => easing(height(leg) - floor + KNEE_LIFT * lift),
                Some(_) => easing(height(leg) - floor + lift),
                // A foot that was only lightly held would stick, and then snap free.
                None => easing(height(leg) - floor).round(),
            })
    }

    /// The shares that measure the centre of mass from between the standing feet.
    fn over_feet(&self, standing: [f64; 2]) -> Vec<f64> {
        let mut shares = self.masses.clone();
        let loads = standing.map(|share| share + 1e-6);
        self.legs
            .iter()
            .zip(loads)
            .for_each(|(leg, load)| shares[leg[1]] -= load / (loads[0] + loads[1]));
        shares
    }
}
