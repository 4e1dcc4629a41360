//! A palm, a sole or the seat on a point.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Part, Prop};
use crate::Clip;
use crate::solid::Solid;

/// Holds a part of the body on a point from `start` to `end`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// What is placed.
    pub part: Part,
    /// In shot space, or relative to `carrier`.
    pub position: Vec3,
    /// Out of the surface that is touched, in the same space. `None` for a point in the air.
    pub normal: Option<Vec3>,
    /// For the hips on a prop: the level direction in which one sits, away from a backrest. Only samplers read it.
    pub facing: Option<Vec3>,
    /// The part that carries the prop that is touched.
    pub carrier: Option<Part>,
    /// Seconds.
    pub start: f64,
    /// Seconds, no earlier than `start`.
    pub end: f64,
}

impl Reach {
    /// A point in shot space, on no prop.
    pub fn new(part: Part, position: Vec3, start: f64, end: f64) -> Self {
        Self {
            part,
            position,
            normal: None,
            facing: None,
            carrier: None,
            start,
            end,
        }
    }

    /// The same reach on the nearest point of a prop. The seat and a sole prefer a top that is almost as near.
    pub fn snapped(self, prop: &Prop) -> Self {
        let Some(solid) = Solid::new(&prop.appearance.meshes) else {
            return self;
        };
        let mut nearest = solid.nearest(self.position);
        if !matches!(self.part, Part::Hand(_)) && nearest.1.y < 0.5 {
            let farthest = nearest.0.distance(self.position) + 0.15;
            let top = solid
                .top(self.position, farthest)
                .filter(|top| (top - self.position.y).abs() < farthest);
            nearest = top.map_or(nearest, |top| solid.nearest(self.position.with_y(top + 1e-3)));
        }
        let facing = if self.part == Part::Hips {
            away_from_backrest(&solid, nearest.0)
        } else {
            None
        };
        Self {
            position: nearest.0,
            normal: Some(nearest.1),
            facing,
            carrier: prop.attach,
            ..self
        }
    }

    /// The frames that hold it through all of its time, between frames too. `None` if it begins after the clip.
    pub fn frames(&self, clip: &Clip) -> Option<Range<usize>> {
        let nearest = clip.frame_at(self.start)?;
        let last = clip.frame_count() - 1;
        if self.end <= self.start {
            return Some(nearest..nearest + 1);
        }
        let first = ((self.start * clip.fps + 1e-3).floor() as usize).min(last);
        Some(first..((self.end * clip.fps - 1e-3).ceil() as usize).clamp(first, last) + 1)
    }

    /// Whether a foot stands there. A moment's reach for a point in the air is a kick.
    pub fn bears(&self) -> bool {
        self.normal
            .map_or(self.end - self.start >= 0.2 || self.position.y < 0.03, |normal| {
                normal.y > 0.5
            })
    }
}

/// Away from whatever stands above a seat near by. Armrests cancel each other.
fn away_from_backrest(solid: &Solid, seat: Vec3) -> Option<Vec3> {
    const RAYS: u8 = 32;
    let directions = (0..RAYS).map(|ray| Quat::from_rotation_y(TAU * f32::from(ray) / f32::from(RAYS)) * Vec3::Z);
    let rays = directions.flat_map(|direction| [0.12, 0.2, 0.28, 0.36].map(|height| (direction, height)));
    let push = |(direction, height): (Vec3, f32)| {
        solid
            .distance_along(seat + Vec3::Y * height, direction, 0.7)
            .map(|_| -direction)
    };
    Some(rays.filter_map(push).sum::<Vec3>())
        .filter(|away| away.length() > 1.5)
        .map(Vec3::normalize)
}
