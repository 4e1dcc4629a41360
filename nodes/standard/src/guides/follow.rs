//! Follow.

use kinegraph_engine::{Context, NodeType, Port, Result, parameters};
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Fit, Kind, follow};

use super::{give_planted, linked};
use crate::values::{CLIP, GUIDE};

parameters! {
    struct Settings {
        /// For a path of another length than the clip's travel. `stretch` changes the strides, and ends on the last
        /// point. `trim` keeps them, and ends with whichever is shorter.
        #[param(default("stretch"))]
        fit: Fit as [("stretch", Fit::Stretch), ("trim", Fit::Trim)],
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Bends a clip along a path by arc length, with its feet planted.";
    let takes = "A clip that travels, or one in place whose feet show its speed.";
    let gives = "It starts on the path's first point, and carries the path as a guide.";
    NodeType::typed("Follow", help, run)
        .input(Port::required("clip", &CLIP, takes))
        .input(Port::required("route", &GUIDE, "A Path."))
        .output("clip", &CLIP, gives)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let route = linked(context, "route")?;
    if !route.iter().any(|guide| matches!(guide.kind, Kind::Path(_))) {
        return Err("`route` must be a Path; give a Pose or a Reach to Contact's `guides`".into());
    }
    give_planted(context, follow(&clip, &route, settings.fit)?)
}
