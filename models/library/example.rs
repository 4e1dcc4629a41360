//! One clip, measured for walking through.

use glam::Vec3;
use kinegraph_motion::edit::is_loop;
use kinegraph_motion::guide::with_travel;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Clip, NotHumanoid, Transform, contact, resample, retarget};

use super::body;
use crate::director::{FPS, Root, Timing};

/// A difference in velocity counts as the distance that it makes in this many frames.
const VELOCITY_FRAMES: f32 = 4.0;
/// A crossing goes at least this many frames away.
pub(super) const MIN_LEAP: usize = 10;
/// Metres a joint. Two moments that differ by more cannot be crossed between unseen.
const ALIKE: f32 = 0.09;
/// Metres a second, above which a clip travels.
const TRAVELLING: f32 = 0.25;
/// A shorter clip that stays in its place is one action, unless its caption says that it goes on.
const ONE_SHOT_SECONDS: f64 = 4.0;
const GOING_ON: [&str; 5] = ["loop", "idle", "cycle", "dance", "dancing"];
/// A longer take is used up to here, since every frame is compared with every other.
const MAX_FRAMES: usize = 1800;

/// A clip as a library keeps it: on one skeleton, at the models' rate, labelled, and travelling if its feet do.
pub fn prepared(clip: &Clip) -> Result<Clip, NotHumanoid> {
    let unguided = Clip {
        guides: Vec::new(),
        ..resample(clip, FPS)
    };
    let planted = contact::plant(&retarget(&unguided, &mannequin())?)?.clip;
    retarget(&with_travel(&planted)?, body())
}

/// Where the hips, the head and the limbs are and how they move, seen from the root.
pub(super) type Features = [Vec3; 20];

pub(super) struct Example {
    pub caption: String,
    /// With the hips in the root's space.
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
}

pub(super) fn features(clip: &Clip, roots: &[Root]) -> Vec<Features> {
    let Some(humanoid) = &clip.character.humanoid else {
        return Vec::new();
    };
    let limbs = humanoid
        .arms
        .iter()
        .map(|it| it.joints())
        .chain(humanoid.legs.iter().map(|it| it.joints()));
    let joints: Vec<usize> = limbs
        .flat_map(|[_, middle, end]| [middle, end])
        .chain([humanoid.hips, humanoid.head])
        .collect();
    let worlds: Vec<Vec<Transform>> = (0..roots.len()).map(|frame| clip.pose_world(frame)).collect();
    let of_frame = |frame: usize| {
        let into = roots[frame].transform().inverse();
        let later = frame.max(1).min(roots.len() - 1);
        let at = |frame: usize, part: usize| into.transform_point(worlds[frame][joints[part / 2]].translation);
        std::array::from_fn(|part| match part % 2 {
            0 => at(frame, part),
            _ => (at(later, part) - at(later.saturating_sub(1), part)) * VELOCITY_FRAMES,
        })
    };
    (0..roots.len()).map(of_frame).collect()
}

/// In metres a joint.
pub(super) fn distance(one: &Features, other: &Features) -> f32 {
    (one.iter().zip(other).map(|(a, b)| a.distance_squared(*b)).sum::<f32>() / one.len() as f32).sqrt()
}

impl Example {
    pub fn new(clip: Clip, caption: &str) -> Self {
        let mut clip = kinegraph_motion::edit::cut(&clip, 0..=clip.frame_count().min(MAX_FRAMES) - 1);
        let seconds = clip.last_seconds();
        let travel = Root::track(&clip);
        let speed = travel.windows(2).map(|it| it[0].at.distance(it[1].at)).sum::<f32>() / seconds.max(0.1) as f32;
        let speed = if travel[0].at.distance(travel[travel.len() - 1].at) > 0.3 {
            speed
        } else {
            0.0
        };
        let goes_on = seconds > ONE_SHOT_SECONDS || caption.split(' ').any(|word| GOING_ON.contains(&word));
        // A cycle is shown three times, so that its ends are like any other moment.
        if is_loop(&clip) && (goes_on || speed > TRAVELLING) && clip.frame_count() < MAX_FRAMES / 3 {
            let again = kinegraph_motion::edit::cut(&clip, 1..=clip.frame_count() - 1);
            clip = kinegraph_motion::stitch(&[&clip, &again, &again], 0.2).unwrap_or(clip);
        }
        let roots = Root::track(&clip);
        let features = features(&clip, &roots);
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
        let crossings = returns.iter().filter(|&&it| it <= ALIKE).count();
        let timing = match () {
            () if speed > TRAVELLING && crossings > MIN_LEAP / 2 => Timing::Gait,
            () if goes_on && least < f32::MAX => Timing::Ongoing,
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
        if !matches!(timing, Timing::Event { .. }) {
            // A walk that veers a little is meant to go straight, however long it is kept up.
            let turn = (roots[roots.len() - 1].heading - roots[0].heading) / roots.len() as f32;
            steps
                .iter_mut()
                .filter(|_| turn.abs() < 0.008)
                .for_each(|step| step.heading -= turn);
        }
        for (pose, root) in clip.poses_mut().zip(&roots) {
            pose[0] = root.transform().inverse() * pose[0];
        }
        let last_crossing = returns
            .iter()
            .rposition(|&it| it <= tolerance)
            .unwrap_or(roots.len() - 1);
        let caption = caption.into();
        Self {
            caption,
            clip,
            steps,
            features,
            timing,
            speed,
            tolerance,
            last_crossing: last_crossing.min(roots.len().saturating_sub(2)),
        }
    }
}
