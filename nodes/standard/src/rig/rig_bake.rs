//! RigBake: a clip to a new take.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use kinegraph_engine::{Context, NodeType, Param, Port, Result, real_path};
use kinegraph_motion::Clip;
use kinegraph_rig::{BakeOptions, Error, Rig, bake_into, unique_beats};

use super::{TAKE, Takes};
use crate::values::CLIP;

pub(super) const NAME: &str = "RigBake";

pub(super) fn declare() -> NodeType {
    let help = "Solves a clip backwards onto a control rig, as a new take. Existing takes are never changed, and a \
                clip that already has one is not baked again. `--watch` leaves this node out.";
    let rig = "A rig file that names your own controls. Default: a rig generated for the character.";
    let tolerance = "How far dropping keys may move a joint.";
    NodeType::new(NAME, help, run)
        .input(Port::required("clip", &CLIP, "What to bake."))
        .param(Param::input_file("rig", rig).optional())
        .param(Param::text("folder", "Where takes are kept, relative to the graph.").default("takes"))
        .param(
            Param::number("tolerance", tolerance)
                .unit("metres")
                .range(0.0, 0.1)
                .default(0.001),
        )
        .param(
            Param::text(
                "name",
                "What new takes are called. Default: the beat's name, or `shot`.",
            )
            .optional(),
        )
        .param(
            Param::flag(
                "split",
                "Makes a take of each unique beat, in place of one of the whole.",
            )
            .default(false),
        )
        .param(Param::text("beat", "Bakes only the beat of this name.").optional())
        .output("take", &TAKE, "The take files.")
        .writes_into("folder")
}

fn run(context: &Context) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let rig_path = context.path("rig").ok();
    let about_rig = |error: Error| match (error, rig_path) {
        (error @ Error::Unsolvable(_), Some(path)) => error.in_file(path),
        (error, _) => error,
    };
    let read = |path| Rig::read(&context.read(path).map_err(|error| error.to_string())?).map_err(|it| it.to_string());
    let rig = rig_path
        .map(read)
        .transpose()
        .map_err(|reason| about_rig(Error::Unsolvable(reason)))?;
    let folder = context.path("folder")?;
    let mut takes = Takes::new();
    let parts = parts(context, &clip)?;
    for (done, (start, part)) in parts.iter().enumerate() {
        context.progress("baking", done as u64, parts.len() as u64);
        let options = BakeOptions {
            rig: rig.as_ref(),
            tolerance: context.number("tolerance")? as f32,
            name: context.text("name").ok(),
            start: *start as i64,
            is_cancelled: &|| context.is_cancelled(),
        };
        let (entry, baked) = bake_into(&destination(context, folder), part, &options).map_err(about_rig)?;
        let name = &entry.name;
        let file = folder.join(entry.path.file_name().unwrap_or_default());
        context.note(match &baked {
            Some(baked) => format!(
                "new take `{name}` with {} keys: {}",
                baked.take.key_count(),
                file.display()
            ),
            None => format!("already baked as `{name}`: {}", file.display()),
        });
        baked
            .iter()
            .flat_map(|baked| &baked.warnings)
            .for_each(|warning| context.warn(format!("{name}: {warning}")));
        takes.push((entry, baked.is_some()));
    }
    context.output("take", takes)
}

/// Making the folders of `a/../b` would make `a` too, which the engine has not checked.
fn destination(context: &Context, folder: &Path) -> PathBuf {
    let located = context.locate(folder);
    if folder.components().any(|it| it == Component::ParentDir) {
        real_path(&located)
    } else {
        located
    }
}

/// What to make takes of, each with its first frame in the shot.
fn parts(context: &Context, clip: &Clip) -> Result<Vec<(usize, Clip)>> {
    let only = context.text("beat").ok();
    if only.is_none() && !context.flag("split")? {
        return Ok(vec![(0, clip.clone())]);
    }
    let beats = unique_beats(clip, only);
    let names: BTreeSet<String> = clip.beats.iter().map(|beat| format!("`{}`", beat.name)).collect();
    match only.filter(|_| beats.is_empty()) {
        Some(name) => Err(format!(
            "the clip has no beat `{name}`; it has {}",
            Vec::from_iter(names).join(", ")
        )
        .into()),
        None => Ok(beats),
    }
}
