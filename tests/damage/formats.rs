//! Cut or altered files give an error or a sound clip, and never a panic.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use kinegraph_formats::{Format, ReadOptions, WriteOptions, read_prop, write_clip};
use kinegraph_motion::{Appearance, Clip};
use serde_json::{Value, json};

use super::sample;
use super::sweep::sweep;
use crate::formats::fixtures::{FORMATS, Glb, assert_refused, packed, stride, try_read, tube, write};

/// Whatever can be read can also be written. Returns whether it could be read.
fn survives(name: &str, bytes: &[u8]) -> bool {
    match try_read(name, bytes, &ReadOptions::default()) {
        Ok(contents) => {
            let rest = contents.character.skeleton.rest_local();
            let mut clip = contents
                .clip
                .unwrap_or_else(|| Clip::new(contents.character, 30.0, rest));
            assert!(
                clip.locals
                    .iter()
                    .all(|it| it.translation.is_finite() && it.rotation.is_normalized())
            );
            clip.locals.truncate(clip.joint_count());
            clip.contacts = Some(vec![Default::default()]);
            FORMATS
                .iter()
                .for_each(|(format, _)| drop(write_clip(&clip, *format, &WriteOptions::default()).unwrap()));
            true
        }
        Err(error) => {
            assert!(error.to_string().starts_with(name));
            false
        }
    }
}

#[test]
fn cuts_and_byte_changes() {
    let sweep_file = |name: &str, bytes: &[u8], changes| sweep(name, bytes, changes, |bytes| survives(name, bytes));
    FORMATS
        .iter()
        .for_each(|(format, name)| sweep_file(name, &write(&tube(), *format), 600));
    packed().iter().for_each(|bytes| sweep_file("packed.glb", bytes, 600));
    ["skinned.fbx", "avatar.gltf"]
        .into_iter()
        .for_each(|name| sweep_file(name, &sample(name), 300));
    let mut short = stride();
    short.locals.truncate(3 * short.joint_count());
    sweep_file("body.bvh", &write(&short, Format::Bvh), 60);
}

/// Reads a prop whose every other file holds `sibling`.
fn prop(name: &str, bytes: &[u8], sibling: &[u8]) -> Option<Appearance> {
    read_prop(name, bytes, &ReadOptions::default(), &mut |_| Ok(sibling.to_vec()))
        .ok()
        .map(|(prop, _)| prop)
}

#[test]
fn cuts_and_byte_changes_in_props_and_their_materials() {
    let obj = sample("box.obj");
    for name in ["box.obj", "skinned.fbx", "avatar.gltf"] {
        sweep(name, &sample(name), 300, |bytes| prop(name, bytes, &obj).is_some());
    }
    let is_painted = |prop: Appearance| prop.materials.iter().any(|it| it.base_color == [0.5, 0.3, 0.1, 1.0]);
    sweep("box.mtl", b"newmtl wood\nKd 0.5 0.3 0.1\n", 100, |mtl| {
        prop("box.obj", &obj, mtl).is_some_and(is_painted)
    });
}

#[test]
fn cuts_and_byte_changes_in_textures() {
    let fbx = sample("skinned.fbx");
    let image = RgbImage::from_fn(5, 3, |x, y| Rgb([50 * x as u8, 80 * y as u8, 9]));
    for format in [
        ImageFormat::Png,
        ImageFormat::Jpeg,
        ImageFormat::WebP,
        ImageFormat::Tga,
        ImageFormat::Bmp,
    ] {
        let mut file = Cursor::new(Vec::new());
        image.write_to(&mut file, format).unwrap();
        // A bad texture is left out, and never costs the mesh.
        let is_kept = |bytes: &[u8]| !prop("skinned.fbx", &fbx, bytes).unwrap().textures.is_empty();
        sweep(format.to_mime_type(), file.get_ref(), 200, is_kept);
    }
}

fn pointers(value: &Value, here: &str, all: &mut Vec<String>) {
    all.push(here.into());
    match value {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, it)| pointers(it, &format!("{here}/{key}"), all)),
        Value::Array(items) => (0..)
            .zip(items.iter().take(3))
            .for_each(|(at, it)| pointers(it, &format!("{here}/{at}"), all)),
        _ => {}
    }
}

#[test]
fn any_value_of_a_gltf_may_be_wrong() {
    for original in [Glb::of(&tube()), Glb::parse(&packed()[1])] {
        let mut places = Vec::new();
        pointers(&original.json, "", &mut places);
        let mut refused = 0;
        for place in &places {
            for wrong in [
                json!(null),
                json!(0),
                json!(3),
                json!(1e14),
                json!("x"),
                json!([]),
                json!({}),
            ] {
                let mut glb = Glb {
                    json: original.json.clone(),
                    buffer: original.buffer.clone(),
                };
                *glb.json.pointer_mut(place).unwrap() = wrong;
                refused += usize::from(!survives("wrong.glb", &glb.bytes()));
            }
        }
        assert!(refused > places.len());
    }
}

#[test]
fn files_that_are_something_else_say_so() {
    assert_refused("a.glb", "", &["empty"]);
    assert_refused(
        "a.fbx",
        "version https://git-lfs.example/spec/v1\noid sha256:0\n",
        &["git lfs pull"],
    );
    assert_refused("a.bvh", [0; 100], &["begins with zeros"]);
    assert_refused("a.blend", "BLENDER-v405", &["not a BVH, FBX, glTF"]);
    assert!(survives("renamed.fbx", &write(&tube(), Format::Gltf)));
}
