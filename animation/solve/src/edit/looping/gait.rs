//! Giving a cycle an exact speed, direction, length and starting foot, so that cycles blend.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::Repeat;
use super::feet::shift_feet;
use crate::body::Body;
use crate::contact::creature::Animal;
use crate::edit::facing::facings;
use crate::edit::pose::bend_chain;
use crate::edit::retime::played_at;
use crate::edit::{EditError, Timing, moved};
use crate::rotation::wrap_angle;
use crate::smooth::runs;
use crate::{Beat, BodyPlan, Clip, Side, Transform, contact};

/// The power of a change of speed that goes into the cadence. The rest goes into the stride.
const CADENCE_POWER: f32 = 0.45;
/// How far a stride can be scaled and still be the same gait.
const STRIDE_SCALES: std::ops::RangeInclusive<f32> = 0.3..=1.7;
/// Legs turn by up to these radians from the facing. For more, the cycle is played backwards.
const MAX_LEG_TURN: f32 = 1.75;
/// A creature turns as a whole, so by no more than goes unseen.
const MAX_CREATURE_TURN: f32 = 0.2;
/// The share of the legs' turn that the pelvis takes. The spine turns that back.
const PELVIS_SHARE: f32 = 0.6;

/// What a cycle must be. With any of them it starts at the origin, facing +Z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gait {
    /// Metres a second.
    pub speed: Option<f32>,
    /// Radians of travel from the facing, towards the left.
    pub direction: Option<f32>,
    /// Of one cycle.
    pub seconds: Option<f64>,
    /// The one that lands on the first frame. By default, the left.
    pub foot: Option<Side>,
}

/// A closed and planted cycle, changed to suit. Its feet need planting again.
pub(super) fn fit(cycle: &Clip, gait: &Gait) -> Result<Clip, EditError> {
    let character = cycle.character.clone();
    let plan = &character.body_plan()?;
    let animal = Animal::of(&character);
    let body = animal.is_none().then(|| Body::of_clip(cycle)).transpose()?;
    let mut cycle = cycle.clone();
    cycle.guides.clear();
    let is_steered = gait.speed.is_some() || gait.direction.is_some();
    if is_steered {
        let travel = contact::ground_travel(&Repeat::of(&cycle, plan).tile(&cycle, 3))?;
        let period = cycle.frame_count() - 1;
        let step = (travel[2 * period] - travel[period]) / period as f32;
        plan.displace(&mut cycle, |frame| Transform::new(step * frame as f32, Quat::IDENTITY));
    }
    let facing = facings(&cycle, 0.3)[0];
    cycle = moved(&cycle, Transform::new(Vec3::ZERO, Quat::from_rotation_y(-facing)));
    let repeat = Repeat::of(&cycle, plan);
    if is_steered && !(repeat.travels && repeat.stride.rotation == Quat::IDENTITY) && gait.speed != Some(0.0) {
        return Err(EditError::Unsuitable(
            "`speed` and `direction` need a cycle that travels in a straight line; give a walk or a run, or leave them out".into(),
        ));
    }
    let bearing = |way: Vec3| way.x.atan2(way.z);
    let mut turn = gait
        .direction
        .map_or(0.0, |wanted| wrap_angle(wanted - bearing(repeat.stride.translation)));
    if turn.abs() > MAX_LEG_TURN {
        cycle = reversed(&cycle);
        turn = wrap_angle(turn + PI);
    }

    if animal.is_some() && turn.abs() > MAX_CREATURE_TURN {
        return Err(EditError::Unsuitable(
            "a creature's legs cannot be turned to go sideways; give `direction` as 0 or 180, or start from a clip that goes that way".into(),
        ));
    }

    let own_stride = repeat.stride.translation.length();
    let own_speed = own_stride / cycle.last_seconds() as f32;
    let speed_ratio = gait
        .speed
        .filter(|_| repeat.travels)
        .map_or(1.0, |speed| speed / own_speed);
    let seconds = gait
        .seconds
        .unwrap_or(cycle.last_seconds() / f64::from(speed_ratio.max(0.1).powf(CADENCE_POWER)));
    let period = ((seconds * cycle.fps).round() as usize).max(3);
    let mut cycle = phased(
        &Repeat::of(&cycle, plan).tile(&cycle, 3),
        period,
        gait.foot.unwrap_or(Side::Left),
    );

    let stride = gait
        .speed
        .filter(|_| repeat.travels)
        .map(|speed| speed * cycle.last_seconds() as f32);
    let scale = stride.map_or(1.0, |stride| stride / own_stride);
    if !STRIDE_SCALES.contains(&scale) {
        return Err(EditError::Unsuitable(format!(
            "that would take strides of {:.2} m, and the clip's are {own_stride:.2} m, at {own_speed:.2} m/s. Start from a \
             {} gait, or change `seconds`",
            scale * own_stride,
            if scale > 1.0 { "faster" } else { "slower" }
        )));
    }
    let shifts = scale_travel(plan, &mut cycle, scale);
    if let Some(body) = body.as_ref().filter(|_| scale != 1.0) {
        shift_feet(
            body,
            &mut cycle,
            &Vec::from_iter(shifts[0].iter().zip(&shifts[1]).map(|(&left, &right)| [left, right])),
        );
    }
    if let Some(animal) = animal.as_ref().filter(|_| scale != 1.0) {
        cycle.edit_poses(|frame, pose| {
            for (leg, shifts) in shifts.iter().enumerate() {
                animal.carriers.carry(pose);
                animal.move_foot(pose, &mut animal.carriers.to_world(pose), leg, shifts[frame]);
                animal.carriers.release(pose);
            }
        });
    }
    cycle = moved(&cycle, Transform::new(Vec3::ZERO, Quat::from_rotation_y(turn)));
    if let Some(body) = &body {
        face_front(body, &mut cycle, turn);
    }
    Ok(cycle)
}

