//! Neighbours, long prompts, guides and `constraints.json`. Random weights follow no constraint, so what the model is
//! told is tested beside the sampler.

use glam::Vec3;
use kinegraph_motion::Clip;
use kinegraph_motion::heading::headings;

use super::fixtures::{GRAPH, open, project, run};
use crate::support::shared;

fn hips(clip: &Clip, frame: usize) -> Vec3 {
    clip.pose_world(frame)[clip.character.humanoid.as_ref().unwrap().hips].translation
}

#[test]
fn a_long_prompt_is_chained_and_begins_as_its_first_part_alone() {
    let project = project();
    run(&project, &["prompt.seconds=7"]).ok();
    let part = open(&project.path("beat.npz"));
    run(&project, &["prompt.seconds=21"]).ok();
    let whole = open(&project.path("beat.npz"));
    assert_eq!(
        (
            whole.frame_count(),
            whole.contacts.as_ref().unwrap().len(),
            whole.beats.len()
        ),
        (630, 630, 1)
    );
    assert!((0..206).all(|frame| hips(&whole, frame) == hips(&part, frame)));
    assert_ne!(hips(&whole, 209), hips(&part, 209));
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_beat_leaves_from_after_and_arrives_at_before() {
    let walk = shared("kimodo/examples/05_root_path/motion.npz");
    let project = project();
    let neighbours = format!(
        "walk = {{ type = 'Import', path = '{}' }}
         early = {{ type = 'Trim', clip = 'walk', start = 0, end = 4 }}
         late = {{ type = 'Trim', clip = 'walk', start = 5, end = 8 }}",
        walk.display()
    );
    project.write("graph.toml", format!("{GRAPH}{neighbours}"));
    run(&project, &["beat.after=early", "beat.before=late"]).ok();
    let beat = open(&project.path("beat.npz"));
    let walk = open(&walk);
    assert_eq!(beat.frame_count(), 30);
    for (own, theirs) in [(0, 121), (29, 149)] {
        assert!(
            hips(&beat, own).distance(hips(&walk, theirs)) < 0.12,
            "{} {}",
            hips(&beat, own),
            hips(&walk, theirs)
        );
    }
}

#[test]
fn guides_are_met_on_soma() {
    let project = project();
    let guides = "path = { type = 'Path', points = [[0, 0], [0.1, 0.3]] }
                  hand = { type = 'Reach', part = 'left_hand', position = [0.3, 1.2, 0.4], start = 1.0, end = 1.2 }";
    project.write("graph.toml", format!("{GRAPH}{guides}"));
    let report = run(&project, &["prompt.seconds=2", "beat.guides=['path', 'hand']"]).ok();
    assert_eq!(report.warnings("beat"), [""; 0]);
    assert!(
        hips(&open(&project.path("beat.npz")), 59)
            .with_y(0.0)
            .distance(Vec3::new(0.1, 0.0, 0.3))
            < 0.03
    );
}

#[test]
fn stated_amounts_hold_and_impossible_ones_are_refused() {
    let project = project();
    let beat = |text: &str| {
        run(&project, &["prompt.seconds=4", &format!("prompt.text={text}")]).ok();
        open(&project.path("beat.npz"))
    };
    let covered = |clip: &Clip, from, to| (hips(clip, to) - hips(clip, from)).with_y(0.0).length();
    let distance = covered(&beat("A person walks 3 metres"), 0, 119);
    assert!((distance / 3.0 - 1.0).abs() < 0.03, "{distance}");
    let speed = covered(&beat("A person runs at 4 m/s"), 30, 90) / 2.0;
    assert!((speed / 4.0 - 1.0).abs() < 0.03, "{speed}");
    let turns = headings(&beat("A person turns left 90 degrees"));
    assert!(((turns[119] - turns[0]).to_degrees() / 90.0 - 1.0).abs() < 0.03);

    run(&project, &["prompt.text=walk 1 m then run 2 m"])
        .exits(1)
        .says("its own beat");
    project.write(
        "graph.toml",
        format!("{GRAPH}far = {{ type = 'Path', points = [[0, 0], [0, 20]] }}"),
    );
    run(&project, &["beat.guides=['far']"])
        .exits(1)
        .says("must be at least 1.7 seconds long");
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn the_examples_meet_their_own_constraints_as_guides() {
    let examples = shared("kimodo/examples");
    for (example, guides) in [
        ("03_full_body_keyframes", 2),
        ("04_ee_constraint", 8),
        ("07_mixed_constraints", 2),
    ] {
        let project = project();
        let folder = examples.join(example).display().to_string();
        let report = project.run_graph(&format!(
            "format = 1
             [nodes]
             take = {{ type = 'Import', path = '{folder}/motion.npz' }}
             keys = {{ type = 'Constraints', path = '{folder}/constraints.json' }}
             exact = {{ type = 'Contact', clip = 'take', guides = ['keys'] }}"
        ));
        let report = report.ok();
        assert_eq!(report.warnings("exact"), [""; 0], "{example}");
        assert_eq!(
            report
                .notes("exact")
                .iter()
                .filter(|note| note.contains(": error"))
                .count(),
            guides,
            "{example}"
        );
    }
}

#[test]
fn faulty_constraints_are_refused_by_number_and_field() {
    let project = project();
    project.write(
        "graph.toml",
        format!("{GRAPH}keys = {{ type = 'Constraints', path = 'keys.json' }}"),
    );
    let good = r#"{"type": "root2d", "frame_indices": [29, 0], "smooth_root_2d": [[0, 0.2], [0, 0]]}"#;
    project.write("keys.json", format!("\u{feff}[{good}]\r\n"));
    run(&project, &["beat.guides=['keys']"]).ok();
    let pose =
        r#""fullbody", "root_positions": [[0, 1, 0], [0, 1, 0]], "local_joints_rot": [[[0, 0, 0]], [[0, 0, 0]]]"#;
    for (from, to, says) in [
        ("29", "-1", "constraint 2: `frame_indices`"),
        ("[0, 0.2]", "[0, 1, 0.2]", "one [x, z] for each of its 2 frames"),
        ("0.2", "1e39", "beyond"),
        ("root2d", "head", "its type is `head`"),
        ("root2d", "end-effector", "joint_names"),
        ("\"root2d\"", pose, "1 joints, and SOMA has 30 or 77"),
        ("}", "", "not valid JSON"),
    ] {
        project.write("keys.json", format!("[{good}, {}]", good.replace(from, to)));
        run(&project, &["beat.guides=['keys']"])
            .exits(1)
            .says("keys.json")
            .says(says);
    }
}
