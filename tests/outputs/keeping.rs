use kinegraph_formats::Format;

use super::{GRAPH, edit, outputs, project, run};
use crate::formats::fixtures::{FORMATS, stride, write};
use crate::runner::succeeded_or_skipped;

#[test]
fn our_own_export_is_replaced_quietly_and_an_edited_one_is_kept() {
    for extension in ["glb", "fbx", "bvh", "npz"] {
        let project = project();
        let path = format!("out/shot.{extension}");
        let set_path = format!("out.path={path}");
        let usual = run(&project, &[&set_path, "out.fps=24"]).warnings("out").len();
        run(&project, &[&set_path]);
        let first = project.read(&path);
        assert_eq!(run(&project, &[&set_path, "out.fps=60"]).warnings("out").len(), usual);
        assert_ne!(project.read(&path), first);
        assert_eq!(outputs(&project), [format!("shot.{extension}")]);

        let edited = edit(&project, &path);
        let kept = format!("out/shot.kept-1.{extension}");
        run(&project, &[&set_path]).says(&format!("kept as {kept}"));
        assert_eq!(project.read(&kept), edited);
        assert_eq!(project.read(&path), first);
    }
}

#[test]
fn an_export_without_a_stamp_is_kept() {
    for (format, name) in FORMATS {
        let project = project();
        let unstamped = write(&stride(), format);
        project.write(name, &unstamped);
        run(&project, &[&format!("out.path={name}")]).says("kept as");
        assert_eq!(project.read(name.replace('.', ".kept-1.")), unstamped);
    }
}

#[test]
fn a_text_export_is_still_ours_after_version_control_changes_its_line_ends() {
    let project = project();
    run(&project, &["out.path=out/shot.bvh"]);
    let text = String::from_utf8(project.read("out/shot.bvh")).unwrap();
    project.write("out/shot.bvh", text.replace('\n', "\r\n"));
    run(&project, &["out.path=out/shot.bvh", "out.fps=60"]);
    assert_eq!(outputs(&project), ["shot.bvh"]);
}

#[test]
fn a_character_that_was_named_as_the_output_by_mistake_is_kept() {
    let project = project();
    let hero = write(&stride(), Format::Gltf);
    project.write("hero.glb", &hero);
    let generated = project.kinegraph(&["generate", "walk", "--seconds=0.5", "-o", "hero.glb", "--json"]);
    if succeeded_or_skipped(&generated) {
        generated.says("kept as hero.kept-1.glb");
        assert_eq!(project.read("hero.kept-1.glb"), hero);
    }
}

#[test]
fn previews_follow_the_same_rule() {
    for extension in ["png", "gif", "mp4"] {
        let project = project();
        let path = format!("out/shot.{extension}");
        let graph = GRAPH.replace("Export", "Preview").replace("out/shot.glb", &path);
        let graph = graph.replace("clip = 'source'", "height = 120, clip = 'short'")
            + "short = { type = 'Trim', clip = 'source', end = 0.1 }";
        project.write(&path, "a reference");
        if !succeeded_or_skipped(&project.run_graph(&graph)) {
            continue;
        }
        let first = project.read(&path);
        run(&project, &["out.azimuth=90"]);
        assert_ne!(project.read(&path), first);
        assert_eq!(project.read(format!("out/shot.kept-1.{extension}")), b"a reference");
        assert_eq!(outputs(&project).len(), 2);
    }
}

#[test]
fn a_batch_keeps_what_is_in_a_rows_way() {
    let project = project();
    project.write("out/b.fbx", "art");
    for fps in [24, 60] {
        project.write(
            "rows.csv",
            format!("out.path,out.fps\nout/a.fbx,{fps}\nout/b.fbx,{fps}\n"),
        );
        let batch = project.kinegraph(&["batch", "graph.toml", "rows.csv"]).ok();
        assert_eq!(
            batch.stderr.contains("kept as out/b.kept-1.fbx"),
            fps == 24,
            "{batch:?}"
        );
    }
    assert_eq!(outputs(&project), ["a.fbx", "b.fbx", "b.kept-1.fbx"]);
    assert_eq!(project.read("out/b.kept-1.fbx"), b"art");
}

#[test]
fn check_lists_what_would_be_written_and_writes_nothing() {
    let project = project();
    project.write(
        "graph.toml",
        format!("{GRAPH}bake = {{ type = 'RigBake', clip = 'source' }}"),
    );
    project.write("out/shot_jump.glb", "art");
    let check = project
        .kinegraph(&["check", "graph.toml", "--set", "out.split=true"])
        .ok();
    let lines: Vec<_> = check.stdout.lines().skip(1).collect();
    assert_eq!(
        lines[..2],
        ["out would write out/shot.glb", "out would write out/shot_walk.glb"]
    );
    assert!(lines[2].starts_with("out would write out/shot_jump.glb, and keep the file that is there"));
    assert_eq!(lines[3..], ["bake would add files to takes"]);
    assert_eq!(outputs(&project), ["shot_jump.glb"]);
    assert_eq!(project.cache().read_dir().unwrap().count(), 0);
}
