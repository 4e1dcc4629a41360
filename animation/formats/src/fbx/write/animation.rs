//! One take, with a linear key on every frame.

use std::rc::Rc;

use glam::{DVec3, Quat};
use kinegraph_motion::{Clip, Joint, Transform};

use super::cues::cues;
use super::skeleton::Model;
use super::tree::{Record, record};
use super::{Graph, properties, time_property};
use crate::Animation;
use crate::euler::EulerTrack;
use crate::labels::{self, Labels};
use crate::write::{carries_travel, scan_joints};

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;
const LINEAR_KEY: i32 = 0x104;
/// Two tangent weights of a third, packed into the bits of a float.
const DEFAULT_WEIGHTS: f32 = f32::from_bits(0x0D05_0D05);

pub(super) fn ticks(clip: &Clip, frame: usize) -> i64 {
    (frame as f64 * TICKS_PER_SECOND / clip.fps).round() as i64
}

/// Returns the `Take` record, which lists the take again for older readers.
pub(super) fn add_take(graph: &mut Graph, animation: &Animation, bones: &[Model], translating: &[bool]) -> Record {
    let clip = animation.clip;
    let times: Rc<[i64]> = (0..clip.frame_count()).map(|frame| ticks(clip, frame)).collect();
    let name = &*animation.name;
    let end = times[times.len() - 1];
    let span = [
        ("LocalStart", 0),
        ("LocalStop", end),
        ("ReferenceStart", 0),
        ("ReferenceStop", end),
    ];
    let labels = record!("P", labels::KEY, "KString", "", "U", Labels::json_of(clip).to_string());
    let details = properties(span.map(|(name, ticks)| time_property(name, ticks))).with([labels]);
    let stack = graph.add(["AnimationStack", "AnimStack", ""], name, [details]);
    let layer = graph.add(["AnimationLayer", "AnimLayer", ""], "BaseLayer", [properties([])]);
    graph.link(layer, stack);

    let keys_of = |(index, joint): (usize, &Joint)| {
        let curves = || [(); 3].map(|()| Vec::with_capacity(times.len()));
        let translations = (carries_travel(clip, index) || translating[index]).then(curves);
        Keys {
            undo_rest: joint.rest.rotation.conjugate(),
            units_per_metre: bones[index].units_per_metre,
            track: EulerTrack::default(),
            rotations: curves(),
            translations,
        }
    };
    let mut keys: Vec<Keys> = clip.character.skeleton.joints.iter().enumerate().map(keys_of).collect();
    scan_joints(clip, &mut keys, Keys::push);
    for (
        Keys {
            rotations,
            translations,
            ..
        },
        bone,
    ) in keys.into_iter().zip(bones)
    {
        for (property, curves) in [("Lcl Rotation", Some(rotations)), ("Lcl Translation", translations)] {
            let Some(curves) = curves else { continue };
            let channel = add_channel(
                graph,
                &property[4..5],
                &times,
                ["X", "Y", "Z"].into_iter().zip(curves).collect(),
            );
            graph.link(channel, layer);
            graph.link_property(channel, bone.id, property);
        }
    }
    for (attribute, curve) in cues(clip) {
        let channel = add_channel(graph, &attribute, &times, vec![(&attribute, curve)]);
        graph.link(channel, layer);
        graph.link_property(channel, bones[0].id, &attribute);
    }
    let times = ["LocalTime", "ReferenceTime"].map(|name| record!(name, 0_i64, end));
    record!("Take", name)
        .with([record!("FileName", "take.tak")])
        .with(times)
}

/// The keys of X, Y and Z.
type Curves = [Vec<f32>; 3];

/// One bone's curves, as they are made.
struct Keys {
    undo_rest: Quat,
    units_per_metre: f64,
    track: EulerTrack,
    rotations: Curves,
    translations: Option<Curves>,
}

impl Keys {
    fn push(&mut self, local: Transform) {
        let push = |curves: &mut Curves, value: DVec3| (0..3).for_each(|axis| curves[axis].push(value[axis] as f32));
        push(
            &mut self.rotations,
            self.track.next_degrees(self.undo_rest * local.rotation),
        );
        self.translations
            .iter_mut()
            .for_each(|curves| push(curves, local.translation.as_dvec3() * self.units_per_metre));
    }
}

fn add_channel(graph: &mut Graph, name: &str, times: &Rc<[i64]>, curves: Vec<(&str, Vec<f32>)>) -> i64 {
    let defaults = curves
        .iter()
        .map(|(part, values)| record!("P", format!("d|{part}"), "Number", "", "A", f64::from(values[0])));
    let channel = graph.add(
        ["AnimationCurveNode", "AnimCurveNode", ""],
        name,
        [properties(defaults)],
    );
    for (part, values) in curves {
        let keys = [
            record!("Default", f64::from(values[0])),
            record!("KeyVer", 4008),
            record!("KeyTime", Rc::clone(times)),
            record!("KeyValueFloat", values),
            record!("KeyAttrFlags", vec![LINEAR_KEY]),
            record!("KeyAttrDataFloat", vec![0.0, 0.0, DEFAULT_WEIGHTS, 0.0]),
            record!("KeyAttrRefCount", vec![times.len() as i32]),
        ];
        let curve = graph.add(["AnimationCurve", "AnimCurve", ""], "", keys);
        graph.link_property(curve, channel, &format!("d|{part}"));
    }
    channel
}
