//! What a user can say about a file in place of what would be inferred.

use std::f32::consts::{FRAC_PI_2, PI};
use std::fmt;
use std::str::FromStr;

use glam::{Quat, Vec3};

use crate::error::{Error, error};

/// Overrides for reading. The default infers everything.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    /// A take's name, or its number from 1.
    pub take: Option<&'a str>,
    /// In a file with several bodies, the name of one's topmost joint, or its number from 1.
    pub body: Option<&'a str>,
    /// The length of one of the file's units.
    pub meters_per_unit: Option<f64>,
    /// Which of the file's axes points up.
    pub up: Option<Axis>,
    /// What a BVH file's position channels mean.
    pub positions: Option<Positions>,
    /// The name and content of a bone map file.
    pub map: Option<(&'a str, &'a [u8])>,
}

/// How BVH position channels combine with their joint's OFFSET.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Positions {
    /// They stand in its place.
    Replace,
    /// They are added to it.
    Add,
}

/// A signed coordinate axis, written `y` or `-z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    index: usize,
    negative: bool,
}

impl Axis {
    pub(crate) const Y: Self = Self {
        index: 1,
        negative: false,
    };
    pub(crate) const Z: Self = Self {
        index: 2,
        negative: false,
    };

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..6).map(|n| Self {
            index: n / 2,
            negative: n % 2 == 1,
        })
    }

    pub(crate) fn nearest(direction: Vec3) -> Self {
        let index = direction.abs().max_position();
        Self {
            index,
            negative: direction[index] < 0.0,
        }
    }

    pub(crate) fn vector(self) -> Vec3 {
        Vec3::AXES[self.index] * if self.negative { -1.0 } else { 1.0 }
    }

    /// The turn that makes this axis +Y. For Z up it is the usual one, which takes -Y to +Z.
    pub(crate) fn to_y_up(self) -> Quat {
        let sign = if self.negative { -1.0 } else { 1.0 };
        match self.index {
            0 => Quat::from_rotation_z(sign * FRAC_PI_2),
            1 if self.negative => Quat::from_rotation_z(PI),
            1 => Quat::IDENTITY,
            _ => Quat::from_rotation_x(-sign * FRAC_PI_2),
        }
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            if self.negative { '-' } else { '+' },
            ['X', 'Y', 'Z'][self.index]
        )
    }
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wanted = text.trim().trim_start_matches('+');
        Self::all()
            .find(|axis| axis.to_string().trim_start_matches('+').eq_ignore_ascii_case(wanted))
            .ok_or_else(|| error!("`{text}` is not an axis; use x, y, z, -x, -y or -z"))
    }
}

/// Each unit's length in metres and its spellings, the usual one first.
const UNITS: [(f64, &[&str]); 7] = [
    (1.0, &["m", "metre", "metres", "meter", "meters"]),
    (0.1, &["dm", "decimetre", "decimetres", "decimeter", "decimeters"]),
    (0.01, &["cm", "centimetre", "centimetres", "centimeter", "centimeters"]),
    (0.001, &["mm", "millimetre", "millimetres", "millimeter", "millimeters"]),
    (0.0254, &["in", "inch", "inches"]),
    (0.3048, &["ft", "foot", "feet"]),
    (0.0254 / 0.45, &["cmu"]),
];

/// The metres in a unit given by name (`cm`, `inches`) or as a number of metres.
pub fn parse_units(text: &str) -> Result<f64, Error> {
    let name = text.trim().to_ascii_lowercase();
    let named = UNITS
        .iter()
        .find(|(_, names)| names.contains(&name.as_str()))
        .map(|&(meters, _)| meters);
    named
        .or_else(|| name.parse().ok().filter(|meters| (1e-6..=1e6).contains(meters)))
        .ok_or_else(|| error!("`{text}` is not a unit; use m, dm, cm, mm, in, ft, cmu or the metres in one unit"))
}

/// A spelling that [`parse_units`] reads.
pub(crate) fn unit_name(meters_per_unit: f64) -> String {
    let known = UNITS
        .iter()
        .find(|(meters, _)| (meters / meters_per_unit - 1.0).abs() < 1e-4);
    known.map_or_else(|| meters_per_unit.to_string(), |(_, names)| names[0].into())
}
