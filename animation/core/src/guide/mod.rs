//! Directions for a performance: where the body goes, which poses it passes through and what it touches.
//!
//! Guides are in shot space and in metres whoever performs them, and their times count from the start of their clip.

mod curve;
mod path;
mod pose;
mod prop;
mod reach;

use std::ops::Range;

pub use curve::Curve;
use glam::Vec3;
pub use path::Path;
pub use pose::Pose;
pub use prop::{Part, Prop};
pub use reach::Reach;
use serde::{Deserialize, Serialize};

use crate::rotation::twist_angle;
use crate::{Clip, Side, Transform};

/// One demand on a clip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guide {
    /// What messages call it, such as "Pose at 1.50 s".
    pub name: String,
    /// What it asks for.
    pub kind: Kind,
    /// The constraints that it was read from, as JSON, for the sampler that knows them. Edits drop it.
    pub native: Option<String>,
}

/// What a [`Guide`] asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Where the hips travel.
    Path(Path),
    /// A full-body pose at one moment.
    Pose(Pose),
    /// A palm, a sole or the seat on a point.
    Reach(Reach),
}

impl Guide {
    /// A guide that is named after what it asks for.
    pub fn new(kind: Kind) -> Self {
        let name = match &kind {
            Kind::Path(path) => {
                let end = path.points.last().copied().unwrap_or_default();
                format!("Path to [{:.2}, {:.2}]", end.x, end.z)
            }
            Kind::Pose(pose) => format!("Pose at {:.2} s", pose.at),
            Kind::Reach(Reach {
                part,
                position: Vec3 { x, y, z },
                start,
                end,
                ..
            }) => {
                format!(
                    "Reach {} to [{x:.2}, {y:.2}, {z:.2}] at {start:.2}-{end:.2} s",
                    part.name()
                )
            }
        };
        Self {
            name,
            kind,
            native: None,
        }
    }

    /// When it begins, in seconds.
    pub fn start(&self) -> f64 {
        match &self.kind {
            Kind::Path(path) => path.start,
            Kind::Pose(pose) => pose.at,
            Kind::Reach(reach) => reach.start,
        }
    }

    /// Whether it names a place in the shot, so that its clip may not be moved without it.
    pub fn is_in_shot(&self) -> bool {
        match &self.kind {
            Kind::Path(path) => !path.floating,
            Kind::Pose(pose) => pose.place.is_some(),
            Kind::Reach(reach) => reach.carrier.is_none(),
        }
    }

    /// The hand that it holds still in the shot through all of these frames, if any.
    pub fn hand_held(&self, clip: &Clip, frames: Range<usize>) -> Option<Side> {
        let Kind::Reach(
            reach @ Reach {
                part: Part::Hand(side),
                carrier: None,
                ..
            },
        ) = &self.kind
        else {
            return None;
        };
        reach
            .frames(clip)
            .filter(|own| own.start <= frames.start && frames.end <= own.end)
            .map(|_| *side)
    }

    /// The guide for a longer clip in which `own` begins at `seconds`. It does not outlast `own`.
    pub fn delayed(&self, seconds: f64, own: &Clip) -> Self {
        let mut guide = Self {
            native: None,
            ..self.clone()
        };
        let last = own.last_seconds();
        let later = |time: f64| time.min(last) + seconds;
        // One that begins too late has been warned of, and must not act on the next clip.
        let begins = |time: f64| {
            if own.frame_at(time).is_some() {
                later(time)
            } else {
                f64::from(f32::MAX)
            }
        };
        match &mut guide.kind {
            Kind::Path(path) => {
                path.start = begins(path.start);
                path.end = Some(later(path.end.unwrap_or(last)));
                path.times.iter_mut().for_each(|time| *time += seconds);
            }
            Kind::Pose(pose) => pose.at = begins(pose.at),
            Kind::Reach(reach) => (reach.start, reach.end) = (begins(reach.start), later(reach.end)),
        }
        guide
    }

    /// The guide at the times that a rising function gives for its own.
    pub fn retimed(&self, new_time: impl Fn(f64) -> f64) -> Self {
        let mut guide = Self {
            native: None,
            ..self.clone()
        };
        let times: Vec<&mut f64> = match &mut guide.kind {
            Kind::Path(path) => path
                .times
                .iter_mut()
                .chain([&mut path.start])
                .chain(&mut path.end)
                .collect(),
            Kind::Pose(pose) => vec![&mut pose.at],
            Kind::Reach(reach) => vec![&mut reach.start, &mut reach.end],
        };
        times.into_iter().for_each(|time| *time = new_time(*time));
        guide
    }

    /// The guide for a clip that has been moved along the ground and turned about Y.
    pub fn moved(&self, by: Transform) -> Self {
        let mut guide = Self {
            native: None,
            ..self.clone()
        };
        match &mut guide.kind {
            Kind::Path(path) => {
                path.points
                    .iter_mut()
                    .for_each(|point| *point = by.transform_point(*point));
                path.tangents
                    .iter_mut()
                    .for_each(|tangent| *tangent = by.rotation * *tangent);
                path.headings
                    .iter_mut()
                    .for_each(|heading| *heading += twist_angle(by.rotation, Vec3::Y));
            }
            Kind::Pose(pose) => pose.place = pose.place.map(|place| by * place),
            Kind::Reach(Reach {
                position,
                normal,
                facing,
                carrier: None,
                ..
            }) => {
                *facing = facing.map(|facing| by.rotation * facing);
                *position = by.transform_point(*position);
                *normal = normal.map(|normal| by.rotation * normal);
            }
            Kind::Reach(_) => {}
        }
        guide
    }
}
