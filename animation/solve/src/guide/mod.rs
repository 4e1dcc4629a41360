//! Directing a performance: where the body goes, which poses it passes through and what it touches.
//!
//! Guides are in shot space and in metres whoever performs them, and their times count from the start of their clip.

mod approach;
mod clear;
mod curve;
mod follow;
mod hands;
mod hold;
mod lean;
mod lower;
mod parts;
mod path;
mod pins;
mod plan;
mod pose;
mod prop;
mod reach;
mod report;
mod route;
mod shuffle;
mod solve;
mod steer;
mod support;
mod travel;

pub use curve::Curve;
pub use follow::{Fit, follow};
use glam::Vec3;
pub use parts::Parts;
pub use path::Path;
pub use pose::Pose;
pub use prop::{Part, Prop};
pub use reach::Reach;
pub use report::Report;
use serde::{Deserialize, Serialize};
pub use solve::{Options, plant_guided, solve};
pub(crate) use travel::{cut, hold_places, join_paths_late, mirrored, on_paths};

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
}
