//! Preview: pictures of a clip.

use kinegraph_engine::{Context, NodeType, Param, Port, Registry, Result};
use kinegraph_motion::Clip;
use kinegraph_motion::guide::Prop;
use kinegraph_preview::{Format, Options, render};

use crate::values::{CLIP, PROP};

pub(crate) fn register(registry: &mut Registry) {
    let defaults = Options::default();
    let help = "Draws a clip on its character, with its root path, contacts and guides. It needs a graphics adapter, \
                which may be a software one.";
    let path = "A `.png` contact sheet, a `.gif`, or an `.mp4`, which needs ffmpeg.";
    let height = Param::integer("height", "The height of one picture.").unit("pixels");
    let azimuth = Param::number(
        "azimuth",
        "Where the camera stands: 0 is in front, and 90 on the character's left.",
    );
    let poses = Param::integer(
        "poses",
        "The pictures on a contact sheet. By default 12 to 30, by the clip's length.",
    );
    registry.add(
        NodeType::new("Preview", help, run)
            .version(2)
            .input(Port::required("clip", &CLIP, "What to draw."))
            .input(Port::list(
                "props",
                &PROP,
                "Props to draw with it, standing or attached.",
            ))
            .param(Param::output_file("path", path).extensions(&["png", "gif", "mp4"]))
            .param(height.range(120.0, 1440.0).default(defaults.height))
            .param(
                azimuth
                    .unit("degrees")
                    .range(-360.0, 360.0)
                    .default(f64::from(defaults.azimuth_degrees)),
            )
            .param(poses.range(1.0, 64.0).optional())
            .validate("poses", |params| match params.integer("poses") {
                Ok(_) if Format::of(params.path("path")?) != Some(Format::Sheet) => {
                    Err("`poses` is only for a .png contact sheet".into())
                }
                _ => Ok(()),
            }),
    );
}

fn run(context: &Context) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let props = context.inputs::<Prop>("props")?;
    let path = context.path("path")?;
    let format = Format::of(path).ok_or("`path` must end in .png, .gif or .mp4")?;
    let options = Options {
        height: context.integer("height")? as u32,
        azimuth_degrees: context.number("azimuth")? as f32,
        poses: context.integer("poses").ok().map(|poses| poses as usize),
    };
    let progress = |done, total| {
        context.progress("drawing", done as u64, total as u64);
        !context.is_cancelled()
    };
    let props: Vec<_> = props.iter().map(AsRef::as_ref).collect();
    let rendered = render(&clip, &props, format, &options, &progress)?;
    rendered.warnings.into_iter().for_each(|warning| context.warn(warning));
    context.write(path, rendered.bytes)
}
