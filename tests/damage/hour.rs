//! The limits leave room for real work.

use std::sync::Arc;

use glam::Quat;
use kinegraph_motion::{Character, Clip, Transform};
use kinegraph_standard::stored::write_clip;

use super::graph_of;
use crate::formats::fixtures::{stride, tube};
use crate::support::Project;

const FRAMES: usize = 3600 * 120;

/// Takes an hour in which every joint moves from a stored value to each format, and back.
fn an_hour_goes_through_each_format(character: Arc<Character>) {
    let project = Project::new();
    let rest = character.skeleton.rest_local();
    let pose = |frame: usize| {
        let sway = Quat::from_rotation_x(0.3 * (frame as f32 / 50.0).sin());
        rest.iter()
            .map(move |joint| Transform::new(joint.translation, joint.rotation * sway))
    };
    project.write(
        "hour.kgv",
        write_clip(&Clip::new(character, 120.0, (0..FRAMES).flat_map(pose).collect())).unwrap(),
    );
    for file in ["hour.bvh", "hour.glb", "hour.fbx", "hour.npz"] {
        let export = format!("out = {{ type = 'Export', clip = 'a', path = '{file}' }}");
        project
            .run_graph(&graph_of(&format!(
                "a = {{ type = 'Import', path = 'hour.kgv' }}\n{export}"
            )))
            .ok();
        let clip = project.kinegraph(&["inspect", file, "--json"]).ok().json()["clip"].take();
        assert_eq!(
            (clip["frames"].as_u64(), clip["fps"].as_f64()),
            (Some(FRAMES as u64), Some(120.0)),
            "{file}"
        );
        std::fs::remove_file(project.path(file)).unwrap();
    }
}

#[test]
fn an_hour_at_120_fps_of_a_few_joints() {
    an_hour_goes_through_each_format(tube().character);
}

#[test]
#[ignore = "takes minutes and several gigabytes"]
fn an_hour_at_120_fps_of_a_whole_body() {
    an_hour_goes_through_each_format(stride().character);
}
