//! Writing GLB: the character's own file, or one built for it, plus its animations.

use std::borrow::Cow;

use bytemuck::cast_slice;
use glam::DAffine3;
use kinegraph_motion::Clip;
use serde_json::{Value, json};

use super::accessor::FLOAT;
use super::document::set_bounds;
use super::graft::{Fitted, fit};
use super::json::{index, items_mut, push, remove};
use super::keys::{Keys, keys};
use super::nodes::{Trs, set_local};
use super::{build, repack};

use crate::error::Result;
use crate::labels::{self, Labels};
use crate::write::{MAKER, file_buffer};
use crate::{Animation, Delivery};

pub(crate) fn write(delivery: &Delivery, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    write_with(delivery, warnings, |_| {})
}

/// `extend` changes the document before it is packed.
pub(super) fn write_with(
    delivery: &Delivery,
    warnings: &mut Vec<String>,
    extend: impl FnOnce(&mut Value),
) -> Result<Vec<u8>> {
    let character = delivery.character();
    let options = delivery.options;
    let (mut fitted, mut images) = match &character.appearance.original {
        Some(original) => (fit(original, character)?, Cow::from(&character.appearance.textures)),
        None => {
            let (document, images) = build::build(character, options.mesh, warnings)?;
            let node_of_joint = (0..character.skeleton.joints.len()).collect();
            (
                Fitted {
                    document,
                    node_of_joint,
                    placement: DAffine3::IDENTITY,
                },
                images.into(),
            )
        }
    };
    if options.mesh {
        for prop in &delivery.props {
            images.to_mut().extend(build::add_prop(&mut fitted, prop, warnings)?);
        }
        for (index, image) in images.iter().enumerate() {
            let view = fitted.document.push_view(&image.bytes);
            let description = &mut fitted.document.json["images"][index];
            description["bufferView"] = view.into();
            description["mimeType"] = image.mime_type.as_str().into();
        }
    } else {
        strip_meshes(&mut fitted.document.json);
    }
    let translating = delivery.translating();
    let keys = delivery
        .animations
        .iter()
        .map(|it| keys(&fitted, it.clip, &translating));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    extend(&mut fitted.document.json);
    fitted.document.json["asset"]["generator"] = MAKER.into();
    // The keys are most of a long take, so they go past the repacking and are copied once.
    let (mut json, mut buffer) = repack::repack(&fitted.document)?;
    buffer.resize(buffer.len().next_multiple_of(4), 0);
    json["buffers"][0]["byteLength"] = buffer.len().into();
    let mut length = buffer.len();
    for (animation, keys) in delivery.animations.iter().zip(&keys) {
        length = describe_animation(&mut json, animation, fitted.node_of_joint.iter().copied().zip(keys));
    }

    let mut file = glb_head(&json, length)?;
    file.extend(buffer);
    for (animation, keys) in delivery.animations.iter().zip(keys) {
        file.extend_from_slice(cast_slice(&times(animation.clip)));
        for Keys {
            rotations,
            translations,
        } in keys
        {
            file.extend_from_slice(cast_slice(&rotations));
            file.extend_from_slice(cast_slice(&translations.unwrap_or_default()));
        }
    }
    Ok(file)
}

fn times(clip: &Clip) -> Vec<[f32; 1]> {
    (0..clip.frame_count())
        .map(|frame| [(frame as f64 / clip.fps) as f32])
        .collect()
}

/// A GLB file up to its buffer, with room for that. The buffer's length is a multiple of four.
fn glb_head(json: &Value, buffer_length: usize) -> Result<Vec<u8>> {
    let mut json = serde_json::to_vec(json).unwrap_or_default();
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = 28 + json.len() + buffer_length;
    let mut file = file_buffer(length, "a GLB")?;
    let [version, length, json_length, buffer_length] =
        [2, length, json.len(), buffer_length].map(|number| (number as u32).to_le_bytes());
    let parts: [&[u8]; 8] = [
        b"glTF",
        &version,
        &length,
        &json_length,
        b"JSON",
        &json,
        &buffer_length,
        b"BIN\0",
    ];
    parts.iter().for_each(|part| file.extend_from_slice(part));
    Ok(file)
}

/// Skins stay, since they are what marks nodes as bones. Extensions go, since most refer to meshes or materials.
fn strip_meshes(json: &mut Value) {
    for key in ["meshes", "materials", "textures", "images", "samplers"] {
        remove(json, key);
    }
    for key in ["extensions", "extensionsUsed", "extensionsRequired"] {
        remove(json, key);
    }
    for node in items_mut(json, "nodes") {
        for key in ["mesh", "skin", "weights", "extensions"] {
            remove(node, key);
        }
    }
}

/// Lays the times and then each node's keys out after the buffer's end. Returns its new length.
fn describe_animation<'a>(
    json: &mut Value,
    Animation { name, clip }: &Animation,
    nodes: impl Iterator<Item = (usize, &'a Keys)>,
) -> usize {
    let times = &times(clip);
    let mut end = index(&json["buffers"][0]["byteLength"]).unwrap_or(0);
    let mut append = |json: &mut Value, floats: usize, kind: &str| {
        let length = 4 * floats * times.len();
        let view = push(
            json,
            "bufferViews",
            json!({"buffer": 0, "byteOffset": end, "byteLength": length}),
        );
        end += length;
        push(
            json,
            "accessors",
            json!({"bufferView": view, "componentType": FLOAT, "count": times.len(), "type": kind}),
        )
    };
    let input = append(json, 1, "SCALAR");
    set_bounds(&mut json["accessors"][input], times);
    let mut animation = json!({"name": name, "extras": {labels::KEY: Labels::json_of(clip)}});
    for (node, keys) in nodes {
        let description = &mut json["nodes"][node];
        if description.get("matrix").is_some() {
            set_local(description, Trs::of(description).affine());
        }
        let translation = keys.translations.as_ref().map(|_| ("translation", 3, "VEC3"));
        for (path, floats, kind) in [("rotation", 4, "VEC4")].into_iter().chain(translation) {
            let sampler = json!({"input": input, "output": append(json, floats, kind), "interpolation": "LINEAR"});
            let sampler = push(&mut animation, "samplers", sampler);
            push(
                &mut animation,
                "channels",
                json!({"sampler": sampler, "target": {"node": node, "path": path}}),
            );
        }
    }
    push(json, "animations", animation);
    json["buffers"][0]["byteLength"] = end.into();
    end
}
