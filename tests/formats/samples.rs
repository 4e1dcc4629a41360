//! Files made by other people's tools.

use std::fs;

use kinegraph_formats::{Contents, ReadOptions};

use super::fixtures::{FORMATS, assert_same_motion, clip_of, write};
use crate::support::shared;

/// Each file's units, up axis, rest pose and whether it starts with a calibration frame.
const HUMANOIDS: [(&str, &str, &str, &str, bool); 20] = [
    ("bvh/accad_male1_crouch_to_lie.bvh", "cm", "+Y", "rebuilt T-pose", false),
    ("bvh/accad_male1_run.bvh", "cm", "+Y", "rebuilt T-pose", false),
    ("bvh/cmu_02_01_walk.bvh", "cmu", "+Y", "calibration frame", true),
    ("bvh/cmu_05_20_dance_daz.bvh", "cm", "+Y", "calibration frame", true),
    ("bvh/cmu_10_01_kick_30fps.bvh", "in", "+Y", "calibration frame", true),
    ("bvh/cmu_12_01_walk.bvh", "cmu", "+Y", "calibration frame", true),
    ("bvh/cmu_131_01_walk_stop_metres.bvh", "m", "+Y", "zero pose", false),
    ("bvh/makehuman_tpose_6ch.bvh", "dm", "+Z", "zero pose", false),
    ("bvh/pybvh_yxz_cm.bvh", "cm", "+Y", "zero pose", false),
    ("bvh/pybvh_zup_mixed_orders.bvh", "in", "+Z", "zero pose", false),
    ("fbx/cmu_90_18_fall_ascii61.fbx", "cm", "+Y", "calibration frame", true),
    ("fbx/kenney_character_binary77.fbx", "cm", "+Y", "bind pose", false),
    ("fbx/maya_humanik_binary74.fbx", "m", "+Y", "default pose", false),
    ("fbx/pab_arnaud_binary75.fbx", "cm", "+Y", "bind pose", false),
    ("fbx/pab_walk_binary74.fbx", "cm", "+Y", "rebuilt T-pose", false),
    ("gltf/CesiumMan.glb", "m", "+Y", "bind pose", false),
    ("gltf/kaykit_knight.glb", "m", "+Y", "bind pose", false),
    (
        "gltf/quaternius_ual/AnimationLibrary_Godot_Standard.gltf",
        "m",
        "+Y",
        "bind pose",
        false,
    ),
    ("vrm/cool_loops_vrm0.vrm", "m", "+Y", "default pose", false),
    ("vrm/pixiv_uv_test_vrm1.vrm", "m", "+Y", "default pose", false),
];

fn load(name: &str) -> Option<Contents> {
    let path = shared("samples").join(name);
    let mut siblings = |file: &str| fs::read(path.with_file_name(file));
    Some(kinegraph_formats::read(name, &fs::read(&path).unwrap(), &ReadOptions::default(), &mut siblings).unwrap())
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn humanoids_are_understood_and_rest_standing_at_the_origin_facing_forwards() {
    for (name, units, up, rest, calibration) in HUMANOIDS {
        let Some(Contents { character, report, .. }) = load(name) else {
            return;
        };
        let found = (
            &*report.units.value,
            &*report.up.value,
            &*report.rest_pose.value,
            report.calibration_frame,
        );
        assert_eq!(found, (units, up, rest, calibration), "{name}");
        let body = character.humanoid.as_ref().unwrap();
        let world = character.skeleton.rest_world();
        let [hips, head, hand, foot] =
            [body.hips, body.head, body.arms[0].hand, body.legs[0].foot].map(|it| world[it].translation);
        assert!(
            hips.with_y(0.0).length() < 0.1 && head.y > hips.y && hand.x > 0.1,
            "{name}"
        );
        assert!((0.0..0.2).contains(&foot.y) && foot.x > 0.0, "{name}: {foot}");
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn their_clips_survive_every_format() {
    for name in HUMANOIDS
        .map(|(name, ..)| name)
        .into_iter()
        .chain(["fbx/maya_sausage_skinned_ascii75.fbx"])
    {
        let Some(mut clip) = load(name).and_then(|contents| contents.clip) else {
            continue;
        };
        clip.locals.truncate(30 * clip.joint_count());
        FORMATS
            .iter()
            .for_each(|(format, file)| assert_same_motion(&clip_of(file, write(&clip, *format)), &clip));
    }
}
