//! The edits on real clips and rigs.

use std::fs;
use std::sync::Arc;

use kinegraph_formats::{Contents, ReadOptions, read};
use kinegraph_motion::contact::measure;
use kinegraph_motion::edit::{Checklist, LoopOptions, RootMode, RootOptions, make_loop, mirror, root_motion};
use kinegraph_motion::guide::{Options, plant_guided};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::rotation::angle_between;
use kinegraph_motion::{Character, Clip, retarget};

use super::fixtures::{failures, greatest_gap, is_body, loop_checklist};
use crate::support::shared;

const QUATERNIUS: &str = "gltf/quaternius_ual/AnimationLibrary_Godot_Standard.gltf";

/// Each with its take, and with the range that its stride's period falls in, in seconds.
const GAITS: [(&str, Option<&str>, [f64; 2]); 8] = [
    ("bvh/cmu_02_01_walk.bvh", None, [1.0, 1.25]),
    ("bvh/cmu_02_03_jog.bvh", None, [0.65, 0.9]),
    ("bvh/cmu_09_01_run.bvh", None, [0.6, 0.85]),
    ("bvh/cmu_12_01_walk.bvh", None, [1.1, 1.5]),
    ("bvh/accad_male1_walk.bvh", None, [1.0, 1.35]),
    ("fbx/pab_walk_binary74.fbx", None, [1.0, 1.45]),
    ("gltf/kaykit_knight.glb", Some("Walking_A"), [1.0, 1.1]),
    (QUATERNIUS, Some("Walk_Loop"), [1.25, 1.4]),
];
const OTHERS: [(&str, Option<&str>); 15] = [
    // Its walk stops short of a whole cycle, so the true period is not among its frames.
    ("gltf/CesiumMan.glb", None),
    ("bvh/cmu_16_01_jump.bvh", None),
    ("bvh/cmu_02_05_punch.bvh", None),
    ("bvh/cmu_10_01_kick_30fps.bvh", None),
    ("bvh/cmu_05_20_dance_daz.bvh", None),
    ("bvh/cmu_131_01_walk_stop_metres.bvh", None),
    ("bvh/accad_male1_run.bvh", None),
    ("bvh/accad_male1_stand.bvh", None),
    ("bvh/accad_male1_crouch_to_lie.bvh", None),
    ("bvh/pybvh_zup_mixed_orders.bvh", None),
    ("fbx/cmu_135_04_front_kick_ascii61.fbx", None),
    ("fbx/cmu_143_18_sit_ascii61.fbx", None),
    ("fbx/cmu_90_18_fall_ascii61.fbx", None),
    ("fbx/kenney_character_binary77.fbx", None),
    (QUATERNIUS, Some("Roll_RM")),
];
const RIGS: [&str; 6] = [
    "gltf/ue_named_male.glb",
    "gltf/ue_named_zombie.glb",
    "gltf/kaykit_knight.glb",
    "gltf/CesiumMan.glb",
    "vrm/cool_loops_vrm0.vrm",
    "fbx/pab_arnaud_binary75.fbx",
];

fn load(name: &str, take: Option<&str>) -> Option<Contents> {
    let path = shared("samples").join(name);
    let mut siblings = |sibling: &str| fs::read(path.with_file_name(sibling));
    Some(
        read(
            name,
            &fs::read(&path).unwrap(),
            &ReadOptions {
                take,
                ..ReadOptions::default()
            },
            &mut siblings,
        )
        .unwrap(),
    )
}

fn clip(name: &str, take: Option<&str>) -> Option<Clip> {
    load(name, take).map(|contents| contents.clip.unwrap())
}

fn on(clip: &Clip, character: &Arc<Character>) -> Clip {
    let options = Options {
        clearance: true,
        ..Options::default()
    };
    plant_guided(&retarget(clip, character).unwrap(), &options)
        .unwrap()
        .0
        .clip
}

/// Every clip on its own rig, and a walk on every other rig.
fn on_every_rig() -> Vec<(&'static str, Clip)> {
    let sources = GAITS.iter().map(|&(name, take, _)| (name, take)).chain(OTHERS);
    let mut clips: Vec<_> = sources
        .map_while(|(name, take)| Some((name, clip(name, take)?)))
        .collect();
    if let Some((_, walk)) = clips.get(4).cloned() {
        clips.extend(RIGS.map(|name| (name, on(&walk, &load(name, None).unwrap().character))));
    }
    clips
}

