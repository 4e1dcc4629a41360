//! Part of one clip over another.

use glam::{Quat, Vec3};

use super::facing::facings;
use super::pose::bend_chain;
use super::tweak::find_joint;
use super::{EditError, Span, is_loop};
use crate::body::Body;
use crate::contact::{self, follow_edit};
use crate::rotation::{log, twist_angle, unrolled};
use crate::smooth::gaussian;
use crate::{Clip, Humanoid, Marks, Transform, retarget_with_self_contacts};

/// The sway of a step is blurred out over this many seconds.
const STEADYING_SECONDS: f32 = 0.3;
/// An upper body stays upright over hips that tilt by up to these radians. In a roll or a fall it goes along.
const UPRIGHT_RANGE: f32 = 0.6;

/// How the two clips combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerMode {
    /// The parts take the other clip's pose.
    Replace,
    /// They gain its movement away from its own first frame.
    Add,
}

/// What to take from the other clip, and when. That clip starts at the span's start.
pub struct Layer<'a> {
    /// `upper_body`, `arms`, `left_arm`, `right_arm`, `head`, `legs`, or joints, each with all that hangs from it.
    pub parts: &'a [String],
    /// Whether to replace or add.
    pub mode: LayerMode,
    /// From 0 to 1.
    pub weight: f32,
    /// When.
    pub span: Span,
}

/// The topmost joints of a part.
fn tops(clip: &Clip, humanoid: &Humanoid, part: &str) -> Result<Vec<usize>, EditError> {
    let arms = humanoid.arms.each_ref().map(|arm| arm.collar.unwrap_or(arm.upper));
    let neck = humanoid.neck.first().copied().unwrap_or(humanoid.head);
    Ok(match &*part.trim().to_lowercase().replace([' ', '-'], "_") {
        "upper_body" => humanoid
            .spine
            .first()
            .map_or(vec![arms[0], arms[1], neck], |&spine| vec![spine]),
        "arms" => arms.into(),
        "left_arm" => vec![arms[0]],
        "right_arm" => vec![arms[1]],
        "head" => vec![neck],
        "legs" => humanoid.legs.iter().map(|leg| leg.upper).collect(),
        _ => vec![find_joint(&clip.character, part)?],
    })
}

/// `over` is of any humanoid and rate. If it is too short it repeats if it is a loop, and otherwise holds its last pose.
pub fn layer(clip: &Clip, over: &Clip, layer: &Layer) -> Result<Clip, EditError> {
    let body = Body::of_clip(clip)?;
    let humanoid = body.humanoid;
    let weights: Vec<f32> = layer
        .span
        .weights(clip)?
        .into_iter()
        .map(|it| it * layer.weight)
        .collect();
    let mut is_layered = vec![false; clip.joint_count()];
    for part in layer.parts {
        tops(clip, humanoid, part)?
            .into_iter()
            .for_each(|top| is_layered[top] = true);
    }
    for &joint in &body.carriers.order {
        is_layered[joint] |= body.carriers.of[joint].is_some_and(|carrier| is_layered[carrier]);
    }
    let has_legs = humanoid.legs.iter().all(|leg| is_layered[leg.upper]);
    let own = retarget_with_self_contacts(over, &clip.character)?;
    let [start, end] = layer.span.within(clip);
    let repeats = is_loop(&own);
    let time = |frame: usize| match (frame as f64 / clip.fps - start).max(0.0) {
        seconds if repeats => seconds % own.last_seconds(),
        seconds => seconds.min(own.last_seconds()),
    };
    let nearest = |frame: usize| (time(frame) * own.fps).round() as usize;
    let carried = |seconds: f64| {
        let mut pose = own.sample(seconds);
        body.carriers.carry(&mut pose);
        pose
    };
    let reference = carried(0.0);
    let steady = (layer.mode == LayerMode::Replace).then(|| [Steady::new(clip, &body), Steady::new(&own, &body)]);

    let mut result = clip.clone();
    body.edit(&mut result, |frame, pose, _| {
        if weights[frame] == 0.0 {
            return;
        }
        let other = carried(time(frame));
        let mut wanted = pose.to_vec();
        for joint in (0..pose.len()).filter(|&joint| is_layered[joint] && joint != humanoid.hips) {
            wanted[joint] = match layer.mode {
                LayerMode::Replace => other[joint],
                LayerMode::Add => added(pose[joint], other[joint], reference[joint]),
            };
        }
        match &steady {
            Some([below, above]) => {
                let frames = [below.at(frame), above.at(nearest(frame))];
                steady_parts(&body, &is_layered, &mut wanted, &other, frames);
            }
            None if has_legs => {
                wanted[humanoid.hips].translation.y +=
                    (other[humanoid.hips].translation - reference[humanoid.hips].translation).y;
            }
            None => {}
        }
        pose.iter_mut()
            .zip(wanted)
            .for_each(|(own, new)| *own = own.lerp(new, weights[frame]));
    });

    if has_legs && layer.mode == LayerMode::Replace {
        let [mut labels, others] = [contact::label(clip)?, contact::label(&own)?];
        for (frame, label) in labels.iter_mut().enumerate().filter(|(frame, _)| weights[*frame] > 0.5) {
            *label = others[nearest(frame)];
        }
        result.contacts = Some(labels);
        follow_edit(None, &mut result);
    } else {
        follow_edit(Some(clip), &mut result);
    }
    let has_arm = humanoid.arms.each_ref().map(|arm| is_layered[arm.upper]);
    layer.span.release_hands(&mut result, has_arm);
    let mut marks = Marks {
        events: own.marks.events.clone(),
        self_contacts: own.marks.self_contacts.clone(),
        ..Marks::default()
    };
    let is_whole = layer.mode == LayerMode::Replace && layer.weight > 0.9;
    marks.self_contacts.retain(|it| is_whole && has_arm[it.hand as usize]);
    let rounds = if repeats {
        ((end - start) / own.last_seconds()).ceil() as u32
    } else {
        1
    };
    for begins in (0..rounds).map(|round| start + f64::from(round) * own.last_seconds()) {
        result
            .marks
            .append(begins, &marks.between(0.0, (end - begins).max(0.0)));
    }
    result.marks.events.sort_by(|a, b| a.at.total_cmp(&b.at));
    Ok(result)
}

