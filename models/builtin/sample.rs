//! One window: from the director's conditions to the network's, and from its frames to a take.

use glam::Vec3;
use kinegraph_motion::Clip;
use kinegraph_motion::guide::Part;
use kinegraph_motion::smooth::{ease, gaussian};

use super::features::{self, CONTACTS, Frame, TRAJECTORY};
use super::reading::{Kind, Slot};
use super::sampler::{FRAMES_A_TOKEN, Given, Sampler};
use super::{Action, Model, body, finish, footing};
use crate::director::{Conditions, Root, SEAM_FRAMES, Sampling, Take};
use crate::{Error, Monitor, Result};

const SHORTEST_WINDOW: usize = 32;
const SOFTENING_FRAMES: f32 = 0.5;
/// It is rougher where it leaves or meets given frames, for about this long.
const SEAM_SOFTENING_FRAMES: f32 = 1.3;
const ROUGH_FRAMES: f32 = 10.0;

pub(super) fn sample(
    model: &Model,
    action: &Action,
    given: &Conditions,
    sampling: &Sampling,
    monitor: &dyn Monitor,
) -> Result<Take> {
    let first = given.lead_in.as_ref().map_or(0, |lead| lead.roots.len());
    let new = first..first + given.frames;
    let seen = network_conditions(given);
    let mut noise = sampling.noise.clone();
    let rows = [
        noise.shared_rows(first),
        noise.new_rows(given.frames),
        noise.shared_rows(seen.len() - new.end),
    ]
    .concat();
    let action = &model.continued(action, given.elapsed);
    // The denoiser knows an action on the right only, and so has twice the takes for it.
    let is_mirrored = action.get(Slot::Side) == Some("left");
    let (on_right, shown) = match is_mirrored {
        true => (&action.mirrored(), &seen.iter().map(Given::mirrored).collect()),
        false => (action, &seen),
    };
    let terms = model.terms(&finish::to_sample(on_right));
    let mut done = 0;
    let mut frames = Sampler::new(model, &terms, sampling.steps, sampling.guidance)?.sample(rows, shown, || {
        done += 1;
        monitor.sampled(done, sampling.steps as u64);
        if monitor.is_cancelled() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    })?;
    let keyed = &model.manifest.keyed;
    keyed.finish(on_right, &mut frames, first, given, is_mirrored);
    if is_mirrored {
        frames = frames.iter().map(features::mirrored).collect();
    }
    let lead = first.min(SEAM_FRAMES);
    frames.truncate(new.end + given.lead_out.as_ref().map_or(0, |_| SEAM_FRAMES));
    frames.drain(..first - lead);
    for (frame, given) in frames
        .iter_mut()
        .zip(&seen[first - lead..])
        .filter(|(_, it)| it.trajectory)
    {
        frame[TRAJECTORY].copy_from_slice(&given.features[TRAJECTORY]);
    }
    if given.root.is_empty() {
        footing::follow_planted_feet(&mut frames, lead);
        if model.kind(action) == Kind::Gait {
            footing::hold_heading(&mut frames[lead..lead + given.frames]);
        }
    } else {
        footing::label_resting_soles(&mut frames, lead);
    }
    soften(&mut frames, [lead > 0, given.lead_out.is_some()]);
    let start = match &given.lead_in {
        Some(lead_in) => lead_in.roots[first - lead],
        None => over_origin(&frames[0], given.heading.unwrap_or_default()),
    };
    Ok(features::decode(&frames, start))
}

/// For the lead-in, the new frames, the lead-out and the spare frames that fill the window.
fn network_conditions(given: &Conditions) -> Vec<Given> {
    let whole = |lead: &Option<Take>| -> Vec<Given> {
        let frames = lead.iter().flat_map(|lead| features::encode(&lead.clip, &lead.roots));
        frames.map(Given::whole).collect()
    };
    let mut new = vec![Given::NOTHING; given.frames];
    for key in &given.poses {
        let held = Clip {
            locals: key.pose.locals.repeat(2),
            contacts: key.pose.contacts.as_ref().map(|labels| labels.repeat(2)),
            ..key.pose.clone()
        };
        new[key.frame].features = features::encode(&held, &features::roots(&held))[0];
        new[key.frame].pose = true;
    }
    let last = given.lead_in.as_ref().and_then(|lead| lead.roots.last());
    let roots: Vec<Root> = last.into_iter().chain(given.root).copied().collect();
    for (frame, at) in new.iter_mut().zip(usize::from(last.is_some())..roots.len()) {
        frame.features[TRAJECTORY].copy_from_slice(&features::trajectory(&roots, at));
        frame.trajectory = true;
    }
    for key in &given.effectors {
        let to_root = given.root[key.frame].transform().inverse();
        let joint = joint_behind(
            key.part,
            to_root.transform_point(key.position),
            to_root.rotation * key.normal,
        );
        let index = Part::ALL.iter().position(|&part| part == key.part).unwrap_or_default();
        new[key.frame].reaches[index] = Some(joint);
    }
    let mut seen = [whole(&given.lead_in), new, whole(&given.lead_out)].concat();
    // A trajectory goes on steadily into the spare frames.
    let spare = Given {
        pose: false,
        ..seen[seen.len() - 1]
    };
    seen.resize(seen.len().next_multiple_of(FRAMES_A_TOKEN).max(SHORTEST_WINDOW), spare);
    seen
}

/// Where the wrist, the ankle or the hips are, relative to the root, when the palm, the sole or the seat is at `point`.
///
/// The model has only seen what a body can reach, so a point beyond that is drawn in.
fn joint_behind(part: Part, point: Vec3, normal: Vec3) -> Vec3 {
    let (joint, [farthest, highest]) = match part {
        Part::Hand(_) => (
            point + 0.03 * normal - 0.07 * (point - 1.4 * Vec3::Y).normalize_or_zero(),
            [0.9, 2.2],
        ),
        Part::Foot(_) => (point + Vec3::new(0.0, 0.08, -0.06), [0.9, 1.6]),
        Part::Hips => (point + Vec3::new(0.0, 0.1, 0.02), [0.1, 1.5]),
    };
    joint
        .with_y(0.0)
        .clamp_length_max(farthest)
        .with_y(joint.y.clamp(0.03, highest))
}

/// The network's splines change acceleration abruptly at every second frame, which shows as a faint buzz.
fn soften(frames: &mut [Frame], has_leads: [bool; 2]) {
    let last = frames.len() - 1;
    for index in TRAJECTORY.end..CONTACTS.start {
        let track: Vec<f32> = frames.iter().map(|frame| frame[index]).collect();
        let [soft, softer] = [SOFTENING_FRAMES, SEAM_SOFTENING_FRAMES].map(|sigma| gaussian(&track, sigma));
        for (at, frame) in frames.iter_mut().enumerate() {
            let roughness = |away: usize| ease(1.0 - away.saturating_sub(SEAM_FRAMES) as f32 / ROUGH_FRAMES);
            let share = (f32::from(has_leads[0]) * roughness(at)).max(f32::from(has_leads[1]) * roughness(last - at));
            frame[index] = soft[at] + share * (softer[at] - soft[at]);
        }
    }
}

/// The root that puts the hips of `first` over the origin.
fn over_origin(first: &Frame, heading: f32) -> Root {
    let hips = features::decode_pose(first)[body::HIPS].translation.with_y(0.0);
    Root::new(
        Root::new(Vec3::ZERO, heading).transform().transform_point(-hips),
        heading,
    )
}
