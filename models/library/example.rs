//! One clip, measured for walking through.

use std::ops::RangeInclusive;

use glam::Vec3;
use kinegraph_motion::body::Carriers;
use kinegraph_motion::edit::cut;
use kinegraph_motion::{BodyPlan, Clip, Contacts, stitch};

use crate::director::{FPS, Root, Timing};
use crate::{Error, Result};

/// A difference in velocity counts as the distance that it makes in this many frames.
const VELOCITY_FRAMES: f32 = 4.0;
/// A crossing goes at least this many frames away.
pub(super) const MIN_LEAP: usize = 10;
/// Metres a joint. Two moments that differ by more cannot be crossed between unseen.
pub(super) const ALIKE: f32 = 0.09;
/// Metres a second, above which a clip travels. A small body needs less.
const TRAVELLING: f32 = 0.25;
/// A shorter clip that stays in its place is one action, unless its caption says that it goes on.
const ONE_SHOT_SECONDS: f64 = 4.0;
const GOING_ON: [&str; 5] = ["loop", "idle", "cycle", "dance", "dancing"];
/// A take that turns by less, in radians a frame and in all, only veers.
const VEER: f32 = 0.008;
const WIDEST_VEER: f32 = 0.8;
/// A lull lasts at least so many frames.
const LULL_FRAMES: usize = 40;
/// A stretch is lively if it lacks under this share of the liveliest one's motion.
const LIVELY: f32 = 0.6;
/// A longer take is used up to here, since every frame is compared with every other.
const MAX_FRAMES: usize = 1800;

/// A cycle is repeated for at least so many frames, so that its ends are like any other moment.
const MIN_CYCLED_FRAMES: usize = 90;

/// Where the body's landmarks are and then how they move, seen from the root, on a body of an adult's size.
pub(super) type Features = Vec<Vec3>;

pub(super) struct Example {
    pub caption: String,
    /// Carried poses, with the hips in the root's space.
    pub clip: Clip,
    /// From each frame's root to the next one's.
    pub steps: Vec<Root>,
    pub features: Vec<Features>,
    pub timing: Timing,
    /// Metres a second.
    pub speed: f32,
    /// How unlike two moments may be for a crossing, and the last frame from which there is one.
    pub tolerance: f32,
    pub last_crossing: usize,
    /// By frame: 0 if the liveliest stretch is about to begin, and 1 if nothing is. All 0 where stillness is the point.
    pub lulls: Vec<f32>,
    /// Whether it is meant to keep its heading, however long it is kept up.
    pub is_straight: bool,
}

pub(super) fn features(clip: &Clip, plan: &BodyPlan, roots: &[Root]) -> Vec<Features> {
    let places = |frame: usize| {
        let world = clip.pose_world(frame);
        Vec::from_iter(plan.landmarks.iter().map(|&joint| world[joint].translation))
    };
    let places = Vec::from_iter((0..roots.len()).map(places));
    let of_frame = |frame: usize| {
        let into = roots[frame].transform().inverse();
        let later = frame.max(1).min(roots.len() - 1);
        let steps = std::iter::zip(&places[later], &places[later.saturating_sub(1)]);
        let velocities = steps.map(|(to, from)| into.rotation * (to - from) * VELOCITY_FRAMES);
        let own = places[frame].iter().map(|&it| into.transform_point(it));
        own.chain(velocities).map(|it| it / plan.size()).collect()
    };
    (0..roots.len()).map(of_frame).collect()
}

/// How a clip that was made to loop comes round.
struct Cycle {
    last: usize,
    /// Whether its last frame is its first again.
    repeats_first: bool,
    /// Whether it is something that goes on. A bite that starts and ends at rest is not.
    goes_on: bool,
}

