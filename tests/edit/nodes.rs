//! The nodes in graphs, as a user runs them.

use kinegraph_formats::{Format, WriteOptions, write_clip};

use super::fixtures::walk;
use crate::support::Project;

/// A project with a walk to import, and the start of a graph that does so as `walk`.
pub fn project_with_walk() -> (Project, &'static str) {
    let project = Project::new();
    project.write(
        "walk.glb",
        write_clip(&walk(2.4), Format::Gltf, &WriteOptions::default())
            .unwrap()
            .bytes,
    );
    (
        project,
        "format = 1\n[nodes]\nwalk = { type = 'Import', path = 'walk.glb' }\n",
    )
}

#[test]
fn the_edits_chain_into_a_clip_that_passes_every_check() {
    let (project, start) = project_with_walk();
    let nodes = "
        hero = { type = 'Character', path = 'walk.glb' }
        planted = { type = 'Contact', clip = 'walk' }
        cut = { type = 'Trim', clip = 'planted', start = 0.2, end = 9, fps = 60 }
        look = { type = 'Tweak', clip = 'cut', joint = 'head', degrees = [0, 40, 0] }
        cycle = { type = 'Loop', clip = 'look', cycles = 2 }
        other = { type = 'Mirror', clip = 'cycle' }
        still = { type = 'RootMotion', clip = 'other', mode = 'in-place' }
        gate = { type = 'Check', clip = 'still', character = 'hero', loop = true, root_motion = 'in-place', fps = 60 }
    ";
    let run = project.run_graph(&format!("{start}{nodes}")).ok();
    assert!(run.warnings("cut")[0].contains("the clip ends at 2.400 s"));
    assert!(run.notes("cycle")[0].contains("(1.00 s)"));
    for item in [
        "foot slide",
        "ground penetration",
        "pops",
        "loop seam",
        "rest pose",
        "root motion",
        "frame rate",
    ] {
        assert!(run.notes("gate").iter().any(|note| note.starts_with(item)), "{item}");
    }
}

#[test]
fn a_failed_check_names_the_frame_and_joint_and_stops_the_export() {
    let (project, start) = project_with_walk();
    let nodes = "
        snap = { type = 'Tweak', clip = 'walk', joint = 'head', degrees = [0, 60, 0], start = 1, ease_seconds = 0 }
        gate = { type = 'Check', clip = 'snap', fps = 60 }
        out = { type = 'Export', clip = 'gate', path = 'out.glb' }
    ";
    let run = project.run_graph(&format!("{start}{nodes}")).exits(1);
    for words in ["pops", "frame 30", "`head`", "frame rate"] {
        assert!(run.why("gate").contains(words), "{}", run.why("gate"));
    }
    assert_eq!(run.status("out"), "skipped");
    assert!(!project.path("out.glb").exists());
}

#[test]
fn contradictory_parameters_are_refused_before_anything_runs() {
    let (project, start) = project_with_walk();
    let cases = [
        ("type = 'Trim', start = 2, end = 1", "must be after `start`"),
        (
            "type = 'Loop', min_seconds = 2, max_seconds = 1",
            "at least `min_seconds`",
        ),
        ("type = 'Check', loop = false, max_seam = 1", "no effect"),
    ];
    for (node, words) in cases {
        project
            .run_graph(&format!("{start}bad = {{ clip = 'walk', {node} }}"))
            .exits(2)
            .says(words);
    }
}
