//! glTF and VRM as they are shipped.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Quat, Vec3};
use kinegraph_formats::{Format, ReadOptions};
use serde_json::{Value, json};

use super::fixtures::*;

#[test]
fn posed_nodes_give_way_to_the_inverse_bind_matrices() {
    let mut glb = Glb::of(&tube());
    for node in 0..2 {
        glb.json["nodes"][node]["rotation"] = json!(Quat::from_rotation_z(0.7));
    }
    let contents = read("tube.glb", glb.bytes());
    assert!(contents.report.rest_pose.basis.contains("the nodes are posed"));
    assert_near(contents.character.skeleton.rest_world()[2].translation, Vec3::Y * 2.0);
    let clip = contents.clip.unwrap();
    assert_same_skin(&clip, &tube(), 1e-4);
    assert!(
        read("again.glb", write(&clip, Format::Gltf))
            .report
            .rest_pose
            .basis
            .contains("agree")
    );
}

#[test]
fn a_scaled_and_turned_ancestor_is_folded_into_the_joints_and_is_no_joint_itself() {
    let mut glb = Glb::of(&tube());
    glb.wrap(
        json!({"name": "Armature", "scale": [0.01, 0.01, 0.01], "rotation": [FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2]}),
    );
    let clip = clip_of("tube.glb", glb.bytes());
    let Vec3 { x, y, z } = position(&tube(), 3, "top");
    assert_near(position(&clip, 3, "top") * 100.0, Vec3::new(x, -z, y));
    assert_eq!(clip.joint_count(), 3);
    for (format, name) in FORMATS {
        assert_same_motion(&clip_of(name, write(&clip, format)), &clip);
    }
}

#[test]
fn travel_on_the_armature_object_is_kept() {
    let mut glb = Glb::of(&tube());
    let armature = glb.wrap(json!({"name": "Armature"}));
    glb.animate(
        armature,
        "translation",
        "LINEAR",
        &[0.0, 1.0],
        &[0.0, 0.0, 0.0, 3.0, 0.0, 0.0],
    );
    let clip = clip_of("tube.glb", glb.bytes());
    assert_near(position(&clip, 30, "top"), Vec3::new(3.0, 2.0, 0.0));
    assert_same_motion(&clip_of("again.glb", write(&clip, Format::Gltf)), &clip);
}

#[test]
fn step_cubic_and_uneven_keys_are_sampled_as_a_player_would() {
    let travel = |interpolation, times: &[f32], xs: &[f32], seconds: f64| {
        let mut glb = Glb::of(&tube());
        glb.animate(
            0,
            "translation",
            interpolation,
            times,
            &xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>(),
        );
        let clip = clip_of("tube.glb", glb.bytes());
        clip.sample(seconds)[0].translation
    };
    assert_near(travel("STEP", &[0.0, 0.1, 1.0], &[1.0, 2.0, 3.0], 0.1), Vec3::X * 2.0);
    assert_near(travel("STEP", &[0.0, 0.1, 1.0], &[1.0, 2.0, 3.0], 0.9), Vec3::X * 2.0);
    // x = t³ on [0, 2].
    assert_near(
        travel("CUBICSPLINE", &[0.0, 2.0], &[0.0, 0.0, 0.0, 12.0, 8.0, 0.0], 0.5),
        Vec3::X * 0.125,
    );
    assert_near(
        travel("LINEAR", &[0.0, 0.137, 0.937], &[0.0, 1.0, 9.0], 0.5),
        Vec3::X * 4.63,
    );
    assert_near(
        travel("LINEAR", &[0.0, 0.137, 0.937], &[0.0, 1.0, 9.0], 5.0),
        Vec3::X * 9.0,
    );
}

