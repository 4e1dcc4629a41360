//! NVIDIA's own clips: measured as NVIDIA measures them, and put on the sample characters.

use std::fs;

use glam::Vec3;
use kinegraph_motion::{Clip, Contacts};
use serde_json::Value;

use super::fixtures::open;
use crate::support::{Project, shared};

const CHARACTERS: [&str; 9] = [
    "gltf/CesiumMan.glb",
    "gltf/kaykit_knight.glb",
    "gltf/ue_named_male.glb",
    "gltf/ue_named_zombie.glb",
    "gltf/quaternius_ual/AnimationLibrary_Godot_Standard.gltf",
    "vrm/cool_loops_vrm0.vrm",
    "vrm/pixiv_uv_test_vrm1.vrm",
    "fbx/kenney_character_binary77.fbx",
    "fbx/pab_arnaud_binary75.fbx",
];

/// An ankle or a toe between one frame and the next.
struct Step {
    is_toe: bool,
    /// At the first frame, and at the second.
    labels: [bool; 2],
    heights: [f32; 2],
    speed: f32,
}

fn track(clip: &Clip, joint: usize) -> Vec<Vec3> {
    clip.poses()
        .map(|pose| clip.character.skeleton.joint_world(pose, joint).translation)
        .collect()
}

fn steps(clip: &Clip, labels: &[Contacts]) -> Vec<Step> {
    let mut steps = Vec::new();
    for (side, leg) in clip.character.humanoid.as_ref().unwrap().legs.iter().enumerate() {
        for (joint, is_toe) in [(leg.foot, false)].into_iter().chain(leg.toes.map(|toes| (toes, true))) {
            steps.extend(
                track(clip, joint)
                    .windows(2)
                    .zip(labels.windows(2))
                    .map(|(points, labels)| Step {
                        is_toe,
                        labels: [0, 1].map(|at| {
                            if is_toe {
                                labels[at].toe[side]
                            } else {
                                labels[at].heel[side]
                            }
                        }),
                        heights: [points[0].y, points[1].y],
                        speed: 30.0 * points[0].distance(points[1]),
                    }),
            );
        }
    }
    steps
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let values: Vec<f32> = values.collect();
    values.iter().sum::<f32>() / values.len() as f32
}

fn metric(name: &str, clip: &Clip, constraints: &[Value]) -> f32 {
    let steps = steps(clip, clip.contacts.as_ref().unwrap());
    let labelled = steps.iter().filter(|step| step.labels[0]).map(|step| step.speed);
    let low = steps.iter().filter(|step| step.is_toe && step.heights[0] < 0.05);
    let differences = |order: usize| {
        let change = |track: Vec<Vec3>, _| track.windows(2).map(|pair| 30.0 * (pair[1] - pair[0])).collect();
        mean(
            (0..30)
                .flat_map(|joint| (0..order).fold(track(clip, joint), change))
                .map(Vec3::length),
        )
    };
    match name {
        "foot_skate_from_pred_contacts" => mean(labelled),
        "foot_skate_max_vel" => labelled.fold(0.0, f32::max),
        "foot_skate_from_height" => mean(low.map(|step| step.speed)),
        "foot_skate_ratio" => mean(
            low.filter(|step| step.heights[1] < 0.05)
                .map(|step| f32::from(step.speed > 0.2)),
        ),
        "foot_contact_consistency" => mean(
            steps
                .iter()
                .map(|step| f32::from(step.labels[0] == (step.speed < 0.15 && step.heights[0] < 0.1))),
        ),
        "mean_acceleration" => differences(2),
        "mean_jerk" => differences(3),
        _ => mean(constraints.iter().flat_map(|constraint| misses(name, clip, constraint))),
    }
}

