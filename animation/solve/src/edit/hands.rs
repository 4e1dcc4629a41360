//! Giving a hand a shape, or closing it on a prop.

use glam::{Quat, Vec3};

use super::{EditError, Span};
use crate::body::{Body, Palm};
use crate::guide::{Part, Parts, Prop};
use crate::hand_shape::{HandShape, rest_direction};
use crate::rotation::arc;
use crate::solid::Solid;
use crate::{Clip, Side, Transform};

/// Half the thickness of a finger, in leg lengths.
const FINGER_RADIUS: f32 = 0.01;
/// A bone closes in this many steps.
const CLOSING_STEPS: u8 = 24;

/// A thing in a hand.
struct Held {
    solid: Solid,
    /// From the character's rest pose to the solid's space.
    from_rest: Transform,
}

impl Held {
    /// Whether a finger's bone, from a point at rest, lies against it.
    fn stops(&self, start: Vec3, bone: Vec3, radius: f32) -> bool {
        let points = [0.5, 1.0].map(|share| self.from_rest.transform_point(start + share * bone));
        points
            .iter()
            .any(|&it| self.solid.contains(it) || self.solid.nearest(it).0.distance(it) < radius)
    }
}

/// Sets the fingers of one hand. With a prop, [`HandShape::Grip`] closes each bone until it meets the mesh.
pub fn shape_hand(
    clip: &Clip,
    side: Side,
    shape: HandShape,
    prop: Option<&Prop>,
    span: &Span,
) -> Result<Clip, EditError> {
    let parts = Parts::of_clip(clip)?;
    if parts.body.humanoid.arms[side as usize]
        .fingers
        .iter()
        .all(Vec::is_empty)
    {
        return Err(EditError::Unsuitable(format!(
            "the rig's {} hand has no finger bones",
            side.name()
        )));
    }
    let mut result = clip.clone();
    apply(&parts, &mut result, side, shape, prop, &span.weights(clip)?);
    result.marks.shaped_hands[side as usize].push(span.within(clip));
    Ok(result)
}

/// Closes each hand on the prop that is attached to it, wherever it has been given no shape. `None` if there is none to close.
pub fn grip_attached(clip: &Clip, props: &[&Prop]) -> Option<Clip> {
    let mut result: Option<Clip> = None;
    for prop in props {
        let Some(Part::Hand(side)) = prop.attach else { continue };
        let shaped = &result.as_ref().unwrap_or(clip).marks.shaped_hands[side as usize];
        let weight = |frame: usize| {
            let seconds = frame as f64 / clip.fps;
            let away = shaped
                .iter()
                .map(|[from, to]| (from - seconds).max(seconds - to))
                .fold(f64::MAX, f64::min);
            crate::smooth::ease((away / 0.15).min(1.0) as f32)
        };
        let weights: Vec<f32> = (0..clip.frame_count()).map(weight).collect();
        if weights.iter().any(|&weight| weight > 0.0) {
            let parts = Parts::of_clip(clip).ok()?;
            let gripping = result.get_or_insert_with(|| clip.clone());
            apply(&parts, gripping, side, HandShape::Grip, Some(prop), &weights);
            gripping.marks.shaped_hands[side as usize] = vec![Span::WHOLE.within(clip)];
        }
    }
    result
}

