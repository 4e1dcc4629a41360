//! From a file's own conventions to ours: metres, Y up, and a rest pose that stands at the origin facing +Z.

mod animal;
mod body;
mod performer;
mod placement;
mod rebuild;
mod rest;
mod space;

use std::sync::Arc;

use kinegraph_motion::{Character, Clip, Humanoid, NotHumanoid, Skeleton, Transform, creature, humanoid};

use self::body::Body;
use crate::error::{Result, error};
use crate::raw::Raw;
use crate::read::plain_text;
use crate::{Contents, ReadOptions, Report};

pub(crate) fn interpret(mut raw: Raw, options: &ReadOptions, mut report: Report) -> Result<Contents> {
    let map = options.map.map(|(name, bytes)| (name, plain_text(bytes)));
    let has_own_map = raw.humanoid.is_some();
    let chosen = match raw.humanoid.take() {
        None if options.map.is_none() || options.body.is_some() => {
            performer::choose(&mut raw, options.body, &mut report)?
        }
        own => own,
    };
    let (mut humanoid, creature) = match map {
        Some((name, text)) => {
            let fail = |why| error!("map {name}: {why}");
            match creature::parse_map(&text, &raw.skeleton).map_err(fail)? {
                None => (Some(humanoid::parse_map(&text, &raw.skeleton).map_err(fail)?), None),
                creature => (None, creature),
            }
        }
        None if has_own_map => (chosen, None),
        None => {
            let found = chosen.map_or_else(|| detect(&raw), Ok);
            match animal::detect(&raw, found.as_ref().ok(), options) {
                None => (found.map_err(|why| report.not_humanoid = Some(why.reason)).ok(), None),
                creature => (None, creature),
            }
        }
    };
    if let Some(humanoid) = &mut humanoid {
        humanoid.attach_skin(&raw.skeleton, &raw.appearance.meshes);
    }
    let calibration = humanoid
        .as_ref()
        .and_then(|humanoid| rest::take_calibration_frame(&mut raw, humanoid));
    report.calibration_frame = calibration.is_some();
    space::convert(&mut raw, humanoid.as_ref(), options, &mut report);
    report.rest_pose = raw.rest_pose.clone();
    if let Some(humanoid) = &humanoid {
        rest::choose(&mut raw, humanoid, calibration, &mut report);
        placement::stand_at_origin(&mut raw, humanoid);
    }
    if let Some(creature) = &creature {
        animal::stand_at_origin(&mut raw, creature, &mut report);
    }
    raw.check_numbers()?;

    let character = Arc::new(Character {
        skeleton: raw.skeleton,
        humanoid,
        creature,
        appearance: raw.appearance,
    });
    let clip = raw.motion.map(|motion| {
        let mut clip = Clip {
            contacts: motion.contacts,
            ..Clip::new(character.clone(), motion.fps, motion.locals)
        };
        if let Some(labels) = motion.labels {
            labels.apply(&mut clip, &mut report);
        }
        clip
    });
    Ok(Contents {
        character,
        clip,
        report,
    })
}

/// A collapsed rest pose misleads detection by shape, so a frame of the motion is tried in its place.
fn detect(raw: &Raw) -> std::result::Result<Humanoid, NotHumanoid> {
    let at_rest = humanoid::detect_skinned(&raw.skeleton, &raw.appearance.meshes);
    if at_rest
        .as_ref()
        .is_ok_and(|humanoid| Body::new(humanoid, &raw.skeleton.rest_world()).stands())
    {
        return at_rest;
    }
    // A skin shows how the body stands, and a creature may rear up like a person in its motion.
    if at_rest.is_err() && !raw.appearance.meshes.is_empty() {
        return at_rest;
    }
    let detect_in = |pose: &[Transform]| {
        let mut posed = raw.skeleton.clone();
        set_rest(&mut posed, pose);
        humanoid::detect_skinned(&posed, &[]).ok()
    };
    let spares = raw.spare_poses.iter().map(|(_, pose)| pose.as_slice());
    spares
        .chain(raw.sampled_poses(3))
        .find_map(detect_in)
        .map_or(at_rest, Ok)
}

fn set_rest(skeleton: &mut Skeleton, pose_local: &[Transform]) {
    skeleton
        .joints
        .iter_mut()
        .zip(pose_local)
        .for_each(|(joint, &local)| joint.rest = local);
}