fn misses(metric: &str, clip: &Clip, constraint: &Value) -> Vec<f32> {
    let joints: Vec<usize> = match (metric, constraint["type"].as_str().unwrap()) {
        ("root2d_error", "root2d") => vec![0],
        ("fullbody_error", "fullbody") => (0..30).collect(),
        ("end_effector_error", "left-hand") => vec![13, 15],
        ("end_effector_error", "right-hand") => vec![19, 21],
        ("end_effector_error", "left-foot") => vec![24, 25],
        ("end_effector_error", "right-foot") => vec![28, 29],
        _ => return Vec::new(),
    };
    let vector = |json: &Value| serde_json::from_value::<Vec3>(json.clone()).unwrap();
    let misses = |(key, frame): (usize, &Value)| -> Vec<f32> {
        let actual = clip.pose_world(frame.as_u64().unwrap() as usize);
        if metric == "root2d_error" {
            let [x, z] = serde_json::from_value(constraint["smooth_root_2d"][key].clone()).unwrap();
            return vec![actual[0].translation.with_y(0.0).distance(Vec3::new(x, 0.0, z))];
        }
        let mut pose = clip.character.skeleton.rest_local();
        pose[0].translation = vector(&constraint["root_positions"][key]);
        for (joint, local) in pose.iter_mut().enumerate() {
            local.rotation = glam::Quat::from_scaled_axis(vector(&constraint["local_joints_rot"][key][joint]));
        }
        let wanted = clip.character.skeleton.to_world(&pose);
        joints
            .iter()
            .map(|&joint| wanted[joint].translation.distance(actual[joint].translation))
            .collect()
    };
    constraint["frame_indices"]
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
        .flat_map(misses)
        .collect()
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn imported_clips_have_the_references_metrics() {
    let kimodo = shared("kimodo");
    let expected: Value = serde_json::from_slice(&fs::read(kimodo.join("fixtures/metrics.json")).unwrap()).unwrap();
    for (example, metrics) in expected.as_object().unwrap() {
        let folder = kimodo.join("examples").join(example);
        let constraints = fs::read(folder.join("constraints.json")).unwrap_or("[]".into());
        let constraints: Vec<Value> = serde_json::from_slice(&constraints).unwrap();
        let clip = open(&folder.join("motion.npz"));
        for (name, expected) in metrics.as_object().unwrap() {
            let actual = metric(name, &clip, &constraints);
            let expected = expected.as_f64().unwrap() as f32;
            assert!(
                (actual - expected).abs() <= (1e-3 * expected).max(1e-5),
                "{example} {name}: {actual}, not {expected}"
            );
        }
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn every_clip_lands_on_every_character_without_skating() {
    let examples = shared("kimodo/examples");
    let samples = shared("samples");
    let folders: Vec<_> = fs::read_dir(examples)
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_dir())
        .collect();
    let project = Project::new();
    let mut graph = "format = 1\n[nodes]\n".to_owned();
    for (rig, character) in CHARACTERS.iter().enumerate() {
        graph += &format!(
            "rig{rig} = {{ type = 'Character', path = '{}' }}\n",
            samples.join(character).display()
        );
    }
    for (take, folder) in folders.iter().enumerate() {
        graph += &format!(
            "take{take} = {{ type = 'Import', path = '{}' }}\n",
            folder.join("motion.npz").display()
        );
        for (rig, pair) in (0..CHARACTERS.len()).map(|rig| (rig, format!("{take}_{rig}"))) {
            graph += &format!(
                "moved{pair} = {{ type = 'Retarget', clip = 'take{take}', character = 'rig{rig}' }}
                 planted{pair} = {{ type = 'Contact', clip = 'moved{pair}' }}
                 out{pair} = {{ type = 'Export', clip = 'planted{pair}', path = '{pair}.npz' }}\n"
            );
        }
    }
    project.run_graph(&graph).ok();
    let mut skates = Vec::new();
    for (take, folder) in folders.iter().enumerate() {
        let labels = open(&folder.join("motion.npz")).contacts.unwrap();
        for (rig, character) in CHARACTERS.iter().enumerate() {
            let steps = steps(&open(&project.path(format!("{take}_{rig}.npz"))), &labels);
            let skate = 100.0
                * mean(
                    steps
                        .iter()
                        .filter(|step| step.labels == [true; 2])
                        .map(|step| step.speed),
                );
            skates.push((skate, folder.file_name().unwrap(), character));
        }
    }
    skates.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!(
        "skate in cm/s: median {:.3}, worst {:.3?}",
        skates[skates.len() / 2].0,
        &skates[..5]
    );
    assert!(skates.len() == 45 && skates[0].0 < 0.5, "{:?}", skates[0]);
}
