//! The SDK's examples do what they say.

use kinegraph_motion::Clip;
use kinegraph_standard::stored::write_clip;

use super::{cargo_build, compile, exported, graph, library, project_with, run_with};
use crate::locks::directed_clip;
use crate::support::repository;

#[test]
fn follow_through_lags_overshoots_and_settles() {
    let project = project_with("type = 'example.FollowThrough'\njoints = 'hinge'");
    project.kinegraph(&["new-node", "sway"]).ok();
    project.copy(
        repository().join("nodes/sdk/examples/follow_through.rs"),
        "sway/src/lib.rs",
    );
    cargo_build(&project, "sway");
    // The arm stands still, then sets off along +Z at a steady 1 m/s.
    let arm = String::from_utf8(project.read("arm.bvh")).unwrap();
    let rows: String = (0..90)
        .map(|frame| format!("0 50 {} 0 0 0 0 0 0\n", (frame - 10).max(0) as f32 / 0.3))
        .collect();
    project.write(
        "arm.bvh",
        format!(
            "{}Frames: 90\nFrame Time: 0.033333\n{rows}",
            arm.split("Frames").next().unwrap()
        ),
    );
    run_with(&project, "sway", &[]).ok();
    let clip = exported(&project, "out.bvh");
    let hinge = clip.character.skeleton.find("hinge").unwrap();
    let lean: Vec<f32> = (0..90)
        .map(|frame| (clip.pose_world(frame)[hinge].rotation * glam::Vec3::Y).z)
        .collect();
    assert!(
        lean[..=10].iter().chain(&lean[60..]).all(|lean| lean.abs() < 1e-3),
        "{lean:?}"
    );
    assert!(
        lean[12] < -0.03 && lean[14..22].iter().any(|&lean| lean > 0.005),
        "{lean:?}"
    );
    let run = run_with(&project, "sway", &["--set", "custom.joints=tail"]).exits(1);
    assert_eq!(run.why("custom"), "the character has no part or joint `tail`");
}

#[test]
fn the_c_example_writes_clips_and_characters() {
    let project = project_with("");
    let clip = directed_clip();
    project.write(
        &library("c", "example"),
        compile("nodes/sdk/examples/reverse_and_scale.c", "nodes/sdk/include", &[]),
    );
    project.write("clip.kgv", write_clip(&clip).unwrap());
    let more = "[nodes.hero]\ntype = 'Character'\n[nodes.giant]\ntype = 'example.Scale'\ncharacter = 'hero'\nfactor = 2\n\
        [nodes.on_giant]\ntype = 'Retarget'\nclip = 'arm'\ncharacter = 'giant'\n\
        [nodes.giant_out]\ntype = 'Export'\nclip = 'on_giant'\npath = 'giant.glb'\n";
    let text = graph("type = 'example.Reverse'").replace("'arm.bvh'\nunits = 'cm'\nup = 'y'", "'clip.kgv'");
    project.write("graph.toml", text.replace("out.bvh", "out.glb") + more);
    run_with(&project, "c", &[]).ok();

    let reversed = exported(&project, "out.glb");
    let last = clip.frame_count() - 1;
    let hips = |clip: &Clip, frame| clip.pose_world(frame)[clip.character.humanoid.as_ref().unwrap().hips].translation;
    assert!(hips(&clip, 0).distance(hips(&clip, last)) > 0.1);
    assert!(hips(&reversed, 0).distance(hips(&clip, last)) < 1e-4);
    assert_eq!(reversed.contacts.unwrap()[last], clip.contacts.as_ref().unwrap()[0]);
    assert_eq!(
        (&*reversed.beats[0].name, reversed.beats[0].end),
        (&*clip.beats[1].name, 2)
    );

    let top = |clip: &Clip| {
        clip.character
            .appearance
            .meshes
            .iter()
            .flat_map(|mesh| &mesh.positions)
            .map(|it| it.y)
            .fold(0.0, f32::max)
    };
    let giant = exported(&project, "giant.glb");
    assert!((top(&giant) / top(&clip) - 2.0).abs() < 1e-3);
    assert_eq!(
        giant.character.appearance.materials.len(),
        clip.character.appearance.materials.len()
    );
}
