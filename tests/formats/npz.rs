//! Kimodo's layout.

use std::fs;

use glam::Vec3;
use kinegraph_formats::Format;
use serde_json::Value;

use super::fixtures::{assert_near, assert_refused, clip_of, position, read, stride, write};
use crate::support::shared;

/// The header and numbers of an array. Both Kimodo and we store them uncompressed.
fn array(npz: &[u8], name: &str) -> (String, Vec<f32>) {
    let find = |bytes: &[u8], text: &[u8]| bytes.windows(text.len()).position(|window| window == text).unwrap();
    let entry = &npz[find(npz, name.as_bytes())..];
    let npy = &entry[find(entry, b"\x93NUMPY")..];
    let numbers = npy[128..].as_chunks().0.iter().map(|&word| f32::from_le_bytes(word));
    (String::from_utf8_lossy(&npy[10..128]).into(), numbers.collect())
}

#[test]
fn the_hips_are_joint_zero_even_under_a_root_bone() {
    let clip = stride();
    let npz = write(&stride(), Format::Npz);
    let (header, positions) = array(&npz, "posed_joints");
    assert!(
        header.contains(&format!("(40, {}, 3, )", clip.joint_count())),
        "{header}"
    );
    assert_near(
        Vec3::from_slice(&positions[3 * clip.joint_count()..]),
        position(&clip, 1, "pelvis"),
    );
    // The first row of a turn of one radian about Y.
    assert_near(
        Vec3::from_slice(&array(&npz, "global_rot_mats").1),
        Vec3::new(1_f32.cos(), 0.0, 1_f32.sin()),
    );
}

#[test]
fn other_archives_are_refused() {
    let rename = |from: &[u8], to: &[u8]| {
        let mut npz = write(&stride(), Format::Npz);
        while let Some(at) = npz.windows(from.len()).position(|window| window == from) {
            npz[at..at + to.len()].copy_from_slice(to);
        }
        npz
    };
    assert_refused(
        "a.npz",
        rename(b"posed_joints", b"other_things"),
        &["no `posed_joints`"],
    );
    assert_refused(
        "a.npz",
        rename(b"kinegraph.npy", b"something.npy"),
        &["not Kimodo's SOMA skeleton"],
    );
    assert_refused("a.npz", rename(b"(40, ", b"(99, "), &["array `posed_joints`"]);
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn kimodos_own_files_read_as_soma_and_write_back_the_same_numbers() {
    let folder = shared("kimodo");
    let table: Value = serde_json::from_slice(&fs::read(folder.join("soma30.json")).unwrap()).unwrap();
    let original = fs::read(folder.join("examples/01_single_text_prompt/motion.npz")).unwrap();
    let clip = clip_of("motion.npz", &original);
    assert_eq!((clip.frame_count(), clip.fps, clip.joint_count()), (150, 30.0, 30));
    for (joint, expected) in clip
        .character
        .skeleton
        .joints
        .iter()
        .zip(table["joints"].as_array().unwrap())
        .skip(1)
    {
        assert_eq!(
            (&*joint.name, joint.parent),
            (
                expected["name"].as_str().unwrap(),
                expected["parent"].as_u64().map(|it| it as usize)
            )
        );
        assert_near(
            joint.rest.translation,
            serde_json::from_value(expected["offset"].clone()).unwrap(),
        );
    }
    let ours = write(&clip, Format::Npz);
    for (name, count) in [
        ("posed_joints", 150 * 30 * 3),
        ("global_rot_mats", 150 * 30 * 9),
        ("foot_contacts", 150),
    ] {
        let [found, wanted] = [&ours, &original].map(|npz| array(npz, name).1);
        let agree =
            |(a, b): (&f32, &f32)| a.to_bits() == b.to_bits() || (name != "foot_contacts" && (a - b).abs() < 1e-4);
        assert!(found.iter().zip(&wanted).take(count).all(agree), "{name}");
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn soma_77_is_recognised_by_its_joint_count() {
    let path = shared("kimodo/soma77.json");
    let table: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let joint = |joint: &Value| kinegraph_motion::Joint {
        name: joint["name"].as_str().unwrap().into(),
        parent: joint["parent"].as_u64().map(|parent| parent as usize),
        rest: kinegraph_motion::Transform::new(
            serde_json::from_value(joint["offset"].clone()).unwrap(),
            Default::default(),
        ),
    };
    let skeleton = kinegraph_motion::Skeleton {
        joints: table["joints"].as_array().unwrap().iter().map(joint).collect(),
    };
    let rest = skeleton.rest_local();
    let character = kinegraph_motion::Character {
        skeleton,
        ..Default::default()
    };
    let clip = kinegraph_motion::Clip::new(character.into(), 30.0, rest);
    let mut npz = write(&clip, Format::Npz);
    while let Some(at) = npz.windows(13).position(|window| window == b"kinegraph.npy") {
        npz[at] = b'x';
    }
    let found = read("soma.npz", npz).character;
    let outline = |joint: &kinegraph_motion::Joint| (joint.name.clone(), joint.parent);
    assert!(
        found
            .skeleton
            .joints
            .iter()
            .map(outline)
            .eq(clip.character.skeleton.joints.iter().map(outline))
    );
    assert!(found.humanoid.is_some());
}
