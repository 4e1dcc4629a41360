//! Creatures: finding their parts, editing them, and animating them from their own takes.

use glam::Vec3;
use kinegraph_motion::Clip;

use crate::edit::fixtures::{at, last};
use crate::motion::judge::peak;
use crate::plugins::exported;
use crate::support::{Project, Run, repository, shared};

const CLAWS: [&str; 6] = [
    "front_claw_L",
    "front_claw_R",
    "middle_claw_L",
    "middle_claw_R",
    "hind_claw_L",
    "hind_claw_R",
];

fn beetle() -> Project {
    let project = Project::new();
    for take in ["Walk", "Idle", "Rear"] {
        let path = format!("clips/beetle/{take}.bvh");
        project.copy(repository().join("graphs").join(&path), &path);
    }
    project
}

/// Runs nodes that start from `walk` and end in `result`.
fn edited(project: &Project, nodes: &str) -> Run {
    project.run_graph(&format!(
        "format = 1\n[nodes]\nwalk = {{ type = 'Import', path = 'clips/beetle/Walk.bvh' }}\n{nodes}\n\
         check = {{ type = 'Check', clip = 'result' }}\nout = {{ type = 'Export', clip = 'check', path = 'out.glb' }}"
    ))
}

/// The fastest that a claw on the floor moves, in metres a second, and the share of the time that claws are on it.
fn footing(clip: &Clip) -> (f32, f32) {
    let steps = CLAWS
        .iter()
        .flat_map(|claw| (0..last(clip)).map(|frame| [frame, frame + 1].map(|it| at(clip, it, claw))));
    let down = Vec::from_iter(steps.filter(|it| it[0].y.max(it[1].y) < 0.003));
    let slide = peak(down.iter().map(|it| it[0].distance(it[1]) * clip.fps as f32));
    (slide, down.len() as f32 / (CLAWS.len() * last(clip)) as f32)
}

#[test]
fn the_example_follows_its_path_on_six_planted_feet() {
    let project = beetle();
    project.copy(repository().join("graphs/beetle.toml"), "beetle.toml");
    project.kinegraph(&["run", "beetle.toml"]).ok();
    let clip = exported(&project, "out/beetle.glb");
    assert!(at(&clip, 134, "thorax").with_y(0.0).distance(Vec3::new(1.5, 0.0, 2.2)) < 0.05);
    let (slide, share) = footing(&clip);
    assert!(slide < 0.02 && share > 0.5, "{slide} {share}");
    assert!(peak((135..last(&clip)).map(|frame| at(&clip, frame, CLAWS[0]).y)) > 0.25);
}

#[test]
fn parts_are_found_with_no_names_and_whichever_way_it_faces() {
    let project = beetle();
    let text = String::from_utf8(project.read("clips/beetle/Idle.bvh")).unwrap();
    let mut names = Vec::new();
    let disguised = text.lines().map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        [kind @ ("ROOT" | "JOINT"), name] => {
            names.push(name);
            format!("{kind} b{}\n", names.len() - 1)
        }
        ["OFFSET", x, y, z] => format!("OFFSET {z} {y} {}\n", -x.parse::<f32>().unwrap()),
        _ => format!("{line}\n"),
    });
    project.write("turned.bvh", disguised.collect::<String>());
    let found = project.kinegraph(&["inspect", "turned.bvh", "--json"]).ok().json();
    assert_eq!(found["creature"], "6 legs");
    let name = |part: &str| names[found["map"][part].as_str().unwrap()[1..].parse::<usize>().unwrap()];
    let parts = ["hips", "tail_1", "left_leg_1_1", "left_leg_1_4", "right_leg_3_4"].map(name);
    assert_eq!(
        parts,
        ["thorax", "abdomen", "front_femur_L", "front_claw_L", "hind_claw_R"]
    );
}

#[test]
fn a_bone_map_corrects_the_parts() {
    let project = beetle();
    let inspect = |more: &[&str]| project.kinegraph(&[&["inspect", "clips/beetle/Idle.bvh"], more].concat());
    inspect(&["--write-map", "written.toml"])
        .ok()
        .says("A creature with 6 legs");
    assert_eq!(
        inspect(&["--map", "written.toml", "--json"]).json()["map"],
        inspect(&["--json"]).json()["map"]
    );
    project.copy(repository().join("tests/frozen/creature_map_1.toml"), "map.toml");
    inspect(&["--map", "map.toml"]).ok().says("4 legs and 2 wings");
    let text = String::from_utf8(project.read("map.toml")).unwrap();
    for (old, new, message) in [
        ("right_leg_2", "rihgt_leg_2", "did you mean \"right_leg_2\""),
        ("\"hind_claw_R\"", "\"hind_claw_L\"", "a joint can be only one part"),
        ("right_wing_1", "# ", "at least two joints"),
    ] {
        project.write("map.toml", text.replace(old, new));
        inspect(&["--map", "map.toml"]).exits(1).says(message);
    }
    project.write(
        "map.toml",
        text.replace("_L\"", "_X\"")
            .replace("_R\"", "_L\"")
            .replace("_X\"", "_R\""),
    );
    inspect(&["--map", "map.toml"]).exits(1).says("is on the right");
}

