//! Units and the up axis: given, declared or inferred, and then applied once to everything.

use glam::{Quat, Vec3};
use kinegraph_motion::{Humanoid, Transform};

use super::body::Body;
use super::placement;
use crate::options::unit_name;
use crate::raw::Raw;
use crate::{Axis, Finding, ReadOptions, Report};

const DECLARED: &str = "declared by the file";
const OWN_EXPORT: &str = "as Kinegraph wrote it";
const ASSUMED: &str = "assumed, as the rig is no humanoid";
/// Ankle to skull in metres. Outside this range a declared unit is taken for a mistake, not for a giant or a doll.
const BELIEVABLE_STATURE: std::ops::Range<f64> = 0.1..15.0;
/// Outside the first, a unit that was inferred is in doubt if another gives the second.
const ADULT_STATURE: std::ops::Range<f64> = 1.15..1.85;
const POSSIBLE_STATURE: std::ops::Range<f64> = 0.7..2.1;

pub(super) fn convert(raw: &mut Raw, humanoid: Option<&Humanoid>, options: &ReadOptions, report: &mut Report) {
    let (meters_per_unit, basis) = find_unit(raw, humanoid, options, report);
    report.meters_per_unit = meters_per_unit;
    report.units = Finding::new(unit_name(meters_per_unit), basis);
    let (to_y_up, basis) = find_up(raw, humanoid, options, report);
    report.up = Finding::new(Axis::nearest(to_y_up.conjugate() * Vec3::Y), basis);
    if let Some(humanoid) = humanoid {
        let world = raw.skeleton.rest_world();
        let body = Body::new(humanoid, &world);
        report.facing = match body.stands() {
            true => Finding::new(
                Axis::nearest(body.orientation() * Vec3::Z),
                "from the hips and shoulders",
            ),
            false => Finding::new("none", "the file's own rest pose does not stand"),
        };
    }

    let turn = Transform::new(Vec3::ZERO, to_y_up);
    let scale = meters_per_unit as f32;
    placement::move_rest(raw, turn, scale);
    let motion = raw
        .motion
        .iter_mut()
        .flat_map(|motion| motion.locals.chunks_exact_mut(raw.skeleton.joints.len()));
    for pose in motion.chain(raw.spare_poses.iter_mut().map(|(_, pose)| pose.as_mut_slice())) {
        placement::move_pose(&raw.skeleton, pose, turn, scale);
    }
}

/// The unit in which a body that measures `stature` from ankle to skull is nearest to human size.
fn inferred_unit(stature: f64) -> f64 {
    // An adult measures about 1.5 m. The commoner units get the wider ranges.
    match stature {
        ..0.05 => 100.0,
        ..3.8 => 1.0,
        ..8.0 => 0.3048,
        ..19.0 => 0.1,
        ..33.0 => 0.0254 / 0.45,
        ..80.0 => 0.0254,
        ..600.0 => 0.01,
        ..6000.0 => 0.001,
        _ => 0.0001,
    }
}

