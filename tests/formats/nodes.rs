//! Import, Character and Export in a graph.

use std::fs;

use kinegraph_formats::Format;
use kinegraph_motion::{Beat, Clip};

use super::fixtures::{FORMATS, Glb, assert_near, assert_same_motion, clip_of, position, stride, tube, write};
use crate::support::Project;

fn convert(import: &str, export: &str) -> String {
    format!(
        "format = 1\n[nodes.in]\ntype = \"Import\"\n{import}\n[nodes.out]\ntype = \"Export\"\nclip = \"in\"\n{export}\n"
    )
}

fn project_with(clip: &Clip) -> Project {
    let project = Project::new();
    project.write("in.glb", write(clip, Format::Gltf));
    project
}

#[test]
fn resampling_keeps_the_duration_the_last_frame_and_the_beats() {
    let project = project_with(&stride());
    for (_, name) in FORMATS {
        project
            .run_graph(&convert("path = 'in.glb'", &format!("path = '{name}'\nfps = 60")))
            .ok();
        let clip = clip_of(name, project.read(name));
        assert_eq!((clip.fps, clip.frame_count()), (60.0, 79));
        assert_near(position(&clip, 78, "hand_l"), position(&stride(), 39, "hand_l"));
        assert!(name.ends_with("bvh") || clip.beats[1].start == 40);
    }
}

#[test]
fn split_writes_each_beat_under_a_safe_name_of_its_own() {
    let names = ["Walk", "walk", "../../up: high?", "", "歩く", &"é".repeat(300)];
    let beats = (0..)
        .zip(names)
        .map(|(at, name)| Beat::new(name, 5 * at..5 * at + 5))
        .collect();
    let project = project_with(&Clip { beats, ..stride() });
    project
        .run_graph(&convert("path = 'in.glb'", "path = 'out/shot.GLB'\nsplit = true"))
        .ok();
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 7);
    for (at, name) in ["Walk", "walk_2", "up_high", "beat", "歩く", &"é".repeat(30)]
        .into_iter()
        .enumerate()
    {
        let clip = clip_of("beat.glb", project.read(format!("out/shot_{name}.GLB")));
        assert_eq!((clip.frame_count(), &*clip.beats[0].name), (5, names[at]));
        assert_near(position(&clip, 0, "head"), position(&stride(), 5 * at, "head"));
    }
}

#[test]
fn equal_clips_give_equal_bytes_under_any_name() {
    let project = project_with(&tube());
    for (_, name) in FORMATS {
        for path in [name.to_owned(), format!("other_{name}")] {
            project
                .run_graph(&convert("path = 'in.glb'", &format!("path = '{path}'")))
                .ok();
        }
        assert!(project.read(name) == project.read(format!("other_{name}")), "{name}");
    }
}

#[test]
fn a_changed_buffer_or_a_texture_that_appears_reruns_the_import() {
    let project = Project::new();
    let mut glb = Glb::of(&tube());
    glb.json["buffers"][0]["uri"] = "tube.bin".into();
    glb.json["images"] = serde_json::json!([{"uri": "paint.png"}]);
    project.write("art/tube.gltf", glb.json.to_string());
    let run = || project.run_graph(&convert("path = 'art/tube.gltf'", "path = 'out.glb'"));
    run().exits(1).says("cannot read `tube.bin`");
    project.write("art/tube.bin", &glb.buffer);
    run().ok().says("texture `paint.png` was left out");
    assert_eq!(run().ok().ran(), [""; 0]);
    image::RgbImage::new(1, 1).save(project.path("art/paint.png")).unwrap();
    assert_eq!(run().ok().ran(), ["in", "out"]);
    glb.buffer.push(0);
    project.write("art/tube.bin", &glb.buffer);
    assert_eq!(run().ok().ran(), ["in"]);
}

#[test]
fn import_reports_what_it_inferred_and_takes_overrides() {
    let project = Project::new();
    project.write("my walk.bvh", write(&stride(), Format::Bvh));
    let run = |more: &str| project.run_graph(&convert(&format!("path = 'my walk.bvh'\n{more}"), "path = 'out.glb'"));
    assert!(run("").ok().notes("in")[0].contains("units cm (inferred"));
    let clip = clip_of("out.glb", project.read("out.glb"));
    assert_same_motion(&clip, &stride());
    assert_eq!(clip.beats[0].name, "my walk");
    run("units = 0.02\nup = 'Y'").ok();
    assert_near(
        position(&clip_of("out.glb", project.read("out.glb")), 0, "head"),
        2.0 * position(&clip, 0, "head"),
    );
    run("units = 'furlongs'").exits(2).says("not a unit");
    run("take = 'run'").exits(1).says("no take `run`");
}

#[test]
fn several_takes_with_none_chosen_is_a_warning_and_no_take_is_an_error() {
    let project = Project::new();
    let mut glb = Glb::of(&tube());
    glb.push("animations", glb.json["animations"][0].clone());
    project.write("in.glb", glb.bytes());
    project
        .run_graph(&convert("path = 'in.glb'", "path = 'out.glb'"))
        .ok()
        .says("one of 2 takes");
    glb.json["animations"] = serde_json::json!([]);
    project.write("in.glb", glb.bytes());
    project
        .run_graph(&convert("path = 'in.glb'", "path = 'none.glb'"))
        .exits(1)
        .says("it has no animation");
    assert!(!project.path("none.glb").exists());
}

#[test]
fn the_mannequin_takes_no_map() {
    let graph = "format = 1\n[nodes.hero]\ntype = 'Character'\n";
    Project::new().run_graph(graph).ok();
    Project::new()
        .run_graph(&format!("{graph}units = 'cm'"))
        .exits(2)
        .says("there is no `path`");
}
