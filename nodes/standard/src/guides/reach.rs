//! Reach.

use glam::Vec3;
use kinegraph_engine::{Context, NodeType, Param, Port, Result};
use kinegraph_motion::guide::{Kind, Part, Prop, Reach};

use super::{FARTHEST, give, guide_node, seconds, vector};
use crate::values::PROP;

/// A point that snaps by more metres than this was probably meant for somewhere else.
const FAR_SNAP: f32 = 0.5;

pub(super) fn declare() -> NodeType {
    let position = "In the shot. On an attached prop, it counts from the part that carries the prop.";
    let node = NodeType::new(
        "Reach",
        "Holds a palm, a sole or the seat on a point, within 1 mm.",
        run,
    )
    .input(Port::optional(
        "prop",
        &PROP,
        "The point snaps to its surface, and a palm or a sole lies flat on that.",
    ))
    .param(Param::choice("part", &Part::ALL.map(Part::name), "What is placed."))
    .param(
        Param::vector("position", position)
            .unit("metres")
            .range(-FARTHEST, FARTHEST),
    )
    .param(seconds("start", "When it gets there."))
    .param(seconds("end", "When it leaves. The same as `start` for a touch."))
    .validate("end", |params| match (params.number("start")?, params.number("end")?) {
        (start, end) if end < start => Err(format!("`end` ({end} s) is before `start` ({start} s)").into()),
        _ => Ok(()),
    });
    guide_node(node)
}

fn run(context: &Context) -> Result<()> {
    let part = Part::named(context.text("part")?).ok_or("`part` is no body part")?;
    let asked = vector(context, "position")?;
    let mut reach = Reach::new(part, asked, context.number("start")?, context.number("end")?);
    match context.optional_input::<Prop>("prop")? {
        Some(prop)
            if prop
                .attach
                .is_some_and(|carrier| carrier == part || !matches!(part, Part::Hand(_))) =>
        {
            return Err("only a hand can reach for an attached prop, and not the hand that carries it".into());
        }
        Some(prop) => reach = reach.snapped(&prop),
        // The floor is a surface too.
        None if asked.y.abs() < 0.005 => reach.normal = Some(Vec3::Y),
        None => {}
    }
    let moved = reach.position.distance(asked);
    let snap = format!("snapped by {:.1} cm to {:.3}", moved * 100.0, reach.position);
    match moved {
        FAR_SNAP.. => context.warn(format!("`position` is far from the prop: it {snap}")),
        1e-4.. => context.note(snap),
        _ => {}
    }
    give(context, Kind::Reach(reach))
}