/// Gathers every failure, so that one run shows them all.
fn assert_all_pass(results: impl Iterator<Item = (String, String)>) {
    let failed: String = results
        .filter(|(_, why)| !why.is_empty())
        .map(|(name, why)| format!("{name}\n{why}"))
        .collect();
    assert!(failed.is_empty(), "{failed}");
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn mirroring_reflects_every_limb_and_twice_restores_the_clip() {
    for (name, clip) in on_every_rig() {
        let mirrored = mirror(&clip).unwrap();
        let restored = greatest_gap(&clip, &mirror(&mirrored).unwrap(), |_| true);
        let segments = clip.character.humanoid.as_ref().unwrap().segments();
        let mut degrees = 0.0_f32;
        for frame in (0..clip.frame_count()).step_by(5) {
            let before = clip.pose_world(frame);
            let after = mirrored.pose_world(frame);
            for (index, &(from, to)) in segments.iter().enumerate() {
                let bone = before[to].translation - before[from].translation;
                let twin = segments[index ^ 2];
                let image = after[twin.1].translation - after[twin.0].translation;
                degrees = degrees.max(angle_between(bone.with_x(-bone.x), image).to_degrees());
            }
        }
        println!(
            "{name}: limbs within {degrees:.3} degrees, restored within {:.4} mm",
            restored * 1e3
        );
        assert!(restored < 1e-4 && degrees < 0.5, "{name}");
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn root_and_pelvis_reproduce_every_clip() {
    for (name, clip) in on_every_rig() {
        let rooted = root_motion(&clip, &RootOptions::default()).unwrap();
        let metres = greatest_gap(&clip, &rooted, |joint| is_body(&clip, joint));
        println!("{name}: reproduced within {:.4} mm", metres * 1e3);
        assert!(metres < 1e-4, "{name}");
    }
}

/// What fails once the clip is in each root mode. One that was in place to begin with cannot be made to travel.
fn failures_by_mode(name: &str, clip: &Clip, checklist: Checklist) -> Vec<(String, String)> {
    let modes = [RootMode::InPlace, RootMode::World];
    let failures_in = |&mode: &RootMode| {
        let rooted = root_motion(
            clip,
            &RootOptions {
                mode,
                ..RootOptions::default()
            },
        )
        .unwrap();
        (
            format!("{name}, {mode:?}"),
            failures(
                &rooted,
                &Checklist {
                    root_motion: Some(mode),
                    ..checklist
                },
            ),
        )
    };
    modes[..if measure(clip).unwrap().treadmill_speed > 0.0 {
        1
    } else {
        2
    }]
        .iter()
        .map(failures_in)
        .collect()
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn retargeted_and_planted_clips_pass_the_default_checks_unless_their_source_pops() {
    assert_all_pass(on_every_rig().into_iter().flat_map(|(name, clip)| {
        let mut checklist = Checklist::default();
        if let Some(pop) = failures(&clip, &checklist)
            .lines()
            .find(|line| line.starts_with("pops"))
        {
            println!("{name}: the source {pop}");
            checklist.max_pop = f32::MAX;
        }
        failures_by_mode(name, &on(&clip, &mannequin()), checklist)
    }));
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn every_gait_loops_on_one_stride() {
    let gaits = GAITS
        .iter()
        .map_while(|&(name, take, period)| Some((name, clip(name, take)?, period)));
    assert_all_pass(gaits.flat_map(|(name, clip, [shortest, longest])| {
        let looped = make_loop(
            &on(&clip, &mannequin()),
            &LoopOptions {
                cycles: 2,
                ..LoopOptions::default()
            },
        )
        .unwrap();
        let period = looped.clip.last_seconds() / 2.0;
        println!(
            "{name}: frames {:?}, {period:.2} s {:?}",
            looped.source_frames, looped.warnings
        );
        assert!((shortest..=longest).contains(&period), "{name}");
        failures_by_mode(name, &looped.clip, loop_checklist())
    }));
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn any_other_clip_closes_on_its_own_rig() {
    assert_all_pass(OTHERS.iter().map_while(|&(name, take)| {
        let looped = make_loop(&clip(name, take)?, &LoopOptions::default()).unwrap();
        println!("{name}: frames {:?} {:?}", looped.source_frames, looped.warnings);
        Some((
            name.to_owned(),
            failures(
                &looped.clip,
                &Checklist {
                    // Both are the source's own.
                    max_pop: f32::MAX,
                    max_self_penetration: f32::MAX,
                    ..loop_checklist()
                },
            ),
        ))
    }));
}
