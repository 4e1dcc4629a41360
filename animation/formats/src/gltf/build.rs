//! A glTF document for a character that did not come from one, and props for any.

use glam::{DAffine3, Vec3};
use kinegraph_motion::{Appearance, Character, Material, Mesh, Morph, Texture};
use serde_json::{Value, json};

use super::accessor::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use super::document::Document;
use super::graft::Fitted;
use super::json::{items, items_mut, push};
use super::nodes::{default_scene, push_inverse_binds, read_tree, set_local};
use crate::error::Result;
use crate::scene::affine;
use crate::write::whole_meshes;
use crate::{Attachment, textures};

/// Node `i` is joint `i`. Returns the images too, which the document lists but does not hold yet.
pub(super) fn build(character: &Character, mesh: bool, warnings: &mut Vec<String>) -> Result<(Document, Vec<Texture>)> {
    let skeleton = &character.skeleton;
    let mut document = Document::new(json!({"asset": {"version": "2.0"}, "scene": 0}), &[] as &[&[u8]])?;
    let mut roots = Vec::new();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        push(&mut document.json, "nodes", json!({"name": joint.name}));
        set_local(&mut document.json["nodes"][index], affine(joint.rest));
        match joint.parent {
            Some(parent) => _ = push(&mut document.json["nodes"][parent], "children", index),
            None => roots.push(index),
        }
    }
    // The joints of a skin need a common ancestor.
    if roots.len() > 1 {
        roots = vec![push(
            &mut document.json,
            "nodes",
            json!({"name": "Armature", "children": roots}),
        )];
    }
    let inverse_binds: Vec<_> = skeleton
        .rest_world()
        .into_iter()
        .map(|world| affine(world).inverse())
        .collect();
    let matrices = push_inverse_binds(&mut document, &inverse_binds);
    let joints = Vec::from_iter(0..inverse_binds.len());
    document.json["skins"] = json!([{"name": "Armature", "joints": joints, "inverseBindMatrices": matrices}]);

    let bare = Appearance::default();
    let appearance = if mesh { &character.appearance } else { &bare };
    let images = push_materials(&mut document.json, appearance, warnings);
    for parts in whole_meshes(&appearance.meshes) {
        let mesh = push_mesh(&mut document, &parts);
        roots.push(push(
            &mut document.json,
            "nodes",
            json!({"name": parts[0].name, "mesh": mesh, "skin": 0}),
        ));
    }
    document.json["scenes"] = json!([{"nodes": roots}]);
    Ok((document, images))
}

/// Adds a prop as a child of its joint's node, where an engine can hide or swap it. Returns its images, as [`build`] does.
pub(super) fn add_prop(fitted: &mut Fitted, prop: &Attachment, warnings: &mut Vec<String>) -> Result<Vec<Texture>> {
    let document = &mut fitted.document;
    let [materials, textures] = ["materials", "textures"].map(|key| items(&document.json[key]).len());
    let appearance = prop.numbered_from(materials, textures);
    let images = push_materials(&mut document.json, &appearance, warnings);
    let parent = prop.joint.map(|joint| fitted.node_of_joint[joint]);
    let worlds = read_tree(&document.json)?.rest_worlds();
    for parts in whole_meshes(&appearance.meshes) {
        let mesh = push_mesh(document, &parts);
        let json = &mut document.json;
        let node = push(json, "nodes", json!({"name": prop.name, "mesh": mesh}));
        let local = parent.map_or(DAffine3::IDENTITY, |parent| {
            (fitted.placement * worlds[parent]).inverse()
        });
        set_local(&mut json["nodes"][node], local);
        let scene = default_scene(json);
        match (parent, items_mut(json, "scenes").get_mut(scene)) {
            (Some(parent), _) => _ = push(&mut json["nodes"][parent], "children", node),
            (None, Some(scene)) => _ = push(scene, "nodes", node),
            (None, None) => {}
        }
    }
    Ok(images)
}

fn push_materials(json: &mut Value, appearance: &Appearance, warnings: &mut Vec<String>) -> Vec<Texture> {
    let images: Vec<_> = appearance
        .textures
        .iter()
        .map(|it| textures::portable_or_blank(it, warnings))
        .collect();
    for image in &images {
        let index = push(json, "images", json!({"name": image.name}));
        push(json, "textures", json!({"source": index}));
    }
    for material in &appearance.materials {
        push(json, "materials", describe(material));
    }
    images
}