impl Cycle {
    fn of(clip: &Clip, plan: &BodyPlan) -> Option<Self> {
        let count = Some(clip.frame_count()).filter(|count| (4..MAX_FRAMES / 3).contains(count))?;
        let mut poses = features(clip, plan, &Root::track(clip));
        poses.iter_mut().for_each(|it| it.truncate(plan.landmarks.len()));
        let steps = Vec::from_iter(poses.windows(2).map(|it| distance(&it[0], &it[1])));
        // A last key that falls between frames is held, or reached by a short step.
        let usual = steps.iter().sum::<f32>() / steps.len() as f32;
        let is_held = steps[count - 2] < 0.2 * steps[count - 3];
        let last = count - 1 - usize::from(is_held);
        let at_ends = steps[0].midpoint(steps[last - 1]);
        let gap = distance(&poses[0], &poses[last]);
        let spread = poses.iter().map(|it| distance(it, &poses[0])).fold(0.0, f32::max);
        // What never touches the ground is flying or swimming, and cannot stop.
        let floats = (clip.contacts.as_ref()).is_some_and(|all| all.iter().all(|it| *it == Contacts::default()));
        (gap < 1.8 * at_ends.max(usual) + 0.002).then_some(Self {
            last,
            repeats_first: gap < 0.5 * at_ends + 0.002,
            goes_on: floats || spread < ALIKE || at_ends > 0.4 * usual,
        })
    }
}

/// In metres a joint.
pub(super) fn distance(one: &Features, other: &Features) -> f32 {
    (one.iter().zip(other).map(|(a, b)| a.distance_squared(*b)).sum::<f32>() / one.len() as f32).sqrt()
}

/// A long take of a kick is mostly waiting.
fn lulls(features: &[Features]) -> Vec<f32> {
    let steps = Vec::from_iter(features.windows(2).map(|it| distance(&it[0], &it[1])));
    let ahead = |frame: usize| {
        let start = frame.min(steps.len().saturating_sub(LULL_FRAMES));
        steps[start..].iter().take(LULL_FRAMES).sum::<f32>()
    };
    let most = (0..features.len()).map(ahead).fold(f32::EPSILON, f32::max);
    (0..features.len()).map(|frame| 1.0 - ahead(frame) / most).collect()
}

impl Example {
    pub fn is_event(&self) -> bool {
        matches!(self.timing, Timing::Event { .. })
    }

    pub fn new(clip: &Clip, caption: &str) -> Result<Self> {
        let whole = Self::measured(clip, caption, false)?;
        match whole.single_action() {
            Some(frames) => Self::measured(&cut(clip, frames), caption, true),
            None => Ok(whole),
        }
    }

    /// The lively frames of a long take that never comes back from its liveliest. Keeping it up would only wait.
    fn single_action(&self) -> Option<RangeInclusive<usize>> {
        let liveliest = self.lulls.iter().position(|&it| it <= 0.0)?;
        let is_lively = |lull: &f32| *lull < LIVELY;
        let first = self.lulls.iter().position(is_lively)?;
        let last = (self.lulls.iter().rposition(is_lively)? + LULL_FRAMES).min(self.lulls.len() - 1);
        let waits = !self.lulls.iter().all(is_lively);
        (self.timing == Timing::Ongoing && waits && liveliest + LULL_FRAMES / 2 > self.last_crossing)
            .then_some(first..=last)
    }

