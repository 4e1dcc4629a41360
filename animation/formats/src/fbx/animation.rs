//! Takes, evaluated frame by frame so that curves which spin past half a turn keep their spin.

use ufbx::{AnimCurve, AnimProp, AnimStack, ElementType};

use crate::budget::Budget;
use crate::error::Result;
use crate::labels::{self, Labels};
use crate::raw::{Motion, UniqueNames};
use crate::scene::{Rig, Scene};
use crate::{Report, Take, limits, rate};

/// Lists the takes and picks one. Takes with no keys, such as Mixamo's `Take 001`, do not count.
pub(super) fn choose<'a>(
    file: &'a ufbx::Scene,
    wanted: Option<&str>,
    report: &mut Report,
) -> Result<Option<&'a AnimStack>> {
    let stacks: Vec<_> = file
        .anim_stacks
        .into_iter()
        .filter(|stack| node_curves(stack).next().is_some())
        .collect();
    let mut names = UniqueNames::default();
    for stack in &stacks {
        let (start, end) = span(stack);
        report.takes.push(Take {
            name: names.claim(&stack.element.name),
            seconds: end - start,
        });
    }
    Ok(report.choose_take(wanted)?.map(|take| stacks[take]))
}

pub(super) fn read(
    file: &ufbx::Scene,
    stack: &AnimStack,
    scene: &Scene,
    rig: &Rig,
    budget: &Budget,
    report: &mut Report,
) -> Result<Motion> {
    let text = ufbx::find_prop(&stack.element.props, labels::KEY).map(|property| &*property.value_str);
    limits::check_json(text.unwrap_or_default().as_bytes())?;
    let json = text
        .map(|text| serde_json::from_str(text).unwrap_or_else(|_| text.into()))
        .unwrap_or_default();
    let labels = Labels::parse(&json, report);
    let fps = labels
        .as_ref()
        .map_or_else(|| frame_rate(file, stack), |labels| labels.fps);
    let morphs = properties(stack).filter(|property| property.element.type_ == ElementType::BlendChannel);
    if morphs.flat_map(curves).any(|curve| curve.min_value != curve.max_value) {
        report.warn("the take also animates blend shapes, which was left out");
    }
    let (start, end) = span(stack);
    let local = |node: usize, time| super::transform(&ufbx::evaluate_transform(&stack.anim, &file.nodes[node], time));
    let locals = rate::frame_times(start, end, fps).and_then(|times| scene.sample(rig, &times, local, budget, report));
    let locals = locals.map_err(|cause| cause.within(format!("take `{}`", stack.element.name)))?;
    Ok(Motion {
        fps,
        locals,
        contacts: None,
        labels,
    })
}

fn properties(stack: &AnimStack) -> impl Iterator<Item = &AnimProp> {
    stack.layers.into_iter().flat_map(|layer| &layer.anim_props)
}

fn curves(property: &AnimProp) -> impl Iterator<Item = &AnimCurve> {
    property
        .anim_value
        .curves
        .iter()
        .filter_map(Option::as_deref)
        .filter(|curve| !curve.keyframes.is_empty())
}

fn node_curves(stack: &AnimStack) -> impl Iterator<Item = &AnimCurve> {
    properties(stack)
        .filter(|property| property.element.type_ == ElementType::Node)
        .flat_map(curves)
}

/// The part of the take's declared span that has keys. Exporters often declare the whole timeline, or nothing.
fn span(stack: &AnimStack) -> (f64, f64) {
    let first = node_curves(stack).map(|curve| curve.min_time).fold(f64::MAX, f64::min);
    let last = node_curves(stack).map(|curve| curve.max_time).fold(first, f64::max);
    let start = first.max(stack.time_begin);
    let end = last.min(stack.time_end);
    if start < end { (start, end) } else { (first, last) }
}

/// The scene's rate, unless the keys were made at another: mocap is often saved in a scene left at 24 or 30.
fn frame_rate(file: &ufbx::Scene, stack: &AnimStack) -> f64 {
    let declared = file.settings.frames_per_second;
    let densest = node_curves(stack).max_by_key(|curve| curve.keyframes.len());
    let times: Vec<_> = densest
        .into_iter()
        .flat_map(|curve| &curve.keyframes)
        .map(|key| key.time)
        .collect();
    match (1.0..=1000.0).contains(&declared) && rate::fits_keys(declared, &times) {
        true => declared,
        false => rate::from_keys(&times),
    }
}
