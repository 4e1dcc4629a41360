//! Smooth curves for a host's own rig.

use glam::{Quat, Vec3};
use kinegraph_motion::Transform;
use kinegraph_rig::{Curve, KeyedControl, Track, smooth_keys};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::edge::{OutText, Status, Text, guard};

#[derive(Deserialize)]
struct Control {
    parent: Option<usize>,
    rest: [f32; 7],
    reach: Option<f32>,
    plants: bool,
    keys: Vec<[f32; 6]>,
}

impl From<Control> for KeyedControl {
    fn from(control: Control) -> Self {
        let halves = |key: &[f32; 6]| [Vec3::from_slice(key), Vec3::from_slice(&key[3..])];
        Self {
            parent: control.parent,
            rest: Transform::new(
                Vec3::from_slice(&control.rest),
                Quat::from_slice(&control.rest[3..]).normalize(),
            ),
            reach: control.reach,
            plants: control.plants,
            keys: control.keys.iter().map(halves).collect(),
        }
    }
}

fn described(curve: &Curve) -> Value {
    let keys = curve.keys.iter().zip(&curve.slopes);
    keys.map(|((frame, value), slope)| json!([*frame as usize, value.truncate(), slope.truncate()]))
        .collect()
}

#[unsafe(no_mangle)]
extern "C" fn kg_keys_smooth(controls: Text, tolerance: f64, out: OutText) -> Status {
    guard(|| {
        let controls = Vec::from_iter(
            controls
                .json::<Vec<Control>>("controls")?
                .into_iter()
                .map(KeyedControl::from),
        );
        let both = |track: &Track| json!([described(&track.location), described(&track.rotation)]);
        out.json(&Value::from_iter(
            smooth_keys(&controls, tolerance as f32)?.iter().map(both),
        ))
    })
}