fn find_unit(raw: &Raw, humanoid: Option<&Humanoid>, options: &ReadOptions, report: &mut Report) -> (f64, String) {
    let declared = raw.space.map(|space| space.meters_per_unit);
    let humanoid = match (options.meters_per_unit, humanoid) {
        (Some(given), _) => return (given, "set by `units`".into()),
        _ if let Some(unit) = declared.filter(|_| raw.is_own_export) => return (unit, OWN_EXPORT.into()),
        (None, None) => return declared.map_or((0.01, ASSUMED.into()), |unit| (unit, DECLARED.into())),
        (None, Some(humanoid)) => humanoid,
    };
    let rest_world = raw.skeleton.rest_world();
    // Some files leave every offset at zero and keep the bone lengths in position channels.
    let has_size = Body::new(humanoid, &rest_world).stature() > 0.0;
    let world = raw
        .pose(0)
        .filter(|_| !has_size)
        .map_or(rest_world, |pose| raw.skeleton.to_world(pose));
    let stature = f64::from(Body::new(humanoid, &world).stature());
    let inferred = inferred_unit(stature);
    if let Some(unit) = declared {
        if BELIEVABLE_STATURE.contains(&(stature * unit)) {
            return (unit, DECLARED.into());
        }
        let size = stature * unit;
        let name = unit_name(inferred);
        report.warn(format!(
            "its declared unit makes the body {size:.2} m tall, so `{name}` was used; set `units`"
        ));
    }
    let other = [0.01, 0.0254, 0.0254 / 0.45, 0.1, 0.3048, 1.0]
        .into_iter()
        .find(|&unit| unit != inferred && POSSIBLE_STATURE.contains(&(stature * unit)));
    if let Some(other) = other.filter(|_| declared.is_none() && !ADULT_STATURE.contains(&(stature * inferred))) {
        let [chosen, second] =
            [inferred, other].map(|unit| format!("{:.2} m in `{}`", stature * unit, unit_name(unit)));
        report.warn(format!(
            "its unit is ambiguous: from ankle to skull the body is {chosen}, which was used, or {second}; set `units`"
        ));
    }
    (
        inferred,
        format!(
            "inferred: it makes the body {:.2} m from ankle to skull",
            stature * inferred
        ),
    )
}

fn find_up(raw: &Raw, humanoid: Option<&Humanoid>, options: &ReadOptions, report: &mut Report) -> (Quat, &'static str) {
    let declared = raw.space.map(|space| space.to_y_up);
    let humanoid = match (options.up, humanoid) {
        (Some(given), _) => return (given.to_y_up(), "set by `up`"),
        _ if let Some(turn) = declared.filter(|_| raw.is_own_export) => return (turn, OWN_EXPORT),
        (None, None) => return declared.map_or((Quat::IDENTITY, ASSUMED), |turn| (turn, DECLARED)),
        (None, Some(humanoid)) => humanoid,
    };
    let rest_world = raw.skeleton.rest_world();
    let rest = Body::new(humanoid, &rest_world);
    let rest_up = rest.stands().then(|| Axis::nearest(rest.up()));
    let usual = declared.map_or(Axis::Y, |turn| Axis::nearest(turn.conjugate() * Vec3::Y));
    let inferred = match declared {
        Some(_) if rest_up == Some(usual) => usual,
        _ => likeliest_up(raw, humanoid, usual, rest_up),
    };
    match declared {
        Some(turn) if inferred == usual => return (turn, DECLARED),
        Some(_) => report.warn(format!(
            "it declares {usual} up but the body stands along {inferred}; set `up`"
        )),
        None => {}
    }
    (
        inferred.to_y_up(),
        "inferred from how the body stands and where the floor is",
    )
}

/// A body that lies down points along the wrong axis, but still rests on the floor of the right one.
fn likeliest_up(raw: &Raw, humanoid: &Humanoid, usual: Axis, rest_up: Option<Axis>) -> Axis {
    let worlds: Vec<_> = raw.sampled_poses(60).map(|pose| raw.skeleton.to_world(pose)).collect();
    let score = |axis: Axis| {
        // A body that touches two floors is more likely lying on the expected one than standing on the other.
        let floor_weight = if axis == usual && Some(axis) == rest_up {
            1.4
        } else {
            1.0
        };
        let evidence = |world: &Vec<Transform>| {
            let body = Body::new(humanoid, world);
            let joints = world[humanoid.hips..].iter();
            let lowest = joints
                .map(|joint| joint.translation.dot(axis.vector()))
                .fold(f32::MAX, f32::min);
            body.up().dot(axis.vector())
                + floor_weight * f32::from((-0.08..0.2).contains(&(lowest / body.leg_length())))
        };
        let custom = if axis == usual {
            0.35
        } else {
            0.1 * f32::from(axis == Axis::Z)
        };
        let motion = worlds.iter().map(evidence).sum::<f32>() / worlds.len().max(1) as f32;
        motion + custom + 0.4 * f32::from(Some(axis) == rest_up)
    };
    Axis::all()
        .map(|axis| (axis, score(axis)))
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(usual, |(axis, _)| axis)
}
