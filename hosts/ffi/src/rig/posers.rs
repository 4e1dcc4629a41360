//! Interactive posing and recording.

use std::sync::Mutex;

use glam::{Quat, Vec3};
use kinegraph_motion::{Character, Clip};
use kinegraph_rig::{Action, Baked, Handle as Part, Poser, Recording, Rig, folder};
use serde_json::{Map, Value, json};

use super::{failure, optional};
use crate::edge::transforms::{self, FARTHEST, Space};
use crate::edge::{Buffer, Failure, Handle, Items, Object, Out, OutText, Result, Status, Text, guard, lock};

type Shared = Mutex<Poser>;

impl Object for Shared {
    const KIND: &str = "a poser";
}

fn with(poser: &Handle<Shared>, call: impl FnOnce(&mut Poser) -> Result<()>) -> Status {
    guard(|| call(&mut lock(&*poser.get()?)))
}

fn part(name: &Text) -> Result<Part> {
    let (name, names) = (name.get("handle")?, Part::ALL.map(Part::name).join(", "));
    Part::named(name).ok_or_else(|| Failure::argument(format!("there is no handle `{name}`; use one of {names}")))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_new(
    character: Handle<Character>,
    rig: Handle<Rig>,
    name: Text,
    out: Out<Handle<Shared>>,
) -> Status {
    guard(|| {
        let name = name.optional("name")?.unwrap_or_default();
        out.give(Mutex::new(Poser::new(
            character.get()?,
            optional(&rig)?.as_deref(),
            name,
        )?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_describe(poser: Handle<Shared>, out: OutText) -> Status {
    with(&poser, |poser| {
        let handles = Part::ALL.map(|part| {
            let (joint, world) = poser.handle(part);
            let active = poser.is_pinned(part);
            let position = world.translation;
            let rotation = world.rotation;
            json!({ "name": part.name(), "joint": joint, "position": position, "rotation": rotation, "active": active })
        });
        let refusal = |action: Action| {
            (
                action.name().into(),
                json!(poser.check(action).err().map(|it| it.to_string())),
            )
        };
        let moved = poser
            .moved()
            .into_iter()
            .map(|(joint, location)| json!({ "joint": joint, "location": location }));
        out.json(&json!({
            "state": poser.state(),
            "refusals": Map::from_iter(Action::ALL.map(refusal)),
            "handles": handles,
            "moved": Value::from_iter(moved),
            "recorded": poser.recorded().map_or(0, |(_, frames)| frames),
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_controls(poser: Handle<Shared>, out: OutText) -> Status {
    with(&poser, |poser| out.json(&poser.controls()))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_pose(poser: Handle<Shared>, space: Space, buffer: Buffer<f32>, count: usize) -> Status {
    with(&poser, |poser| {
        buffer.fill(count, &space.express(&poser.character().skeleton, poser.pose())?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_show(poser: Handle<Shared>, space: Space, pose: Items<f32>, joint_count: usize) -> Status {
    with(&poser, |poser| {
        let skeleton = &poser.character().skeleton;
        if joint_count != skeleton.joints.len() {
            return Err(Failure::argument(format!(
                "the pose must have {} joints",
                skeleton.joints.len()
            )));
        }
        let pose_local = space.localise(skeleton, transforms::read(&pose, "pose", joint_count)?)?;
        poser.show(&pose_local).map_err(failure)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_begin_drag(poser: Handle<Shared>, handle: Text) -> Status {
    with(&poser, |poser| poser.begin_drag(part(&handle)?).map_err(failure))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_drag(
    poser: Handle<Shared>,
    position: Items<f32>,
    rotation: Items<f32>,
    turns: bool,
    out: Out<f64>,
) -> Status {
    with(&poser, |poser| {
        out.check()?;
        let position = Vec3::from_slice(position.get("position", 3)?);
        let rotation = turns
            .then(|| rotation.get("rotation", 4))
            .transpose()?
            .map(Quat::from_slice);
        if !(position.length() < FARTHEST && rotation.is_none_or(|it| (0.5..2.0).contains(&it.length()))) {
            return Err(Failure::argument(
                "a handle needs a position in metres, and a unit quaternion or none",
            ));
        }
        out.set(poser.drag_to(position, rotation).map_err(failure)?.into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_end_drag(poser: Handle<Shared>) -> Status {
    with(&poser, |poser| poser.end_drag().map_err(failure))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_cancel_drag(poser: Handle<Shared>) -> Status {
    with(&poser, |poser| {
        poser.cancel_drag();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_unpin(poser: Handle<Shared>, handle: Text) -> Status {
    with(&poser, |poser| poser.release(part(&handle)?).map_err(failure))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_set_base(poser: Handle<Shared>) -> Status {
    with(&poser, |poser| poser.set_base().map_err(failure))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_restore(poser: Handle<Shared>) -> Status {
    with(&poser, |poser| poser.restore().map_err(failure))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_clear(poser: Handle<Shared>) -> Status {
    with(&poser, |poser| poser.clear().map_err(failure))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_copy(poser: Handle<Shared>, out: OutText) -> Status {
    with(&poser, |poser| out.text(&poser.copy().map_err(failure)?))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_paste(poser: Handle<Shared>, text: Text) -> Status {
    with(&poser, |poser| poser.paste(text.get("text")?).map_err(failure))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_set_manual(poser: Handle<Shared>, manual: bool) -> Status {
    with(&poser, |poser| poser.set_manual(manual).map_err(failure))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_start_recording(poser: Handle<Shared>, path: Text, frame: i64, fps: f64) -> Status {
    with(&poser, |poser| {
        poser.start_recording(&path.path("path")?, frame, fps).map_err(failure)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_record_pose(poser: Handle<Shared>) -> Status {
    with(&poser, |poser| poser.record_pose().map_err(failure))
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_end_capture(poser: Handle<Shared>, out: Out<Handle<Clip>>) -> Status {
    with(&poser, |poser| {
        out.check()
            .and_then(|()| out.give(poser.end_capture().map_err(failure)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_finish_recording(poser: Handle<Shared>) -> Status {
    with(&poser, |poser| {
        poser.finish_recording();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_poser_stop_recording(poser: Handle<Shared>, out: Out<Handle<Baked>>) -> Status {
    with(&poser, |poser| {
        out.check()
            .and_then(|()| out.give(poser.stop_recording().map_err(failure)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_recording_clip(path: Text, character: Handle<Character>, out: Out<Handle<Clip>>) -> Status {
    guard(|| {
        let character = character.get()?;
        out.give(folder::read(&path.path("path")?, |bytes| {
            Recording::read(bytes)?.clip(&character)
        })?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_recording_describe(path: Text, out: OutText) -> Status {
    guard(|| {
        let recording = folder::read(&path.path("path")?, Recording::read)?;
        out.json(&json!({ "start": recording.start, "is_cut_short": recording.is_cut_short }))
    })
}