#[test]
fn keys_of_opposite_sign_take_the_short_way_and_exported_signs_are_continuous() {
    let mut glb = Glb::of(&tube());
    let keys: Vec<_> = (0..6)
        .map(|key| Quat::from_rotation_z(key as f32 * 2.0) * if key % 2 == 0 { 1.0 } else { -1.0 })
        .collect();
    glb.animate(
        0,
        "rotation",
        "LINEAR",
        &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0],
        &keys.iter().flat_map(Quat::to_array).collect::<Vec<_>>(),
    );
    let clip = clip_of("tube.glb", glb.bytes());
    assert_near(position(&clip, 15, "middle"), Quat::from_rotation_z(1.0) * Vec3::Y);
    let exported = Glb::of(&clip);
    let numbers = exported.floats_of(&exported.json["animations"][0]["samplers"][0]["output"]);
    let rotations: Vec<_> = numbers.chunks(4).map(Quat::from_slice).collect();
    assert!(rotations.len() == 151 && rotations.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.99));
}

#[test]
fn takes_are_chosen_by_name_or_number() {
    let mut glb = Glb::of(&tube());
    let first = glb.json["animations"][0].take();
    glb.animate(0, "translation", "LINEAR", &[0.0, 1.0], &[0.0; 6]);
    glb.json["animations"][0]["name"] = "Armature|Idle".into();
    glb.json["animations"].as_array_mut().unwrap().insert(0, first);
    let frames = |take| {
        let options = ReadOptions {
            take: Some(take),
            ..ReadOptions::default()
        };
        try_read("tube.glb", glb.bytes(), &options).map(|contents| contents.clip.unwrap().frame_count())
    };
    assert_eq!(
        ["sequence", "Armature|Idle", "idle", "2"].map(|take| frames(take).unwrap()),
        [6, 31, 31, 31]
    );
    assert!(
        frames("run")
            .unwrap_err()
            .to_string()
            .contains("its takes are `sequence`, `Armature|Idle`")
    );
}

#[test]
fn buffers_may_be_external_or_data_uris_but_never_outside_the_folder() {
    let mut glb = Glb::of(&tube());
    let encoded = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, &glb.buffer);
    let mut with_uri = |uri: &str| {
        glb.json["buffers"][0]["uri"] = uri.into();
        let mut asked = Vec::new();
        let mut siblings = |path: &str| {
            asked.push(path.to_owned());
            Ok(glb.buffer.clone())
        };
        let result = kinegraph_formats::read(
            "a.gltf",
            glb.json.to_string().as_bytes(),
            &ReadOptions::default(),
            &mut siblings,
        );
        (
            result.map(|contents| assert_same_motion(&contents.clip.unwrap(), &tube())),
            asked,
        )
    };
    assert_eq!(
        with_uri("./data\\caf%C3%A9%20bar.bin"),
        (Ok(()), vec!["data/café bar.bin".to_owned()])
    );
    assert_eq!(
        with_uri(&format!("data:application/octet-stream;base64,{encoded}")),
        (Ok(()), vec![])
    );
    for outside in [
        "../a.bin",
        "a/../../a.bin",
        "%2e%2e/a.bin",
        "..\\a.bin",
        "/a.bin",
        "C:/a.bin",
        "file:a.bin",
    ] {
        let (result, asked) = with_uri(outside);
        assert!(
            result.unwrap_err().to_string().contains("outside the file's folder") && asked.is_empty(),
            "{outside}"
        );
    }
}

#[test]
fn quantised_and_meshopt_files_read_like_the_original() {
    for bytes in packed() {
        let clip = clip_of("packed.glb", bytes);
        assert_same_skin(&clip, &tube(), 0.005);
        let mesh = &clip.character.appearance.meshes[0];
        let faces_out = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize]);
            (b - a).cross(c - a).normalize().dot(mesh.normals[corners[0] as usize]) > 0.8
        };
        assert!(mesh.triangles.len() == 60 && mesh.triangles.iter().all(faces_out));
        let exported = Glb::of(&clip);
        assert!(!exported.json.to_string().contains("meshopt"));
        assert_same_skin(&clip_of("again.glb", exported.bytes()), &clip, 1e-4);
    }
}

