//! A rig that an editor hands over in memory, which is interpreted as one from a file would be.

use kinegraph_motion::{Appearance, Skeleton};

use crate::error::Result;
use crate::raw::{Raw, Space};
use crate::{Axis, Contents, Finding, ReadOptions, Report, interpret, limits};

/// Finds the humanoid in a rig given in metres with Y up, and stands it at the origin. `map` is a bone map's text.
///
/// Parents must come first, and the meshes' indices must be in range.
pub fn adopt(skeleton: Skeleton, appearance: Appearance, map: Option<&str>) -> Result<Contents> {
    limits::check_joints(skeleton.joints.len())?;
    let rest_pose = Finding::new("rest pose", "supplied by the host");
    let raw = Raw {
        skeleton,
        appearance,
        rest_pose,
        space: Some(Space::OURS),
        ..Raw::default()
    };
    raw.check_numbers()?;
    let map = map.map(|text| ("of the character", text.as_bytes()));
    let options = ReadOptions {
        meters_per_unit: Some(1.0),
        up: Some(Axis::Y),
        map,
        ..ReadOptions::default()
    };
    interpret::interpret(raw, &options, Report::default())
}
