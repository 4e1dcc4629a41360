//! Nodes that direct a performance.

mod follow;
mod path;
mod pose;
mod reach;

use glam::{DVec3, Vec3};
use kinegraph_engine::{Context, NodeType, Registry, Result, parameters};
use kinegraph_motion::contact::Planted;
use kinegraph_motion::guide::{Guide, Kind, Part, Report};

use crate::values::GUIDE;

/// Metres from the origin. Farther out, single precision cannot hold a millimetre.
pub(crate) const MAX_METRES: f64 = 2000.0;

pub(crate) fn register(registry: &mut Registry) {
    for declare in [follow::declare, path::declare, pose::declare, reach::declare] {
        registry.add(declare());
    }
}

parameters! {
    struct Naming {
        /// What notes and warnings call it. Default: a description of it.
        name: Option<String>,
    }
}

/// Adds what every node that makes a guide has.
fn guide_node(node: NodeType) -> NodeType {
    node.parameters::<Naming>()
        .output("guide", &GUIDE, "For the `guides` of Diffuse or Contact.")
}

fn give(context: &Context, kind: Kind) -> Result<()> {
    let mut guide = Guide::new(kind);
    if let Some(name) = context.get::<Naming>()?.name.filter(|name| !name.trim().is_empty()) {
        guide.name = format!("\"{name}\"");
    }
    context.known_as(&guide.name);
    context.output("guide", vec![guide])
}

pub(crate) fn vector(numbers: [f64; 3]) -> Vec3 {
    DVec3::from_array(numbers).as_vec3()
}

/// The choices of a parameter that names a body part.
pub(crate) fn parts() -> [(&'static str, Part); Part::ALL.len()] {
    Part::ALL.map(|part| (part.name(), part))
}

/// Gives a solved clip, with its warnings and reports.
pub(crate) fn give_planted(context: &Context, (planted, reports): (Planted, Vec<Report>)) -> Result<()> {
    report(context, &reports);
    planted.warnings.into_iter().for_each(|warning| context.warn(warning));
    context.output("clip", planted.clip)
}

/// Every guide on a list input, in order.
pub fn linked(context: &Context, port: &str) -> Result<Vec<Guide>> {
    Ok(context
        .inputs::<Vec<Guide>>(port)?
        .iter()
        .flat_map(|guides| guides.iter().cloned())
        .collect())
}

/// Notes each guide's remaining error, and warns of each that is not met.
pub fn report(context: &Context, reports: &[Report]) {
    for report in reports {
        let name = &report.name;
        let [before, after, tolerance] = [report.before, report.after, report.tolerance].map(distance_text);
        context.note(format!("{name}: error {after}, from {before}"));
        match &report.problem {
            Some(problem) => context.warn(format!("{name} cannot be met: {problem}")),
            None if !report.is_met() => {
                context.warn(format!(
                    "{name} cannot be met: it is missed by {after}, where {tolerance} is allowed"
                ));
            }
            None => {}
        }
    }
}

fn distance_text(metres: f32) -> String {
    if metres < 0.01 {
        format!("{:.1} mm", metres * 1000.0)
    } else {
        format!("{:.1} cm", metres * 100.0)
    }
}
