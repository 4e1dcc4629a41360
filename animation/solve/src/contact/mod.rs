//! Finding when the feet are planted, and making them so.

mod arms;
pub(crate) mod creature;
mod cycle;
mod edited;
mod foot;
mod footing;
mod ground;
mod knees;
mod label;
mod legs;
mod measure;
mod shins;
mod support;
mod tracks;
mod treadmill;

use creature::Animal;
pub use edited::{Footprint, follow_edit, footprints, release_moved_feet};
pub(crate) use foot::flattened;
pub(crate) use footing::{FootPin, Footing};
use glam::Vec3;
pub use measure::{Measures, Worst, measure, measure_in_place};
use tracks::{Labels, Point, Tracks};

use crate::body::Body;
use crate::smooth::envelope;
use crate::{Character, Clip, Contacts, NotHumanoid, Side, Transform, guide};

/// What [`plant`] made.
#[derive(Clone, Debug)]
pub struct Planted {
    /// It carries the labels that were planted.
    pub clip: Clip,
    /// What could not be planted, with its frames.
    pub warnings: Vec<String>,
}

/// The clip's own contact labels, or if it has none, labels detected from the speed and height of its feet.
pub fn label(clip: &Clip) -> Result<Vec<Contacts>, NotHumanoid> {
    match &clip.contacts {
        Some(contacts) => Ok(contacts.clone()),
        None if let Some(animal) = Animal::of(&clip.character) => Ok(creature::label(&animal, clip)),
        None => Ok(detect(clip, &Body::of_clip(clip)?)),
    }
}

pub(crate) fn detect(clip: &Clip, body: &Body) -> Vec<Contacts> {
    label::detect(body, &Tracks::new(clip, body)).to_contacts()
}

/// The height of the clip's own ground in each frame.
pub(crate) fn ground(clip: &Clip, body: &Body, labels: &[Contacts]) -> Vec<f32> {
    ground::under_contacts(body, &Tracks::new(clip, body), &Labels::new(labels))
}

/// Puts the ground on y = 0, holds planted heels and toes still on it, and keeps the whole body above it.
///
/// While a heel is planted its ankle joint is still, and while a toe is planted so is the ball joint. In an in-place
/// clip they move at the speed of the ground instead. A clip that loops still loops.
pub fn plant(clip: &Clip) -> Result<Planted, NotHumanoid> {
    if let Some(animal) = Animal::of(&clip.character) {
        return Ok(creature::plant(&animal, clip, [false; 2]));
    }
    let body = Body::of_clip(clip)?;
    Ok(plant_on(labelled(clip, &body), &body, None))
}

/// The clip with the labels to plant: its own or detected ones, as its style would have them.
pub(crate) fn labelled(clip: &Clip, body: &Body) -> Clip {
    let tracks = Tracks::new(clip, body);
    let mut labels = clip
        .contacts
        .as_deref()
        .map_or_else(|| label::detect(body, &tracks), Labels::new);
    let grips: Vec<f32> = (0..tracks.len())
        .map(|frame| clip.style.at(frame as f64 / clip.fps).grip)
        .collect();
    if grips.iter().any(|&grip| grip != 1.0) {
        labels = label::gripped(body, &tracks, &labels, &grips);
    }
    support::label_supports(clip, body, &tracks, &mut labels);
    Clip {
        contacts: Some(labels.to_contacts()),
        ..clip.clone()
    }
}

/// How far an in-place clip would have travelled by each frame. All zero for a clip that travels.
pub(crate) fn treadmill_travel(labelled: &Clip, body: &Body) -> Vec<Vec3> {
    treadmill::travel(
        body,
        &Tracks::new(labelled, body),
        &Labels::new(labelled.contacts.as_deref().unwrap_or_default()),
    )
}

/// The same for any body.
pub(crate) fn ground_travel(labelled: &Clip) -> Result<Vec<Vec3>, NotHumanoid> {
    match Animal::of(&labelled.character) {
        Some(animal) => Ok(creature::treadmill_travel(&animal, labelled)),
        None => Ok(treadmill_travel(labelled, &Body::of_clip(labelled)?)),
    }
}

