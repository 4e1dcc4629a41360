//! What we write comes back.

use std::fs;
use std::sync::Arc;

use kinegraph_formats::{Format, WriteOptions, write_clip};
use kinegraph_motion::{Character, Clip, Joint, Transform};

use super::fixtures::*;
use crate::support::repository;

#[test]
fn every_format_gives_back_the_motion_rest_pose_and_rate_and_all_but_bvh_the_labels() {
    for clip in [
        stride(),
        tube(),
        Clip {
            fps: 30.0 / 1.001,
            ..tube()
        },
    ] {
        for (format, name) in FORMATS {
            let contents = read(name, write(&clip, format));
            assert_eq!(contents.report.warnings, [""; 0], "{name}");
            let found = contents.clip.unwrap();
            assert_same_motion(&found, &clip);
            let at_rest = |clip: &Clip| Clip::new(clip.character.clone(), 30.0, clip.character.skeleton.rest_local());
            assert_same_motion(&at_rest(&found), &at_rest(&clip));
            assert_eq!(found.character.humanoid.is_some(), clip.character.humanoid.is_some());
            if format != Format::Bvh {
                assert_eq!((&found.beats, &found.contacts), (&clip.beats, &clip.contacts), "{name}");
            }
            if matches!(format, Format::Gltf | Format::Fbx) {
                assert_same_skin(&found, &clip, 1e-4);
            }
        }
    }
}

#[test]
fn one_frame_and_several_roots_are_written_too() {
    let mut character = Character::clone(&tube().character);
    character.skeleton.joints.push(Joint {
        name: "loose end".into(),
        parent: None,
        rest: tube().pose(2)[1],
    });
    let clip = Clip::new(Arc::new(character.clone()), 24.0, character.skeleton.rest_local());
    for (format, name) in FORMATS {
        assert_same_motion(&clip_of(name, write(&clip, format)), &clip);
    }
}

#[test]
fn a_root_added_above_a_files_joints_becomes_a_joint_of_its_skin() {
    let mut glb = Glb::of(&tube());
    glb.wrap(serde_json::json!({"name": "Armature", "scale": [0.5, 0.5, 0.5], "translation": [0, 1, 0]}));
    let clip = clip_of("tube.glb", glb.bytes());
    let mut character = Character::clone(&clip.character);
    character
        .skeleton
        .joints
        .iter_mut()
        .for_each(|joint| joint.parent = Some(joint.parent.map_or(0, |it| it + 1)));
    character.skeleton.joints.insert(
        0,
        Joint {
            name: "root".into(),
            parent: None,
            rest: Transform::IDENTITY,
        },
    );
    character.appearance.meshes[0]
        .joints
        .as_flattened_mut()
        .iter_mut()
        .for_each(|joint| *joint += 1);
    let locals = clip.poses().flat_map(|pose| [&pose[1..2], pose].concat()).collect();
    let rooted = Clip::new(Arc::new(character), clip.fps, locals);

    let exported = Glb::of(&rooted);
    assert_eq!(exported.json["skins"][0]["joints"].as_array().unwrap().len(), 4);
    let found = clip_of("rooted.glb", exported.bytes());
    assert_same_motion(&found, &rooted);
    assert_same_skin(&found, &rooted, 1e-4);
}

#[test]
fn labels_that_no_longer_fit_are_dropped_with_a_warning() {
    for (key, words) in [("frames", "no longer fit"), ("format", "newer Kinegraph")] {
        let mut glb = Glb::of(&tube());
        glb.json["animations"][0]["extras"]["kinegraph"][key] = 99.into();
        let contents = read("tube.glb", glb.bytes());
        assert_warns(&contents, words);
        assert_eq!(contents.clip.unwrap().beats, []);
    }
}

#[test]
fn a_clip_with_a_nan_is_not_written() {
    let mut clip = tube();
    clip.locals[7].translation.x = f32::NAN;
    let error = write_clip(&clip, Format::Gltf, &WriteOptions::default()).unwrap_err();
    assert_eq!(error.to_string(), "joint `middle` at frame 2 is not a number");
}

#[test]
fn files_from_the_first_version_of_the_labels_still_read() {
    for name in ["labels-1.glb", "labels-1.fbx", "labels-1.npz"] {
        let found = clip_of(name, fs::read(repository().join("tests/frozen").join(name)).unwrap());
        assert_same_motion(&found, &tube());
        assert_eq!((found.beats, found.contacts), (tube().beats, tube().contacts));
    }
}
