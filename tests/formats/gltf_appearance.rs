//! A character's looks, from its file to an export.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use kinegraph_formats::{Format, WriteOptions, write_clip};
use serde_json::json;

use super::fixtures::{Glb, assert_same_motion, assert_warns, clip_of, read, tube, write};

fn image(format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(2, 2, Rgb([200, 100, 50]))
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

/// The tube with a WebP colour, a normal map, and things that we do not model.
fn dressed() -> Glb {
    let mut glb = Glb::of(&tube());
    let [color, normals] = [ImageFormat::WebP, ImageFormat::Png].map(|format| glb.view(&image(format)));
    glb.json["images"] =
        json!([{"bufferView": color, "mimeType": "image/webp"}, {"bufferView": normals, "mimeType": "image/png"}]);
    glb.json["textures"] = json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}, {"source": 1, "sampler": 0}]);
    glb.json["samplers"] = json!([{"magFilter": 9728}]);
    glb.json["materials"] = json!([{
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "normalTexture": {"index": 1, "scale": 0.5},
        "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": {"index": 1}}},
    }]);
    glb.json["extensionsUsed"] = json!(["EXT_texture_webp", "KHR_materials_clearcoat"]);
    glb.json["asset"]["copyright"] = "its author".into();
    glb.json["nodes"][1]["extras"] = json!({"socket": true});
    glb.wrap(json!({"name": "Armature", "scale": [0.5, 0.5, 0.5]}));
    glb
}

#[test]
fn an_exported_glb_is_the_same_file_with_only_our_animation() {
    let mut original = dressed();
    original.push("animations", original.json["animations"][0].clone());
    let clip = clip_of("hero.glb", original.bytes());
    let exported = Glb::of(&clip);
    for key in [
        "nodes",
        "scenes",
        "materials",
        "textures",
        "samplers",
        "extensionsUsed",
        "asset",
    ] {
        assert_eq!(exported.json[key], original.json[key], "{key}");
    }
    assert_eq!(exported.json["animations"].as_array().unwrap().len(), 1);
    let again = clip_of("again.glb", exported.bytes());
    assert_eq!(again.character.appearance.meshes, clip.character.appearance.meshes);
    assert_eq!(again.character.appearance.textures[0].bytes, image(ImageFormat::WebP));
}

#[test]
fn materials_textures_and_blend_shapes_survive_fbx_and_come_back_to_glb() {
    let through_fbx = clip_of("hero.fbx", write(&clip_of("hero.glb", dressed().bytes()), Format::Fbx));
    let looks = &clip_of("again.glb", write(&through_fbx, Format::Gltf))
        .character
        .appearance;
    for texture in [looks.materials[0].base_color_texture, looks.materials[0].normal_texture] {
        let pixels = image::load_from_memory_with_format(&looks.textures[texture.unwrap()].bytes, ImageFormat::Png);
        assert_eq!(pixels.unwrap().into_rgb8()[(1, 1)], Rgb([200, 100, 50]));
    }
    let mesh = &looks.meshes[0];
    let morph = &looks.meshes[0].morphs[0];
    let (vertex, offset) = morph.offsets[0];
    assert_eq!((&*morph.name, morph.offsets.len()), ("bulge", 1));
    assert!((offset.z - 0.05).abs() < 1e-5 && (mesh.positions[vertex as usize].y - 0.4).abs() < 1e-5);
    assert!((mesh.uvs[vertex as usize].y - 0.4).abs() < 1e-5);
}

#[test]
fn a_missing_texture_is_a_warning_and_no_material_still_uses_it() {
    let mut glb = dressed();
    glb.json["images"][1] = json!({"uri": "normals.png"});
    let contents = read("hero.glb", glb.bytes());
    assert_warns(&contents, "texture `normals.png` was left out");
    let material = Glb::of(&contents.clip.unwrap()).json["materials"][0].to_string();
    assert!(
        material.contains("baseColorTexture")
            && !material.contains("normalTexture")
            && !material.contains("coatTexture")
    );
}

#[test]
fn without_the_mesh_the_skeleton_and_motion_remain() {
    let clip = clip_of("hero.glb", dressed().bytes());
    for (format, name) in [(Format::Gltf, "bare.glb"), (Format::Fbx, "bare.fbx")] {
        let bare = clip_of(
            name,
            write_clip(&clip, format, &WriteOptions { mesh: false }).unwrap().bytes,
        );
        assert!(bare.character.appearance.meshes.is_empty() && bare.character.appearance.textures.is_empty());
        assert_same_motion(&bare, &clip);
    }
}

#[test]
fn vertex_colours_from_fbx_tint_a_plain_mesh_but_not_a_textured_one() {
    for (mut glb, attribute) in [(Glb::of(&tube()), "COLOR_0"), (dressed(), "_MASK")] {
        let colors = glb.floats("VEC4", &[0.25; 4 * 36]);
        glb.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = colors.into();
        let exported = Glb::of(&clip_of(
            "hero.fbx",
            write(&clip_of("hero.glb", glb.bytes()), Format::Fbx),
        ));
        assert_eq!(
            exported.floats_of(&exported.json["meshes"][0]["primitives"][0]["attributes"][attribute]),
            [0.25; 4 * 36]
        );
    }
}
