//! Cutting a cycle out of a clip and closing it.

mod feet;
mod gait;
mod search;

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};

pub use self::gait::Gait;
use self::search::Match;
use super::EditError;
use super::check::is_seamless;
use super::pose::{below, gap, place};
use super::seam::{repeated, stride};
use super::trim::cut;
use crate::inertialize::{PoseOffset, extrapolate};
use crate::rotation::log;
use crate::{Beat, BodyPlan, Character, Clip, Contacts, Transform, contact};

/// The seam's error fades over this long on each side, or over half the cycle if that is shorter.
const BLEND_SECONDS: f32 = 0.4;
/// A cycle that turns by fewer radians than this is taken to go straight.
const MIN_TURN: f32 = 0.3;
/// A cycle that travels fewer leg lengths than this is taken to stay where it is.
const MIN_TRAVEL: f32 = 0.15;

/// Which cycle to look for.
#[derive(Clone, Copy, Debug)]
pub struct LoopOptions {
    /// The shortest period.
    pub min_seconds: f64,
    /// The longest period.
    pub max_seconds: f64,
    /// How many times the result plays the cycle.
    pub cycles: usize,
    /// What to make of it.
    pub gait: Gait,
}

impl Default for LoopOptions {
    fn default() -> Self {
        Self {
            min_seconds: 0.4,
            max_seconds: 15.0,
            cycles: 1,
            gait: Gait::default(),
        }
    }
}

/// A closed loop, and where it came from.
#[derive(Clone, Debug)]
pub struct Looped {
    /// Its last frame is its first again, moved on by the stride.
    pub clip: Clip,
    /// The input's frames at the two ends of the cycle.
    pub source_frames: [usize; 2],
    /// What the user should look at.
    pub warnings: Vec<String>,
}

/// Finds the clip's cycle, and closes its pose, velocity and foot phase with the feet planted.
///
/// A cycle that travels keeps its stride and starts where the clip did. One that does not stays where it was.
pub fn make_loop(clip: &Clip, options: &LoopOptions) -> Result<Looped, EditError> {
    let plan = &clip.character.body_plan()?;
    let shortest = ((options.min_seconds * clip.fps - 1e-6).ceil() as usize).max(3);
    if clip.frame_count() <= shortest {
        let seconds = clip.last_seconds();
        return Err(EditError::NoCycle(format!(
            "it lasts {seconds:.2} s; give a longer clip, or lower `min_seconds`"
        )));
    }
    let labels = contact::label(clip)?;
    let periods = shortest..=((options.max_seconds * clip.fps + 1e-6) as usize).max(shortest);
    let ([first, last], found) = search::find(clip, plan, &labels, periods, options.gait.seconds)
        .ok_or(EditError::NoCycle("nothing in it moves".into()))?;
    let mut warnings = match found {
        Match::Good => Vec::new(),
        Match::Minor => vec![format!(
            "frames {first} to {last} loop, but leave out the clip's largest movement"
        )],
        Match::Poor => {
            vec![format!(
                "the clip never repeats a pose; frames {first} and {last} were nearest, and are blended"
            )]
        }
    };

    let mut cycle = cut(clip, first..=last);
    cycle.contacts = Some(closed_labels(&labels[first..=last]));
    let repeat = Repeat::of(&cycle, plan);
    if first > 0 || last + 1 < clip.frame_count() || !is_seamless(clip, plan) {
        repeat.close(&mut cycle, clip, first);
    }
    // Closing drags planted feet. A clip that loops is planted round and round, so the seam stays closed.
    let mut planted = contact::plant(&repeat.tile(&cycle, 1))?;
    let is_fitted = options.gait != Gait::default();
    if is_fitted {
        let fitted = gait::fit(&planted.clip, &options.gait)?;
        planted = contact::plant(&Repeat::of(&fitted, plan).tile(&fitted, 1))?;
    }
    let repeat = if is_fitted {
        Repeat::of(&planted.clip, plan)
    } else {
        repeat
    };
    let cycle = planted.clip;
    warnings.extend(planted.warnings);

    let hips = |clip: &Clip| {
        clip.character
            .skeleton
            .joint_world(clip.pose(0), plan.hips)
            .translation
            .with_y(0.0)
    };
    let start = if is_fitted { Vec3::ZERO } else { hips(clip) };
    let back = Transform::new(start - hips(&cycle), Quat::IDENTITY);
    let mut looped = repeat.tile(&cycle, options.cycles.max(1));
    if repeat.travels || is_fitted {
        looped
            .poses_mut()
            .for_each(|pose| pose.copy_from_slice(&repeat.moved(pose, back)));
        looped.guides = looped.guides.iter().map(|guide| guide.moved(back)).collect();
    }
    Ok(Looped {
        clip: looped,
        source_frames: [first, last],
        warnings,
    })
}

/// The shared frame has a point planted only if both ends do.
fn closed_labels(labels: &[Contacts]) -> Vec<Contacts> {
    let mut labels = labels.to_vec();
    let last = labels.len() - 1;
    for side in 0..2 {
        labels[0].heel[side] &= labels[last].heel[side];
        labels[0].toe[side] &= labels[last].toe[side];
    }
    labels[last] = labels[0];
    labels
}

/// How one cycle leads to the next.
struct Repeat {
    character: Arc<Character>,
    stride: Transform,
    travels: bool,
    /// The joints that take the stride: the hips, and those outside the body that go along with them.
    carriers: Vec<bool>,
}

