//! From a request to a clip: read the prompt, sample a draft, plan its route and sample again.

use std::ops::Range;

use glam::{Quat, Vec3};
use kinegraph_motion::guide::{Guide, Kind, Path};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::smooth::gaussian;
use kinegraph_motion::{Clip, Transform, retarget, travel_scale};

use super::direction::Direction;
use super::features::{self, CONTACTS, Frame, TRAJECTORY};
use super::neighbour::Neighbour;
use super::route::{Place, Route};
use super::schedule::schedule;
use super::script::{Phrase, Script};
use super::windows::Windows;
use super::{Encode, FPS, Generated, Model, Request, body, footing};
use crate::{Monitor, Result};

/// The frames of the next clip that are decoded with the beat, to compare pose and velocity.
const OVERLAP_FRAMES: usize = 2;
const SOFTENING_FRAMES: f32 = 0.5;
/// Metres.
const LOWEST_STEP: f32 = 0.05;
const WAYPOINT_FRAMES: usize = 6;

pub(super) fn perform(model: &Model, request: &Request, encode: Encode, monitor: &dyn Monitor) -> Result<Generated> {
    let after = request.after.map(Neighbour::preceding).transpose()?;
    let before = request.before.map(Neighbour::following).transpose()?;
    let first = after.as_ref().map_or(0, |after| after.frames.len());
    let scale = travel_scale(&mannequin(), body::character())?;
    let mut direction = Direction {
        request,
        after,
        before,
        beat: first..first + request.frames,
        scale,
    };

    let mut script = Script::read(model, encode, request.prompt)?;
    let start = direction
        .after
        .as_ref()
        .map_or(Vec3::ZERO, |after| after.root.translation / scale);
    let lengths = schedule(&mut script, request.frames, request.guides, start)?;
    let Script {
        phrases, mut warnings, ..
    } = script;
    let spans: Vec<_> = lengths
        .iter()
        .scan(first, |at, length| Some(std::mem::replace(at, *at + length)..*at))
        .collect();
    let steers = direction.steers(&phrases);
    let windows = Windows::new(model, &phrases, &spans, 1 + usize::from(steers), request, monitor)?;

    let mut given = direction.poses()?;
    let ending: Vec<Frame> = given[direction.beat.end..]
        .iter()
        .take(OVERLAP_FRAMES)
        .map(|it| it.features)
        .collect();
    let mut frames = windows.sample(&given)?;
    footing::follow_planted_feet(&mut frames, first);
    frames.extend(&ending);
    let root = direction
        .after
        .as_ref()
        .map_or_else(|| start_at_origin(&frames[0], request), |after| after.root);
    let mut route = Route::of(&frames, Place::of(root), first.saturating_sub(1));
    if steers {
        direction.plan(
            &mut route,
            &frames,
            &phrases.iter().zip(&spans).collect::<Vec<_>>(),
            &mut warnings,
        );
        direction.give(&route, &frames, &mut given);
        frames = windows.sample(&given)?;
        footing::label_resting_soles(&mut frames, first);
        frames.extend(&ending);
    }

    soften(&mut frames);
    let mut clip = join_neighbours(&frames, &route, &mut direction)?;
    if request.guides.iter().all(|guide| matches!(guide.kind, Kind::Pose(_))) {
        let stated = phrases
            .iter()
            .zip(&spans)
            .filter(|(it, _)| it.amounts.distance.or(it.amounts.speed).is_some());
        // Retargeting scales travel, and Contact then restores it from these.
        let ways = stated.map(|(_, span)| way(&clip, span.start - first..span.end - first, |_| 0.0));
        let name = "The distance or speed in the prompt";
        clip.guides = ways
            .map(|way| named_guide(name, Path { floating: true, ..way }))
            .collect();
    } else if request.before.is_none() && !request.guides.iter().any(|guide| matches!(guide.kind, Kind::Path(_))) {
        // The solver sees no props here, and would take the body back down to the floor.
        let ground = |frame: usize| route.places[first + frame].at.y / scale;
        if (0..request.frames).any(|frame| (ground(frame) - ground(0)).abs() > LOWEST_STEP) {
            clip.guides = vec![named_guide(
                "The step under both feet",
                way(&clip, 0..request.frames, ground),
            )];
        }
    }
    let named = |phrase: &Phrase| match &phrase.layer {
        Some(layer) => format!("{} with {}", phrase.action.example, layer.action.example),
        None => phrase.action.example.clone(),
    };
    Ok(Generated {
        clip,
        reading: phrases.iter().map(named).collect::<Vec<_>>().join(", then "),
        warnings,
    })
}

/// The network's splines change acceleration abruptly at every second frame, which shows as a faint buzz.
fn soften(frames: &mut [Frame]) {
    for index in TRAJECTORY.end..CONTACTS.start {
        let track = gaussian(
            &frames.iter().map(|frame| frame[index]).collect::<Vec<_>>(),
            SOFTENING_FRAMES,
        );
        frames
            .iter_mut()
            .zip(track)
            .for_each(|(frame, value)| frame[index] = value);
    }
}

/// The root that puts the hips of `first` over the origin.
fn start_at_origin(first: &Frame, request: &Request) -> Transform {
    let hips = features::decode_pose(first)[body::HIPS].translation.with_y(0.0);
    let heading = Quat::from_rotation_y(request.heading.unwrap_or_default());
    Transform::new(Vec3::ZERO, heading) * Transform::new(-hips, Quat::IDENTITY)
}

/// The beat alone, on the mannequin, meeting its neighbours exactly.
fn join_neighbours(frames: &[Frame], route: &Route, direction: &mut Direction) -> Result<Clip> {
    let mut clip = retarget(
        &features::decode(frames, route.places.iter().map(|place| place.root())),
        &mannequin(),
    )?;
    let beat = direction.beat.clone();
    if let Some(after) = &direction.after {
        after.meet(&mut clip, beat.start - 1);
    }
    if let Some(before) = &mut direction.before {
        let motion = route.places[beat.end].root() * before.root.inverse();
        before.move_by(Transform::new(motion.translation / direction.scale, motion.rotation));
        before.meet(&mut clip, beat.end);
    }
    let joints = clip.joint_count();
    clip.locals = clip.locals[beat.start * joints..beat.end * joints].to_vec();
    clip.contacts = clip.contacts.map(|labels| labels[beat].to_vec());
    Ok(clip)
}

/// The way that the hips go in some frames, over ground of the given height in each.
fn way(clip: &Clip, frames: Range<usize>, ground: impl Fn(usize) -> f32) -> Path {
    let hips = clip.character.humanoid.as_ref().map_or(0, |humanoid| humanoid.hips);
    let pieces = (frames.len() / WAYPOINT_FRAMES).max(1);
    let waypoint = |piece: usize| {
        let frame = frames.start + (frames.len() - 1) * piece / pieces;
        (
            clip.pose_world(frame)[hips].translation.with_y(ground(frame)),
            frame as f64 / FPS,
        )
    };
    let (points, times) = (0..=pieces).map(waypoint).unzip();
    Path::timed(points, times)
}

fn named_guide(name: &str, path: Path) -> Guide {
    Guide {
        name: name.into(),
        ..Guide::new(Kind::Path(path))
    }
}
