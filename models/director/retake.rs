//! Samples a step again if the model finds that it does not show it, and says so if it never does.

use super::schedule::Scheduled;
use super::{MotionModel, Request, Shortfall, Take};
use crate::Result;

const MAX_TAKES: u64 = 4;

fn shortfall<Model: MotionModel>(
    model: &Model,
    request: &Request,
    take: &Take,
    scheduled: &Scheduled<Model::Action>,
) -> Option<Shortfall> {
    // Guides decide what the body does, and have reports of their own.
    let is_free = request.guides.is_empty();
    is_free.then(|| model.review(&scheduled.step, &take.slice(scheduled.span.clone())))?
}

/// Leaves in `take` the first of `sample`'s takes that shows the step, or else the best, and gives its number.
pub(super) fn best_take<Model: MotionModel>(
    model: &Model,
    request: &Request,
    take: &mut Take,
    scheduled: &Scheduled<Model::Action>,
    sample: impl Fn(&mut Take, u64) -> Result<()>,
) -> Result<u64> {
    let mut best: Option<(f32, u64, Take)> = None;
    // A file of noise has only the one take in it.
    for number in 0..if request.noise.is_some() { 1 } else { MAX_TAKES } {
        sample(take, number)?;
        let Some(Shortfall { share, .. }) = shortfall(model, request, take, scheduled) else {
            return Ok(number);
        };
        if best.as_ref().is_none_or(|it| share > it.0) {
            best = Some((share, number, take.clone()));
        }
    }
    Ok(best.map_or(0, |(_, number, best)| {
        *take = best;
        number
    }))
}

pub(super) fn warning<Model: MotionModel>(
    model: &Model,
    request: &Request,
    take: &Take,
    scheduled: &Scheduled<Model::Action>,
) -> Option<String> {
    let Shortfall { lack, .. } = shortfall(model, request, take, scheduled)?;
    Some(format!(
        "\"{}\" may not show: {lack}. Re-roll the beat, or ask for less at once",
        scheduled.step.description
    ))
}
