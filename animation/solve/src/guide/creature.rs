//! Guiding a creature. Its body is steered as a humanoid's is, and its feet are then planted.

use super::route::Route;
use super::solve::{Options, steer_along_paths, with_travel};
use super::{Guide, Kind, Report, report, travel};
use crate::contact::Planted;
use crate::contact::creature::{Animal, plant};
use crate::{Clip, NotHumanoid};

fn route<'a>(guide: &'a Guide, clip: &Clip) -> Option<Route<'a>> {
    match &guide.kind {
        Kind::Path(path) => Route::new(path, clip),
        _ => None,
    }
}

pub(super) fn plant_guided(
    animal: &Animal,
    given: &Clip,
    options: &Options,
) -> Result<(Planted, Vec<Report>), NotHumanoid> {
    let plan = &animal.plan;
    let has_path = given.guides.iter().any(|it| matches!(it.kind, Kind::Path(_)));
    let mut clip = if has_path { with_travel(given)? } else { given.clone() };
    clip.guides = travel::anchored(plan, &clip);
    let opening = |guide: &Guide| match route(guide, &clip) {
        Some(route) => report::of_route(plan, &clip, &guide.name, &route),
        None => Report {
            name: guide.name.clone(),
            before: 0.0,
            after: 0.0,
            tolerance: 0.0,
            problem: Some("a creature follows only Paths that begin within its clip".into()),
        },
    };
    let mut reports: Vec<Report> = clip.guides.iter().map(opening).collect();
    steer_along_paths(plan, &mut clip, options.keep_start);
    let mut planted = plant(animal, &clip, [options.keep_start, options.keep_end]);
    if !options.props.is_empty() {
        planted
            .warnings
            .push("a creature is planted on y = 0, and does not use the props".into());
    }
    let guides = travel::anchored(plan, &planted.clip);
    for (guide, report) in guides.iter().zip(&mut reports) {
        if let Some(route) = route(guide, &planted.clip) {
            report.after = route.error(&plan.hips_track(&planted.clip));
        }
    }
    planted.clip.guides = guides;
    Ok((planted, reports))
}
