//! DDIM over guided estimates.

use std::f64::consts::FRAC_PI_2;

use super::denoiser::{Denoiser, Pass};
use super::features::{FEATURES, Frame};
use super::graphs::Products;
use super::observed::Observed;
use super::{Guidance, Model, Settings};
use crate::Result;

/// In int8 mode, the last one step in this many still has a float32 root, and then a float32 body too. The body stage
/// sees the root's errors about 95 times larger, and whatever the last steps get wrong stays as jitter.
const EXACT_SHARES: [usize; 2] = [5, 20];

/// The share of signal that is left at each timestep.
pub(super) fn signal_shares(base_steps: usize) -> Vec<f64> {
    let curve = |step: usize| {
        ((step as f64 / base_steps as f64 + 0.008) / 1.008 * FRAC_PI_2)
            .cos()
            .powi(2)
    };
    let shrink = |share: &mut f64, step: usize| {
        *share *= (curve(step + 1) / curve(step)).max(0.001);
        Some(*share)
    };
    (0..base_steps).scan(1.0, shrink).collect()
}

/// In float32 and in this order, since exact arithmetic would round some ties the other way.
pub(super) fn timesteps(steps: usize, base_steps: usize) -> Vec<usize> {
    let stride = 1.0 / (steps - 1).max(1) as f32 * (base_steps - 1) as f32;
    (0..steps)
        .map(|step| ((step as f32 * stride).round_ties_even() as usize).min(base_steps - 1))
        .collect()
}

/// A weighted sum of passes.
pub(super) struct Guided<'a> {
    denoiser: Denoiser<'a>,
    weights: Vec<f32>,
}

impl<'a> Guided<'a> {
    pub fn new(model: &'a Model, settings: &Settings, given: Pass<'a>, frames: usize, heading: f32) -> Self {
        let text = given.text.filter(|text| text.iter().any(|&value| value != 0.0));
        let observed = given
            .observed
            .filter(|observed| !observed.iter().all(Observed::is_empty));
        let guidance = settings.guidance.unwrap_or(model.checkpoint.config.guidance);
        let terms = terms(guidance, settings, [text.is_some(), observed.is_some()]);
        let pass = |&([has_text, is_constrained], _): &([bool; 2], f32)| Pass {
            text: text.filter(|_| has_text),
            observed: observed.filter(|_| is_constrained),
        };
        let denoiser = Denoiser::new(model, terms.iter().map(pass).collect(), frames, heading);
        Self {
            denoiser,
            weights: terms.iter().map(|term| term.1).collect(),
        }
    }

    pub fn estimate(&self, noisy: &[Frame], timestep: usize, products: [Products; 2]) -> Result<Vec<Frame>> {
        let mut sum = vec![[0.0; FEATURES]; noisy.len()];
        for (pass, weight) in self
            .denoiser
            .estimate(noisy, timestep, products)?
            .chunks(noisy.len())
            .zip(&self.weights)
        {
            sum.as_flattened_mut()
                .iter_mut()
                .zip(pass.as_flattened())
                .for_each(|(sum, value)| *sum += weight * value);
        }
        Ok(sum)
    }

    /// From noise to normalised frames. `stepped` sees the state after each step, and can stop the work.
    pub fn sample(
        &self,
        mut state: Vec<Frame>,
        steps: usize,
        base_steps: usize,
        mut stepped: impl FnMut(&[Frame]) -> Result<()>,
    ) -> Result<Vec<Frame>> {
        let shares = signal_shares(base_steps);
        let timesteps = timesteps(steps, base_steps);
        for (step, &timestep) in timesteps.iter().enumerate().rev() {
            let products = EXACT_SHARES.map(|share| {
                if step * share < steps {
                    Products::Float
                } else {
                    Products::Int8
                }
            });
            let clean = self.estimate(&state, timestep, products)?;
            let now = shares[timestep];
            let next = step.checked_sub(1).map_or(1.0, |next| shares[timesteps[next]]);
            let kept = ((1.0 - next) / (1.0 - now)).sqrt();
            let of_state = kept as f32;
            let of_clean = (next.sqrt() - kept * now.sqrt()) as f32;
            for (value, clean) in state.as_flattened_mut().iter_mut().zip(clean.as_flattened()) {
                *value = of_state * *value + of_clean * clean;
            }
            stepped(&state)?;
        }
        Ok(state)
    }
}

/// Whether each pass sees the text and the constraints, and its weight. Passes that would be alike are one.
fn terms(guidance: Guidance, settings: &Settings, present: [bool; 2]) -> Vec<([bool; 2], f32)> {
    let text = settings.text_weight;
    let constraints = settings.constraint_weight;
    let conditioned = match guidance {
        Guidance::None => vec![([true, true], 1.0)],
        Guidance::Regular => vec![([true, true], text)],
        Guidance::Separated => vec![([true, false], text), ([false, true], constraints)],
    };
    let limit = |(sees, weight): ([bool; 2], f32)| ([sees[0] && present[0], sees[1] && present[1]], weight);
    let mut terms: Vec<_> = conditioned
        .into_iter()
        .map(limit)
        .filter(|(sees, _)| sees.contains(&true))
        .collect();
    terms.push(([false, false], 1.0 - terms.iter().map(|term| term.1).sum::<f32>()));
    terms.retain(|term| term.1 != 0.0);
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_that_add_nothing_are_skipped() {
        let passes = |guidance, present| terms(guidance, &Settings::default(), present).len();
        assert_eq!(passes(Guidance::Separated, [true, true]), 3);
        assert_eq!(passes(Guidance::Separated, [true, false]), 2);
        assert_eq!(passes(Guidance::Separated, [false, true]), 2);
        assert_eq!(passes(Guidance::Separated, [false, false]), 1);
        assert_eq!(passes(Guidance::Regular, [true, true]), 2);
        assert_eq!(passes(Guidance::None, [true, true]), 1);
    }
}