fn apply(parts: &Parts, clip: &mut Clip, side: Side, shape: HandShape, prop: Option<&Prop>, weights: &[f32]) {
    let body = &parts.body;
    let hand = body.humanoid.arms[side as usize].hand;
    let held = prop.filter(|_| shape == HandShape::Grip).and_then(|prop| {
        // The grip is fitted once, in the middle of its time.
        let firmest = weights.iter().copied().fold(0.0, f32::max);
        let frames: Vec<usize> = (0..weights.len()).filter(|&frame| weights[frame] == firmest).collect();
        let world = clip.pose_world(frames[frames.len() / 2]);
        Some(Held {
            solid: Solid::new(&prop.appearance.meshes)?,
            from_rest: parts.carrying(prop.attach, &world).inverse() * world[hand] * body.rest[hand].inverse(),
        })
    });
    let mut shaped = body.skeleton.rest_local();
    body.carriers.carry(&mut shaped);
    let mut world = body.carriers.to_world(&shaped);
    let rotations = finger_rotations(body, side, shape, held.as_ref());
    body.carriers.set_rotations(&mut shaped, &mut world, &rotations);
    body.edit(clip, |frame, pose, _| {
        for &(joint, _) in rotations.iter().filter(|_| weights[frame] > 0.0) {
            pose[joint] = pose[joint].lerp(shaped[joint], weights[frame]);
        }
    });
}

/// Each finger joint's world rotation, with the hand at rest.
fn finger_rotations(body: &Body, side: Side, shape: HandShape, held: Option<&Held>) -> Vec<(usize, Quat)> {
    let arm = &body.humanoid.arms[side as usize];
    let palm = Palm::new(body, side);
    let mut rotations = Vec::new();
    for (finger, joints) in arm.fingers.iter().enumerate().filter(|(_, joints)| !joints.is_empty()) {
        let bones: Vec<Vec3> = (0..joints.len())
            .map(|it| rest_direction(body, arm.hand, joints, it))
            .collect();
        // Each bone's turn from the one before it, so that a closed finger can open one joint at a time.
        let bends = |shape: HandShape| {
            let mut turn = Quat::IDENTITY;
            let bend = |(bone, &own): (usize, &Vec3)| {
                let before = turn;
                turn = arc(turn * own, shape.direction(&palm, finger, bone, own)) * turn;
                before.conjugate() * turn
            };
            bones.iter().enumerate().map(bend).collect::<Vec<Quat>>()
        };
        let knuckle = body.rest[joints[0]].translation;
        let bends = match held {
            None => bends(shape),
            Some(held) => closed_on(
                held,
                knuckle,
                &bones,
                [bends(HandShape::Open), bends(HandShape::Fist)],
                body.leg_length,
            ),
        };
        let mut turn = Quat::IDENTITY;
        for (&joint, bend) in joints.iter().zip(bends) {
            turn *= bend;
            rotations.push((joint, turn * body.rest[joint].rotation));
        }
    }
    rotations
}

/// All joints close together. A bone that meets the prop stops, with those before it, and the rest close on round it.
fn closed_on(held: &Held, knuckle: Vec3, bones: &[Vec3], [open, closed]: [Vec<Quat>; 2], leg_length: f32) -> Vec<Quat> {
    let bends = |shares: &[f32]| {
        (0..bones.len())
            .map(|it| open[it].slerp(closed[it], shares[it]))
            .collect::<Vec<_>>()
    };
    let touching = |shares: &[f32]| {
        let mut start = knuckle;
        let mut turn = Quat::IDENTITY;
        let touches = |(bend, &bone): (Quat, &Vec3)| {
            turn *= bend;
            let from = start;
            start += turn * bone;
            held.stops(from, turn * bone, FINGER_RADIUS * leg_length)
        };
        bends(shares).into_iter().zip(bones).map(touches).collect::<Vec<bool>>()
    };
    let mut shares = vec![0.0; bones.len()];
    // A bone that starts inside is not closed any deeper, but must not keep the next ones from wrapping.
    let mut free_from = touching(&shares).iter().rposition(|&it| it).map_or(0, |last| last + 1);
    for step in 1..=CLOSING_STEPS {
        let mut further = shares.clone();
        further[free_from..].fill(f32::from(step) / f32::from(CLOSING_STEPS));
        match touching(&further)
            .iter()
            .rposition(|&it| it)
            .filter(|&last| last >= free_from)
        {
            Some(last) => free_from = last + 1,
            None => shares = further,
        }
    }
    bends(&shares)
}
