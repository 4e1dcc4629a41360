//! Graphs that are too large, or that ask for too many frames.

use super::files::bvh;
use super::run_capped;
use crate::support::Project;

#[test]
fn too_many_nodes() {
    let nodes: String = (0..=200_000)
        .map(|number| format!("n{number} = {{ type = 'Character' }}\n"))
        .collect();
    run_capped(&Project::new(), &nodes).exits(2).says("limit of 200000");
}

#[test]
fn parameters_that_imply_too_many_frames() {
    let project = Project::new();
    run_capped(&project, "a = { type = 'Prompt', text = 'walk', seconds = 1e9 }")
        .exits(2)
        .says("seconds");
    project.write("slow.bvh", bvh(30, 1000, 1000, 50.0));
    project.write("fast.bvh", bvh(30, 1000, 1000, 0.001));
    let sources = "slow = { type = 'Import', path = 'slow.bvh' }\nfast = { type = 'Import', path = 'fast.bvh' }";
    for node in [
        "type = 'Export', clip = 'slow', path = 'a.glb', fps = 1000".into(),
        "type = 'Trim', clip = 'slow', fps = 240".into(),
        "type = 'Stitch', clips = ['fast', 'slow']".into(),
        format!("type = 'Stitch', clips = {:?}", ["fast"; 1001]),
    ] {
        run_capped(&project, &format!("{sources}\na = {{ {node} }}"))
            .exits(1)
            .says("limit of 1000000");
    }
}