    fn measured(clip: &Clip, caption: &str, is_once: bool) -> Result<Self> {
        let plan = clip.character.body_plan()?;
        let mut clip = cut(clip, 0..=clip.frame_count().min(MAX_FRAMES) - 1);
        let seconds = clip.last_seconds();
        let travel = Root::track(&clip);
        let speed = travel.windows(2).map(|it| it[0].at.distance(it[1].at)).sum::<f32>() / seconds.max(0.1) as f32;
        let speed = if travel[0].at.distance(travel[travel.len() - 1].at) > 0.3 * plan.size().min(1.0) {
            speed
        } else {
            0.0
        };
        let is_said_to_go_on = caption.split(' ').any(|word| GOING_ON.contains(&word));
        let goes_on = seconds > ONE_SHOT_SECONDS || is_said_to_go_on;
        let cycle = Cycle::of(&clip, &plan).filter(|_| !is_once);
        let goes_on = goes_on || cycle.as_ref().is_some_and(|it| it.goes_on);
        if let Some(cycle) = cycle.filter(|_| goes_on || speed > TRAVELLING * plan.size().min(1.0)) {
            clip = cut(&clip, 0..=cycle.last);
            let again = cut(&clip, usize::from(cycle.repeats_first)..=clip.frame_count() - 1);
            let mut rounds = vec![&again; MIN_CYCLED_FRAMES.div_ceil(again.frame_count()).max(3)];
            rounds[0] = &clip;
            clip = stitch(&rounds, 0.2).map_err(|why| Error::Unsuitable(why.to_string()))?;
        }
        let roots = Root::track(&clip);
        let features = features(&clip, &plan, &roots);
        let nearest = |frame: usize| {
            let earlier = features[..frame.saturating_sub(2 * MIN_LEAP).max(1).min(frame)].iter();
            earlier
                .filter(|_| frame > 2 * MIN_LEAP)
                .map(|it| distance(it, &features[frame]))
                .fold(f32::MAX, f32::min)
        };
        let returns: Vec<f32> = (0..features.len()).map(nearest).collect();
        let least = returns.iter().copied().fold(f32::MAX, f32::min);
        let tolerance = (1.5 * least + 0.025).min(least.max(ALIKE));
        // A take that waits, runs up and kicks repeats only its waiting, and is no gait.
        let is_under_way = |frame: usize| {
            let [from, to] = [frame.saturating_sub(MIN_LEAP), frame].map(|it| roots[it].at);
            from.distance(to) * FPS as f32 / MIN_LEAP as f32 > 0.5 * speed
        };
        let crossings = (0..roots.len())
            .filter(|&frame| returns[frame] <= ALIKE && is_under_way(frame))
            .count();
        let timing = match () {
            () if !is_once && speed > TRAVELLING * plan.size().min(1.0) && crossings > MIN_LEAP / 2 => Timing::Gait,
            () if !is_once && goes_on && least < f32::MAX => Timing::Ongoing,
            () => Timing::Event {
                seconds: seconds as f32,
            },
        };
        let step = |frame: usize| {
            let [from, to] = [frame, frame + 1].map(|it| roots[it.min(roots.len() - 1)]);
            Root::new(
                from.transform().inverse().transform_point(to.at),
                to.heading - from.heading,
            )
        };
        let mut steps: Vec<Root> = (0..roots.len()).map(step).collect();
        let turn = (roots[roots.len() - 1].heading - roots[0].heading) / roots.len() as f32;
        let is_level = !matches!(timing, Timing::Event { .. }) && turn.abs() < VEER;
        if is_level {
            steps.iter_mut().for_each(|step| step.heading -= turn);
        }
        let is_straight = is_level
            && roots
                .iter()
                .all(|it| (it.heading - roots[0].heading).abs() < WIDEST_VEER);
        let lulls = match seconds > ONE_SHOT_SECONDS && !is_said_to_go_on {
            true => lulls(&features),
            false => vec![0.0; features.len()],
        };
        let character = clip.character.clone();
        let carriers = Carriers::new(&character);
        for (pose, root) in clip.poses_mut().zip(&roots) {
            carriers.carry(pose);
            pose[plan.hips] = root.transform().inverse() * pose[plan.hips];
        }
        let last_crossing = returns
            .iter()
            .rposition(|&it| it <= tolerance)
            .unwrap_or(roots.len() - 1);
        let caption = caption.into();
        Ok(Self {
            caption,
            clip,
            steps,
            features,
            timing,
            speed,
            tolerance,
            last_crossing: last_crossing.min(roots.len().saturating_sub(2)),
            lulls,
            is_straight,
        })
    }
}
