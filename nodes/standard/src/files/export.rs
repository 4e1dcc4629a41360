//! Export: clips to a file, and each beat of one to a file beside it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, OutputFile, Port, Result, parameters};
use kinegraph_formats::stamp::{self, Role};
use kinegraph_formats::{Animation, Delivery, Format, WriteOptions};
use kinegraph_motion::edit::grip_attached;
use kinegraph_motion::guide::Prop;
use kinegraph_motion::{Beat, Clip, resample};

use super::{pack, split};
use crate::values::{CLIP, PROP};

pub(super) const NAME: &str = "Export";

parameters! {
    pub(super) struct Settings {
        /// Its extension picks the format.
        #[param(extensions(&["glb", "fbx", "bvh", "npz", "vrma"]))]
        pub path: OutputFile,
        /// What each animation is called. Default: its prompt or take. In a GLB of `clips`, a cycle's name gets `-loop`.
        names: Option<Vec<String>>,
        /// The rate to resample to. Default: the clip's.
        #[param(range(1.0, 1000.0))]
        fps: Option<f64>,
        /// Whether a GLB or FBX holds the character's meshes.
        #[param(default(true))]
        mesh: bool,
        /// Also writes each beat, as `NAME_BEAT` beside the whole sequence.
        #[param(default(false))]
        pub split: bool,
    }
}

pub(super) fn declare() -> NodeType {
    NodeType::typed(NAME, "Writes a clip, or several, with their character to a file.", run)
        .input(Port::unless("clip", "clips", &CLIP, "What to write."))
        .input(Port::list(
            "clips",
            &CLIP,
            "Several animations of one character, for one GLB or FBX.",
        ))
        .input(Port::list(
            "props",
            &PROP,
            "Props to write with the meshes. An attached one goes with its joint.",
        ))
        .check("names", names_are_distinct)
        .own_output(stamp::is_own_output)
}

fn names_are_distinct(settings: &Settings) -> Result<()> {
    let mut taken = HashSet::new();
    for name in settings.names.iter().flatten() {
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err("each of `names` must be one line of text".into());
        }
        if !taken.insert(name.to_lowercase()) {
            return Err(format!("`names` has `{name}` twice; give each animation its own").into());
        }
    }
    Ok(())
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let path = &*settings.path;
    let props = context.inputs::<Prop>("props")?;
    let props: Vec<&Prop> = props.iter().map(AsRef::as_ref).collect();
    let single = context.optional_input::<Clip>("clip")?;
    let clips = single.iter().cloned().chain(context.inputs::<Clip>("clips")?);
    let mut clips = clips
        .map(|clip| finished(clip, &props, settings.fps))
        .collect::<Result<Vec<_>>>()?;
    if clips.is_empty() || settings.split && clips.len() > 1 {
        return Err(if clips.is_empty() {
            "`clips` is empty"
        } else {
            "`split` is for one `clip`, not several"
        }
        .into());
    }
    pack::share_added_root(&mut clips);
    if matches!(format(path)?, Format::Gltf | Format::Fbx) {
        pack::add_prop_joints(&mut clips, &props)?;
    }
    let marks_loops = single.is_none() && format(path)? == Format::Gltf;
    let delivery = Delivery {
        animations: pack::named(&clips, settings.names.as_deref(), marks_loops)?,
        props: pack::attachments(&clips[0], &props)?,
        options: WriteOptions { mesh: settings.mesh },
    };
    for warning in write(context, &delivery, path, Role::MAIN)? {
        context.warn(format!("{}: {warning}", path.display()));
    }
    if settings.split {
        write_beats(context, &clips[0], &props, path, delivery.options)?;
    }
    Ok(())
}

/// The clip at the file's rate, with its hands closed on what they hold.
fn finished(clip: Arc<Clip>, props: &[&Prop], fps: Option<f64>) -> Result<Arc<Clip>> {
    let clip = grip_attached(&clip, props).map_or(clip, Arc::new);
    let Some(fps) = fps.filter(|&fps| fps != clip.fps) else {
        return Ok(clip);
    };
    let frames = (clip.last_seconds() * fps) as usize + 1;
    kinegraph_formats::check_frames(frames, clip.joint_count()).map_err(|why| format!("at {fps} fps, {why}"))?;
    Ok(resample(&clip, fps).into())
}

fn write_beats(context: &Context, clip: &Clip, props: &[&Prop], sequence: &Path, options: WriteOptions) -> Result<()> {
    let mut taken = HashSet::new();
    let mut written = HashSet::new();
    for beat in clip.beats.iter().filter(|beat| beat.start < beat.end) {
        context.check_cancelled()?;
        let path = split::beat_path(sequence, &beat.name, &mut taken);
        let frames = cut(clip, beat);
        let delivery = Delivery {
            animations: vec![Animation::from(&frames)],
            props: pack::attachments(clip, props)?,
            options,
        };
        write(context, &delivery, &path, split::role(sequence, &path))?;
        written.insert(path);
    }
    if written.is_empty() {
        context.warn("`split` wrote nothing more, because the clip has no beats");
    }
    for path in split::leftovers(context, sequence, &written) {
        context.obsolete(path);
    }
    Ok(())
}

fn format(path: &Path) -> Result<Format> {
    let known = || format!("{}: use .{}", path.display(), Format::written_extensions().join(", ."));
    Ok(Format::for_writing(&path.to_string_lossy()).ok_or_else(known)?)
}

/// Returns the format's warnings.
fn write(context: &Context, delivery: &Delivery, path: &Path, role: Role) -> Result<Vec<String>> {
    let written =
        kinegraph_formats::write(delivery, format(path)?).map_err(|why| format!("{}: {why}", path.display()))?;
    context.write(path, stamp::apply(written.bytes, role)?)?;
    Ok(written.warnings)
}

/// A beat's own frames, where they are in the shot.
fn cut(clip: &Clip, beat: &Beat) -> Clip {
    let locals = clip.locals[beat.start * clip.joint_count()..beat.end * clip.joint_count()].to_vec();
    Clip {
        contacts: clip
            .contacts
            .as_ref()
            .map(|contacts| contacts[beat.start..beat.end].to_vec()),
        beats: vec![Beat::new(beat.name.clone(), 0..beat.end - beat.start)],
        marks: (clip.marks).between(beat.start as f64 / clip.fps, (beat.end - 1) as f64 / clip.fps),
        ..Clip::new(clip.character.clone(), clip.fps, locals)
    }
}
