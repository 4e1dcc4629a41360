//! Static meshes.

use std::{fs, io};

use glam::Vec3;
use kinegraph_formats::{Error, Format, ReadOptions, read_prop};
use kinegraph_motion::Appearance;

use super::fixtures::{tube, write};
use crate::support::shared;

const WEDGE: &str =
    "mtllib my wedge.mtl\nv 0 0 0\nv 2 0 0\nv 2 0 1\nv 0 0 1\nv 0 3 0\nusemtl red\nf 1 2 3 4\nf -1 -4 -5 # a side\n";

fn try_read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Appearance, Error> {
    let siblings = &mut |name: &str| match name {
        "my wedge.mtl" => Ok(b"newmtl red\nKd 1 0 0\n".to_vec()),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    read_prop(name, bytes, options, siblings).map(|read| read.0)
}

fn bounds(appearance: &Appearance) -> [Vec3; 2] {
    let points = || appearance.meshes.iter().flat_map(|mesh| mesh.positions.iter().copied());
    [points().fold(Vec3::MAX, Vec3::min), points().fold(Vec3::MIN, Vec3::max)]
}

fn assert_same_size(a: &Appearance, b: &Appearance) {
    assert!(
        bounds(a).iter().zip(bounds(b)).all(|(a, b)| a.abs_diff_eq(b, 1e-4)),
        "{:?} {:?}",
        bounds(a),
        bounds(b)
    );
}

#[test]
fn obj_is_read_as_editors_save_it() {
    let wedge = try_read("a.OBJ", WEDGE.as_bytes(), &ReadOptions::default()).unwrap();
    assert_eq!(
        (bounds(&wedge)[1], wedge.meshes[0].triangles.len()),
        (Vec3::new(2.0, 3.0, 1.0), 3)
    );
    assert_eq!(
        wedge.materials[wedge.meshes[0].material.unwrap()].base_color,
        [1.0, 0.0, 0.0, 1.0]
    );
    let utf16: Vec<u8> = format!("\u{feff}{WEDGE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [
        WEDGE.replace('\n', "\r\n").into(),
        WEDGE.replace("\nv ", "\r  V\t").into(),
        utf16,
    ] {
        assert_eq!(try_read("a.obj", &bytes, &ReadOptions::default()).unwrap(), wedge);
    }
    let options = ReadOptions {
        meters_per_unit: Some(0.5),
        up: "z".parse().ok(),
        ..ReadOptions::default()
    };
    assert!(
        bounds(&try_read("a.obj", WEDGE.as_bytes(), &options).unwrap())[1].abs_diff_eq(Vec3::new(1.0, 0.5, 0.0), 1e-6)
    );
}

#[test]
fn a_broken_obj_is_refused_with_its_line() {
    let cases = [
        (WEDGE.replace("v 2 0 1", "v 2,5 0 1"), "a.obj: line 4"),
        (WEDGE.replace("f 1 2", "f 9 2"), "line 8: there is no vertex 9"),
        (WEDGE.replace("f 1 2", "f 0 2"), "line 8"),
        ("v 0 0 0\n".to_owned(), "no mesh"),
    ];
    for (text, message) in cases {
        let error = try_read("a.obj", text.as_bytes(), &ReadOptions::default())
            .unwrap_err()
            .to_string();
        assert!(error.contains(message), "{error}");
    }
    (0..WEDGE.len()).for_each(|cut| drop(try_read("a.obj", &WEDGE.as_bytes()[..cut], &ReadOptions::default())));
}

#[test]
fn glb_and_fbx_give_their_meshes_in_metres() {
    for (format, name) in [(Format::Gltf, "a.glb"), (Format::Fbx, "a.fbx")] {
        let read = try_read(name, &write(&tube(), format), &ReadOptions::default()).unwrap();
        assert_same_size(&read, &tube().character.appearance);
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn the_sample_chair_is_the_same_as_obj_and_as_gltf() {
    let folder = shared("samples/props");
    let [obj, gltf] = ["chair_A.obj", "chair_A.gltf"].map(|name| {
        let siblings = &mut |name: &str| fs::read(folder.join(name));
        read_prop(
            name,
            &fs::read(folder.join(name)).unwrap(),
            &ReadOptions::default(),
            siblings,
        )
        .unwrap()
        .0
    });
    assert_same_size(&obj, &gltf);
    assert_eq!(obj.textures[0].bytes, gltf.textures[0].bytes);
}
