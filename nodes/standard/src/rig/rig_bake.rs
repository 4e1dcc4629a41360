//! RigBake: a clip to a new take.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use kinegraph_engine::{Context, InputFile, NodeType, Port, Result, parameters, real_path};
use kinegraph_motion::Clip;
use kinegraph_rig::{BakeOptions, DEFAULT_TOLERANCE, Error, Rig, SMOOTH_TOLERANCE, bake_into, unique_beats};

use super::{TAKE, Takes};
use crate::values::CLIP;

pub(super) const NAME: &str = "RigBake";

parameters! {
    struct Settings {
        /// A rig file that names your own controls. Default: a rig generated for the character.
        rig: Option<InputFile>,
        /// Where takes are kept, relative to the graph.
        #[param(default("takes"))]
        folder: String,
        /// `smooth` has few keys, with slopes, to edit. `linear` has many, and keeps closer to the clip.
        #[param(default("smooth"))]
        curves: bool as [("smooth", true), ("linear", false)],
        /// How far dropping keys may move a joint. Default: 0.005 for smooth curves, and 0.001 for linear ones. Planted
        /// feet keep to 0.001 in smooth curves.
        #[param(unit("metres"), range(0.0, 0.1))]
        tolerance: Option<f32>,
        /// What new takes are called. Default: the beat's name, or `shot`.
        name: Option<String>,
        /// Makes a take of each unique beat, in place of one of the whole.
        #[param(default(false))]
        split: bool,
        /// Bakes only the beat of this name.
        beat: Option<String>,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Solves a clip backwards onto a control rig, as a new take. Existing takes are never changed, and a \
                clip that already has one is not baked again. `--watch` leaves this node out.";
    NodeType::typed(NAME, help, run)
        .input(Port::required("clip", &CLIP, "What to bake."))
        .output("take", &TAKE, "The take files.")
        .writes_into("folder")
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    if let Some(handover) = clip.marks.handovers.first() {
        let prop = &handover.prop;
        context.warn(format!(
            "a take holds only the body, so `{prop}` will not move with it. Export this clip for the prop's motion"
        ));
    }
    let rig_path = settings.rig.as_deref();
    let about_rig = |error: Error| match (error, rig_path) {
        (error @ Error::Unsolvable(_), Some(path)) => error.in_file(path),
        (error, _) => error,
    };
    let read = |path| Rig::read(&context.read(path).map_err(|error| error.to_string())?).map_err(|it| it.to_string());
    let rig = rig_path
        .map(read)
        .transpose()
        .map_err(|reason| about_rig(Error::Unsolvable(reason)))?;
    let folder = Path::new(&settings.folder);
    let mut takes = Takes::new();
    let parts = parts(&settings, &clip)?;
    for (done, (start, part)) in parts.iter().enumerate() {
        context.progress("baking", done as u64, parts.len() as u64);
        let options = BakeOptions {
            rig: rig.as_ref(),
            tolerance: settings.tolerance.unwrap_or(if settings.curves {
                SMOOTH_TOLERANCE
            } else {
                DEFAULT_TOLERANCE
            }),
            is_smooth: settings.curves,
            name: settings.name.as_deref(),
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
fn parts(settings: &Settings, clip: &Clip) -> Result<Vec<(usize, Clip)>> {
    let only = settings.beat.as_deref();
    if only.is_none() && !settings.split {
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