#[test]
fn a_cycle_in_place_is_looped_at_a_speed_mirrored_and_put_on_a_root() {
    let project = beetle();
    let nodes = "cycle = { type = 'Loop', clip = 'walk', speed = 0.8, cycles = 3 }\n\
                 other = { type = 'Mirror', clip = 'cycle' }\nclean = { type = 'Smooth', clip = 'other' }\n\
                 result = { type = 'RootMotion', clip = 'clean' }\n\
                 plain = { type = 'Export', clip = 'cycle', path = 'plain.glb' }\n\
                 baked = { type = 'RigBake', clip = 'result', folder = 'takes' }";
    edited(&project, nodes).ok();
    let [clip, plain] = ["out.glb", "plain.glb"].map(|it| exported(&project, it));
    let speed = at(&clip, last(&clip), "root").z / clip.last_seconds() as f32;
    assert!((speed - 0.8).abs() < 0.008 && footing(&plain).0 < 0.02, "{speed}");
    let unlike = |frame| at(&clip, frame, CLAWS[0]).distance(at(&plain, frame, CLAWS[1]) * Vec3::new(-1.0, 1.0, 1.0));
    assert!(peak((0..last(&clip)).map(unlike)) < 0.005);
}

#[test]
fn check_sees_sliding_hovering_and_sinking_and_contact_mends_them() {
    let project = beetle();
    let travelling = "cycle = { type = 'Loop', clip = 'walk', speed = 0.6, cycles = 4 }\n";
    for (fault, item) in [
        (
            "'Tweak', joint = 'hips', degrees = [0, 25, 0], start = 0.5, end = 2",
            "foot slide",
        ),
        ("'Place', position = [0, 0.05, 0]", "hovering"),
        ("'Place', position = [0, -0.05, 0]", "ground penetration"),
    ] {
        // A BVH file has no labels that could give the fault away, or excuse it.
        let save = "saved = { type = 'Export', clip = 'faulty', path = 'faulty.bvh' }";
        let faulty = format!("faulty = {{ type = {fault}, clip = 'cycle' }}");
        edited(
            &project,
            &format!("{travelling}{faulty}\n{save}\nresult = {{ type = 'Mirror', clip = 'cycle' }}"),
        )
        .ok();
        let read = "{ type = 'Import', path = 'faulty.bvh' }";
        edited(&project, &format!("result = {read}")).exits(1).says(item);
        edited(
            &project,
            &format!("faulty = {read}\nresult = {{ type = 'Contact', clip = 'faulty' }}"),
        )
        .ok();
        assert!(footing(&exported(&project, "out.glb")).0 < 0.02);
    }
}

#[test]
fn what_a_creature_cannot_do_is_an_error_that_says_what_can() {
    let project = beetle();
    let generate = |more: &[&str]| project.kinegraph(&[&["generate", "-o", "out.glb"], more].concat());
    generate(&["walk, then fly", "--library", "clips"])
        .exits(1)
        .says("idle, rear, walk");
    project.copy(repository().join("graphs/clips/jog.bvh"), "jog.bvh");
    generate(&["jog", "--library", "jog.bvh", "--character", "clips/beetle/Idle.bvh"])
        .exits(1)
        .says("Library of a creature's own clips");
    project.copy("jog.bvh", "clips/jog.bvh");
    generate(&["walk", "--library", "clips"])
        .ok()
        .says("jog.bvh is of a humanoid");
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn the_sample_creatures_take_prompts_and_pass_check() {
    let project = Project::new();
    for name in ["fox", "dog", "bird", "spider"] {
        project.copy(shared(&format!("samples/creatures/{name}.glb")), &format!("{name}.glb"));
    }
    for (library, character, limbs, prompts) in [
        ("fox.glb", "dog.glb", "4 legs", ["sneak", "sit", "howl"]),
        ("fox.glb", "fox.glb", "4 legs", ["walk", "sit", "bark"]),
        ("bird.glb", "bird.glb", "2 legs and 2 wings", ["walk", "flap", "glide"]),
        ("spider.glb", "spider.glb", "8 legs", ["walk", "attack", "eating"]),
    ] {
        assert_eq!(
            project.kinegraph(&["inspect", character, "--json"]).json()["creature"],
            limbs
        );
        let options = ["--library", library, "--character", character, "-o", "out.glb"];
        let run = project
            .kinegraph(&[&["generate"], &prompts[..], &options].concat())
            .ok();
        assert!(!run.stderr.contains("warning"), "{library}: {}", run.stderr);
    }
    let generated = |prompt: &str, library: &str| {
        project
            .kinegraph(&["generate", prompt, "--library", library, "-o", "out.glb"])
            .ok();
        exported(&project, "out.glb")
    };
    // This take snaps a foreleg by 110° in a frame, which Check rightly reports.
    let gallop = generated("run 15 metres", "fox.glb");
    assert!((at(&gallop, 89, "Hips").z - at(&gallop, 0, "Hips").z - 15.0).abs() < 0.5);
    let flight = generated("flap", "bird.glb");
    let tips = Vec::from_iter((60..90).map(|frame| at(&flight, frame, "wing_tip_L").y));
    assert!(tips.iter().all(|&it| it > 0.0) && peak(tips.iter().map(|it| (it - tips[0]).abs())) > 1.0);
    let options = [
        "generate",
        "walk",
        "--library",
        "bird.glb",
        "--character",
        "dog.glb",
        "-o",
        "out.glb",
    ];
    project.kinegraph(&options).exits(1).says("2 legs and 2 wings");
}
