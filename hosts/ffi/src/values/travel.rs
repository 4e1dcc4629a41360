//! Where a clip is in the shot: its root motion, and pieces of it put elsewhere.

use kinegraph_motion::edit::{RootOptions, root_motion, trim};
use kinegraph_motion::guide::{Part, Parts};
use kinegraph_motion::heading::ground_frame;
use kinegraph_motion::{Clip, Transform};

use crate::edge::{Buffer, Failure, Handle, Items, Out, Status, Text, guard, transforms};

/// How far the root bone is from its rest in each frame, if it is what carries the body.
fn root_track(clip: &Clip) -> Option<Vec<Transform>> {
    let skeleton = &clip.character.skeleton;
    let humanoid = clip.character.humanoid.as_ref()?;
    let root = humanoid.root?;
    let rest = skeleton.rest_world();
    let track = Vec::from_iter(
        clip.poses()
            .map(|pose| skeleton.joint_world(pose, root) * rest[root].inverse()),
    );
    let is_under_body = |(pose, ground): (&[Transform], &Transform)| {
        let aside = skeleton.joint_world(pose, humanoid.hips).translation - ground.translation;
        aside.with_y(0.0).length() < humanoid.leg_length(&rest)
    };
    clip.poses().zip(&track).all(is_under_body).then_some(track)
}

fn moved(mut clip: Clip, by: Transform) -> Clip {
    let character = clip.character.clone();
    for pose in clip.poses_mut() {
        let roots = character
            .skeleton
            .joints
            .iter()
            .zip(pose)
            .filter(|(joint, _)| joint.parent.is_none());
        roots.for_each(|(_, local)| *local = by * *local);
    }
    // They belong to the place that the clip has left.
    clip.guides.clear();
    clip
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_root_motion(clip: Handle<Clip>, floats: Buffer<f32>, count: usize) -> Status {
    guard(|| {
        let clip = clip.get()?;
        let track = match root_track(&clip).filter(|track| track.iter().any(|ground| *ground != track[0])) {
            Some(track) => track,
            None => root_track(&root_motion(&clip, &RootOptions::default())?).ok_or("the clip jumps about too much")?,
        };
        floats.fill(count, &transforms::flatten(&track))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_prop_track(
    clip: Handle<Clip>,
    name: Text,
    attach: Text,
    floats: Buffer<f32>,
    count: usize,
) -> Status {
    guard(|| {
        let clip = clip.get()?;
        let named = |wanted: &str| Part::ALL.into_iter().find(|it| it.name() == wanted);
        let part = |wanted| named(wanted).ok_or_else(|| Failure::argument(format!("`{wanted}` cannot carry a prop")));
        let attach = attach.optional("attach")?.map(part).transpose()?;
        let name = name.get("name")?;
        let parts = Parts::of_clip(&clip)?;
        let change = |frame: usize| {
            let world = clip.pose_world(frame);
            let place = parts.placement(name, attach, &clip.marks.handovers, frame as f64 / clip.fps, &world);
            place * parts.carrying(attach, &world).inverse()
        };
        floats.fill(
            count,
            &transforms::flatten(&Vec::from_iter((0..clip.frame_count()).map(change))),
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_cut(
    clip: Handle<Clip>,
    start: usize,
    end: usize,
    rebase: bool,
    out: Out<Handle<Clip>>,
) -> Status {
    guard(|| {
        let clip = clip.get()?;
        if start >= end || end > clip.frame_count() {
            let frames = clip.frame_count();
            return Err(Failure::argument(format!(
                "{start} to {end} is not a stretch of the clip's {frames} frames"
            )));
        }
        let piece = trim(&clip, start as f64 / clip.fps, Some((end - 1) as f64 / clip.fps))?;
        if !rebase {
            return out.give(piece);
        }
        let origin = root_track(&clip).map_or_else(
            || ground_frame(&clip.character, &clip.pose_world(start)),
            |it| it[start],
        );
        out.give(moved(piece, origin.inverse()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_move(clip: Handle<Clip>, transform: Items<f32>, out: Out<Handle<Clip>>) -> Status {
    guard(|| {
        out.give(moved(
            Clip::clone(&*clip.get()?),
            transforms::read(&transform, "transform", 1)?[0],
        ))
    })
}
