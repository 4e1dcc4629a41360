//! Files of each released format, which every later release must read the same way.

use glam::Vec3;

use super::{exported, gap, takes};
use crate::edit::fixtures::at;
use crate::support::{Project, repository};

#[test]
fn a_rig_file_a_take_and_a_recording_of_format_1_still_work() {
    let project = Project::new();
    for name in ["figure.bvh", "rig.toml", "step.take.toml", "poses.jsonl"] {
        project.copy(repository().join("tests/frozen/rig-1").join(name), name);
    }
    let graph = "format = 1\n[nodes]
        figure = { type = 'Character', path = 'figure.bvh' }
        step = { type = 'Import', path = 'figure.bvh' }
        bake = { type = 'RigBake', clip = 'step', rig = 'rig.toml' }
        fk = { type = 'Take', character = 'figure', path = 'step.take.toml', limbs = 'fk' }
        ik = { type = 'Take', character = 'figure', path = 'step.take.toml', limbs = 'ik' }
        poses = { type = 'Record', character = 'figure', path = 'poses.jsonl' }\n";
    let exports = ["step", "fk", "ik", "poses"]
        .map(|it| format!("{it}_out = {{ type = 'Export', clip = '{it}', path = '{it}.glb' }}\n"));
    let run = project.run_graph(&format!("{graph}{}", exports.concat())).ok();
    assert!(run.warnings("bake").is_empty() && takes(&project).len() == 1);
    for played in ["fk.glb", "ik.glb"] {
        assert!(
            gap(&exported(&project, "step.glb"), &exported(&project, played)) < 0.001,
            "{played}"
        );
    }
    assert!(at(&exported(&project, "poses.glb"), 1, "LeftHand").distance(Vec3::new(0.3, 1.2, 0.4)) < 0.001);
}

#[test]
fn a_take_of_format_2_still_plays_its_curves() {
    let project = Project::new();
    project.copy(repository().join("tests/frozen/rig-1/figure.bvh"), "figure.bvh");
    project.copy(repository().join("tests/frozen/take_2.take.toml"), "step.take.toml");
    let graph = "format = 1\n[nodes]
        figure = { type = 'Character', path = 'figure.bvh' }
        step = { type = 'Import', path = 'figure.bvh' }
        take = { type = 'Take', character = 'figure', path = 'step.take.toml' }
        wanted = { type = 'Export', clip = 'step', path = 'wanted.glb' }
        played = { type = 'Export', clip = 'take', path = 'played.glb' }";
    project.run_graph(graph).ok();
    assert!(gap(&exported(&project, "wanted.glb"), &exported(&project, "played.glb")) < 0.005);
}