#[test]
fn rigid_parts_follow_their_nodes_without_any_skin() {
    let mut glb = Glb::of(&tube());
    glb.json["skins"] = json!([]);
    glb.json["nodes"][3] = json!({"name": "part", "mesh": 0, "translation": [0, 1, 0], "scale": [1, 2, 1]});
    glb.json["nodes"][2]["children"] = json!([3]);
    glb.json["scenes"][0]["nodes"] = json!([0]);
    let clip = clip_of("parts.glb", glb.bytes());
    assert_eq!(clip.joint_count(), 3);
    assert_near(
        skin(&clip, 5)[0],
        tube().pose_world(5)[2].transform_point(Vec3::new(0.0, 1.0, 0.2)),
    );
    assert_same_skin(&clip_of("parts.fbx", write(&clip, Format::Fbx)), &clip, 1e-4);
}

/// The mannequin with meaningless names, which only its VRM map explains.
fn vrm(version: u8) -> Glb {
    let mut glb = Glb::of(&stride());
    let character = stride().character;
    let body = character.humanoid.as_ref().unwrap();
    let mut bones = vec![
        ("hips".to_owned(), body.hips),
        ("spine".into(), body.spine[0]),
        ("head".into(), body.head),
    ];
    bones.push(("chest".into(), body.chest()));
    for ((side, arm), leg) in ["left", "right"].into_iter().zip(&body.arms).zip(&body.legs) {
        let names = ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"];
        let thumb = if version == 0 {
            "ThumbProximal"
        } else {
            "ThumbMetacarpal"
        };
        let joints = arm.joints().into_iter().chain(leg.joints()).chain([arm.fingers[0][0]]);
        bones.extend(
            names
                .into_iter()
                .chain([thumb])
                .map(|name| format!("{side}{name}"))
                .zip(joints),
        );
    }
    (0..character.skeleton.joints.len()).for_each(|node| glb.json["nodes"][node]["name"] = format!("b{node}").into());
    glb.json["extensions"] = if version == 0 {
        glb.wrap(json!({"name": "Turn", "rotation": [0, 1, 0, 0]}));
        let list: Vec<_> = bones
            .iter()
            .map(|(bone, node)| json!({"bone": bone, "node": node}))
            .collect();
        json!({"VRM": {"humanoid": {"humanBones": list}}})
    } else {
        let map: Value = bones.iter().map(|(bone, node)| (bone, json!({"node": node}))).collect();
        json!({"VRMC_vrm": {"humanoid": {"humanBones": map}}})
    };
    glb
}

#[test]
fn both_versions_of_vrm_face_forwards_and_use_their_own_map() {
    let expected = stride().character;
    let wanted = expected.humanoid.as_ref().unwrap();
    for (version, facing) in [(0, "-Z"), (1, "+Z")] {
        let contents = read("avatar.vrm", vrm(version).bytes());
        assert_eq!(
            (&*contents.report.format, &*contents.report.facing.value),
            (&*format!("VRM {version}"), facing)
        );
        let body = contents.character.humanoid.as_ref().unwrap();
        let world = contents.character.skeleton.rest_world();
        let thumb = contents
            .character
            .skeleton
            .find(&format!("b{}", wanted.arms[1].fingers[0][0]))
            .unwrap();
        assert_eq!((body.legs[0].toes, &body.arms[1].fingers[0][..]), (None, &[thumb][..]));
        assert_near(
            world[body.arms[0].hand].translation,
            expected.skeleton.rest_world()[wanted.arms[0].hand].translation,
        );
        let clip = contents.clip.unwrap();
        assert_same_motion(&clip_of("again.glb", write(&clip, Format::Gltf)), &clip);
    }
}

