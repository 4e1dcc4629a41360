//! Each kind of guide on real motion, on every sample character.

use glam::{Vec3, vec3};
use kinegraph_motion::guide::{Kind, Part, take_pose};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{resample, stitch};

use super::fixtures::*;
use super::reaches::table;
use crate::motion::judge::slide;
use crate::motion::samples::open;
use crate::support::shared;

const LIBRARY: &str = "gltf/quaternius_ual/AnimationLibrary_Godot_Standard.gltf";
const CHARACTERS: [&str; 8] = [
    LIBRARY,
    "gltf/ue_named_male.glb",
    "gltf/ue_named_zombie.glb",
    "gltf/kaykit_knight.glb",
    "gltf/CesiumMan.glb",
    "vrm/cool_loops_vrm0.vrm",
    "fbx/pab_arnaud_binary75.fbx",
    "fbx/kenney_character_binary77.fbx",
];

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn guides_are_met_on_every_sample_character() {
    let samples = shared("samples");
    let clip = |file: &str, take| {
        on(
            &resample(&open(&samples.join(file), take).clip.unwrap(), 30.0),
            &mannequin(),
        )
    };
    let twice =
        |takes: [&'static str; 2]| stitch(&takes.map(|take| clip(LIBRARY, Some(take))).each_ref(), 0.35).unwrap();
    let walk = clip("bvh/cmu_12_01_walk.bvh", None);
    let idle = twice(["Idle_Loop"; 2]);
    let table = table();
    let step = block(vec3(-0.5, 0.0, 0.35), vec3(0.5, 0.3, 1.3));
    let seat = block(vec3(-0.25, 0.4, -0.65), vec3(0.25, 0.45, -0.25));
    let punch = take_pose(
        &open(&samples.join("bvh/cmu_02_05_punch.bvh"), None).clip.unwrap(),
        2.0,
        2.0,
    )
    .unwrap();
    let cases = [
        ("path", guided(&walk, [Kind::Path(bend())]), None),
        ("pose", guided(&walk, [Kind::Pose(punch)]), None),
        (
            "palm",
            guided(
                &idle,
                [reach(RIGHT_HAND, vec3(-0.2, 0.8, 0.6), [1.5, 3.0], Some(&table))],
            ),
            Some(&table),
        ),
        (
            "sole",
            guided(
                &idle,
                [reach(LEFT_FOOT, vec3(0.12, 0.3, 0.48), [1.5, 3.0], Some(&step))],
            ),
            Some(&step),
        ),
        (
            "seat",
            guided(
                &twice(["Sitting_Enter", "Sitting_Idle_Loop"]),
                [reach(Part::Hips, vec3(0.0, 0.45, -0.4), [1.3, 3.0], Some(&seat))],
            ),
            Some(&seat),
        ),
    ];
    let characters: Vec<_> = CHARACTERS
        .iter()
        .map(|file| open(&samples.join(file), None).character)
        .chain([mannequin()])
        .collect();
    for (name, clip, prop) in cases {
        let mut worst = [0.0_f32; 4];
        for (index, character) in characters.iter().enumerate() {
            let (result, reports, _) = tried(&on(&clip, character), prop.as_slice());
            let [own, before] = [&result, &clip].map(|labelled| slide(&result, labels(labelled), Vec3::ZERO));
            assert!(
                reports[0].is_met() && own < 0.5,
                "{name} on character {index}: {reports:?}, {own} cm/s"
            );
            assert!(reports[0].before > reports[0].tolerance, "{name} had nothing to solve");
            let figures = [reports[0].before * 1000.0, reports[0].after * 1000.0, own, before];
            worst = std::array::from_fn(|at| worst[at].max(figures[at]));
        }
        let [before, after, own, old] = worst;
        println!("{name}: {before:.0} mm to {after:.3} mm; slide {own:.2} cm/s, or {old:.2} by the input's labels");
    }
}
