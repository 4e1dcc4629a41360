//! Files that are too large, files that are no files, and text formats.

use std::fs::File;
use std::process::Command;

use super::{assert_refused, capped, run_capped};
use crate::damage::with_frozen;
use crate::formats::fixtures::{Glb, tube};

/// A chain of joints in which only the first has a channel.
pub fn bvh(joints: usize, declared: usize, rows: usize, frame_time: f64) -> String {
    let chain = "JOINT b { OFFSET 0 1 0\n".repeat(joints - 1) + &"}\n".repeat(joints);
    let motion = format!(
        "MOTION\nFrames: {declared}\nFrame Time: {frame_time}\n{}",
        "0\n".repeat(rows)
    );
    format!("HIERARCHY\nROOT a {{ OFFSET 0 0 0 CHANNELS 1 Xrotation\n{chain}{motion}")
}

#[test]
fn a_huge_file_a_device_or_a_pipe_is_refused_unread() {
    let project = with_frozen(&["rig-1/figure.bvh"]);
    for (stem, words) in [("huge", "limit"), ("zeros", "not a file"), ("pipe", "not a file")] {
        for (extension, node) in [
            ("glb", "type = 'Import', path"),
            ("fbx", "type = 'Character', path"),
            ("obj", "type = 'Prop', path"),
            ("kgv", "type = 'Diffuse', prompt = 'words', locked"),
            ("map", "type = 'Import', path = 'figure.bvh', map"),
            ("jsonl", "type = 'Record', character = 'hero', path"),
            ("toml", "type = 'Take', character = 'hero', path"),
            ("npy", "type = 'Prompt', text = 'walk', embedding"),
            ("json", "type = 'Constraints', path"),
        ] {
            let name = format!("{stem}.{extension}");
            match stem {
                "huge" => File::create(project.path(&name)).unwrap().set_len(1 << 40).unwrap(),
                "zeros" => std::os::unix::fs::symlink("/dev/zero", project.path(&name)).unwrap(),
                _ => assert!(
                    Command::new("mkfifo")
                        .arg(project.path(&name))
                        .status()
                        .unwrap()
                        .success()
                ),
            }
            let others =
                "words = { type = 'Prompt', text = 'walk' }\nhero = { type = 'Character', path = 'figure.bvh' }";
            run_capped(&project, &format!("{others}\na = {{ {node} = '{name}' }}"))
                .exits(1)
                .says(&name)
                .says(words);
        }
        capped(&project, &["inspect", &format!("{stem}.glb")])
            .exits(1)
            .says(words);
        capped(&project, &["run", &format!("{stem}.toml")]).exits(2).says(words);

        let mut glb = Glb::of(&tube());
        glb.json["buffers"][0]["uri"] = format!("{stem}.glb").into();
        project.write("a.gltf", glb.json.to_string());
        let words = if stem == "zeros" { "outside" } else { words };
        run_capped(&project, "a = { type = 'Import', path = 'a.gltf' }")
            .exits(1)
            .says(words);
    }
}

#[test]
fn a_bvh_past_a_limit_or_its_own_word() {
    assert_refused("frames.bvh", bvh(2, 4_000_000_000, 2, 0.01), "limit of 1000000");
    assert_refused("rows.bvh", bvh(60, 2, 1_000_001, 0.01), "limit");
    assert_refused("lie.bvh", bvh(60, 900_000, 2, 0.01), "declares 900000 frames");
    assert_refused("deep.bvh", bvh(200_000, 1, 1, 0.01), "limit of 10000 joints");
    assert_refused(
        "poses.bvh",
        bvh(10_000, 20_000, 20_000, 0.01),
        "limit of 100000000 joint poses",
    );
    assert_refused("still.bvh", bvh(5000, 5000, 5000, 0.01), "unpacks to more than");
}

#[test]
fn deep_nesting_in_text() {
    let project = with_frozen(&["rig-1/figure.bvh"]);
    let hero = "hero = { type = 'Character', path = 'figure.bvh' }";
    for opening in ["[", "{a = ", "{\"a\":"] {
        let deep = opening.repeat(100_000);
        assert_refused("deep.gltf", format!("{{\"extras\": {deep}"), "not valid glTF");
        project.write("deep.toml", format!("format = 1\nnodes = {deep}"));
        project.write("deep.json", &deep);
        capped(&project, &["run", "deep.toml"]).exits(2).says("deep.toml");
        for node in [
            "type = 'Take', character = 'hero', path = 'deep.toml'",
            "type = 'Import', path = 'figure.bvh', map = 'deep.toml'",
            "type = 'Record', character = 'hero', path = 'deep.json'",
            "type = 'Constraints', path = 'deep.json'",
        ] {
            run_capped(&project, &format!("{hero}\na = {{ {node} }}"))
                .exits(1)
                .says("deep.");
        }
    }
    project.write("deep.toml", format!("format = 1\n[{}b]", "a.".repeat(100_000)));
    capped(&project, &["run", "deep.toml"]).exits(2).says("deep.toml");
    assert_refused(
        "deep.fbx",
        format!(
            "; FBX 7.4.0 project file\n{}",
            "A: {\n".repeat(100_000) + &"}\n".repeat(100_000)
        ),
        "not valid FBX",
    );
}

#[test]
fn a_take_that_is_too_long() {
    let project = with_frozen(&["rig-1/figure.bvh", "rig-1/step.take.toml"]);
    let sound = String::from_utf8(project.read("step.take.toml")).unwrap();
    let frames = sound.lines().find(|line| line.starts_with("frames")).unwrap();
    let nodes = "hero = { type = 'Character', path = 'figure.bvh' }\na = { type = 'Take', character = 'hero', path = 'a.toml' }";
    project.write("a.toml", sound.replace(frames, "frames = 1000001"));
    run_capped(&project, nodes).exits(1).says("from 1 to 1000000");
    project.write("a.toml", format!("a = [{}]", "0,".repeat(5_000_000)));
    run_capped(&project, nodes).exits(1).says("not enough memory");
    File::create(project.path("a.toml"))
        .unwrap()
        .set_len(257 << 20)
        .unwrap();
    run_capped(&project, nodes).exits(1).says("limit of 256 MiB");
}
