//! Products of a few rows with a matrix that was laid out for them, on the processor's vectors.
//!
//! A row's result does not depend on the rows beside it, so they can be shared among any number of threads.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

/// So many rows by two vectors keep a core's multipliers busy, and fit in sixteen registers.
pub(crate) const TILE_ROWS: usize = 5;

/// A matrix in panels that are two vectors wide.
pub(crate) struct Dense {
    inputs: usize,
    outputs: usize,
    panels: Vec<f32>,
}

/// Rows of equal width.
pub(crate) struct Rows {
    values: Vec<f32>,
    width: usize,
    stride: usize,
}

impl Rows {
    pub fn zeros(count: usize, width: usize) -> Self {
        let stride = width.next_multiple_of(PanelWidth.dispatch());
        Self {
            values: vec![0.0; count * stride],
            width,
            stride,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.stride).map(|row| &row[..self.width])
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let rows = self.values.chunks_exact_mut(self.stride);
        rows.map(|row| &mut row[..self.width])
    }
}

impl Dense {
    /// `weight` takes an input's index and an output's.
    pub fn new(inputs: usize, outputs: usize, weight: impl Fn(usize, usize) -> f32) -> Self {
        let width = PanelWidth.dispatch();
        let mut panels = vec![0.0; inputs * outputs.next_multiple_of(width)];
        for (panel, first) in panels.chunks_exact_mut(inputs * width).zip((0..outputs).step_by(width)) {
            for (input, line) in panel.chunks_exact_mut(width).enumerate() {
                for (value, output) in line.iter_mut().zip(first..outputs) {
                    *value = weight(input, output);
                }
            }
        }
        Self {
            inputs,
            outputs,
            panels,
        }
    }

    /// Each row's first `inputs` values, times the matrix.
    pub fn apply<'a>(&self, rows: impl Iterator<Item = &'a [f32]>) -> Rows {
        Product(self, &Vec::from_iter(rows)).dispatch()
    }
}

struct PanelWidth;

impl SimdOp for PanelWidth {
    type Output = usize;

    fn eval<I: Isa>(self, isa: I) -> usize {
        2 * isa.f32().len()
    }
}

struct Product<'a>(&'a Dense, &'a [&'a [f32]]);

impl SimdOp for Product<'_> {
    type Output = Rows;

    // Only what is inlined here is compiled for the processor's own instructions.
    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Rows {
        let Self(matrix, rows) = self;
        let ops = isa.f32();
        let lanes = ops.len();
        let mut product = Rows::zeros(rows.len(), matrix.outputs);
        let stride = product.stride;
        for (column, panel) in matrix.panels.chunks_exact(matrix.inputs * 2 * lanes).enumerate() {
            for (tile, results) in rows
                .chunks(TILE_ROWS)
                .zip(product.values.chunks_mut(TILE_ROWS * stride))
            {
                let row = |at: usize| &tile[at.min(tile.len() - 1)][..matrix.inputs];
                let tile: [&[f32]; TILE_ROWS] = [row(0), row(1), row(2), row(3), row(4)];
                let mut sums = [[ops.zero(); 2]; TILE_ROWS];
                for (input, line) in (0..matrix.inputs).zip(panel.chunks_exact(2 * lanes)) {
                    let weights = [ops.load(line), ops.load(&line[lanes..])];
                    for (sum, row) in sums.iter_mut().zip(tile) {
                        let value = ops.splat(row[input]);
                        sum[0] = ops.mul_add(value, weights[0], sum[0]);
                        sum[1] = ops.mul_add(value, weights[1], sum[1]);
                    }
                }
                for (result, sum) in results.chunks_exact_mut(stride).zip(sums) {
                    ops.store(sum[0], &mut result[2 * column * lanes..]);
                    ops.store(sum[1], &mut result[(2 * column + 1) * lanes..]);
                }
            }
        }
        product
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn any_shape_gives_the_plain_sums() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..40 {
            let [count, inputs, outputs] = [12, 20, 70].map(|most| random.random_range(1..most));
            let mut numbers = |count| Vec::from_iter((0..count).map(|_| f32::from(random.random_range(-9..9_i8))));
            let rows = numbers(count * inputs);
            let weights = numbers(inputs * outputs);
            let weight = |input: usize, output: usize| weights[input * outputs + output];
            let product = Dense::new(inputs, outputs, weight).apply(rows.chunks(inputs));
            let sums = |row: &[f32]| -> Vec<f32> {
                let sum = |output| (0..inputs).map(|input| row[input] * weight(input, output)).sum();
                (0..outputs).map(sum).collect()
            };
            assert_eq!(
                Vec::from_iter(product.iter()),
                Vec::from_iter(rows.chunks(inputs).map(sums))
            );
        }
    }
}
