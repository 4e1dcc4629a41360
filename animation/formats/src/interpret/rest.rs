//! Finding a calibration frame, and choosing the pose that a rig rests in.

use glam::{Quat, Vec3};
use kinegraph_motion::rotation::{angle_between, arc};
use kinegraph_motion::{Humanoid, Transform};

use super::body::Body;
use super::{placement, rebuild, set_rest};
use crate::raw::Raw;
use crate::{Finding, Report};

/// Removes and returns the first frame if it is a reference pose that the motion jumps away from.
pub(super) fn take_calibration_frame(raw: &mut Raw, humanoid: &Humanoid) -> Option<Vec<Transform>> {
    let frames: Vec<_> = (0..6).map_while(|frame| raw.pose(frame)).collect();
    let is_labelled = raw
        .motion
        .as_ref()
        .is_some_and(|it| it.contacts.is_some() || it.labels.is_some());
    if raw.is_own_export || is_labelled || frames.len() < 3 {
        return None;
    }
    let worlds: Vec<_> = frames.iter().map(|pose| raw.skeleton.to_world(pose)).collect();
    let first = Body::new(humanoid, &worlds[0]);
    let jumps_at = |joint: usize| {
        let step = |pair: &[Vec<Transform>]| pair[0][joint].translation.distance(pair[1][joint].translation);
        step(&worlds) > (4.0 * worlds[1..].windows(2).map(step).fold(0.0, f32::max)).max(0.05 * first.leg_length())
    };
    let ends = humanoid
        .arms
        .iter()
        .map(|arm| arm.hand)
        .chain(humanoid.legs.iter().map(|leg| leg.foot));
    let jumps = ends.chain([humanoid.hips]).any(jumps_at);
    let is_zero_pose = frames[0].iter().all(|local| local.rotation.w.abs() > 0.9999);
    let is_at_rest = |(start, _): (usize, usize)| {
        frames[0][start]
            .rotation
            .dot(raw.skeleton.joints[start].rest.rotation)
            .abs()
            > 0.9999
    };
    // A keyed take may open with a quick move from any standing pose, but not from the very pose of its skin.
    let is_reference = match raw.is_capture {
        true => first.stands() || is_zero_pose,
        false => first.stands() && (humanoid.segments().into_iter().all(is_at_rest) || first.holds_arms_out()),
    };
    let is_calibration = jumps && is_reference;
    let joints = raw.skeleton.joints.len();
    raw.motion
        .as_mut()
        .filter(|_| is_calibration)
        .map(|motion| motion.locals.drain(..joints).collect())
}

/// Gives a bare skeleton the first of its poses that stands, or builds one. A skin fixes its own rest pose.
///
/// `calibration` is still in the file's units.
pub(super) fn choose(raw: &mut Raw, humanoid: &Humanoid, calibration: Option<Vec<Transform>>, report: &mut Report) {
    let stands = |pose: &[Transform]| Body::new(humanoid, &raw.skeleton.to_world(pose)).stands();
    let own_rest_stands = stands(&raw.skeleton.rest_local());
    let why = format!("its {} does not stand", raw.rest_pose.value);
    if !raw.appearance.meshes.is_empty() || (own_rest_stands && !raw.is_capture) {
        if !own_rest_stands {
            report
                .notes
                .push(format!("{why} straight, but its meshes are bound to it"));
        }
        return;
    }
    let replacement = if let Some(mut pose) = calibration.filter(|pose| stands(pose)) {
        placement::move_pose(
            &raw.skeleton,
            &mut pose,
            Transform::IDENTITY,
            report.meters_per_unit as f32,
        );
        // The frame is posed by hand to spread the limbs, and often tips the head as well.
        if own_rest_stands {
            for &joint in humanoid.spine.iter().chain(&humanoid.neck).chain([&humanoid.head]) {
                pose[joint].rotation = raw.skeleton.joints[joint].rest.rotation;
            }
        }
        Some((
            pose,
            Finding::new("calibration frame", "the first frame, which the motion jumps away from"),
        ))
    } else if own_rest_stands {
        None
    } else if let Some((name, pose)) = raw.spare_poses.iter().find(|(_, pose)| stands(pose)) {
        Some((pose.clone(), Finding::new(name, why)))
    } else {
        Some((rebuild::t_pose(raw, humanoid), Finding::new("rebuilt T-pose", why)))
    };
    if let Some((mut pose, finding)) = replacement {
        // Where a frame happens to stand says nothing about the rig.
        for joint in raw.skeleton.ancestors(humanoid.hips).chain([humanoid.hips]) {
            pose[joint].translation = raw.skeleton.joints[joint].rest.translation;
        }
        set_rest(&mut raw.skeleton, &pose);
        report.rest_pose = finding;
        // The file no longer describes this rig, and has no mesh worth keeping.
        raw.appearance.original = None;
    }
    if raw.is_capture && close_splayed_legs(raw, humanoid) {
        report
            .notes
            .push("its legs were splayed at rest, and were brought upright".into());
    }
}

/// Rigs converted from ASF have each leg, foot and all, swung out by about 20°.
fn close_splayed_legs(raw: &mut Raw, humanoid: &Humanoid) -> bool {
    let world = raw.skeleton.rest_world();
    let mut pose = raw.skeleton.rest_local();
    let body = Body::new(humanoid, &world);
    let forward = body.orientation() * Vec3::Z;
    let swings = humanoid.legs.each_ref().map(|leg| {
        let direction = (body.at(leg.foot) - body.at(leg.upper)).reject_from(forward);
        if angle_between(direction, -body.up()) > 15_f32.to_radians() {
            arc(direction, -body.up())
        } else {
            Quat::IDENTITY
        }
    });
    let is_splayed = !swings.contains(&Quat::IDENTITY);
    if is_splayed {
        for (leg, swing) in humanoid.legs.iter().zip(swings) {
            rebuild::turn(&raw.skeleton, &mut pose, leg.upper, swing);
        }
        set_rest(&mut raw.skeleton, &pose);
    }
    is_splayed
}
