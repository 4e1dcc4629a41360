#![cfg(unix)]

use super::{GRAPH, project};
use crate::runner::succeeded_or_skipped;
use crate::support::{Project, Run};

#[test]
fn a_tilde_is_the_home_folder() {
    let project = project();
    let home = Project::new();
    let kinegraph =
        |arguments: &[&str]| Run::from(project.command(arguments).env("HOME", home.path("")).output().unwrap());
    kinegraph(&["run", "graph.toml", "--set", "out.path=~/typed.glb"]).ok();

    project.write(
        "graph.toml",
        GRAPH.replace("in.glb", "~/typed.glb").replace("out/", "~/"),
    );
    kinegraph(&["run", "graph.toml"]).exits(2).says("--allow-write");
    kinegraph(&["run", "graph.toml", "--allow-write=~"]).ok();
    kinegraph(&["run", "graph.toml", "--set", "out.path=~/typed.glb"])
        .exits(2)
        .says("which `source` reads");

    home.write("rows.csv", "out.path\n~/row.glb\n");
    kinegraph(&["batch", "graph.toml", "~/rows.csv", "--allow-write=~"]).ok();
    kinegraph(&["inspect", "~/row.glb", "--write-map=~/map.toml"]).ok();
    let generated = kinegraph(&[
        "generate",
        "walk",
        "--seconds=0.5",
        "--json",
        "--save-graph=~/new.toml",
        "--output=~/new.bvh",
    ]);
    if succeeded_or_skipped(&generated) {
        assert!(home.path("new.toml").is_file() && home.path("new.bvh").is_file());
    }
    for name in ["typed.glb", "shot.glb", "row.glb", "map.toml"] {
        assert!(home.path(name).is_file(), "{name}");
    }
    assert!(!project.path("~").exists());
}
