//! Path.

use glam::Vec3;
use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::guide::{Kind, Path};

use super::{MAX_METRES, give, guide_node, vector};
use crate::edit::end_follows_start;

const MAX_POINTS: usize = 2000;

parameters! {
    struct Settings {
        /// Two or more, each `[x, z]`, or `[x, y, z]` with the height of the ground.
        #[param(unit("metres"), range(-MAX_METRES, MAX_METRES))]
        points: Vec<Vec<f64>>,
        /// The direction at each point, or at the first and the last. `[0, 0]` leaves one to the spline.
        #[param(range(-MAX_METRES, MAX_METRES))]
        tangents: Option<Vec<Vec<f64>>>,
        /// When the hips leave its first point.
        #[param(unit("seconds"), at_least(0.0), default(0))]
        start: f64,
        /// When they reach its last. By default, on the last frame.
        #[param(unit("seconds"), at_least(0.0))]
        end: Option<f64>,
    }
}

pub(super) fn declare() -> NodeType {
    let node = NodeType::typed("Path", "A spline for the hips to travel above, within 4 cm.", run)
        .check("points", |it: &Settings| match it.points.len() {
            2..=MAX_POINTS => Ok(()),
            count => Err(format!("`points` needs from 2 to {MAX_POINTS} points, not {count}").into()),
        })
        .check("tangents", |it: &Settings| tangents(it).map(drop))
        .check("end", |it: &Settings| end_follows_start(it.start, it.end));
    guide_node(node)
}

fn vectors(points: &[Vec<f64>]) -> Vec<Vec3> {
    let in_space = |numbers: &Vec<f64>| match numbers[..] {
        [x, z] => Some(vector([x, 0.0, z])),
        [x, y, z] => Some(vector([x, y, z])),
        _ => None,
    };
    points.iter().filter_map(in_space).collect()
}

fn tangents(settings: &Settings) -> Result<Vec<Vec3>> {
    let count = settings.points.len();
    let mut tangents = vectors(settings.tangents.as_deref().unwrap_or_default());
    match tangents.len() {
        given if given == 0 || given == count => {}
        2 if count > 2 => drop(tangents.splice(1..1, vec![Vec3::ZERO; count - 2])),
        given => return Err(format!("`tangents` has {given}; give one for each of the {count} points, or two").into()),
    }
    Ok(tangents)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let path = Path {
        start: settings.start,
        end: settings.end,
        ..Path::new(vectors(&settings.points), tangents(&settings)?)
    };
    context.note(format!("{:.2} m long", path.curve().length()));
    give(context, Kind::Path(path))
}
