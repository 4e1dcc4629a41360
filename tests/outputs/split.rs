use super::{GRAPH, edit, give_beats, outputs, project, run};

const SPLIT: &str = "out.split=true";

#[test]
fn a_beats_file_does_not_destroy_one_of_that_name() {
    let project = project();
    project.write("out/shot_walk.glb", "mocap");
    run(&project, &[SPLIT]).says("kept as out/shot_walk.kept-1.glb");
    assert_eq!(project.read("out/shot_walk.kept-1.glb"), b"mocap");
    assert!(run(&project, &[SPLIT]).warnings("out").is_empty());
}

#[test]
fn files_of_former_beats_are_removed_unless_they_were_edited() {
    let project = project();
    run(&project, &[SPLIT]);
    let edited = edit(&project, "out/shot_jump.glb");
    give_beats(&project, &["wave"]);
    let run = run(&project, &[SPLIT]);
    assert_eq!(outputs(&project), ["shot.glb", "shot_jump.glb", "shot_wave.glb"]);
    assert_eq!(project.read("out/shot_jump.glb"), edited);
    assert!(matches!(&run.notes("out")[..], [note] if note.starts_with("removed out/shot_walk.glb")));
    assert!(matches!(&run.warnings("out")[..], [warning] if warning.starts_with("out/shot_jump.glb is not part")));
}

#[test]
fn copies_other_exports_and_inputs_are_no_former_beats() {
    let project = project();
    run(&project, &[SPLIT]);
    run(&project, &[SPLIT, "out.path=out/shot_b.glb"]);
    project.copy("out/shot_walk.glb", "out/shot_walk_approved.glb");
    let before = outputs(&project);
    project.write(
        "graph.toml",
        format!("{GRAPH}old = {{ type = 'Import', path = 'out/shot_walk.glb' }}"),
    );
    give_beats(&project, &["jump"]);
    assert!(run(&project, &[SPLIT]).warnings("out").is_empty());
    assert_eq!(outputs(&project), before);
}

#[test]
fn a_former_beat_that_another_row_reads_stays() {
    let project = project();
    run(&project, &[SPLIT]);
    give_beats(&project, &["wave"]);
    project.write(
        "rows.csv",
        "source.path,out.path,out.split\nin.glb,out/shot.glb,true\nout/shot_walk.glb,out/copy.glb,\n",
    );
    project
        .kinegraph(&["batch", "graph.toml", "rows.csv", "--threads=1"])
        .ok();
    assert_eq!(
        outputs(&project),
        ["copy.glb", "shot.glb", "shot_walk.glb", "shot_wave.glb"]
    );
}
