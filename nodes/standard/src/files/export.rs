//! Export: a clip to a file, and each of its beats to a file beside it.

use std::collections::HashSet;
use std::path::Path;

use kinegraph_engine::{Context, NodeType, OutputFile, Port, Result, parameters};
use kinegraph_formats::stamp::{self, Role};
use kinegraph_formats::{Format, WriteOptions, write_clip};
use kinegraph_motion::{Beat, Clip, resample};

use super::split;
use crate::values::CLIP;

pub(super) const NAME: &str = "Export";

parameters! {
    pub(super) struct Settings {
        /// Its extension picks the format.
        #[param(extensions(&["glb", "fbx", "bvh", "npz"]))]
        pub path: OutputFile,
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
    NodeType::typed(NAME, "Writes a clip and its character to a file.", run)
        .input(Port::required("clip", &CLIP, "What to write."))
        .own_output(stamp::is_own_output)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let path = &*settings.path;
    let mut clip = context.input::<Clip>("clip")?;
    if let Some(fps) = settings.fps.filter(|&fps| fps != clip.fps) {
        let frames = (clip.last_seconds() * fps) as usize + 1;
        kinegraph_formats::check_frames(frames, clip.joint_count()).map_err(|why| format!("at {fps} fps, {why}"))?;
        clip = resample(&clip, fps).into();
    }
    let options = WriteOptions { mesh: settings.mesh };
    for warning in write(context, &clip, path, Role::MAIN, &options)? {
        context.warn(format!("{}: {warning}", path.display()));
    }
    if settings.split {
        write_beats(context, &clip, path, &options)?;
    }
    Ok(())
}

fn write_beats(context: &Context, clip: &Clip, sequence: &Path, options: &WriteOptions) -> Result<()> {
    let mut taken = HashSet::new();
    let mut written = HashSet::new();
    for beat in clip.beats.iter().filter(|beat| beat.start < beat.end) {
        context.check_cancelled()?;
        let path = split::beat_path(sequence, &beat.name, &mut taken);
        write(context, &cut(clip, beat), &path, split::role(sequence, &path), options)?;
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

/// Returns the format's warnings.
fn write(context: &Context, clip: &Clip, path: &Path, role: Role, options: &WriteOptions) -> Result<Vec<String>> {
    let name = path.to_string_lossy();
    let format = Format::for_writing(&name).ok_or_else(|| format!("{name}: use .glb, .fbx, .bvh or .npz"))?;
    let written = write_clip(clip, format, options).map_err(|why| format!("{name}: {why}"))?;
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
