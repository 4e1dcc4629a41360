//! Planting any number of feet. Contact labels have room for two, so they speak of the hind pair, and the stances are
//! always read from the motion.

mod animal;
mod floor;
mod hide;
mod measure;
mod stance;

use std::ops::Range;

use glam::Vec3;

pub(crate) use self::animal::Animal;
use self::animal::Region;
pub(super) use self::measure::measure;
use self::stance::Tracks;
use super::{Planted, cycle};
use crate::smooth::{ease, eased_out, envelope, runs};
use crate::{Clip, Contacts};

/// Leg lengths: a paw nearer to the floor than the first touches it, and one that swings clears it by the second.
const TOUCHING: f32 = 0.008;
const CLEARANCE: f32 = 0.03;
const LIFT_SECONDS: f32 = 0.1;
/// The seconds over which a foot's correction dies out once it has lifted.
const FADE_SECONDS: f32 = 0.3;
/// The leg lengths by which the body sinks to let a foot stay.
const DEEPEST_DIP: f32 = 0.1;
/// A foot that cannot reach its place is let go, and the rest are planted again, this many times.
const ROUNDS: usize = 3;

/// By leg.
type Stances = Vec<Vec<Range<usize>>>;

/// A clip's feet over ground that stands still.
struct Footfalls {
    tracks: Tracks,
    floor: Vec<f32>,
    travel: Vec<Vec3>,
    stances: Stances,
}

impl Footfalls {
    fn of(animal: &Animal, clip: &Clip) -> Self {
        let mut tracks = Tracks::new(animal, clip);
        let floor = tracks.floor(animal);
        let travel = tracks.treadmill(&floor);
        for track in tracks.feet.iter_mut().chain([&mut tracks.hips]) {
            track.iter_mut().zip(&travel).for_each(|(at, travel)| *at += *travel);
        }
        let stances = (0..tracks.feet.len()).map(|leg| tracks.stances(&floor, leg)).collect();
        Self {
            tracks,
            floor,
            travel,
            stances,
        }
    }
}

fn labels(stances: &Stances, frames: usize) -> Vec<Contacts> {
    let mut labels = vec![Contacts::default(); frames];
    for (side, stances) in stances[stances.len().saturating_sub(2)..].iter().enumerate() {
        for frame in stances.iter().cloned().flatten() {
            labels[frame].heel[side] = true;
            labels[frame].toe[side] = true;
        }
    }
    labels
}

pub(super) fn label(animal: &Animal, clip: &Clip) -> Vec<Contacts> {
    labels(&Footfalls::of(animal, clip).stances, clip.frame_count())
}

/// How far an in-place clip would have travelled by each frame. All zero for a clip that travels.
pub(super) fn treadmill_travel(animal: &Animal, clip: &Clip) -> Vec<Vec3> {
    // One round of a loop is too short to show its treadmill.
    let thrice = cycle::repeated(clip, None, &animal.plan, &animal.carriers);
    let mut travel = Footfalls::of(animal, thrice.as_ref().unwrap_or(clip)).travel;
    travel.truncate(clip.frame_count());
    travel
}

/// As [`super::plant`]. With `keeps`, the feet stay where they are in the first frame, and in the last.
pub(crate) fn plant(animal: &Animal, clip: &Clip, keeps: [bool; 2]) -> Planted {
    let clip = match cycle::repeated(clip, None, &animal.plan, &animal.carriers).filter(|_| keeps == [false; 2]) {
        Some(thrice) => cycle::middle(&planted(animal, &thrice, keeps), clip, &animal.plan, &animal.carriers),
        None => planted(animal, clip, keeps),
    };
    Planted {
        clip,
        warnings: Vec::new(),
    }
}

