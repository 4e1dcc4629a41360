//! The learned covariance of joint angles, fitted to one body's joints. `prior/README.md` describes the data.

use super::matrix::Matrix;

const COVARIANCE: &str = include_str!("../../prior/covariance.txt");
/// Where each part's numbers begin in the file.
pub(super) const TRAVEL: usize = 0;
pub(super) const HIPS: usize = 3;
pub(super) const SPINE: usize = 6;
pub(super) const CHEST: usize = 9;
pub(super) const NECK: usize = 12;
pub(super) const HEAD: usize = 15;
/// Collar, shoulder, elbow and wrist.
pub(super) const ARMS: [[usize; 4]; 2] = [[18, 21, 24, 25], [28, 31, 34, 35]];
/// Hip, knee and ankle.
pub(super) const LEGS: [[usize; 3]; 2] = [[38, 41, 42], [45, 48, 49]];
/// Radians by which joints that share one learned angle, as in a long spine, may differ.
const INDEPENDENCE: f64 = 0.02;

/// One of a body's angles as a weighted sum of the learned ones.
pub(super) type Mix = Vec<(usize, f64)>;

/// The covariance of a body's own angles.
pub(super) fn covariance(mixes: &[Mix]) -> Matrix {
    let row = |line: &str| {
        line.split_whitespace()
            .map(|it| it.parse().expect("the prior holds numbers"))
            .collect()
    };
    let learned: Vec<Vec<f64>> = COVARIANCE
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(row)
        .collect();
    Matrix::from_fn(mixes.len(), |a, b| {
        let learned = &learned;
        let terms = mixes[a]
            .iter()
            .flat_map(|&(i, x)| mixes[b].iter().map(move |&(j, y)| x * y * learned[i][j]));
        terms.sum::<f64>() + if a == b { INDEPENDENCE.powi(2) } else { 0.0 }
    })
}