fn describe(material: &Material) -> Value {
    let unit = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) };
    let mut described = json!({
        "name": material.name,
        "pbrMetallicRoughness": {
            "baseColorFactor": material.base_color.map(unit),
            "metallicFactor": unit(material.metallic),
            "roughnessFactor": unit(material.roughness),
        },
        "emissiveFactor": material.emissive.map(unit),
        "alphaMode": if material.transparent { "BLEND" } else { "OPAQUE" },
    });
    if let Some(texture) = material.base_color_texture {
        described["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": texture});
    }
    for (key, texture) in [
        ("normalTexture", material.normal_texture),
        ("emissiveTexture", material.emissive_texture),
    ] {
        if let Some(texture) = texture {
            described[key] = json!({"index": texture});
        }
    }
    described
}

fn push_mesh(document: &mut Document, parts: &[&Mesh]) -> usize {
    let primitives: Vec<_> = parts.iter().map(|part| primitive(document, part)).collect();
    let mut mesh = json!({"name": parts[0].name, "primitives": primitives});
    if !parts[0].morphs.is_empty() {
        mesh["extras"] = json!({"targetNames": parts[0].morphs.iter().map(|morph| &morph.name).collect::<Vec<_>>()});
    }
    push(&mut document.json, "meshes", mesh)
}

fn primitive(document: &mut Document, mesh: &Mesh) -> Value {
    // A joint with no weight must be written as joint 0.
    let used =
        |(joints, weights): (&[u16; 4], &[f32; 4])| [0, 1, 2, 3].map(|at| joints[at] * u16::from(weights[at] > 0.0));
    let joints: Vec<_> = mesh.joints.iter().zip(&mesh.weights).map(used).collect();
    let mut attributes = json!({
        "POSITION": document.push_accessor(&mesh.positions, FLOAT, "VEC3"),
        "NORMAL": document.push_accessor(&mesh.normals, FLOAT, "VEC3"),
    });
    if !joints.is_empty() {
        attributes["JOINTS_0"] = document.push_accessor(&joints, UNSIGNED_SHORT, "VEC4").into();
        attributes["WEIGHTS_0"] = document.push_accessor(&mesh.weights, FLOAT, "VEC4").into();
    }
    let textured = |index: usize| {
        let material = &document.json["materials"][index];
        let maps = [
            &material["pbrMetallicRoughness"]["baseColorTexture"],
            &material["normalTexture"],
            &material["emissiveTexture"],
        ];
        maps.iter().any(|map| !map.is_null())
    };
    let is_textured = mesh.material.is_some_and(textured);
    if !mesh.uvs.is_empty() || is_textured {
        let mut uvs = mesh.uvs.clone();
        uvs.resize(mesh.positions.len(), glam::Vec2::ZERO);
        attributes["TEXCOORD_0"] = document.push_accessor(&uvs, FLOAT, "VEC2").into();
    }
    if !mesh.colors.is_empty() {
        // On a textured FBX mesh they are masks for a shader, and glTF would darken the texture with them.
        let name = if is_textured { "_MASK" } else { "COLOR_0" };
        attributes[name] = document.push_accessor(&mesh.colors, FLOAT, "VEC4").into();
    }
    let indices = document.push_accessor(mesh.triangles.as_flattened(), UNSIGNED_INT, "SCALAR");
    let targets: Vec<_> = mesh
        .morphs
        .iter()
        .map(|morph| target(document, morph, mesh.positions.len()))
        .collect();
    let mut primitive = json!({"attributes": attributes, "indices": indices, "targets": targets});
    if let Some(material) = mesh.material {
        primitive["material"] = material.into();
    }
    primitive
}

fn target(document: &mut Document, morph: &Morph, vertices: usize) -> Value {
    let (mut indices, mut offsets): (Vec<u32>, Vec<Vec3>) = morph.offsets.iter().copied().unzip();
    // Readers take an accessor with no data at all for a compressed one.
    if indices.is_empty() {
        (indices, offsets) = (vec![0], vec![Vec3::ZERO]);
    }
    let sparse = json!({
        "count": indices.len(),
        "indices": {"bufferView": document.push_view(bytemuck::cast_slice(&indices)), "componentType": UNSIGNED_INT},
        "values": {"bufferView": document.push_view(bytemuck::cast_slice(&offsets))},
    });
    let accessor = json!({"componentType": FLOAT, "type": "VEC3", "count": vertices, "sparse": sparse});
    json!({"POSITION": push(&mut document.json, "accessors", accessor)})
}
