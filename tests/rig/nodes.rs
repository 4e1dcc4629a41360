//! RigBake, Take and Record in a graph.

use std::fs;

use glam::Vec3;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_rig::{Handle, Poser, Rig};

use super::{exported, gap, takes};
use crate::edit::fixtures::{at, walk};
use crate::edit::nodes::project_with_walk;
use crate::support::Project;

const BAKED: &str = "
    cut = { type = 'Trim', clip = 'walk', end = 1 }
    bake = { type = 'RigBake', clip = 'cut', folder = 'takes' }
    out = { type = 'Export', clip = 'cut', path = 'out.glb', mesh = false }
";

#[test]
fn no_rerun_change_or_clean_up_touches_a_take_or_duplicates_it() {
    let (project, start) = project_with_walk();
    assert!(project.run_graph(&format!("{start}{BAKED}")).ok().notes("bake")[0].contains("new take `walk 1`"));
    let export = project.read("out.glb");
    let text = takes(&project)["walk-001.take.toml"].clone();
    assert!(text.contains("\nactive = false\n"));
    let edited = text
        .replace("name = \"walk 1\"", "name = \"mine\"")
        .replace("location = [[0, 0, 0, 0]]", "location = [[0, 1, 0, 0]]");
    project.write("takes/walk-001.take.toml", &edited);
    let before = takes(&project);

    assert!(
        project.kinegraph(&["run", "graph.toml", "--json"]).ok().notes("bake")[0].contains("already baked as `mine`")
    );
    fs::remove_dir_all(project.cache()).unwrap();
    project.kinegraph(&["run", "graph.toml"]).ok();
    assert!(takes(&project) == before && project.read("out.glb") == export);

    project.kinegraph(&["run", "graph.toml", "--set", "cut.start=0.2"]).ok();
    project.kinegraph(&["run", "graph.toml"]).ok();
    let after = takes(&project);
    assert!(after.len() == 2 && after["walk-001.take.toml"] == edited);
}

#[test]
fn a_take_plays_what_was_baked_on_a_rig_file() {
    let (project, start) = project_with_walk();
    project.write(
        "rig.toml",
        Rig::for_clip(&walk(2.4))
            .unwrap()
            .write()
            .replace("left_foot_ik", "Fuss_IK-L"),
    );
    project.write("graph.toml", format!("{start}{BAKED}"));
    project
        .kinegraph(&[
            "run",
            "graph.toml",
            "--set",
            "bake.rig=rig.toml",
            "--set",
            "bake.name=Gang",
            "--set",
            "bake.curves=linear",
        ])
        .ok();
    assert!(takes(&project)["gang-001.take.toml"].contains("[controls.Fuss_IK-L]"));
    fs::remove_file(project.path("rig.toml")).unwrap();
    let nodes = "
        hero = { type = 'Character', path = 'walk.glb' }
        take = { type = 'Take', character = 'hero', path = 'takes/gang-001.take.toml', limbs = 'ik' }
        again = { type = 'Export', clip = 'take', path = 'again.glb', mesh = false }
    ";
    project.run_graph(&format!("{start}{nodes}")).ok();
    let original = exported(&project, "out.glb");
    let again = exported(&project, "again.glb");
    assert!(gap(&original, &again) < 0.001);
    assert_eq!(original.beats, again.beats);
}

#[test]
fn a_failed_bake_keeps_the_animation_and_says_to_fix_the_rig() {
    let (project, start) = project_with_walk();
    project.write("graph.toml", format!("{start}{BAKED}"));
    for rig in ["format = 1\n[controls.hips]\njoint = 'pelvis'\n", "not a rig"] {
        project.write("rig.toml", rig);
        let run = project
            .kinegraph(&["run", "graph.toml", "--json", "--set", "bake.rig=rig.toml"])
            .exits(1);
        assert!(run.why("bake").contains("rig.toml") && run.why("bake").contains("fix the rig and bake again"));
        assert!(exported(&project, "out.glb").frame_count() == 31 && takes(&project).is_empty());
    }
    assert_eq!(
        project.kinegraph(&["bake", "graph.toml", "--json"]).ok().ran(),
        ["bake"]
    );
}

#[test]
fn record_turns_a_file_that_is_still_being_written_into_a_clip() {
    let project = Project::new();
    let mut poser = Poser::new(mannequin(), None, "").unwrap();
    poser.start_recording(&project.path("poses.jsonl"), 40, 24.0).unwrap();
    let graph = "format = 1\n[nodes]
        hero = { type = 'Character' }
        poses = { type = 'Record', character = 'hero', path = 'poses.jsonl' }
        other = { type = 'Mirror', clip = 'poses' }
        out = { type = 'Export', clip = 'other', path = 'out.glb', mesh = false }";
    for (frame, height) in [(1, 1.2), (2, 0.8)] {
        poser.begin_drag(Handle::LeftHand).unwrap();
        poser.drag_to(Vec3::new(0.3, height, 0.4), None).unwrap();
        poser.end_drag().unwrap();
        assert_eq!(
            project.run_graph(graph).ok().notes("poses"),
            [format!("{} poses, recorded from frame 40", frame + 1)]
        );
        let clip = exported(&project, "out.glb");
        assert!(clip.fps == 24.0 && at(&clip, frame, "hand_r").distance(Vec3::new(-0.3, height, 0.4)) < 0.001);
    }
}
