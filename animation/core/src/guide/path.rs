//! Where the hips travel.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Curve;

/// A spline that the hips stay above from `start` to `end`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Path {
    /// At least one. Their y is the height of the ground.
    pub points: Vec<Vec3>,
    /// The direction at each point, or none. A zero leaves that point's direction to the spline.
    pub tangents: Vec<Vec3>,
    /// When each point is passed, in rising seconds. Empty leaves the pace to the clip.
    pub times: Vec<f64>,
    /// Which way the body faces at each of `times`, in radians from +Z towards +X, or none. Only samplers read it.
    pub headings: Vec<f32>,
    /// When it begins, in seconds.
    pub start: f64,
    /// When it is completed. `None` is the last frame.
    pub end: Option<f64>,
    /// The shares of its length that are reached at `start` and at `end`. Trimming a clip narrows them.
    pub stretch: [f32; 2],
    /// Whether it begins wherever the hips then are. It then moves with its clip, and does not hold it in place.
    pub floating: bool,
}

impl Path {
    /// The whole of a spline, over the whole of a clip.
    pub fn new(points: Vec<Vec3>, tangents: Vec<Vec3>) -> Self {
        Self {
            points,
            tangents,
            times: Vec::new(),
            headings: Vec::new(),
            start: 0.0,
            end: None,
            stretch: [0.0, 1.0],
            floating: false,
        }
    }

    /// Waypoints, each passed at its time.
    pub fn timed(points: Vec<Vec3>, times: Vec<f64>) -> Self {
        let start = times.first().copied().unwrap_or_default();
        let end = times.last().copied();
        Self {
            times,
            start,
            end,
            ..Self::new(points, Vec::new())
        }
    }

    /// The spline.
    pub fn curve(&self) -> Curve {
        Curve::new(&self.points, &self.tangents)
    }

    /// Whether it leaves y = 0.
    pub fn climbs(&self) -> bool {
        self.points.iter().any(|point| point.y != 0.0)
    }
}
