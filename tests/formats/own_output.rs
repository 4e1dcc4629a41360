//! Nothing is guessed about a file that Kinegraph wrote.

use std::sync::Arc;

use glam::Vec3;
use kinegraph_formats::Format;
use kinegraph_motion::Clip;

use super::fixtures::{FORMATS, assert_same_motion, position, read, stride, write};
use crate::support::Project;

/// Imports a GLB with these settings, and gives its export in each format.
fn exports(clip: &Clip, settings: &str) -> [(&'static str, Vec<u8>); 4] {
    let project = Project::new();
    project.write("in.glb", write(clip, Format::Gltf));
    FORMATS.map(|(_, name)| {
        let graph = format!(
            "format = 1
            nodes.in = {{ type = 'Import', path = 'in.glb', {settings} }}
            nodes.out = {{ type = 'Export', clip = 'in', path = '{name}' }}"
        );
        assert_eq!(project.run_graph(&graph).ok().warnings("out"), [""; 0]);
        (name, project.read(name))
    })
}

#[test]
fn a_giant_and_a_doll_come_back_at_their_size() {
    for scale in [0.02, 0.4, 11.0, 100.0] {
        for (name, bytes) in exports(&stride(), &format!("units = {scale}")) {
            let contents = read(name, bytes);
            assert_eq!(contents.report.warnings, [""; 0], "{name}");
            let head = position(&contents.clip.unwrap(), 9, "head") / scale;
            assert!(head.distance(position(&stride(), 9, "head")) < 1e-3, "{name}: {head}");
        }
    }
}

#[test]
fn a_first_frame_in_a_t_pose_and_hips_at_floor_level_are_kept() {
    let walk = stride();
    let skeleton = &walk.character.skeleton;
    let hips = walk.character.humanoid.as_ref().unwrap().hips;
    let mut locals = [skeleton.rest_local(), walk.locals.clone()].concat();
    for pose in locals.chunks_mut(walk.joint_count()) {
        pose[hips].translation *= Vec3::new(1.0, 0.0, 1.0);
    }
    let clip = Clip::new(Arc::clone(&walk.character), walk.fps, locals);
    for (name, bytes) in exports(&clip, "up = 'y'") {
        assert_same_motion(&read(name, bytes).clip.unwrap(), &clip);
    }
}
