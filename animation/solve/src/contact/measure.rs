//! How far a clip is from being planted.

use glam::Vec3;

use super::creature::{self, Animal};
use super::tracks::{Labels, Point, Tracks};
use super::{cycle, label, support, treadmill};
use crate::body::Body;
use crate::{Clip, NotHumanoid, Transform};

/// The largest value of something, and where it occurs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Worst {
    /// Zero if there is none.
    pub value: f32,
    /// Counted from zero.
    pub frame: usize,
    /// An index into the skeleton.
    pub joint: usize,
}

impl Worst {
    pub(crate) fn max(self, other: Self) -> Self {
        if other.value > self.value { other } else { self }
    }
}

/// What [`measure`] found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Measures {
    /// The mean 3-D speed of planted ankles and balls, in metres a second. In place, it is relative to the ground.
    pub mean_slide: f32,
    /// The mean speed of the ground under an in-place clip, in metres a second. Zero for any other clip.
    pub treadmill_speed: f32,
    /// The fastest slide.
    pub worst_slide: Worst,
    /// Metres below y = 0, of the soles or any other part of the body.
    pub penetration: Worst,
    /// Metres above the floor, of a body that stands or steps on nothing.
    pub hover: Worst,
    /// Of a knee's position, in metres a second squared.
    pub knee_acceleration: Worst,
}

/// Measures a clip against its own contact labels or detected ones, and against whatever else it stands on.
pub fn measure(clip: &Clip) -> Result<Measures, NotHumanoid> {
    measure_on(clip, false)
}

/// As [`measure`], for a clip that is known to be in place however slowly its ground moves.
pub fn measure_in_place(clip: &Clip) -> Result<Measures, NotHumanoid> {
    measure_on(clip, true)
}

fn measure_on(clip: &Clip, is_in_place: bool) -> Result<Measures, NotHumanoid> {
    if let Some(animal) = Animal::of(&clip.character) {
        return Ok(creature::measure(&animal, clip, is_in_place));
    }
    let body = Body::of_clip(clip)?;
    let tracks = Tracks::new(clip, &body);
    let mut labels = clip
        .contacts
        .as_deref()
        .map_or_else(|| label::detect(&body, &tracks), Labels::new);
    support::label_supports(clip, &body, &tracks, &mut labels);
    // One round of a loop may be too short to show its treadmill, and planting judges three.
    let travel = match cycle::repeated(clip, Some(&labels.to_contacts()), &body.plan, &body.carriers) {
        Some(thrice) => treadmill::travel(
            &body,
            &Tracks::new(&thrice, &body),
            &Labels::new(thrice.contacts.as_deref().unwrap_or_default()),
        ),
        None => treadmill::travel(&body, &tracks, &labels),
    };
    let treadmill_speed =
        travel.windows(2).map(|step| step[0].distance(step[1])).sum::<f32>() * tracks.fps / travel.len() as f32;
    let mut worst_slide = Worst::default();
    let mut total = 0.0;
    let mut count = 0_u32;
    for point in Point::ALL {
        let leg = &body.humanoid.legs[point.side];
        let joint = leg.toes.filter(|_| point.is_toe).unwrap_or(leg.foot);
        for frame in (1..tracks.len()).filter(|&frame| labels.holds(point, frame)) {
            let slip = match is_in_place || treadmill_speed > 0.0 {
                true => slip_on_treadmill(&body, &tracks, &labels, point, frame),
                false => tracks
                    .position(&body, point, frame)
                    .distance(tracks.position(&body, point, frame - 1)),
            };
            worst_slide = worst_slide.max(Worst {
                value: slip * tracks.fps,
                frame,
                joint,
            });
            total += f64::from(slip * tracks.fps);
            count += 1;
        }
    }
    let mean_slide = (total / f64::from(count.max(1))) as f32;
    let penetration = penetration(clip, &body);
    let knee_acceleration = knee_acceleration(clip, &body);
    Ok(Measures {
        mean_slide,
        treadmill_speed,
        worst_slide,
        penetration,
        hover: support::hover(clip, &body, &tracks),
        knee_acceleration,
    })
}

/// A treadmill may speed up and turn, so only what no moving floor could explain counts on one: a change of height, of
/// distance from another planted point, or a step that lies outside those before and after it.
fn slip_on_treadmill(body: &Body, tracks: &Tracks, labels: &Labels, point: Point, frame: usize) -> f32 {
    let at = |point: Point, frame: usize| tracks.position(body, point, frame);
    let step = |frame: usize| at(point, frame) - at(point, frame - 1);
    let strain = |other: Point| {
        (at(point, frame).distance(at(other, frame)) - at(point, frame - 1).distance(at(other, frame - 1))).abs() / 2.0
    };
    let strain = Point::ALL
        .into_iter()
        .filter(|&other| labels.holds(other, frame))
        .map(strain)
        .fold(0.0, f32::max);
    let mut jolt = 0.0;
    if frame + 1 < tracks.len() && labels.holds(point, frame - 1) && labels.holds(point, frame + 1) {
        let before = step(frame - 1);
        let after = step(frame + 1);
        jolt = step(frame).distance(step(frame).clamp(before.min(after), before.max(after)));
    }
    strain.max(jolt).hypot(step(frame).y)
}

fn penetration(clip: &Clip, body: &Body) -> Worst {
    let deepest = |frame: usize, pose: &[Transform]| {
        let world = body.skeleton.to_world(pose);
        let shape = &body.shape;
        let limbs = (0..2).flat_map(|side| {
            let arm = &body.humanoid.arms[side];
            let leg = &body.humanoid.legs[side];
            let sole = body.soles[side].lowest(&body.foot_pose(&world, side));
            let [elbow, hand] = [&shape.elbows, &shape.hands].map(|pair| -pair[side].depth(&world));
            [(sole, leg.foot), (elbow, arm.lower), (hand, arm.hand)]
        });
        let parts = limbs.chain([shape.trunk.lowest_under(0.0, &world)]);
        parts
            .map(|(height, joint)| Worst {
                value: -height,
                frame,
                joint,
            })
            .fold(Worst::default(), Worst::max)
    };
    clip.map_poses(deepest).into_iter().fold(Worst::default(), Worst::max)
}

fn knee_acceleration(clip: &Clip, body: &Body) -> Worst {
    let of_knee = |joint: usize| {
        let path: Vec<Vec3> = clip
            .poses()
            .map(|pose| body.skeleton.joint_world(pose, joint).translation)
            .collect();
        let values = path
            .windows(3)
            .map(|at| (at[2] - at[1]).distance(at[1] - at[0]) * (clip.fps * clip.fps) as f32);
        (1..)
            .zip(values)
            .map(|(frame, value)| Worst { value, frame, joint })
            .fold(Worst::default(), Worst::max)
    };
    of_knee(body.humanoid.legs[0].lower).max(of_knee(body.humanoid.legs[1].lower))
}
