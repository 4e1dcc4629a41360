//! Path.

use glam::{DVec3, Vec3};
use kinegraph_engine::{Context, NodeType, Param, Params, Result};
use kinegraph_motion::guide::{Kind, Path};

use super::{FARTHEST, give, guide_node, seconds};

const MOST_POINTS: usize = 2000;

pub(super) fn declare() -> NodeType {
    let points = "Two or more, each `[x, z]`, or `[x, y, z]` with the height of the ground.";
    let tangents = "The direction at each point, or at the first and the last. `[0, 0]` leaves one to the spline.";
    let node = NodeType::new("Path", "A spline for the hips to travel above, within 4 cm.", run)
        .param(
            Param::points("points", points)
                .unit("metres")
                .range(-FARTHEST, FARTHEST),
        )
        .param(
            Param::points("tangents", tangents)
                .range(-FARTHEST, FARTHEST)
                .optional(),
        )
        .param(seconds("start", "When the hips leave its first point.").default(0))
        .param(seconds("end", "When they reach its last. By default, on the last frame.").optional())
        .validate("points", |params| match vectors(params, "points").len() {
            2..=MOST_POINTS => Ok(()),
            count => Err(format!("`points` needs from 2 to {MOST_POINTS} points, not {count}").into()),
        })
        .validate("tangents", |params| self::tangents(params).map(drop))
        .validate("end", crate::edit::end_follows_start);
    guide_node(node)
}

fn vectors(params: &Params, name: &str) -> Vec<Vec3> {
    let vector = |numbers: &Vec<f64>| match numbers[..] {
        [x, z] => Some(DVec3::new(x, 0.0, z).as_vec3()),
        [x, y, z] => Some(DVec3::new(x, y, z).as_vec3()),
        _ => None,
    };
    params
        .points(name)
        .unwrap_or_default()
        .iter()
        .filter_map(vector)
        .collect()
}

fn tangents(params: &Params) -> Result<Vec<Vec3>> {
    let count = vectors(params, "points").len();
    let mut tangents = vectors(params, "tangents");
    match tangents.len() {
        given if given == 0 || given == count => {}
        2 if count > 2 => drop(tangents.splice(1..1, vec![Vec3::ZERO; count - 2])),
        given => return Err(format!("`tangents` has {given}; give one for each of the {count} points, or two").into()),
    }
    Ok(tangents)
}

fn run(context: &Context) -> Result<()> {
    let path = Path::new(vectors(context, "points"), tangents(context)?);
    context.note(format!("{:.2} m long", path.curve().length()));
    give(
        context,
        Kind::Path(Path {
            start: context.number("start")?,
            end: context.number("end").ok(),
            ..path
        }),
    )
}
