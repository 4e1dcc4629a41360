//! Sending a finished clip along a path.

use super::route::{Route, travelled};
use super::solve::restore_travel;
use super::{Guide, Kind, Options, Report, plant_guided};
use crate::contact::{self, Planted};
use crate::edit::trim;
use crate::{Clip, NotHumanoid};

/// What gives when a clip travels more or less than its path is long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// The strides are lengthened or shortened, so that the path is completed on the last frame.
    Stretch,
    /// The strides are kept. The clip is cut where the path ends, or stops short of that.
    Trim,
}

/// The clip bent along `route` by arc length, with its feet planted. It replaces any path that the clip had.
pub fn follow(clip: &Clip, route: &[Guide], fit: Fit) -> Result<(Planted, Vec<Report>), NotHumanoid> {
    let plan = clip.character.body_plan()?;
    let mut guided = clip.clone();
    guided.guides.retain(|guide| !matches!(guide.kind, Kind::Path(_)));
    let mut route = route.to_vec();
    for guide in route.iter_mut().filter(|_| fit == Fit::Trim) {
        let Kind::Path(path) = &mut guide.kind else { continue };
        let Some((frames, length)) = Route::new(path, &guided).map(|it| (it.frames.clone(), it.length())) else {
            continue;
        };
        guided.contacts = Some(contact::label(&guided)?);
        restore_travel(&mut guided)?;
        let travelled = travelled(&plan.hips_track(&guided)[frames.clone()], clip.fps as f32);
        match travelled.iter().position(|&distance| distance >= length) {
            Some(arrival) => {
                let seconds = (frames.start + arrival) as f64 / clip.fps;
                guided = trim(&guided, 0.0, Some(seconds)).unwrap_or(guided);
                path.end = None;
            }
            None => path.stretch[1] = path.stretch[0] + travelled[frames.len() - 1] / path.curve().length(),
        }
    }
    guided.guides.extend(route);
    plant_guided(&guided, &Options::default())
}
