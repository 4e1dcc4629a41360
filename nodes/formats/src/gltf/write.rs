//! Writing GLB: the character's own file, or one built for it, plus one animation.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, Quat, Vec3};
use kinegraph_motion::Clip;
use serde_json::{Value, json};

use super::accessor::FLOAT;
use super::graft::{Fitted, fit};
use super::json::{items_mut, push, remove};
use super::nodes::{Trs, read_tree, set_local};
use super::{build, container, repack};
use crate::WriteOptions;
use crate::error::Result;
use crate::labels::{self, Labels};
use crate::scene::{affine, rotation_of};
use crate::write::{carries_travel, take_name, translates};

pub(crate) fn write(clip: &Clip, options: &WriteOptions, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    let character = &clip.character;
    let (mut fitted, images) = match &character.appearance.original {
        Some(original) => (fit(original, character)?, Cow::from(&character.appearance.textures)),
        None => {
            let (document, images) = build::build(character, options.mesh, warnings)?;
            let node_of_joint = (0..clip.joint_count()).collect();
            (Fitted { document, node_of_joint, placement: DAffine3::IDENTITY }, images.into())
        }
    };
    if options.mesh {
        for (index, image) in images.iter().enumerate() {
            let view = fitted.document.push_view(&image.bytes);
            let description = &mut fitted.document.json["images"][index];
            description["bufferView"] = view.into();
            description["mimeType"] = image.mime_type.as_str().into();
        }
    } else {
        strip_meshes(&mut fitted.document.json);
    }
    push_animation(&mut fitted, clip)?;
    fitted.document.json["asset"]["generator"] = "Kinegraph".into();
    let (json, buffer) = repack::repack(&fitted.document)?;
    container::glb(&json, buffer)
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

fn push_animation(fitted: &mut Fitted, clip: &Clip) -> Result<()> {
    let tracks = node_tracks(fitted, clip)?;
    let document = &mut fitted.document;
    let times: Vec<_> = (0..clip.frame_count()).map(|frame| [(frame as f64 / clip.fps) as f32]).collect();
    let input = document.push_bounded(&times, "SCALAR");
    let mut animation = json!({"name": take_name(clip), "extras": {labels::KEY: Labels::json_of(clip)}});
    for (joint, (&node, (translations, rotations))) in fitted.node_of_joint.iter().zip(tracks).enumerate() {
        let description = &mut document.json["nodes"][node];
        let rest = Trs::of(description);
        if description.get("matrix").is_some() {
            set_local(description, rest.affine());
        }
        let tolerance = 1e-4 * rest.translation.length() as f32 + 1e-6;
        let strays = translations.iter().any(|it| it.distance(rest.translation.as_vec3()) > tolerance);
        let mut outputs = vec![("rotation", document.push_accessor(&rotations, FLOAT, "VEC4"))];
        if carries_travel(clip, joint) || strays || translates(clip, joint) {
            outputs.push(("translation", document.push_accessor(&translations, FLOAT, "VEC3")));
        }
        for (path, output) in outputs {
            let sampler = json!({"input": input, "output": output, "interpolation": "LINEAR"});
            let sampler = push(&mut animation, "samplers", sampler);
            push(&mut animation, "channels", json!({"sampler": sampler, "target": {"node": node, "path": path}}));
        }
    }
    document.json["animations"] = json!([animation]);
    Ok(())
}

/// The keys of each joint's node. A node moves rigidly with its joint, and keeps its own scale and axes.
fn node_tracks(fitted: &Fitted, clip: &Clip) -> Result<Vec<(Vec<Vec3>, Vec<Quat>)>> {
    let (tree, skeleton) = (read_tree(&fitted.document.json)?, &clip.character.skeleton);
    let (rest_worlds, mut joint_of_node) = (tree.rest_worlds(), vec![None; tree.nodes.len()]);
    for (joint, (&node, rest)) in fitted.node_of_joint.iter().zip(skeleton.rest_world()).enumerate() {
        let node_in_joint = affine(rest).inverse() * fitted.placement * rest_worlds[node];
        joint_of_node[node] = Some((joint, node_in_joint, Trs::of(&fitted.document.json["nodes"][node])));
    }
    let mut tracks = vec![(Vec::new(), Vec::<Quat>::new()); clip.joint_count()];
    let (mut worlds, mut joint_worlds) = (rest_worlds.clone(), vec![DAffine3::IDENTITY; clip.joint_count()]);
    for pose in clip.poses() {
        for (joint, (description, &local)) in skeleton.joints.iter().zip(pose).enumerate() {
            joint_worlds[joint] = description.parent.map_or(affine(local), |it| joint_worlds[it] * affine(local));
        }
        for &node in &tree.order {
            let parent = tree.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
            let mut local = tree.nodes[node].local;
            if let Some((joint, node_in_joint, mut keyed)) = joint_of_node[node] {
                let wanted = parent.inverse() * joint_worlds[joint] * node_in_joint;
                // Nothing can be placed under a node scaled to zero, which is how parts are hidden.
                if wanted.is_finite() && keyed.scale.recip().is_finite() {
                    keyed.translation = wanted.translation;
                    keyed.rotation = rotation_of(wanted.matrix3 * DMat3::from_diagonal(keyed.scale.recip()));
                }
                local = keyed.affine();
                let ((translations, rotations), rotation) = (&mut tracks[joint], keyed.rotation.as_quat());
                let is_flipped = rotations.last().is_some_and(|previous| previous.dot(rotation) < 0.0);
                rotations.push(if is_flipped { -rotation } else { rotation });
                translations.push(keyed.translation.as_vec3());
            }
            worlds[node] = parent * local;
        }
    }
    Ok(tracks)
}
