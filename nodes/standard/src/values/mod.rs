//! The port types that the standard nodes share.

mod packing;

use kinegraph_engine::{Codec, Decoder, Encoder, Result, ValueType};
use kinegraph_motion::guide::{Guide, Prop};
use kinegraph_motion::{Approved, Character, Clip};

/// A [`Character`].
pub static CHARACTER: ValueType = ValueType::serde::<Character>("character");

/// A [`Clip`]. It refers to its character by hash, so the cache holds each mesh once.
pub static CLIP: ValueType = ValueType::new::<ClipCodec>("clip");

/// A `Vec` of [`Guide`]s: one node may give several.
pub static GUIDE: ValueType = ValueType::serde::<Vec<Guide>>("guide");

/// A [`Prop`].
pub static PROP: ValueType = ValueType::serde::<Prop>("prop");

struct ClipCodec;

impl Codec for ClipCodec {
    type Value = Clip;

    fn encode(clip: &Clip, encoder: &mut Encoder) -> Result<()> {
        check_sound(clip)?;
        let Clip {
            character,
            fps,
            locals,
            contacts,
            beats,
            guides,
            style,
            marks,
            approved,
        } = clip;
        encoder.refer(&CHARACTER, character)?;
        encoder.write(&(fps, contacts, beats, guides, style, marks, approved.len()))?;
        for Approved { start, frames, shot } in approved {
            encoder.write(&(start, frames))?;
            encoder.refer(&CLIP, shot)?;
        }
        packing::pack(locals, clip.joint_count(), encoder)
    }

    fn decode(decoder: &mut Decoder) -> Result<Clip> {
        let character = decoder.follow(&CHARACTER)?;
        let (fps, contacts, beats, guides, style, marks, count): (_, _, _, _, _, _, usize) = decoder.read()?;
        let mut approved = Vec::new();
        for _ in 0..count {
            let (start, frames) = decoder.read()?;
            let shot = decoder.follow(&CLIP)?;
            approved.push(Approved { start, frames, shot });
        }
        Ok(Clip {
            character,
            fps,
            locals: packing::unpack(decoder)?,
            contacts,
            beats,
            guides,
            style,
            marks,
            approved,
        })
    }

    fn memory_bytes(clip: &Clip) -> usize {
        size_of_val(&clip.locals[..])
    }
}

/// Fails, before it is made, for a clip at `fps` that would be past the limits of every reader.
pub(crate) fn check_length(seconds: f64, fps: f64, joints: usize) -> Result<()> {
    let frames = ((seconds * fps).round() as usize).saturating_add(1);
    Ok(kinegraph_formats::check_frames(frames, joints).map_err(|why| format!("at {fps} fps, {why}"))?)
}

/// Every clip passes through here, so a fault is blamed on the node that made it and no later node meets it.
fn check_sound(clip: &Clip) -> Result<()> {
    let joints = &clip.character.skeleton.joints;
    if clip.locals.is_empty() || !clip.locals.len().is_multiple_of(joints.len()) {
        return Err("the clip does not hold a whole, positive number of poses".into());
    }
    if !(clip.fps.is_finite() && clip.fps > 0.0) {
        return Err(format!("the clip's frame rate is {}", clip.fps).into());
    }
    if let Some(index) = clip.locals.iter().position(|it| !it.is_finite()) {
        let frame = index / joints.len();
        let joint = &joints[index % joints.len()].name;
        return Err(format!("joint `{joint}` is not finite in frame {frame}").into());
    }
    let frames = clip.frame_count();
    if clip.contacts.as_ref().is_some_and(|contacts| contacts.len() != frames) {
        return Err("the clip's contact labels do not match its frames".into());
    }
    match clip
        .beats
        .iter()
        .find(|beat| beat.start > beat.end || beat.end > frames)
    {
        Some(beat) => Err(format!("beat `{}` lies outside the clip's {frames} frames", beat.name).into()),
        None => Ok(()),
    }
}