#[test]
fn a_humanoid_in_the_wrong_units_or_lying_down_is_put_right_in_its_export_too() {
    let mut glb = Glb::of(&stride());
    glb.json["asset"]["generator"] = "Another exporter".into();
    glb.wrap(json!({"name": "Armature", "scale": [100, 100, 100], "rotation": [FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2]}));
    let contents = read("hero.glb", glb.bytes());
    assert_warns(&contents, "`cm` was used");
    assert_warns(&contents, "stands along +Z");
    let again = read("again.glb", write(&contents.clip.unwrap(), Format::Gltf));
    assert_eq!(again.report.warnings, [""; 0]);
    assert_same_motion(again.clip.as_ref().unwrap(), &stride());
    assert_same_skin(&again.clip.unwrap(), &stride(), 1e-4);
}

#[test]
fn scale_that_rotations_cannot_express_is_reported() {
    for scale in [[1, 2, 1], [-1, 1, 1]] {
        let mut glb = Glb::of(&tube());
        glb.wrap(json!({"scale": scale}));
        let contents = read("tube.glb", glb.bytes());
        assert_warns(&contents, "non-uniform or negative scale");
        let clip = contents.clip.unwrap();
        assert_same_motion(&clip_of("again.glb", write(&clip, Format::Gltf)), &clip);
    }
}

#[test]
fn faults_and_lying_sizes_are_refused_with_their_place() {
    let edits = [
        ("/accessors/1/count", json!(9_000_000), "run past the end"),
        ("/accessors/1/count", json!(4_000_000_000_u64), "limit"),
        ("/bufferViews/0/byteLength", json!(4_000_000_000_u64), "view 0"),
        ("/buffers/0/byteLength", json!(4_000_000_000_u64), "cut short"),
        ("/nodes/1/children", json!([2, 0]), "cycle"),
        ("/skins/0/joints", json!([0]), "mesh `tube`: vertex 6"),
        ("/asset/version", json!("1.0"), "glTF 2.0"),
    ];
    for (place, value, words) in edits {
        let mut glb = Glb::of(&tube());
        *glb.json.pointer_mut(place).unwrap() = value;
        assert_refused("tube.glb", glb.bytes(), &[words]);
    }
    let mut glb = Glb::of(&tube());
    glb.animate(0, "translation", "LINEAR", &[0.0, 1e9], &[0.0; 6]);
    assert_refused("tube.glb", glb.bytes(), &["limit of 1000000"]);
    glb.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    assert_refused("tube.glb", glb.bytes(), &["Draco", "gltf-transform"]);
}

#[test]
fn a_take_is_the_same_however_its_file_is_parsed() {
    let mut glb = Glb::of(&tube());
    let mut takes = vec![glb.json["animations"][0].take()];
    for (node, end) in [(1, 0.5), (2, 2.0)] {
        glb.animate(
            node,
            "translation",
            "LINEAR",
            &[0.25, end],
            &[0.0, 1.0, 0.0, end, 1.0, 0.0],
        );
        let input = glb.json["animations"][0]["samplers"][0]["input"].as_u64().unwrap() as usize;
        (glb.json["accessors"][input]["min"], glb.json["accessors"][input]["max"]) = (json!([0.25]), json!([end]));
        takes.push(glb.json["animations"][0].take());
    }
    glb.json["animations"] = takes.into();
    let lean = glb.bytes();
    // An index that is written as a float is left to the full parser.
    glb.json["animations"][1]["channels"][0]["target"]["node"] = json!(1.0);
    for take in [None, Some("2"), Some("take 3")] {
        let options = ReadOptions {
            take,
            ..ReadOptions::default()
        };
        let [found, expected] = [&lean, &glb.bytes()].map(|bytes| try_read("a.glb", bytes, &options).unwrap());
        assert_eq!((found.clip, found.report), (expected.clip, expected.report));
    }

    let mut broken = Glb::parse(&lean);
    broken.json["bufferViews"].as_array_mut().unwrap().last_mut().unwrap()["byteOffset"] = json!(1e9);
    let read = |take| {
        try_read(
            "a.glb",
            broken.bytes(),
            &ReadOptions {
                take: Some(take),
                ..ReadOptions::default()
            },
        )
    };
    assert!(read("2").is_ok() && read("3").is_err());
}
