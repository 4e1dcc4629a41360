//! Follow.

use kinegraph_engine::{Context, NodeType, Param, Port, Result};
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Fit, Kind, follow};

use super::{give_planted, linked};
use crate::values::{CLIP, GUIDE};

pub(super) fn declare() -> NodeType {
    let fit = "For a path of another length than the clip's travel. `stretch` changes the strides, and ends on the \
               last point. `trim` keeps them, and ends with whichever is shorter.";
    NodeType::new(
        "Follow",
        "Bends a clip along a path by arc length, with its feet planted.",
        run,
    )
    .input(Port::required(
        "clip",
        &CLIP,
        "A clip that travels, or one in place whose feet show its speed.",
    ))
    .input(Port::required("route", &GUIDE, "A Path."))
    .param(Param::choice("fit", &["stretch", "trim"], fit).default("stretch"))
    .output(
        "clip",
        &CLIP,
        "It starts on the path's first point, and carries the path as a guide.",
    )
}

fn run(context: &Context) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let route = linked(context, "route")?;
    if !route.iter().any(|guide| matches!(guide.kind, Kind::Path(_))) {
        return Err("`route` must be a Path; give a Pose or a Reach to Contact's `guides`".into());
    }
    let fit = if context.text("fit")? == "trim" {
        Fit::Trim
    } else {
        Fit::Stretch
    };
    give_planted(context, follow(&clip, &route, fit)?)
}
