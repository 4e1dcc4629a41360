//! The learned covariance of joint angles. `prior/README.md` describes the data.

const COVARIANCE: &str = include_str!("../../prior/covariance.txt");
/// Where each part's numbers begin in the file, after the three of travel.
pub(super) const HIPS: usize = 3;
pub(super) const SPINE: usize = 6;
pub(super) const CHEST: usize = 9;
pub(super) const NECK: usize = 12;
pub(super) const HEAD: usize = 15;
/// Collar, shoulder, elbow and wrist.
pub(super) const ARMS: [[usize; 4]; 2] = [[18, 21, 24, 25], [28, 31, 34, 35]];
/// Hip, knee and ankle.
pub(super) const LEGS: [[usize; 3]; 2] = [[38, 41, 42], [45, 48, 49]];

/// Row by row.
pub(super) fn covariance() -> Vec<Vec<f64>> {
    let row = |line: &str| {
        line.split_whitespace()
            .map(|it| it.parse().expect("the prior holds numbers"))
            .collect()
    };
    COVARIANCE
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(row)
        .collect()
}