/// Lifts the arms out of the floor, by `freedom` in each frame.
pub(crate) fn lift_arms(body: &Body, clip: &mut Clip, freedom: &[f32]) {
    let mut lifted = clip.clone();
    lifted.poses_mut().for_each(|pose| body.carriers.carry(pose));
    arms::clear_floor(body, &mut lifted);
    body.edit(clip, |frame, pose, _| {
        pose.iter_mut()
            .zip(lifted.pose(frame))
            .for_each(|(own, &lifted)| *own = own.lerp(lifted, freedom[frame]));
    });
}

/// The height of the ground under each foot in each frame.
pub(crate) type Levels = [Vec<f32>; 2];

/// Plants a labelled clip on these levels, or on y = 0.
pub(crate) fn plant_on(clip: Clip, body: &Body, levels: Option<&Levels>) -> Planted {
    let mut warnings = Vec::new();
    let frames = clip.frame_count();
    let clip = match levels
        .is_none()
        .then(|| cycle::repeated(&clip, clip.contacts.as_deref(), &body.plan, &body.carriers))
        .flatten()
    {
        Some(thrice) => cycle::middle(
            &plant_labelled(thrice, body, None, frames - 1, &mut warnings),
            &clip,
            &body.plan,
            &body.carriers,
        ),
        None => plant_labelled(clip, body, levels, frames, &mut warnings),
    };
    Planted { clip, warnings }
}

