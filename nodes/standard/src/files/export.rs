//! Export: a clip to a file, and each of its beats to a file beside it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kinegraph_engine::{Context, NodeType, Param, Port, Result};
use kinegraph_formats::{Format, WriteOptions, write_clip};
use kinegraph_motion::{Beat, Clip, resample};

use crate::values::CLIP;

/// Leaves room for the rest of the file's name within every file system's limit.
const LONGEST_NAME_BYTES: usize = 60;

pub(super) fn node() -> NodeType {
    let split = "Also writes each beat, as `NAME_BEAT` beside the whole sequence.";
    NodeType::new("Export", "Writes a clip and its character to a file.", run)
        .input(Port::required("clip", &CLIP, "What to write."))
        .param(Param::output_file("path", "Its extension picks the format.").extensions(&["glb", "fbx", "bvh", "npz"]))
        .param(
            Param::number("fps", "The rate to resample to. Default: the clip's.")
                .range(1.0, 1000.0)
                .optional(),
        )
        .param(Param::flag("mesh", "Whether a GLB or FBX holds the character's meshes.").default(true))
        .param(Param::flag("split", split).default(false))
}

fn run(context: &Context) -> Result<()> {
    let path = context.path("path")?;
    let mut clip = context.input::<Clip>("clip")?;
    if let Some(fps) = context.number("fps").ok().filter(|&fps| fps != clip.fps) {
        let frames = (clip.last_seconds() * fps) as usize + 1;
        kinegraph_formats::check_frames(frames, clip.joint_count()).map_err(|why| format!("at {fps} fps, {why}"))?;
        clip = resample(&clip, fps).into();
    }
    let warnings = write(context, &clip, path)?;
    warnings
        .iter()
        .for_each(|warning| context.warn(format!("{}: {warning}", path.display())));
    if context.flag("split")? {
        let beats: Vec<_> = clip.beats.iter().filter(|beat| beat.start < beat.end).collect();
        if beats.is_empty() {
            context.warn("`split` wrote nothing more, because the clip has no beats");
        }
        let mut taken = HashSet::new();
        for beat in beats {
            context.check_cancelled()?;
            write(context, &cut(&clip, beat), &beat_path(path, &beat.name, &mut taken))?;
        }
    }
    Ok(())
}

/// Returns the format's warnings.
fn write(context: &Context, clip: &Clip, path: &Path) -> Result<Vec<String>> {
    let name = path.to_string_lossy();
    let format = Format::for_writing(&name).ok_or_else(|| format!("{name}: use .glb, .fbx, .bvh or .npz"))?;
    let options = WriteOptions {
        mesh: context.flag("mesh")?,
    };
    let written = write_clip(clip, format, &options).map_err(|why| format!("{name}: {why}"))?;
    context.write(path, written.bytes)?;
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
        beats: vec![Beat {
            name: beat.name.clone(),
            start: 0,
            end: beat.end - beat.start,
        }],
        ..Clip::new(clip.character.clone(), clip.fps, locals)
    }
}

/// A beat's name is free text, so only its letters and digits are used. `taken` ignores case, as many disks do.
pub(crate) fn beat_path(sequence: &Path, beat: &str, taken: &mut HashSet<String>) -> PathBuf {
    let words: Vec<_> = beat
        .split(|c: char| !c.is_alphanumeric() && c != '-')
        .filter(|it| !it.is_empty())
        .collect();
    let words = if words.is_empty() {
        "beat".into()
    } else {
        words.join("_")
    };
    let words = &words[..words.floor_char_boundary(LONGEST_NAME_BYTES)];
    let mut name = words.to_owned();
    let mut copy = 1;
    while !taken.insert(name.to_lowercase()) {
        copy += 1;
        name = format!("{words}_{copy}");
    }
    let mut file_name = sequence.file_stem().unwrap_or_default().to_owned();
    file_name.push(format!("_{name}."));
    file_name.push(sequence.extension().unwrap_or_default());
    sequence.with_file_name(file_name)
}
