//! Samples a step again if it does not show or would fail Check, and says so if it never does better.

use kinegraph_motion::edit::{Checklist, check};
use kinegraph_motion::guide::{Options, plant_guided};
use kinegraph_motion::{Clip, NotHumanoid};

use super::schedule::Scheduled;
use super::{MotionModel, Request, Shortfall, Take};
use crate::Result;

const MAX_TAKES: u64 = 4;
/// A take that fails one item of Check is about as good as one that shows this share of its step.
const FAULTY_SHARE: f32 = 0.85;

/// What is wrong with one take of a step.
#[derive(Default)]
pub(super) struct Faults {
    shortfall: Option<Shortfall>,
    /// Items of Check.
    failed: Vec<&'static str>,
}

impl Faults {
    /// `rehearse` gives the take on the performer, joined to what went before, and the step's first frame in that.
    pub fn find<Model: MotionModel>(
        model: &Model,
        request: &Request,
        take: &Take,
        scheduled: &Scheduled<Model::Action>,
        rehearse: impl FnOnce() -> Result<(Clip, usize)>,
    ) -> Result<Self> {
        // Guides decide what the body does, and have reports of their own.
        if !request.guides.is_empty() {
            return Ok(Self::default());
        }
        let shortfall = model.review(&scheduled.step, &take.slice(scheduled.span.clone()));
        let rehearsal = model.rehearses().then(rehearse).transpose()?;
        let failed = rehearsal.map(|(clip, first)| failures(&clip, first)).transpose()?;
        Ok(Self {
            shortfall,
            failed: failed.unwrap_or_default(),
        })
    }

    /// 1 if there are none.
    fn merit(&self) -> f32 {
        self.shortfall.map_or(1.0, |it| it.share) * FAULTY_SHARE.powi(self.failed.len() as i32)
    }

    pub fn warning(&self, description: &str) -> Option<String> {
        match (self.shortfall, self.failed.first()) {
            (Some(Shortfall { lack, .. }), _) => Some(format!(
                "\"{description}\" may not show: {lack}. Re-roll the beat, or ask for less at once"
            )),
            (None, Some(item)) => Some(format!("\"{description}\" may fail Check ({item}). Re-roll the beat")),
            (None, None) => None,
        }
    }
}

/// The items that are failed from frame `first` on, after Contact.
fn failures(clip: &Clip, first: usize) -> std::result::Result<Vec<&'static str>, NotHumanoid> {
    let _span = tracing::debug_span!("rehearse").entered();
    let options = Options {
        clearance: true,
        ..Options::default()
    };
    let (planted, _) = plant_guided(clip, &options)?;
    let findings = check(&planted.clip, &Checklist::default())?;
    let failed = findings.iter().filter(|it| !it.passed && it.frame >= Some(first));
    Ok(failed.map(|it| it.item).collect())
}

/// Leaves in `take` the first of `sample`'s takes that has no fault, or else the best. Gives its number and its faults.
pub(super) fn best_take(
    request: &Request,
    take: &mut Take,
    sample: impl Fn(&mut Take, u64) -> Result<Faults>,
) -> Result<(u64, Faults)> {
    let mut best = (0, sample(take, 0)?);
    // A file of noise has only the one take in it.
    for number in 1..if request.noise.is_some() { 1 } else { MAX_TAKES } {
        if best.1.merit() >= 1.0 {
            break;
        }
        let mut other = take.clone();
        let faults = sample(&mut other, number)?;
        if faults.merit() > best.1.merit() {
            best = (number, faults);
            *take = other;
        }
    }
    Ok(best)
}