fn added(own: Transform, other: Transform, reference: Transform) -> Transform {
    let turn = reference.rotation.conjugate() * other.rotation;
    Transform::new(
        own.translation + other.translation - reference.translation,
        (own.rotation * turn).normalize(),
    )
}

/// A clip's facing and its trunk's turns, without the sway of its steps.
struct Steady {
    facings: Vec<f32>,
    hips: Vec<Quat>,
    chest: Vec<Quat>,
}

#[derive(Clone, Copy)]
struct Frames {
    facing: Quat,
    hips: Quat,
    chest: Quat,
}

impl Steady {
    fn new(clip: &Clip, body: &Body) -> Self {
        let blurred = |joint: usize| {
            let turn = |pose| body.skeleton.joint_world(pose, joint).rotation * body.rest[joint].rotation.conjugate();
            let turns: Vec<Quat> = clip.poses().map(turn).collect();
            let path = unrolled(turns.iter().copied());
            // A loop must close, so its sway is taken out whole.
            let steady = match is_loop(clip) {
                true => super::root_motion::blur_cyclic(&path, STEADYING_SECONDS * clip.fps as f32, |at, rounds| {
                    at + path[path.len() - 1] * rounds as f32
                }),
                false => crate::smooth::average(&gaussian(&path, 1.0), 2.5 * STEADYING_SECONDS * clip.fps as f32),
            };
            // A somersault is no sway.
            let sway = |frame: usize| (steady[frame] - path[frame]).clamp_length_max(0.4);
            (0..turns.len())
                .map(|frame| Quat::from_scaled_axis(sway(frame)) * turns[frame])
                .collect()
        };
        Self {
            facings: facings(clip, f64::from(STEADYING_SECONDS)),
            hips: blurred(body.humanoid.hips),
            chest: blurred(body.humanoid.chest()),
        }
    }

    fn at(&self, frame: usize) -> Frames {
        Frames {
            facing: Quat::from_rotation_y(self.facings[frame]),
            hips: self.hips[frame],
            chest: self.chest[frame],
        }
    }
}

/// Gives the layered parts the directions in the world that they have in the other clip, so that an aim stays steady.
fn steady_parts(
    body: &Body,
    is_layered: &[bool],
    pose: &mut [Transform],
    other: &[Transform],
    [below, above]: [Frames; 2],
) {
    let humanoid = body.humanoid;
    let hips = humanoid.hips;
    let chest = humanoid.chest();
    let other_world = body.carriers.to_world(other);
    let mut world = body.carriers.to_world(pose);
    let about_up = below.facing * above.facing.conjugate();
    if humanoid.legs.iter().all(|leg| is_layered[leg.upper]) {
        // Legs bring the pelvis that they were made for.
        let own_chest = world[chest].rotation;
        pose[hips].translation.y = other[hips].translation.y;
        pose[hips].rotation = about_up * other[hips].rotation;
        world = body.carriers.to_world(pose);
        if !is_layered[chest] {
            bend_chain(
                body,
                &humanoid.spine,
                own_chest * world[chest].rotation.conjugate(),
                pose,
                &mut world,
            );
        }
    }
    if chest != hips && is_layered[chest] {
        let tilt = log(below.hips * Quat::from_rotation_y(-twist_angle(below.hips, Vec3::Y)));
        let excess = Quat::from_scaled_axis(tilt - tilt.clamp_length_max(UPRIGHT_RANGE));
        let wanted = excess * about_up * other_world[chest].rotation;
        let spine: Vec<usize> = humanoid
            .spine
            .iter()
            .copied()
            .filter(|&joint| is_layered[joint])
            .collect();
        return bend_chain(
            body,
            &spine,
            wanted * world[chest].rotation.conjugate(),
            pose,
            &mut world,
        );
    }
    let ends = humanoid.arms.iter().map(|arm| arm.upper).chain([humanoid.head]);
    let aimed = |joint: usize| {
        (
            joint,
            below.chest * above.chest.conjugate() * other_world[joint].rotation,
        )
    };
    let rotations: Vec<_> = ends.filter(|&joint| is_layered[joint]).map(aimed).collect();
    body.carriers.set_rotations(pose, &mut world, &rotations);
}