fn planted(animal: &Animal, clip: &Clip, keeps: [bool; 2]) -> Clip {
    let Footfalls {
        tracks,
        floor,
        travel,
        mut stances,
    } = Footfalls::of(animal, clip);
    let goals = |stances: &Stances| {
        let of_leg = |leg: usize| {
            let shifts = shifts(animal, &tracks, &floor, leg, &stances[leg], keeps);
            let goal = |at: usize| tracks.feet[leg][at] + shifts[at] - travel[at] - Vec3::Y * floor[at];
            Vec::from_iter((0..tracks.len()).map(goal))
        };
        Vec::from_iter((0..stances.len()).map(of_leg))
    };
    let mut raised = clip.clone();
    raised.edit_poses(|frame, pose| {
        animal.carriers.carry(pose);
        pose[animal.plan.hips].translation.y -= floor[frame];
    });
    floor::raise(animal, &mut raised, |region| region == Region::Trunk);
    floor::drape(animal, &mut raised);
    floor::raise(animal, &mut raised, |region| !matches!(region, Region::Paw(_)));

    let mut result = raised.clone();
    for round in 1..=ROUNDS {
        let misses = reach(animal, &mut result, &goals(&stances), &stances);
        let kept = |(leg, own): (usize, &Vec<Range<usize>>)| {
            let holds = |frame: usize| misses[frame][leg] < 1e-3 * animal.plan.leg_length;
            let later = |start: usize| move |run: Range<usize>| start + run.start..start + run.end;
            let parts = |it: &Range<usize>| {
                runs(it.len(), |at| holds(it.start + at))
                    .into_iter()
                    .map(later(it.start))
            };
            Vec::from_iter(own.iter().flat_map(parts))
        };
        let kept: Stances = stances.iter().enumerate().map(kept).collect();
        if std::mem::replace(&mut stances, kept) == stances || round == ROUNDS {
            break;
        }
        result = raised.clone();
    }
    floor::drape(animal, &mut result);
    floor::raise(animal, &mut result, |_| true);
    result.edit_poses(|_, pose| animal.carriers.release(pose));
    result.contacts = Some(labels(&stances, clip.frame_count()));
    result
}

/// What holds one foot still on the floor in its stances, and clear of it between them.
fn shifts(
    animal: &Animal,
    tracks: &Tracks,
    floor: &[f32],
    leg: usize,
    stances: &[Range<usize>],
    keeps: [bool; 2],
) -> Vec<Vec3> {
    let foot = &tracks.feet[leg];
    let height = |frame: usize| tracks.soles[leg][frame] - floor[frame];
    let mut pins = vec![None; foot.len()];
    for stance in stances {
        let place = match keeps {
            [true, _] if stance.start == 0 => foot[0],
            [_, true] if stance.end == foot.len() => foot[stance.end - 1],
            _ => foot[stance.clone()].iter().sum::<Vec3>() / stance.len() as f32,
        };
        for frame in stance.clone() {
            pins[frame] = Some((place - foot[frame]).with_y(-height(frame)));
        }
    }
    let mut shifts = eased_out(&pins, |_| FADE_SECONDS * tracks.fps);
    for swing in runs(foot.len(), |frame| pins[frame].is_none()) {
        for frame in swing.clone() {
            let since = if swing.start > 0 {
                frame + 1 - swing.start
            } else {
                usize::MAX
            };
            let until = if swing.end < foot.len() {
                swing.end - frame
            } else {
                usize::MAX
            };
            let lifted = ease(since.min(until) as f32 / (LIFT_SECONDS * tracks.fps));
            let clearance = (CLEARANCE * lifted).max(1.5 * TOUCHING) * animal.plan.leg_length;
            shifts[frame].y = shifts[frame].y.max(clearance - height(frame));
        }
    }
    shifts
}

/// Puts the feet of a carried clip on their goals. Returns what each misses by, in each frame.
fn reach(animal: &Animal, clip: &mut Clip, goals: &[Vec<Vec3>], stances: &Stances) -> Vec<Vec<f32>> {
    let legs = 0..goals.len();
    let needs = clip.map_poses(|frame, pose| {
        let world = animal.carriers.to_world(pose);
        let standing = legs
            .clone()
            .filter(|&leg| stances[leg].iter().any(|it| it.contains(&frame)));
        let sinking = |leg: usize| animal.sinking(&world, leg, goals[leg][frame] - world[animal.foot(leg)].translation);
        let room = animal.low(&animal.hide.lows(&world), Region::Trunk).max(0.0);
        standing
            .map(sinking)
            .fold(0.0, f32::max)
            .min(DEEPEST_DIP * animal.plan.leg_length)
            .min(0.5 * room)
    });
    let dips = envelope(&needs, floor::EASING_SECONDS * clip.fps as f32);
    clip.edit_poses(|frame, pose| {
        pose[animal.plan.hips].translation.y -= dips[frame];
        let mut world = animal.carriers.to_world(pose);
        let place = |leg: usize| {
            let shift = goals[leg][frame] - world[animal.foot(leg)].translation;
            let miss = animal.move_foot(pose, &mut world, leg, shift);
            // Skin that the shin shares has moved less than the foot.
            let depth = -animal.sole(&animal.hide.lows(&world), &world, leg);
            if depth > 0.0 {
                animal.move_foot(pose, &mut world, leg, Vec3::Y * depth);
            }
            miss
        };
        legs.clone().map(place).collect()
    })
}
