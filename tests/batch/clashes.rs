//! Rows that would write one file, or over something that is read.

use super::{GRAPH, batch, outputs, project, runs};
use crate::support::Project;

#[track_caller]
fn refused(project: &Project, table: &str, more: &[&str], message: &str) {
    assert!(batch(project, table, more).exits(2).says(message).stdout.is_empty());
    assert!(outputs(project).is_empty());
}

#[test]
fn two_rows_may_not_write_one_file_however_it_is_spelt() {
    let project = project();
    let mut spellings = vec![
        "out/a.bvh".into(),
        "./x/../out//a.bvh".into(),
        project.path("out/a.bvh"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("out", project.path("link")).unwrap();
        spellings.extend(["link/a.bvh".into(), r"out\a.bvh".into()]);
    }
    for path in spellings {
        let table = format!("out.path\nout/a.bvh\nout/b.bvh\n{}\n", path.display());
        refused(&project, &table, &[], "rows.csv: row 2 and row 4 both write");
        refused(&project, &table, &["--shard", "2/3"], "row 2 and row 4 both write");
    }
    refused(
        &project,
        "cut.end\n0.5\n1\n",
        &[],
        "give each row its own file in a column `out.path`",
    );
}

#[test]
fn no_row_may_write_over_an_input_or_the_table() {
    let project = project();
    project.copy("jog.bvh", "run.bvh");
    refused(
        &project,
        "jog.path,out.path\n,run.bvh\nrun.bvh,out/b.bvh\n",
        &[],
        "row 2 would overwrite run.bvh",
    );
    let with_a_bad_reader = "jog.path,cut.end,out.path\nrun.bvh,soon,out/b.bvh\n,,run.bvh\n";
    refused(
        &project,
        with_a_bad_reader,
        &[],
        "row 3 would overwrite run.bvh, which `jog` reads in row 2",
    );
    assert_eq!(project.read("run.bvh"), project.read("jog.bvh"));
    project.write("rows.bvh", "out.path\nrows.bvh\n");
    project
        .kinegraph(&["batch", "graph.toml", "rows.bvh"])
        .exits(2)
        .says("would overwrite the table");
}

#[test]
fn an_export_that_no_column_reaches_is_shared_work() {
    let project = project();
    project.write(
        "graph.toml",
        format!("{GRAPH}whole = {{ type = 'Export', clip = 'flipped', path = 'out/whole.bvh' }}"),
    );
    refused(
        &project,
        "cut.end,out.path\n0.5,out/a.bvh\n1,out/b.bvh\n,out/whole.bvh\n0.7,\n0.8,\n",
        &[],
        "1 clash ",
    );
    refused(
        &project,
        "jog.units,out.path\n,out/a.bvh\ncm,out/b.bvh\n",
        &[],
        "both write out/whole.bvh",
    );
    let run = batch(&project, super::cuts(6), &["--threads", "3"]).ok();
    assert_eq!((runs(&run, "whole"), outputs(&project).len()), (1, 7));
}

#[test]
fn split_files_clash_only_if_a_beat_has_that_name() {
    let project = project();
    project.copy("jog.bvh", "b jog.bvh");
    let table = |second: &str| format!("jog.path,out.split,out.path\nb jog.bvh,TRUE,out/a.bvh\n,{second}\n");
    refused(
        &project,
        &table("FALSE,out/a_b_jog.bvh"),
        &[],
        "both write out/a_b_jog.bvh",
    );
    refused(&project, &table("TRUE,out/a_b.bvh"), &[], "both write out/a_b_jog.bvh");
    batch(&project, table("TRUE,out/a_c.bvh"), &[]).ok();
    assert_eq!(outputs(&project).len(), 4);
}

#[test]
fn a_generated_beats_file_is_foreseen_without_generating() {
    let project = project();
    let nodes = "say = { type = 'Prompt', text = 'wave, $(twice)' }
        beat = { type = 'Diffuse', prompt = 'say', after = 'jog' }
        shot = { type = 'Stitch', clips = ['jog', 'beat', 'beat'] }";
    project.write("graph.toml", format!("{GRAPH}{nodes}"));
    let table = "cut.clip,out.split,out.path\nshot,yes,out/a.bvh\n,,out/a_wave_twice_2.bvh\n";
    refused(&project, table, &[], "both write out/a_wave_twice_2.bvh");
}
