//! The level path of least acceleration that stays near the hips.
//!
//! The model was trained on what NVIDIA's solver gives well short of convergence, so this takes the same steps.

use glam::{DVec2, Vec2};

const MARGIN: f64 = 0.06;
const ITERATIONS: usize = 500;
const RELAXATION: f64 = 1.8;

pub(super) fn smooth_root(hips: &[Vec2]) -> Vec<Vec2> {
    let count = hips.len();
    if count < 5 {
        return hips.into();
    }
    let hips: Vec<DVec2> = hips.iter().map(|point| point.as_dvec2()).collect();
    let mut path = vec![hips.iter().sum::<DVec2>() / count as f64; count];
    for level in (0..=count.ilog2().saturating_sub(4).max(1)).rev() {
        let stride = 1 << level;
        let half = (1 << level) / 2;
        let sampled = |points: &[DVec2]| points.iter().step_by(stride).copied().collect::<Vec<_>>();
        let relaxed = relax(&sampled(&hips), sampled(&path));
        path.iter_mut()
            .step_by(stride)
            .zip(&relaxed)
            .for_each(|(point, relaxed)| *point = *relaxed);
        let beyond = relaxed[relaxed.len() - 1] * 1.5 - relaxed[relaxed.len() - 2] * 0.5;
        // At a stride of 1 this shifts the path by half a frame, as the reference does.
        for index in (half..count).step_by(stride) {
            let next = index - half + stride;
            let is_last_pair = stride == 1 && next == count - 1;
            let after = if is_last_pair {
                Some(beyond)
            } else {
                path.get(next).copied()
            };
            path[index] = after.map_or(beyond, |after| path[index - half].midpoint(after));
        }
    }
    path.iter().map(|point| point.as_vec2()).collect()
}

/// ADMM, alternating between the margin about `targets` and smoothness.
fn relax(targets: &[DVec2], mut path: Vec<DVec2>) -> Vec<DVec2> {
    let count = path.len();
    // Row `i` holds the entries of columns `i`, `i - 1` and `i - 2`.
    let mut bands = vec![[0.0; 3]; count];
    for first in 0..count - 2 {
        let stencil = [1.0, -2.0, 1.0];
        for (row, column) in (0..3).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            bands[first + row][row - column] += stencil[row] * stencil[column];
        }
    }
    let penalty = 0.25 * bands.iter().map(|row| row[0]).fold(0.0, f64::max).sqrt();
    bands.iter_mut().for_each(|row| row[0] += penalty);
    factorise(&mut bands);
    let mut duals = vec![DVec2::ZERO; count];
    for _ in 0..ITERATIONS {
        for ((point, dual), &target) in path.iter_mut().zip(&mut duals).zip(targets) {
            let allowed = target + (*point + *dual - target).clamp_length_max(MARGIN);
            *dual += RELAXATION * (*point - allowed);
            *point = penalty * (allowed - *dual);
        }
        substitute(&bands, &mut path);
    }
    path
}

/// Cholesky's factor, in place.
fn factorise(bands: &mut [[f64; 3]]) {
    for row in 0..bands.len() {
        let [diagonal, near, far] = bands[row];
        let far = if row >= 2 { far / bands[row - 2][0] } else { 0.0 };
        let near = if row >= 1 {
            (near - far * bands[row - 1][1]) / bands[row - 1][0]
        } else {
            0.0
        };
        bands[row] = [(diagonal - near * near - far * far).sqrt(), near, far];
    }
}

fn substitute(factor: &[[f64; 3]], values: &mut [DVec2]) {
    let count = values.len();
    for row in 0..count {
        let known: DVec2 = (1..=row.min(2))
            .map(|back| values[row - back] * factor[row][back])
            .sum();
        values[row] = (values[row] - known) / factor[row][0];
    }
    for row in (0..count).rev() {
        let known: DVec2 = (1..(count - row).min(3))
            .map(|on| values[row + on] * factor[row + on][on])
            .sum();
        values[row] = (values[row] - known) / factor[row][0];
    }
}
