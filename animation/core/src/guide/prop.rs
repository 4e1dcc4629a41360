//! Objects in the shot, and the parts of the body that touch or carry them.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{Appearance, Mesh, Side, Transform};

/// A part of the body that can be placed, or that can carry a prop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// The palm.
    Hand(Side),
    /// The sole.
    Foot(Side),
    /// The seat.
    Hips,
}

impl Part {
    /// Every part.
    pub const ALL: [Self; 5] = [
        Self::Hand(Side::Left),
        Self::Hand(Side::Right),
        Self::Foot(Side::Left),
        Self::Foot(Side::Right),
        Self::Hips,
    ];

    /// What graph files call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hand(Side::Left) => "left_hand",
            Self::Hand(Side::Right) => "right_hand",
            Self::Foot(Side::Left) => "left_foot",
            Self::Foot(Side::Right) => "right_foot",
            Self::Hips => "hips",
        }
    }

    /// Its partner on the other side.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Hand(side) => Self::Hand(side.other()),
            Self::Foot(side) => Self::Foot(side.other()),
            Self::Hips => Self::Hips,
        }
    }

    /// The part with this [`Part::name`].
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|part| part.name() == name)
    }
}

/// A rigid object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prop {
    /// Its meshes, without skin, already placed: in shot space, or relative to the part that carries it.
    pub appearance: Appearance,
    /// What carries it.
    pub attach: Option<Part>,
    /// What a prompt calls it.
    #[serde(default)]
    pub name: String,
}

impl Prop {
    /// A plain, flat-shaded prop. `None` if there is no triangle, or a corner is missing or not finite.
    pub fn from_triangles(positions: &[Vec3], triangles: &[[u32; 3]], attach: Option<Part>) -> Option<Self> {
        let corner = |&index: &u32| {
            positions
                .get(index as usize)
                .copied()
                .filter(|corner| corner.is_finite())
        };
        let positions: Vec<Vec3> = triangles.iter().flatten().map(corner).collect::<Option<_>>()?;
        let normal = |corners: &[Vec3]| {
            (corners[1] - corners[0])
                .cross(corners[2] - corners[0])
                .normalize_or(Vec3::Y)
        };
        let mesh = Mesh {
            normals: positions
                .chunks_exact(3)
                .flat_map(|corners| [normal(corners); 3])
                .collect(),
            triangles: (0..positions.len() as u32)
                .step_by(3)
                .map(|first| [first, first + 1, first + 2])
                .collect(),
            positions,
            ..Mesh::default()
        };
        let appearance = Appearance {
            meshes: vec![mesh],
            ..Appearance::default()
        };
        (!triangles.is_empty()).then_some(Self {
            appearance,
            attach,
            name: String::new(),
        })
    }

    /// The prop scaled along its own axes by positive factors, then turned and moved.
    pub fn placed(mut self, scale: Vec3, place: Transform) -> Self {
        if scale != Vec3::ONE || place != Transform::IDENTITY {
            for mesh in &mut self.appearance.meshes {
                mesh.positions
                    .iter_mut()
                    .for_each(|point| *point = place.transform_point(*point * scale));
                mesh.normals
                    .iter_mut()
                    .for_each(|it| *it = place.rotation * (*it / scale).normalize_or(Vec3::Y));
            }
        }
        self
    }
}
