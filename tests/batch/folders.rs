//! A folder of clips in place of a table.

use kinegraph_formats::Format;

use crate::edit::fixtures::walk;
use crate::formats::fixtures::write;
use crate::plugins::exported;
use crate::support::Project;

#[test]
fn each_clip_of_a_folder_gets_its_own_outputs() {
    let project = Project::new();
    let clips = [("a walk.bvh", 1.0), ("b.FBX", 0.5), ("b.glb", 2.0)];
    for (name, seconds) in clips {
        project.write(
            &format!("takes/{name}"),
            write(&walk(seconds), Format::for_writing(name).unwrap()),
        );
    }
    project.write("takes/._b.glb", "left by macOS");
    project.write("takes/notes.txt", "no clip");
    let graph = "format = 1\n[nodes]\ntake = { type = 'Import' }\nout = { type = 'Export', clip = 'take', path = 'out/clean.glb' }\n";
    project.write("graph.toml", graph);
    project.kinegraph(&["batch", "graph.toml", "takes"]).ok();
    let frames =
        ["a walk", "b_FBX", "b_glb"].map(|name| exported(&project, &format!("out/clean_{name}.glb")).frame_count());
    assert_eq!(frames, [31, 16, 61]);

    project.write(
        "graph.toml",
        format!("{graph}other = {{ type = 'Import', path = 'takes/b.glb' }}"),
    );
    project
        .kinegraph(&["batch", "graph.toml", "takes"])
        .exits(2)
        .says("--import: other, take");
    project
        .kinegraph(&["batch", "graph.toml", "takes", "--import", "take"])
        .ok();
}
