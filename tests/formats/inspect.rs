//! `kinegraph inspect`.

use kinegraph_formats::Format;

use super::fixtures::{stride, tube, write};
use crate::support::Project;

fn project() -> Project {
    let project = Project::new();
    project.write("hero.fbx", write(&stride(), Format::Fbx));
    project.write("tube.glb", write(&tube(), Format::Gltf));
    project
}

#[test]
fn shows_the_map_rest_pose_units_and_takes() {
    let text = project().kinegraph(&["inspect", "hero.fbx"]).ok();
    text.says("cm (as Kinegraph wrote it)")
        .says("T-pose")
        .says("sequence (1.30 s)")
        .says("left_upper_arm")
        .says("Unmapped");
    let json = project().kinegraph(&["inspect", "hero.fbx", "--json"]).ok().json();
    assert_eq!(json["map"]["left_upper_arm"], "upperarm_l");
    assert_eq!(
        (&json["rest_pose"]["value"], &json["clip"]["frames"]),
        (&"bind pose".into(), &40.into())
    );
    assert!(json["unmapped"].as_array().unwrap().contains(&"interaction".into()));
}

#[test]
fn explains_a_rig_that_is_no_humanoid_and_a_missing_file() {
    project()
        .kinegraph(&["inspect", "tube.glb"])
        .ok()
        .says("not a humanoid")
        .says("base, middle, top");
    project().kinegraph(&["inspect", "gone.glb"]).exits(1).says("gone.glb");
}

#[test]
fn writes_a_map_that_can_be_edited_and_used_but_never_overwrites_one() {
    let project = project();
    project
        .kinegraph(&["inspect", "hero.fbx", "--write-map", "map.toml"])
        .ok();
    let map = String::from_utf8(project.read("map.toml")).unwrap();
    let edited: String = map
        .lines()
        .filter(|line| !line.contains("\"ball_l\""))
        .map(|line| format!("{line}\r\n"))
        .collect();
    project.write("map.toml", &edited);
    project
        .kinegraph(&["inspect", "hero.fbx", "--write-map", "map.toml"])
        .exits(1)
        .says("name a new file");
    let json = project
        .kinegraph(&["inspect", "hero.fbx", "--map", "map.toml", "--json"])
        .ok()
        .json();
    assert!(json["unmapped"].as_array().unwrap().contains(&"ball_l".into()));

    let graph = "format = 1\n[nodes.hero]\ntype = 'Character'\npath = 'hero.fbx'\nmap = 'map.toml'\n";
    project.run_graph(graph).ok();
    project.write("map.toml", edited.replace("\"hand_l\"", "\"hnad_l\""));
    project.run_graph(graph).exits(1).says("map.toml").says("hnad_l");
}
