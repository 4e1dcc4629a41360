//! Reach.

use glam::Vec3;
use kinegraph_engine::{Context, NodeType, Port, Result, parameters};
use kinegraph_motion::guide::{Kind, Part, Prop, Reach};

use super::{MAX_METRES, give, guide_node, parts, vector};
use crate::values::PROP;

/// A point that snaps by more metres than this was probably meant for somewhere else.
const FAR_SNAP: f32 = 0.5;

parameters! {
    struct Settings {
        /// What is placed.
        part: Part as parts(),
        /// In the shot. On an attached prop, it counts from the part that carries the prop.
        #[param(unit("metres"), range(-MAX_METRES, MAX_METRES))]
        position: [f64; 3],
        /// When it gets there.
        #[param(unit("seconds"), at_least(0.0))]
        start: f64,
        /// When it leaves. The same as `start` for a touch.
        #[param(unit("seconds"), at_least(0.0))]
        end: f64,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Holds a palm, a sole or the seat on a point, within 1 mm.";
    let prop = "The point snaps to its surface, and a palm or a sole lies flat on that.";
    let node = NodeType::typed("Reach", help, run)
        .input(Port::optional("prop", &PROP, prop))
        .check("end", times_are_in_order);
    guide_node(node)
}

fn times_are_in_order(settings: &Settings) -> Result<()> {
    if settings.end < settings.start {
        return Err(format!("`end` ({} s) is before `start` ({} s)", settings.end, settings.start).into());
    }
    Ok(())
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let part = settings.part;
    let asked = vector(settings.position);
    let mut reach = Reach::new(part, asked, settings.start, settings.end);
    match context.optional_input::<Prop>("prop")? {
        Some(prop)
            if prop
                .attach
                .is_some_and(|holder| holder == part || !matches!(part, Part::Hand(_))) =>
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