/// Warnings count frames modulo `period`.
fn plant_labelled(
    mut clip: Clip,
    body: &Body,
    levels: Option<&Levels>,
    period: usize,
    warnings: &mut Vec<String>,
) -> Clip {
    let mut tracks = Tracks::new(&clip, body);
    let mut labels = Labels::new(clip.contacts.as_deref().unwrap_or_default());
    let travel = treadmill::travel(body, &tracks, &labels);
    tracks.shift(|frame| travel[frame]);
    // A guide may stretch the strides of short legs far past their own length.
    let is_guided = levels.is_some() || !clip.guides.is_empty();
    let farthest = (0.6 * body.leg_length).max(f32::from(is_guided) * (1.1 * body.leg_length).min(0.45));
    let slides = label::tidy(body, &tracks, &mut labels, farthest);
    if let Some(frame) = slides.iter().map(|frame| frame % period).min() {
        warnings.push(format!(
            "a foot labelled as planted travels too far to be held, first near frame {frame}, so it slides there"
        ));
    }
    // On a high step a foot is above the knee of the other leg, and no one lies down.
    if levels.is_none()
        && let Some(frame) = label::release_lifted(body, &tracks, &mut labels)
    {
        warnings.push(format!(
            "from frame {} the body lies on the ground and holds a planted foot off it",
            frame % period
        ));
    }
    if labels.is_empty() {
        warnings.push("no planted foot was found, so the body was only kept above y = 0".into());
    }
    let level = |side: usize, frame: usize| levels.map_or(0.0, |levels| levels[side][frame]);
    for (side, track) in tracks.feet.iter_mut().enumerate() {
        track
            .iter_mut()
            .enumerate()
            .for_each(|(frame, foot)| foot.ankle.y -= level(side, frame));
    }
    // With its feet on two levels the body stays with the lower one.
    let is_higher =
        |side: usize, frame| labels.stands(1 - side, frame) && level(side, frame) > level(1 - side, frame) + 0.02;
    let bears = |point: Point, frame: usize| labels.of(point)[frame] && !is_higher(point.side, frame);
    let bearing = Labels::from_fn(|point| (0..tracks.len()).map(|frame| bears(point, frame)).collect());
    let floor = ground::under_contacts(body, &tracks, &bearing);
    tracks.shift(|frame| Vec3::NEG_Y * floor[frame]);
    let goals_of = |side: usize| foot::goals(body, &tracks, &labels, side);
    let mut goals: [_; 2] = rayon::join(|| goals_of(0), || goals_of(1)).into();
    let mut sway = legs::sway(&tracks, &goals, &labels);
    // On a path it is the feet that must follow the hips.
    let on_path = envelope(&guide::on_paths(&clip), 0.3 * tracks.fps);
    sway.iter_mut()
        .zip(on_path)
        .for_each(|(sway, share)| *sway -= sway.with_y(0.0) * share);
    for (side, track) in goals.iter_mut().enumerate() {
        track
            .iter_mut()
            .enumerate()
            .for_each(|(frame, goal)| goal.ankle += Vec3::Y * level(side, frame) - travel[frame]);
    }

    // The body hops where the leg would have to fold too far to take a step.
    let excess = |frame: usize| ((level(0, frame) - level(1, frame)).abs() - 0.7 * body.leg_length).max(0.0);
    let hops = envelope(&(0..tracks.len()).map(excess).collect::<Vec<_>>(), 0.15 * tracks.fps);
    clip.edit_poses(|frame, pose| {
        body.carriers.carry(pose);
        pose[body.humanoid.hips].translation += sway[frame] + Vec3::Y * (hops[frame] - floor[frame]);
        body.humanoid
            .ik
            .iter()
            .for_each(|follower| pose[follower.joint] = Transform::IDENTITY);
    });
    let deepest = legs::DEEPEST_DIP * if is_guided { 2.0 } else { 1.0 };
    let give: Vec<f32> = hops
        .iter()
        .map(|hop| (deepest - 3.0 * hop / body.leg_length).max(0.0))
        .collect();
    let misses = legs::reach(body, &mut clip, &tracks, &goals, &labels, &give);
    let missed = release_misses(body, &misses, &mut labels);
    if missed.value > 0.0 {
        let name = &body.skeleton.joints[missed.joint].name;
        let frame = missed.frame % period;
        warnings.push(format!(
            "\"{name}\" cannot reach its place on the ground at frame {frame}, by {:.1} cm",
            missed.value * 100.0
        ));
    }
    knees::calm(body, &mut clip, &tracks, &labels, period, knees::NOISE);
    shins::clear_floor(body, &mut clip, &mut labels);
    arms::clear_floor(body, &mut clip);
    clip.edit_poses(|_, pose| body.carriers.release(pose));
    Clip {
        contacts: Some(labels.to_contacts()),
        ..clip
    }
}

/// Takes the labels off feet that could not reach their place, so that labels stay true. Returns the worst miss.
fn release_misses(body: &Body, misses: &[[f32; 2]], labels: &mut Labels) -> Worst {
    let mut worst = Worst::default();
    for (frame, misses) in misses.iter().enumerate() {
        for point in Point::ALL.into_iter().filter(|point| misses[point.side] > 0.001) {
            labels.of_mut(point)[frame] = false;
            worst = worst.max(Worst {
                value: misses[point.side],
                frame,
                joint: body.humanoid.legs[point.side].foot,
            });
        }
    }
    worst
}

/// The points of a character's soles that [`Contacts`] speak of.
pub struct Soles<'a>(Body<'a>);

impl<'a> Soles<'a> {
    /// Measured from the mesh, or from the joints if there is none.
    pub fn of(character: &'a Character) -> Result<Self, NotHumanoid> {
        Body::new(character).map(Self)
    }

    /// The sole below the ankle.
    pub fn heel(&self, side: Side, pose_world: &[Transform]) -> Vec3 {
        self.0.soles[side as usize].heel_world(&self.0.foot_pose(pose_world, side as usize))
    }

    /// The sole below the ball of the foot.
    pub fn toe(&self, side: Side, pose_world: &[Transform]) -> Vec3 {
        let sole = &self.0.soles[side as usize];
        let foot = self.0.foot_pose(pose_world, side as usize);
        sole.ball_world(&foot).with_y(sole.ball_height(&foot))
    }
}
