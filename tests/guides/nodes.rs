//! The nodes in graphs, as a user runs them.

use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::travel_scale;

use crate::edit::nodes::project_with_walk;
use crate::motion::samples::open;
use crate::support::{Project, Run, repository};

fn run(nodes: &str) -> (Project, Run) {
    let (project, start) = project_with_walk();
    for name in ["box.obj", "props.mtl"] {
        project.copy(repository().join("graphs/props").join(name), name);
    }
    let run = project.run_graph(&format!("{start}{nodes}"));
    (project, run)
}

#[test]
fn every_guide_has_a_note_and_one_that_cannot_be_met_is_named() {
    let (project, run) = run("
        route = { type = 'Path', points = [[0, 0], [0.2, 1.2], [1, 2.2]], tangents = [[0, 1], [1, 1]] }
        bent = { type = 'Follow', clip = 'walk', route = 'route' }
        crate = { type = 'Prop', path = 'box.obj', position = [1.6, 0, 1.9], scale = [0.5, 3, 0.5], rotation = [0, 30, 0] }
        touch = { type = 'Reach', prop = 'crate', part = 'left_hand', position = [1.5, 1, 1.9], start = 2.3, end = 2.4 }
        pin = { type = 'Pose', clip = 'walk', from = 0.1, at = 1 }
        too_far = { type = 'Reach', part = 'right_hand', position = [0, 5, 0], start = 0.2, end = 0.3 }
        planted = { type = 'Contact', clip = 'bent', guides = ['touch', 'pin', 'too_far', 'route'], props = ['crate'] }
    ");
    let run = run.ok();
    let notes = run.notes("planted");
    let warnings = run.warnings("planted");
    assert!(
        notes.len() == 4 && notes.iter().all(|note| note.contains("error")),
        "{notes:?}"
    );
    assert!(
        warnings.len() == 1 && warnings[0].contains("too_far") && warnings[0].contains("cannot be met"),
        "{warnings:?}"
    );
    assert!(run.notes("touch")[0].contains("[1.500, 0.900, 1.900]"));
    let again = project.kinegraph(&["run", "graph.toml", "--json"]).ok();
    assert_eq!((again.ran().len(), again.warnings("planted")), (0, warnings));
}

#[test]
fn mistakes_are_explained() {
    let cases = [
        ("p = { type = 'Path', points = [[0, 0]] }", 2, "from 2 to"),
        (
            "p = { type = 'Path', points = [[0, 0], [1, 1]], tangents = [[0, 1]] }",
            2,
            "one for each of the 2 points",
        ),
        (
            "r = { type = 'Reach', part = 'hips', position = [0, 0, 0], start = 2, end = 1 }",
            2,
            "is before `start`",
        ),
        (
            "p = { type = 'Pose', clip = 'walk', from = 9, at = 0 }",
            1,
            "the clip ends at 2.400 s",
        ),
        (
            "p = { type = 'Pose', clip = 'walk', at = 0 }\nf = { type = 'Follow', clip = 'walk', route = 'p' }",
            1,
            "must be a Path",
        ),
        (
            "p = { type = 'Prop', path = 'box.obj', scale = [100, 100, 100] }",
            0,
            "set `units` or `scale`",
        ),
        (
            "p = { type = 'Prop', path = 'box.obj', attach = 'hips' }
             r = { type = 'Reach', prop = 'p', part = 'hips', position = [0, 0, 0], start = 0, end = 1 }",
            1,
            "only a hand",
        ),
    ];
    for (nodes, code, message) in cases {
        run(nodes).1.exits(code).says(message);
    }
}

#[test]
fn a_character_is_exported_at_the_height_that_it_is_given() {
    let (project, run) = run("
        tall = { type = 'Character', path = 'walk.glb', height = 2.1 }
        on_tall = { type = 'Retarget', clip = 'walk', character = 'tall' }
        out = { type = 'Export', clip = 'on_tall', path = 'tall.glb' }
    ");
    run.ok();
    let character = open(&project.path("tall.glb"), None).character;
    let scale = travel_scale(&mannequin(), &character).unwrap();
    assert!((character.height() - 2.1).abs() < 1e-3 && (scale * mannequin().height() - 2.1).abs() < 1e-3);
}
