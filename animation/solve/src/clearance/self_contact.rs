//! Hands that rest on their own body: found on one body, and aimed at on another.

use std::ops::Range;

use glam::Vec3;

use super::Keys;
use super::arm::Goal;
use crate::body::{ArmPart, Body, Hull, Touch, Volume};
use crate::guide::Parts;
use crate::rotation::angle_between;
use crate::smooth::{ease, runs};
use crate::{Clip, Region, SelfContact, Side, Transform};

/// Metres, for an adult, within which a hand touches a surface: one from a mesh, and one that is guessed.
const TOUCHING: f32 = 0.015;
const TOUCHING_GUESSED: f32 = 0.04;
/// The same between two palms, which are in the middle of the hands.
const CLAPPING: f32 = 0.11;
/// A resting hand moves over the body more slowly than this, in metres a second, and stays for this long.
const RESTING_SPEED: f32 = 0.3;
const RESTING_SECONDS: f32 = 0.15;
/// An arm that is straighter than these radians only hangs beside the hip.
const MIN_FLEXION: f32 = 0.8;
const EASE_SECONDS: f32 = 0.25;

fn palm(body: &Body, touch: &Touch, side: Side, world: &[Transform]) -> Vec3 {
    let hand = world[body.humanoid.arms[side as usize].hand];
    hand.transform_point(touch.palms[side as usize].translation)
}

/// The hull whose box a region's spots are measured in.
fn landmark(volume: &Volume, region: Region) -> Option<&Hull> {
    volume.hulls.iter().find(|hull| hull.region == Some(region))
}

/// The middle and the half size that a spot counts from. Rigs cut the trunk anywhere, so heights on it go by the hip joints.
fn bounds(body: &Body, hull: &Hull) -> (Vec3, Vec3) {
    match hull.region {
        Some(Region::Hips) => {
            let trunk = body.bone(body.humanoid.legs[0].upper, body.humanoid.arms[0].upper).y;
            (
                hull.middle.with_y(body.hip_centre(&body.rest).y),
                hull.half_size.with_y(trunk.max(1e-4)),
            )
        }
        _ => (hull.middle, hull.half_size),
    }
}

/// Where a palm is from a region, as [`SelfContact::spot`] has it.
fn spot(body: &Body, touch: &Touch, volume: &Volume, (hand, region): (Side, Region), world: &[Transform]) -> Vec3 {
    let own = palm(body, touch, hand, world);
    match landmark(volume, region) {
        Some(hull) => {
            let (middle, half_size) = bounds(body, hull);
            (hull.space(world).transform_point(own) - middle) / half_size
        }
        None => {
            let apart = own - palm(body, touch, hand.other(), world);
            body.turn(world, body.humanoid.chest()).conjugate() * apart / body.size()
        }
    }
}

fn mean(spots: impl ExactSizeIterator<Item = Vec3>) -> Vec3 {
    let count = spots.len().max(1) as f32;
    spots.sum::<Vec3>() / count
}

/// Each time that a hand claps, rests on a hip or a thigh, or touches the head.
pub(crate) fn find_self_contacts(clip: &Clip, body: &Body) -> Vec<SelfContact> {
    let touch = Touch::new(body, &clip.character);
    let volume = Volume::new(body, &clip.character);
    let branch = super::branch(body, &volume);
    let Keys {
        frames,
        worlds,
        rate: fps,
    } = Keys::new(clip, &branch);
    let mut contacts = Vec::new();
    for hand in Side::BOTH {
        let [left, right] = Side::BOTH.map(Region::Thigh);
        let mut is_busy = vec![false; worlds.len()];
        for region in [Region::Hand, Region::Head, left, right, Region::Hips] {
            let spots: Vec<Vec3> = worlds
                .iter()
                .map(|it| spot(body, &touch, &volume, (hand, region), it))
                .collect();
            let found = match landmark(&volume, region) {
                None if region == Region::Hand => claps(&spots),
                None => continue,
                Some(hull) => {
                    let scale = bounds(body, hull).1 * fps / body.size();
                    let step = (fps / 15.0).ceil() as usize;
                    let is_slow = |frame: usize| {
                        let [before, after] = [frame.saturating_sub(step), (frame + step).min(spots.len() - 1)];
                        ((spots[after] - spots[before]) * scale).length() <= RESTING_SPEED * (after - before) as f32
                    };
                    let rests = |frame: usize| {
                        !is_busy[frame] && is_slow(frame) && touches(body, &volume, (hand, region), &worlds[frame])
                    };
                    let mut found = runs(worlds.len(), rests);
                    found.retain(|run| run.len() >= ((RESTING_SECONDS * fps) as usize).min(worlds.len()));
                    found
                }
            };
            for run in found {
                is_busy[run.clone()].fill(true);
                contacts.push(SelfContact {
                    hand,
                    region,
                    spot: mean(spots[run.clone()].iter().copied()),
                    start: frames[run.start] as f64 / clip.fps,
                    end: frames[run.end - 1] as f64 / clip.fps,
                });
            }
        }
    }
    contacts.sort_by(|a, b| a.start.total_cmp(&b.start));
    contacts
}