impl Repeat {
    fn of(cycle: &Clip, plan: &BodyPlan) -> Self {
        let first = cycle.pose_world(0);
        let last = cycle.pose_world(cycle.frame_count() - 1);
        let from = first[plan.hips].translation.with_y(0.0);
        let to = last[plan.hips].translation.with_y(0.0);
        let labels = cycle.contacts.as_deref().unwrap_or_default();
        let stays_down = |side: usize| labels.iter().all(|label| label.heel[side] || label.toe[side]);
        let steps = !(stays_down(0) && stays_down(1));
        let leg = plan.leg_length;
        let turn = Some(stride(cycle).rotation)
            .filter(|&turn| steps && log(turn).length() > MIN_TURN)
            .unwrap_or_default();
        let travels = from.distance(to) > MIN_TRAVEL * leg * if steps { 1.0 } else { 3.0 };
        let stride = Transform::new(if travels { to } else { from } - turn * from, turn);

        let miss = |a, b| (Vec2::from(gap(a, b)) / Vec2::new(leg, 1.0)).length();
        let goes_along = |joint: usize| miss(stride * first[joint], last[joint]) < miss(first[joint], last[joint]);
        let in_body = below(&cycle.character.skeleton, plan.hips);
        let is_carrier = |joint: usize| joint == plan.hips || (!in_body[joint] && goes_along(joint));
        let carriers: Vec<bool> = (0..first.len()).map(is_carrier).collect();
        Self {
            character: cycle.character.clone(),
            stride,
            travels,
            carriers,
        }
    }

    /// A pose with its body moved in world space.
    fn moved(&self, pose: &[Transform], by: Transform) -> Vec<Transform> {
        let skeleton = &self.character.skeleton;
        let mut moved = pose.to_vec();
        let world = skeleton.to_world(pose);
        let is_inherited = |joint: usize| {
            skeleton.joints[joint]
                .parent
                .is_some_and(|parent| self.carriers[parent])
        };
        place(skeleton, &mut moved, |joint| {
            (self.carriers[joint] && !is_inherited(joint)).then(|| by * world[joint])
        });
        moved
    }

    /// Makes the two ends of `cycle` meet half way in pose and velocity. It was cut from `source` at `first`.
    fn close(&self, cycle: &mut Clip, source: &Clip, first: usize) {
        let period = cycle.frame_count() - 1;
        let step = 1.0 / cycle.fps as f32;
        let last = first + period;
        let pair = |frame: usize, other: usize| [source.pose(frame).to_vec(), source.pose(other).to_vec()];
        // Velocities are compared over the same step of the cycle, wherever the source has it at both ends.
        let (start, end, signed_step) = if last + 1 < source.frame_count() {
            (pair(first, first + 1), pair(last, last + 1), step)
        } else if first > 0 {
            (pair(first, first - 1), pair(last, last - 1), -step)
        } else {
            let beyond = extrapolate(source.pose(last - 1), source.pose(last), 1.0);
            (pair(first, first + 1), [source.pose(last).to_vec(), beyond], step)
        };
        let offset = |wanted: &[Vec<Transform>; 2], by: Transform, actual: &[Vec<Transform>; 2]| {
            let wanted = wanted.each_ref().map(|pose| self.moved(pose, by));
            PoseOffset::between([&wanted[0], &wanted[1]], [&actual[0], &actual[1]], signed_step)
        };
        let at_start = offset(&end, self.stride.inverse(), &start);
        let at_end = offset(&start, self.stride, &end);
        let blend_seconds = BLEND_SECONDS.min(period as f32 * step / 2.0);
        for (frame, pose) in cycle.poses_mut().enumerate() {
            at_start.apply(pose, frame as f32 * step, blend_seconds, 0.5);
            at_end.apply(pose, -((period - frame) as f32) * step, blend_seconds, 0.5);
        }
    }

    /// The cycle played `count` times, with each shared frame once.
    fn tile(&self, cycle: &Clip, count: usize) -> Clip {
        let period = cycle.frame_count() - 1;
        let frames = || 0..=count * period;
        let pose = |frame: usize| {
            self.moved(
                cycle.pose(frame % period),
                repeated(self.stride, (frame / period) as isize),
            )
        };
        let mut beats: Vec<Beat> = Vec::new();
        for (lap, beat) in (0..count).flat_map(|lap| cycle.beats.iter().map(move |beat| (lap, beat))) {
            let end = if lap + 1 < count {
                beat.end.min(period)
            } else {
                beat.end
            };
            let start = lap * period + beat.start;
            let end = lap * period + end;
            match beats.last_mut() {
                Some(before) if before.name == beat.name && before.end == start => before.end = end,
                _ => beats.push(Beat::new(beat.name.clone(), start..end)),
            }
        }
        let mut tiled = Clip {
            contacts: cycle
                .contacts
                .as_ref()
                .map(|labels| frames().map(|frame| labels[frame % period]).collect()),
            beats,
            ..Clip::new(cycle.character.clone(), cycle.fps, frames().flat_map(pose).collect())
        };
        for lap in 0..count {
            let seconds = (lap * period) as f64 / cycle.fps;
            let by = repeated(self.stride, lap as isize);
            tiled
                .guides
                .extend(cycle.guides.iter().map(|guide| guide.moved(by).delayed(seconds, cycle)));
            tiled.style.append(seconds, &cycle.style);
            tiled.marks.append(seconds, &cycle.marks);
        }
        tiled
    }
}
