//! Preview: pictures of a clip.

use kinegraph_engine::{Context, NodeType, OutputFile, Port, Registry, Result, parameters};
use kinegraph_formats::stamp::{self, Role};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::grip_attached;
use kinegraph_motion::guide::Prop;
use kinegraph_preview::{Cast, Format, Framing, Options, render};

use crate::values::{CLIP, PROP};

parameters! {
    struct Settings {
        /// A `.png` contact sheet, a `.gif`, or an `.mp4`, which needs ffmpeg.
        #[param(extensions(&["png", "gif", "mp4"]))]
        path: OutputFile,
        /// The height of one picture.
        #[param(unit("pixels"), range(120.0, 1440.0), default(Options::default().height))]
        height: u32,
        /// Where the camera stands: 0 is in front, and 90 on the character's left.
        #[param(unit("degrees"), range(-360.0, 360.0), default(Options::default().azimuth_degrees))]
        azimuth: f32,
        /// `follow` travels with the characters. `wide` and `top` stand still, with the whole shot in view.
        #[param(default("follow"))]
        camera: Framing as [("follow", Framing::Follow), ("wide", Framing::Wide), ("top", Framing::Top)],
        /// The pictures on a contact sheet. By default 12 to 30, by the clip's length.
        #[param(range(1.0, 64.0))]
        poses: Option<usize>,
    }
}

pub(crate) fn register(registry: &mut Registry) {
    let help = "Draws a clip on its character, with its root path, contacts and guides. It needs a graphics adapter, \
                which may be a software one.";
    let props = "Props to draw with it, standing or attached.";
    let node = NodeType::typed("Preview", help, run)
        .input(Port::required("clip", &CLIP, "What to draw."))
        .input(Port::list(
            "others",
            &CLIP,
            "More clips to draw in the same picture, each on its own character.",
        ))
        .input(Port::list("props", &PROP, props))
        .check("poses", poses_need_a_sheet)
        .own_output(stamp::is_own_output);
    registry.add(node);
}

fn poses_need_a_sheet(settings: &Settings) -> Result<()> {
    if settings.poses.is_some() && Format::of(&settings.path) != Some(Format::Sheet) {
        return Err("`poses` is only for a .png contact sheet".into());
    }
    Ok(())
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let props = context.inputs::<Prop>("props")?;
    let format = Format::of(&settings.path).ok_or("`path` must end in .png, .gif or .mp4")?;
    let options = Options {
        height: settings.height,
        azimuth_degrees: settings.azimuth,
        poses: settings.poses,
        framing: settings.camera,
    };
    let progress = |done, total| {
        context.progress("drawing", done as u64, total as u64);
        !context.is_cancelled()
    };
    let props: Vec<_> = props.iter().map(AsRef::as_ref).collect();
    let clip = grip_attached(&clip, &props).map_or(clip, Into::into);
    let others = context.inputs::<Clip>("others")?;
    let others: Vec<_> = others.iter().map(AsRef::as_ref).collect();
    let cast = Cast {
        clip: &clip,
        others: &others,
        props: &props,
    };
    let rendered = render(cast, format, &options, &progress)?;
    rendered.warnings.into_iter().for_each(|warning| context.warn(warning));
    context.write(&settings.path, stamp::apply(rendered.bytes, Role::MAIN)?)
}
