//! A clip's frames and labels.

use kinegraph_formats::check_frames;
use kinegraph_motion::{Beat, Character, Clip, Contacts, contact, resample};
use serde_json::json;

use crate::edge::transforms::{self, Space};
use crate::edge::{Buffer, Failure, Handle, Items, Out, OutText, Result, Status, Text, guard};

fn check_size(fps: f64, frames: usize, joints: usize) -> Result<()> {
    if !(1.0..=1000.0).contains(&fps) {
        return Err(Failure::argument(format!(
            "the frame rate must be from 1 to 1000, not {fps}"
        )));
    }
    if frames == 0 {
        return Err(Failure::argument("a clip needs at least one frame"));
    }
    check_frames(frames, joints).map_err(|error| Failure::argument(error.to_string()))
}

fn labels(clip: &Clip) -> Result<Vec<Contacts>> {
    Ok(clip.contacts.clone().map_or_else(|| contact::label(clip), Ok)?)
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_new(
    character: Handle<Character>,
    fps: f64,
    floats: Items<f32>,
    frame_count: usize,
    space: Space,
    name: Text,
    out: Out<Handle<Clip>>,
) -> Status {
    guard(|| {
        let character = character.get()?;
        let joints = character.skeleton.joints.len();
        check_size(fps, frame_count, joints)?;
        let locals = space.localise(
            &character.skeleton,
            transforms::read(&floats, "transforms", frame_count * joints)?,
        )?;
        let beats = vec![Beat::new(name.optional("name")?.unwrap_or("clip"), 0..frame_count)];
        out.give(Clip {
            beats,
            ..Clip::new(character, fps, locals)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_describe(clip: Handle<Clip>, out: OutText) -> Status {
    guard(|| {
        let clip = clip.get()?;
        out.json(&json!({ "fps": clip.fps, "frames": clip.frame_count(), "joints": clip.joint_count(), "beats": clip.beats, "events": clip.marks.events }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_frame_count(clip: Handle<Clip>, out: Out<usize>) -> Status {
    guard(|| out.set(clip.get()?.frame_count()))
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_character(clip: Handle<Clip>, out: Out<Handle<Character>>) -> Status {
    guard(|| out.give(clip.get()?.character.clone()))
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_transforms(clip: Handle<Clip>, space: Space, floats: Buffer<f32>, count: usize) -> Status {
    guard(|| {
        let clip = clip.get()?;
        floats.fill(count, &space.express(&clip.character.skeleton, &clip.locals)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_contacts(clip: Handle<Clip>, flags: Buffer<u8>, count: usize) -> Status {
    let bits = |Contacts { heel, toe }| {
        heel.into_iter()
            .chain(toe)
            .zip(0..)
            .map(|(is_set, bit)| u8::from(is_set) << bit)
    };
    guard(|| {
        flags.fill(
            count,
            &Vec::from_iter(labels(&*clip.get()?)?.into_iter().map(|frame| bits(frame).sum())),
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_footfalls(clip: Handle<Clip>, out: OutText) -> Status {
    guard(|| {
        let labels = labels(&*clip.get()?)?;
        let is_down = |frame: usize, side: usize| labels[frame].heel[side] || labels[frame].toe[side];
        let feet = (1..labels.len()).flat_map(|frame| [(frame, 0, "left"), (frame, 1, "right")]);
        let landings = feet.filter(|&(frame, side, _)| is_down(frame, side) && !is_down(frame - 1, side));
        out.json(&Vec::from_iter(
            landings.map(|(frame, _, side)| json!({ "side": side, "frame": frame })),
        ))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_resample(clip: Handle<Clip>, fps: f64, out: Out<Handle<Clip>>) -> Status {
    guard(|| {
        let clip = clip.get()?;
        check_size(
            fps,
            ((clip.last_seconds() * fps) as usize).saturating_add(1),
            clip.joint_count(),
        )?;
        out.give(resample(&clip, fps))
    })
}
