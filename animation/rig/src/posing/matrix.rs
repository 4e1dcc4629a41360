//! Small symmetric matrices. At some sixty rows, a plain Cholesky needs no linear algebra crate.

/// Square, row by row.
#[derive(Clone)]
pub(super) struct Matrix {
    pub size: usize,
    cells: Vec<f64>,
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Four sums, so that the compiler may use vector instructions.
    let (a_fours, a_rest) = a.as_chunks::<4>();
    let (b_fours, b_rest) = b[..a.len()].as_chunks::<4>();
    let sums = a_fours.iter().zip(b_fours).fold(glam::DVec4::ZERO, |sums, (a, b)| {
        sums + glam::DVec4::from_array(*a) * glam::DVec4::from_array(*b)
    });
    sums.element_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

impl Matrix {
    pub fn from_fn(size: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        Self {
            size,
            cells: (0..size * size).map(|index| cell(index / size, index % size)).collect(),
        }
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.size..][..self.size]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.cells[row * self.size..][..self.size]
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.size).map(|row| dot(self.row(row), vector)).collect()
    }

    /// Becomes `self + factor * other`.
    pub fn plus(mut self, factor: f64, other: &Self) -> Self {
        self.cells
            .iter_mut()
            .zip(&other.cells)
            .for_each(|(cell, other)| *cell += factor * other);
        self
    }

    /// The inverse of a positive definite matrix.
    pub fn inverse(self) -> Self {
        let size = self.size;
        let factor = self.cholesky();
        Self {
            size,
            cells: (0..size).flat_map(|column| factor.inverse_column(column)).collect(),
        }
    }

    /// Factors a positive definite matrix, of which only the lower triangle is read.
    pub fn cholesky(mut self) -> Cholesky {
        let size = self.size;
        for row in 0..size {
            let (above, own) = self.cells.split_at_mut(row * size);
            for (column, earlier) in above.chunks_exact(size).enumerate() {
                own[column] = (own[column] - dot(&own[..column], earlier)) * earlier[column];
            }
            own[row] = (own[row] - dot(&own[..row], own)).max(1e-12).sqrt().recip();
        }
        Cholesky(self)
    }
}

/// The lower factor, with the reciprocals of its diagonal.
pub(super) struct Cholesky(Matrix);

impl Cholesky {
    pub fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for index in 0..vector.len() {
            let row = self.0.row(index);
            vector[index] = (vector[index] - dot(&row[..index], &vector)) * row[index];
        }
        for index in (0..vector.len()).rev() {
            let row = self.0.row(index);
            vector[index] *= row[index];
            let solved = vector[index];
            vector[..index]
                .iter_mut()
                .zip(row)
                .for_each(|(earlier, factor)| *earlier -= factor * solved);
        }
        vector
    }

    /// One column of the inverse.
    pub fn inverse_column(&self, column: usize) -> Vec<f64> {
        self.solve((0..self.0.size).map(|row| f64::from(row == column)).collect())
    }
}