fn reversed(cycle: &Clip) -> Clip {
    let mut backwards = cycle.with_locals(cycle.poses().rev().flatten().copied().collect());
    backwards.contacts.iter_mut().for_each(|labels| labels.reverse());
    backwards.marks = cycle.marks.retimed(|time| cycle.last_seconds() - time);
    backwards.marks.events.reverse();
    backwards
        .marks
        .self_contacts
        .iter_mut()
        .for_each(|it| (it.start, it.end) = (it.end, it.start));
    let spans = backwards
        .marks
        .shaped_hands
        .iter_mut()
        .chain([&mut backwards.marks.supported]);
    spans.flatten().for_each(|span| span.reverse());
    backwards
}

/// One round of `thrice` in `period` frames, from a landing of `foot`, with the other foot landing half way.
fn phased(thrice: &Clip, period: usize, foot: Side) -> Clip {
    let own = (thrice.frame_count() - 1) / 3;
    let labels = thrice.contacts.as_deref().unwrap_or_default();
    let landings = |side: Side, from: usize| {
        let stands = |frame: usize| labels[frame].heel[side as usize] || labels[frame].toe[side as usize];
        let mut stances = runs(labels.len(), stands);
        stances.retain(|stance| (from..from + own).contains(&stance.start));
        let longest = stances.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
        // A scuff is no step.
        stances.retain(|stance| 2 * stance.len() > longest);
        stances.into_iter().map(|stance| stance.start).collect::<Vec<usize>>()
    };
    let first = landings(foot, 1).first().copied().unwrap_or(own);
    let other = match landings(foot.other(), first)[..] {
        [only] if (0.3..0.7).contains(&((only - first) as f64 / own as f64)) => (only - first) as f64,
        _ => own as f64 * (period / 2) as f64 / period as f64,
    };
    // Keys a round before and after make the speed match across the seam.
    let keys = (0..4_u8).flat_map(|round| [(0.0, 0), (other, period / 2)].map(|key| (f64::from(round), key)));
    let keys =
        keys.map(|(round, (source, result))| [round * own as f64 + source, round * period as f64 + result as f64]);
    let timing = Timing::through(&keys.collect::<Vec<_>>(), 0.0).unwrap_or(Timing::steady(own as f64 / period as f64));
    let time = |frame: usize| (first as f64 + timing.source_time((period + frame) as f64) - own as f64) / thrice.fps;
    let mut cycle = played_at(thrice, &(0..=period).map(time).collect::<Vec<_>>());
    let name = thrice
        .beats
        .first()
        .map(|beat| Beat::new(beat.name.clone(), 0..period + 1));
    cycle.beats = Vec::from_iter(name);
    let end = cycle.last_seconds();
    cycle.marks.events.retain(|event| event.at < end - 1e-6);
    cycle
}

/// Scales the travel. Gives, by leg and frame, the shift that scales how far the foot reaches ahead and behind.
fn scale_travel(plan: &BodyPlan, cycle: &mut Clip, scale: f32) -> Vec<Vec<Vec3>> {
    let character = cycle.character.clone();
    let hips = plan.hips_track(cycle);
    let period = (hips.len() - 1) as f32;
    let stride = (hips[hips.len() - 1] - hips[0]).with_y(0.0);
    let way = stride.normalize_or_zero();
    let gain = |frame: usize| stride * (scale - 1.0) * frame as f32 / period;
    plan.displace(cycle, |frame| Transform::new(gain(frame), Quat::IDENTITY));
    let shifts = |foot: usize| {
        let ankle = |pose: &[Transform]| character.skeleton.joint_world(pose, foot).translation;
        let leads =
            cycle.map_poses(|frame, pose| (ankle(pose) - gain(frame) - stride * frame as f32 / period).dot(way));
        let middle = leads.iter().sum::<f32>() / leads.len() as f32;
        leads.iter().map(|lead| way * (lead - middle) * (scale - 1.0)).collect()
    };
    plan.feet().map(shifts).collect()
}

/// Turns the trunk back by `turn`, and leaves the legs as they are.
fn face_front(body: &Body, cycle: &mut Clip, turn: f32) {
    let humanoid = body.humanoid;
    let ankles = |world: &[Transform]| humanoid.legs.each_ref().map(|leg| world[leg.foot].translation);
    let mut shifts = Vec::new();
    body.edit(cycle, |_, pose, world| {
        let before = ankles(world);
        let pelvis = Quat::from_rotation_y((PELVIS_SHARE - 1.0) * turn) * world[humanoid.hips].rotation;
        let [left, right] = humanoid
            .legs
            .each_ref()
            .map(|leg| (leg.upper, world[leg.upper].rotation));
        body.carriers
            .set_rotations(pose, world, &[(humanoid.hips, pelvis), left, right]);
        // The neck takes a share too, or a full strafe would wring the spine.
        bend_chain(
            body,
            &humanoid.spine,
            Quat::from_rotation_y(-0.85 * PELVIS_SHARE * turn),
            pose,
            world,
        );
        let neck = [&humanoid.neck[..], &[humanoid.head]].concat();
        bend_chain(
            body,
            &neck,
            Quat::from_rotation_y(-0.15 * PELVIS_SHARE * turn),
            pose,
            world,
        );
        shifts.push([0, 1].map(|side| before[side] - ankles(world)[side]));
    });
    shift_feet(body, cycle, &shifts);
}
