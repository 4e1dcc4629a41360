//! Control rigs.

use kinegraph_motion::{Character, Clip};
use kinegraph_rig::{Control, Parent, Rig, folder};
use serde_json::{Value, json};

use crate::edge::{Buffer, Failure, Handle, Object, Out, OutText, Status, Text, guard, transforms};

impl Object for Rig {
    const KIND: &str = "a rig";
}

#[unsafe(no_mangle)]
extern "C" fn kg_rig_new(text: Text, out: Out<Handle<Rig>>) -> Status {
    guard(|| {
        let rig = Rig::read(text.get("text")?.as_bytes());
        out.give(rig.map_err(|error| Failure::argument(format!("in the rig's text, {error}")))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_rig_read(path: Text, out: Out<Handle<Rig>>) -> Status {
    guard(|| out.give(folder::read(&path.path("path")?, Rig::read)?))
}

#[unsafe(no_mangle)]
extern "C" fn kg_rig_generate(character: Handle<Character>, out: Out<Handle<Rig>>) -> Status {
    guard(|| out.give(Rig::generate(&*character.get()?)?))
}

#[unsafe(no_mangle)]
extern "C" fn kg_rig_text(rig: Handle<Rig>, out: OutText) -> Status {
    guard(|| out.text(&rig.get()?.write()))
}

#[unsafe(no_mangle)]
extern "C" fn kg_rig_describe(rig: Handle<Rig>, out: OutText) -> Status {
    guard(|| out.json(&Value::from_iter(rig.get()?.controls.iter().map(describe))))
}

fn describe(control: &Control) -> Value {
    let (parent, parent_joint) = match &control.parent {
        Parent::World => (None, None),
        Parent::Control(name) => (Some(name), None),
        Parent::Joint(name) => (None, Some(name)),
    };
    json!({
        "name": control.name,
        "role": control.role.name(),
        "joint": control.joint,
        "parent": parent,
        "parent_joint": parent_joint,
        "orient": control.orient,
        "orient_weight": control.orient_weight,
        "aim": control.aim,
        "rest_position": control.rest_position,
        "rest_rotation": control.rest_rotation,
        "rotation_mode": control.rotation_mode.name(),
        "moves": control.moves,
        "pole_angle": control.pole_angle,
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_rig_place(rig: Handle<Rig>, clip: Handle<Clip>, buffer: Buffer<f32>, count: usize) -> Status {
    guard(|| buffer.fill(count, &transforms::flatten(&rig.get()?.place(&*clip.get()?)?)))
}