/// The frames in which the palms are together, and about as near as they get.
fn claps(spots: &[Vec3]) -> Vec<Range<usize>> {
    let closest = |near: Range<usize>| {
        let least = spots[near.clone()]
            .iter()
            .map(|it| it.length())
            .fold(f32::MAX, f32::min);
        let close = runs(near.len(), |at| spots[near.start + at].length() < least + 0.02);
        close
            .into_iter()
            .map(move |run| near.start + run.start..near.start + run.end)
    };
    let near = runs(spots.len(), |frame| spots[frame].length() < CLAPPING);
    near.into_iter().flat_map(closest).collect()
}

fn touches(body: &Body, volume: &Volume, (hand, region): (Side, Region), world: &[Transform]) -> bool {
    let humanoid = body.humanoid;
    let at = |joint: usize| world[joint].translation;
    let [shoulder, elbow, wrist] = humanoid.arms[hand as usize].joints().map(at);
    let is_meant = match region {
        Region::Thigh(side) => {
            let [hip, knee, _] = humanoid.legs[side as usize].joints().map(at);
            angle_between(knee - hip, hip - shoulder) > 0.6 || wrist.distance(knee) < 0.25 * body.leg_length
        }
        Region::Hips => angle_between(elbow - shoulder, wrist - elbow) > MIN_FLEXION,
        Region::Hand | Region::Head => true,
    };
    let near = body.size()
        * if body.shape.is_measured {
            TOUCHING
        } else {
            TOUCHING_GUESSED
        };
    let is_near = |hull: &Hull| {
        let space = hull.space(world);
        let points = volume.arms[hand as usize].iter().filter(|it| it.kind == ArmPart::Hand);
        let mut points = points.map(|it| space.transform_point(world[it.joint].transform_point(it.local)));
        hull.distance_to_box(space.transform_point(wrist)) < 0.4 * body.leg_length
            && points.any(|point| hull.distance_to_box(point) < near && hull.distance(point).0 < near)
    };
    is_meant
        && volume
            .hulls
            .iter()
            .filter(|hull| hull.region == Some(region))
            .any(is_near)
}

/// For each key, where the clip's self-contacts want one hand.
pub(super) fn goals(
    parts: &Parts,
    volume: &Volume,
    clip: &Clip,
    Keys { worlds, rate, .. }: &Keys,
    hand: Side,
) -> Vec<Option<Goal>> {
    let body = &parts.body;
    let mut goals: Vec<Option<Goal>> = vec![None; worlds.len()];
    let frame_at = |seconds: f64| ((seconds as f32 * rate).round() as usize).min(worlds.len() - 1);
    let fade = EASE_SECONDS * rate;
    for contact in clip.marks.self_contacts.iter().filter(|it| it.hand == hand) {
        let region = contact.region;
        let first = frame_at(contact.start);
        let last = frame_at(contact.end).max(first);
        let own = worlds[first..=last]
            .iter()
            .map(|it| spot(body, &parts.touch, volume, (hand, region), it));
        let miss = contact.spot - mean(own);
        for frame in first.saturating_sub(fade as usize)..(last + 1 + fade as usize).min(worlds.len()) {
            let world = &worlds[frame];
            let shift = match landmark(volume, region) {
                Some(hull) => hull.space(world).rotation.conjugate() * (miss * bounds(body, hull).1),
                // Each hand goes half of the way.
                None => body.turn(world, body.humanoid.chest()) * miss * body.size() / 2.0,
            };
            let share = 1.0 - ease(frame.abs_diff(frame.clamp(first, last)) as f32 / fade);
            if goals[frame].is_none_or(|other| other.share < share) {
                goals[frame] = Some(Goal { shift, region, share });
            }
        }
    }
    goals
}
